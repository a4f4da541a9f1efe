"""Telling which of two languages a sentence is in, by the frequencies of its words."""

from functools import cache

import regex

LIKELIER = 30  # a word belongs to a language if it is this many times more frequent there than in the other
_LOWER_WORD = regex.compile(r"\b\p{Ll}{2,}\b")  # names are the same in both


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq

    return wordfreq.get_frequency_dict(language, "small") if language in wordfreq.available_languages("small") else {}


def is_in_language(text: str, language: str, other: str) -> bool:
    """Whether the text's ordinary words are clearly those of `language`, and not of `other`. In doubt, it is False."""
    own, others = _frequencies(language), _frequencies(other)
    pairs = [(own.get(word, 0), others.get(word, 0)) for word in _LOWER_WORD.findall(text)] if own and others else []
    count = sum(here > LIKELIER * there for here, there in pairs)
    return count >= 3 and 2 * count > len(pairs) and not any(there > LIKELIER * here for here, there in pairs)
