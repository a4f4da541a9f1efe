"""Finding copies of dev and test text in training documents, however the two are cut into documents."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from docmt.corpus.documents import Document
from docmt.text.words import unescape

# Sizes count the UTF-8 bytes of letters and digits, so that a Chinese character is worth three letters.
DISTINCTIVE = 40  # a sentence shorter than this may recur by chance

_NOT_A_WORD = re.compile(r"\W+")


def sentence_key(sentence: str, tokenized: bool) -> str:
    """The sentence without case, spacing and punctuation, so that raw and tokenised copies are equal."""
    return _NOT_A_WORD.sub("", (unescape(sentence) if tokenized else sentence).casefold())


def sentence_keys(document: Document, tokenized: bool) -> list[str]:
    return [sentence_key(sentence, tokenized) for sentence in document.source]


def size(keys: Iterable[str]) -> int:
    return len("".join(keys).encode())


class HeldOutText:
    """The sentences of dev and test documents, and the order in which they follow each other."""

    def __init__(self, documents: Iterable[list[str]]) -> None:
        """Each document is given as its `sentence_keys`."""
        running = [key for keys in documents for key in keys]
        self._sentences, self._neighbours = set(running), set(pairwise(running))

    def __bool__(self) -> bool:
        return bool(self._sentences)

    def _passages(self, keys: list[str]) -> Iterator[range]:
        """The longest runs of held-out sentences that stand in their held-out order."""
        start = 0
        for place, key in enumerate(keys):
            if key not in self._sentences:
                start = place + 1
            elif place + 1 == len(keys) or (key, keys[place + 1]) not in self._neighbours:
                yield range(start, place + 1)
                start = place + 1

    def copies(self, keys: list[str]) -> set[int]:
        """The sentences of a training document that must be left out.

        That is all of them if the document is mostly held-out text. Otherwise it is each passage that is too long
        to recur by chance.
        """
        matched, copied = 0, set[int]()
        for passage in self._passages(keys):
            found = keys[passage.start : passage.stop]
            passage_size = size(found)
            if len(found) == len(keys):
                return set(passage)
            if len(found) > 1 or passage_size >= DISTINCTIVE:
                matched += passage_size
            if passage_size >= DISTINCTIVE:
                copied.update(passage)
        return set(range(len(keys))) if matched and 2 * matched > size(keys) else copied
