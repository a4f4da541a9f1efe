"""Finding a task's dev, test and suite sentences in monolingual text."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path

from docmt.corpus.documents import Document
from docmt.corpus.sentences import split_sentences
from docmt.evaluation.suites.readers import load_suite
from docmt.preparation.overlap import sentence_key

# A held-out sentence with this many bytes of letters shows that the text around it has the same origin. Its
# neighbours may then be held-out text too, cut or spelt in another way, or the context that a suite leaves out.
TELLING_SIZE = 20
NEIGHBOURS = 10  # on each side


def suite_documents(name: str, path: Path, source_language: str, target_language: str) -> Iterator[Document]:
    """All the text of each item. Its wrong candidates count too, since they differ from the right one in a word."""
    for item in load_suite(name, path, source_language, target_language).items:
        yield Document(name, item.source, [[*item.target_context, *item.candidates]])


class HeldOutSentences:
    """The sentences on the `source` or `target` side of some documents. Case, spacing and punctuation do not count."""

    def __init__(self, documents: Iterable[Document], side: str, language: str) -> None:
        self._language = language
        sides = (lines for one in documents for lines in ([one.source] if side == "source" else one.references))
        self._keys = {key for line in set(chain.from_iterable(sides)) for key in self._keys_of(line)}

    def _keys_of(self, line: str) -> set[str]:
        """Of the line and of each sentence in it, since two copies of a text may differ in their line breaks."""
        return {sentence_key(text, tokenized=True) for text in {line, *split_sentences(line, self._language)}} - {""}

    def __contains__(self, line: str) -> bool:
        return not self._keys.isdisjoint(self._keys_of(line))

    def places(self, lines: list[str]) -> set[int]:
        """The lines of a document that must be left out."""
        found: set[int] = set()
        for place, line in enumerate(lines):
            for key in self._keys_of(line) & self._keys:
                reach = NEIGHBOURS if len(key.encode()) >= TELLING_SIZE else 0
                found.update(range(max(0, place - reach), min(len(lines), place + reach + 1)))
        return found


def runs_between(places: range, dropped: Iterable[int]) -> list[list[int]]:
    """What is left of a document, cut wherever a sentence is dropped, so that none gets a false context."""
    return [list(run) for is_dropped, run in groupby(places, set(dropped).__contains__) if not is_dropped]
