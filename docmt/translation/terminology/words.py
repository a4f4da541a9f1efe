"""A text as words, in which a term is found in any letter case and inflected."""

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from docmt.translation.markup.inline import UNSPACED

# Without spaces, a term can start at any character. A sign counts as a word, so that C++ is not C.
_WORD = regex.compile(rf"{UNSPACED.pattern}|[\w--{UNSPACED.pattern}]+|[^\s‐‑-]", regex.V1)
_COMPOUNDING = {"af", "da", "de", "et", "fi", "hu", "is", "ko", "nl", "no", "sv"}  # they join words without a space
_SHORTEST_PART = 4  # letters. A shorter word is found inside too many others
_LONGEST_COMPOUND = 60


class Word(NamedTuple):
    start: int
    end: int
    form: str  # without case
    lemma: str  # its dictionary form, without case


@lru_cache(65_536)
def lemma_of(word: str, language: str) -> str:
    import simplemma

    # In English, "setting" and "shared" are other terms than "set" and "share".
    if not word.isalpha() or (language == "en" and word.endswith(("ed", "ing"))):
        return word.casefold()
    try:
        lemma = simplemma.lemmatize(word, {"no": "nb"}.get(language, language)).casefold()
    except ValueError:  # a language that it lacks
        return word.casefold()
    is_new_plural = language == "en" and lemma == word and not simplemma.is_known(word, "en")
    return regex.sub(r"(?<=\w[^s])s$", "", lemma) if is_new_plural else lemma


def words(text: str, language: str) -> list[Word]:
    found = []
    for match in _WORD.finditer(text):
        word = unicodedata.normalize("NFC", match[0]).replace("’", "'")
        is_noun = language == "de" and word[0].isupper()  # Buch, and not a form of buchen
        lemma = lemma_of(word.capitalize() if is_noun else word.lower(), language)
        found.append(Word(match.start(), match.end(), word.casefold(), lemma))
    return found


def is_form_of(word: Word, wanted: Word) -> bool:
    return wanted.form in (word.form, word.lemma) or word.lemma == wanted.lemma


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    import langcodes
    import snowballstemmer

    name = langcodes.Language.get(language).language_name().lower()
    return snowballstemmer.stemmer(name).stemWord if name in snowballstemmer.algorithms() else str


@lru_cache(65_536)
def stem_of(form: str, language: str) -> str:
    """What a word's forms share, and what a compound keeps of it: "zell" of Zellen and Zellbereich."""
    return _stemmer(language)(form)


def stems_in(form: str, language: str) -> set[str]:
    """A word's stem and, in a language that joins words, all that could be the stem of one of its parts."""
    stem = stem_of(form, language)
    size = min(len(stem), _LONGEST_COMPOUND) if language in _COMPOUNDING else 0
    inside = (stem[start:end] for start in range(size) for end in range(start + _SHORTEST_PART, size + 1))
    return {stem, *inside, *([stem[:3], stem[-3:]] if size >= 3 + _SHORTEST_PART else [])}


def _holds(word: Word, wanted: Word, language: str) -> bool:
    """Whether a translation's word is the wanted one: inflected, or as a part of a compound."""
    stem, own = stem_of(wanted.form, language), stem_of(word.form, language)
    if is_form_of(word, wanted) or own == stem or word.form == f"{wanted.form}s":  # a borrowed word takes an s
        return True
    if language not in _COMPOUNDING or len(wanted.form) < _SHORTEST_PART:
        return False
    return wanted.form in word.form or (len(stem) >= _SHORTEST_PART and own.startswith(stem))


def has_term(text: str, term: str, language: str) -> bool:
    """Whether a translation has the words of `term`, one after another."""
    found, wanted = words(text, language), words(term, language)
    runs = (found[start : start + len(wanted)] for start in range(len(found) - len(wanted) + 1))
    return any(all(_holds(*pair, language) for pair in zip(run, wanted, strict=True)) for run in runs)
