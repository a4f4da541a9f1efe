"""Meteor's stemmers, and the word lists, synonyms and paraphrases of the user's Meteor 1.5 release."""

import gzip
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from docmt.corpus.lines import read_lines
from docmt.errors import DocmtError

# How Snowball, and Meteor's word lists, name each language.
LANGUAGE_NAMES = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "es": "spanish", "et": "estonian", "eu": "basque", "fi": "finnish", "fr": "french",
    "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian",
    "lt": "lithuanian", "nb": "norwegian", "ne": "nepali", "nl": "dutch", "no": "norwegian", "pl": "polish",
    "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian", "sv": "swedish", "ta": "tamil",
    "tr": "turkish",
}  # fmt: skip

# WordNet's rules for the base form of nouns, verbs and adjectives; the first that gives a known word wins.
SUFFIX_RULES = [
    ("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"), ("men", "man"),
    ("ies", "y"), ("es", "e"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""),
    ("er", ""), ("est", ""), ("er", "e"), ("est", "e"),
]  # fmt: skip

LONGEST_PHRASE = 7


def _line_pairs(path: Path) -> Iterator[tuple[str, str]]:
    lines = [line for line in read_lines(path) if line]
    if len(lines) % 2:
        raise DocmtError(f"{path}: damaged: its lines should come in pairs. Unpack Meteor again.")
    return zip(lines[::2], lines[1::2], strict=True)


def read_synsets(synsets: Path, exceptions: Path, words: Iterable[str]) -> dict[str, set[str]]:
    """The WordNet synsets of each word and of its base form."""
    known = dict(_line_pairs(synsets))
    irregular = defaultdict(list)
    for base, forms in _line_pairs(exceptions):
        for form in forms.split():
            irregular[form].append(base)

    def bases(word: str) -> list[str]:
        if word in irregular:
            return irregular[word]
        if len(word) <= 2 or word.endswith("ss"):
            return []
        guesses = (word.removesuffix(old) + new for old, new in SUFFIX_RULES if word.endswith(old))
        return [guess for guess in guesses if guess in known][:1]

    return {word: {id_ for form in (word, *bases(word)) for id_ in known.get(form, "").split()} for word in words}


def phrases(words: list[str]) -> Iterator[tuple[str, int, int]]:
    """Every phrase that a paraphrase table could hold, with its start and length."""
    for start in range(len(words)):
        for length in range(1, min(LONGEST_PHRASE, len(words) - start) + 1):
            yield " ".join(words[start : start + length]), start, length


def read_paraphrases(path: Path, sentences: Iterable[list[str]]) -> dict[str, list[str]]:
    """The pairs of the table, both ways round, whose two phrases occur in `sentences`."""
    present = {phrase.encode() for words in sentences for phrase, _, _ in phrases(words)}
    table = defaultdict(set)
    try:
        # Millions of machine-written lines, nearly all unwanted: decode only those that we keep.
        with gzip.open(path) as lines:
            for _, first, second in zip(lines, lines, lines, strict=True):
                if (first := first.strip()) in present and (second := second.strip()) in present:
                    table[first.decode()].add(second.decode())
                    table[second.decode()].add(first.decode())
    except (EOFError, ValueError, gzip.BadGzipFile, zlib.error):
        raise DocmtError(f"{path}: damaged or cut short. Unpack Meteor again.") from None
    return {phrase: sorted(others) for phrase, others in table.items()}
