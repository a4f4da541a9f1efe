"""A table of terms with their translations, and finding its terms in a sentence."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from docmt.translation.terminology.words import Word, is_form_of, words


class Term(NamedTuple):
    source: str
    target: str


class Occurrence(NamedTuple):
    """A term in a text."""

    start: int
    end: int
    term: Term
    is_inflected: bool


class Glossary:
    """Terms in the source's `language`. Finding them takes no longer in a large glossary than in a small one."""

    def __init__(self, terms: Iterable[Term], language: str) -> None:
        self.terms, self._language = list(terms), language
        self._by_first_word = defaultdict[str, list[tuple[Term, list[Word]]]](list)
        for term in self.terms:
            if wanted := words(term.source, language):
                self._by_first_word[wanted[0].lemma].append((term, wanted))

    def _at(self, text: str, found: list[Word], index: int) -> Occurrence | None:
        """The longest term that starts at this word and, of those, the one spelt most like the text."""
        matches = []
        for key in dict.fromkeys((found[index].lemma, found[index].form)):
            for term, wanted in self._by_first_word.get(key, ()):
                run = found[index : index + len(wanted)]
                if len(run) == len(wanted) and all(map(is_form_of, run, wanted)):
                    is_inflected = any(word.form != own.form for word, own in zip(run, wanted, strict=True))
                    matches.append(Occurrence(run[0].start, run[-1].end, term, is_inflected))
        return max(
            matches,
            key=lambda one: (one.end, not one.is_inflected, text[one.start : one.end] == one.term.source),
            default=None,
        )

    def find(self, text: str) -> list[Occurrence]:
        """In order, and without overlaps."""
        found, occurrences = words(text, self._language) if self.terms else [], list[Occurrence]()
        for index, word in enumerate(found):
            if (not occurrences or word.start >= occurrences[-1].end) and (match := self._at(text, found, index)):
                occurrences.append(match)
        return occurrences
