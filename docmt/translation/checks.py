"""Checks of a translation against its source, for what small models do: drop, invent, repeat and copy.

They need no reference and no model, and their limits are the same for every pair of languages.
"""

from difflib import SequenceMatcher

import regex

from docmt.systems.base import Translation
from docmt.translation.findings import Problem
from docmt.translation.markup.placing import word_spans
from docmt.translation.numbers import changed_numbers

# Of the translation's length to the source's. Both get LENGTH_SLACK added, since short sentences vary the most.
SHORTEST, LONGEST, LENGTH_SLACK = 0.6, 1.75, 10
REPEATED_SHARE = 0.25  # of the word trigrams, beyond the source's own repeats
COPIED_WORDS, COPIED_SHARE = 4, 0.6  # a run of small-lettered words, and its share of the source

# How many Latin letters one character is worth
_WIDTHS = [(regex.compile(r"\p{Han}"), 3.3), (regex.compile(r"\p{Hangul}"), 2.2), (regex.compile(r"[ぁ-ヿ]"), 1.5)]
_WORD = regex.compile(r"\w")


def _length(text: str) -> float:
    return LENGTH_SLACK + len(text) + sum((width - 1) * len(script.findall(text)) for script, width in _WIDTHS)


def _words(text: str) -> list[str]:
    return [text[start:end] for start, end in word_spans(text) if _WORD.match(text, start)]


def _repeats(words: list[str]) -> int:
    trigrams = list(zip(words, words[1:], words[2:], strict=False))
    return len(trigrams) - len(set(trigrams))


def _is_copied(source: list[str], target: list[str]) -> bool:
    """Names and titles are rightly copied, so words with a capital do not count."""
    start, _, size = SequenceMatcher(None, source, target, autojunk=False).find_longest_match()
    ordinary = sum(word.isalpha() and word == word.lower() for word in source[start : start + size])
    return ordinary >= COPIED_WORDS and size >= COPIED_SHARE * len(source)


def check(source: str, translation: Translation, source_language: str, target_language: str) -> dict[Problem, str]:
    """What seems wrong with the translation of a sentence, each with its message."""
    target, problems = translation.text, dict[Problem, str]()
    source_words, target_words = _words(source), _words(target)
    if translation.doubt:
        return {"reply" if target_words else "empty": translation.doubt}
    if source_words and not target_words:
        return {"empty": "the translation is empty"}
    ratio = _length(target) / _length(source)
    if _repeats(target_words) - 2 * _repeats(source_words) > max(2, REPEATED_SHARE * len(target_words)):
        problems["repeating"] = "the translation repeats itself"
    elif translation.truncated:
        problems["truncated"] = "the translation was cut off at the length limit"
    elif ratio < SHORTEST:
        problems["short"] = "the translation is far shorter than its source, so words may be missing"
    elif ratio > LONGEST:
        problems["long"] = "the translation is far longer than its source, so words may be invented"
    if source_language != target_language and _is_copied(source_words, target_words):
        problems["untranslated"] = "the translation copies its source"
    if numbers := changed_numbers(source, target, source_language, target_language):
        problems["number"] = f"the translation changes or lacks the number {', '.join(numbers)}"
    if "\ufffd" in target and "\ufffd" not in source:
        problems["character"] = "the model could not write a character, which shows as \ufffd"
    return problems
