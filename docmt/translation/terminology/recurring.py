"""The terms that recur in a document, and which words translate them. This needs no model and no dictionary.

A word translates a term if it comes in the same sentences, and no other word of the source fits it better.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from heapq import nlargest
from typing import NamedTuple

from docmt.translation.terminology.words import Word, stem_of, stems_in, words

FUNCTION_WORDS = 150  # a language's commonest words, which are no terms
# A term is a noun, which an article shows. In other languages, every word counts that is no function word.
_ARTICLES = {
    "en": "the a an each every your its their",
    "de": "der die das den dem des ein eine einen einem einer eines",
    "es": "el la los las un una del al",
    "fr": "le la les un une du des",
}
_EDGE = Word(0, 0, "", "")
_LEAST_OVERLAP = 0.5  # Dice's coefficient of the sentences of a term and of its translation
_NEARLY_BEST = 0.75  # of that of the source word that fits the translation best


class RecurringTerm(NamedTuple):
    lemma: str
    sentences: frozenset[int]  # the indices of those that have it
    phrase: str  # with an article, so that a system reads it as a noun


@cache
def _function_words(language: str) -> frozenset[str]:
    import wordfreq

    known = language in wordfreq.available_languages()
    return frozenset(wordfreq.top_n_list(language, FUNCTION_WORDS) if known else ())


def _is_content(word: Word, language: str) -> bool:
    return len(word.form) > 2 and word.form.isalpha() and not {word.form, word.lemma} & _function_words(language)


def recurring_terms(sentences: Sequence[str], language: str) -> list[RecurringTerm]:
    """The nouns that stand in two sentences or more, in order of appearance."""
    articles, places, nouns = _ARTICLES.get(language, "").split(), defaultdict[str, set[int]](set), set[str]()
    for index, sentence in enumerate(sentences):
        padded = [_EDGE, *words(sentence, language), _EDGE]
        for before, word, after in zip(padded, padded[1:], padded[2:], strict=False):
            is_verb = language == "en" and (word.form.endswith(("ed", "ing")) or after.form in articles)
            if _is_content(word, language) and not is_verb:
                places[word.lemma].add(index)
                is_last = language != "en" or not _is_content(after, language)
                if not articles or (before.form in articles and is_last):
                    nouns.add(word.lemma)
    return [
        RecurringTerm(lemma, frozenset(found), f"the {lemma}" if language == "en" else lemma)
        for lemma, found in places.items()
        if lemma in nouns and len(found) > 1
    ]


class Alignment:
    """Which words of a document's translation go with which of its source."""

    def __init__(
        self, sentences: Sequence[str], translations: Sequence[str], source_language: str, target_language: str
    ) -> None:
        self._sources = [
            {word.lemma for word in words(text, source_language) if _is_content(word, source_language)}
            for text in sentences
        ]
        self._source_counts = Counter(lemma for lemmas in self._sources for lemma in lemmas)
        self.spellings: dict[str, str] = {}  # for each stem of the translation, its shortest word there
        forms = [set[str]() for _ in translations]
        for text, own in zip(translations, forms, strict=True):
            for word in words(text, target_language):
                if _is_content(word, target_language):
                    stem, spelling = stem_of(word.form, target_language), text[word.start : word.end]
                    self.spellings[stem] = min(self.spellings.get(stem, spelling), spelling, key=len)
                    own.add(word.form)
        self._targets = [
            {stem for form in own for stem in stems_in(form, target_language) if stem in self.spellings}
            for own in forms
        ]
        self.places = defaultdict[str, set[int]](set)  # for each stem, the sentences whose translations have it
        for index, stems in enumerate(self._targets):
            for stem in stems:
                self.places[stem].add(index)
        self._sources_of = cache(self._find_sources)

    def _find_sources(self, stem: str) -> dict[str, float]:
        """The two source words that fit a stem best, each with Dice's coefficient of their sentences."""
        shared, size = Counter(lemma for n in self.places[stem] for lemma in self._sources[n]), len(self.places[stem])
        overlaps = [(2 * count / (self._source_counts[lemma] + size), lemma) for lemma, count in shared.items()]
        return {lemma: overlap for overlap, lemma in nlargest(2, overlaps)}

    def translations(self, term: RecurringTerm) -> dict[str, float]:
        """The stems that may translate the term, each with Dice's coefficient of its sentences and the term's."""
        shared = Counter(stem for index in term.sentences for stem in self._targets[index])
        overlaps = {stem: 2 * count / (len(term.sentences) + len(self.places[stem])) for stem, count in shared.items()}
        return {
            stem: overlap
            for stem, overlap in sorted(overlaps.items())
            if overlap >= max(_LEAST_OVERLAP, _NEARLY_BEST * max(self._sources_of(stem).values(), default=0))
        }

    def belongs_to(self, stem: str, term: RecurringTerm) -> bool:
        """Whether the stem fits this term better than it does any other word."""
        others = dict(self._sources_of(stem))
        return others.pop(term.lemma, 0) > max(others.values(), default=0)

    def is_consistent(self, term: RecurringTerm) -> bool:
        """Whether one word translates the term in all of its sentences."""
        return any(term.sentences <= self.places[stem] for stem in self.translations(term))
