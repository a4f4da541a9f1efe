"""Cutting raw text into words, and joining them again. Subwords come after this."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Protocol

from docmt.text.casing import mark_starts
from docmt.text.chinese import Chinese, simplify
from docmt.text.languages import normalise_language

# Controls that are not whitespace, soft hyphen, zero-width space, word joiner, BOM, lone surrogates.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff]")
_MOSES_ESCAPES = {
    "&amp;": "&",
    "&#124;": "|",
    "&lt;": "<",
    "&gt;": ">",
    "&apos;": "'",
    "&quot;": '"',
    "&#91;": "[",
    "&#93;": "]",
}
_MOSES_ESCAPE = re.compile("|".join(_MOSES_ESCAPES))


class _Splitter(Protocol):
    def tokenize(self, text: str) -> list[str]: ...

    def detokenize(self, words: list[str]) -> str: ...


@cache
def _splitter(language: str) -> _Splitter:
    if language == "zh":
        return Chinese()
    from docmt.text.moses import Moses  # slow to import, and most stages never split a sentence

    return Moses(language)


def normalise(raw: str) -> str:
    """Remove invisible characters and compose accents."""
    if raw.isascii() and raw.isprintable():
        return raw
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", raw))


def unescape(tokenized: str) -> str:
    """Undo, once, the escapes that Moses writes by default."""
    return _MOSES_ESCAPE.sub(lambda match: _MOSES_ESCAPES[match[0]], tokenized)


class WordTokenizer:
    """Moses, or Jieba for Chinese. Its words are never empty and never hold whitespace."""

    def __init__(self, language: str) -> None:
        self.language = normalise_language(language)

    def tokenize(self, raw: str, tokenized: bool = False) -> list[str]:
        text = normalise(raw)
        if not tokenized:
            return _splitter(self.language).tokenize(text)
        return unescape(simplify(text) if self.language == "zh" else text).split()

    def detokenize(self, words: list[str]) -> str:
        return _splitter(self.language).detokenize(words)

    def marked(self, words: Sequence[str]) -> Sequence[str]:
        """Mark each word with whatever else its ids depend on, so that it can be encoded without its sentence."""
        return mark_starts(words)

    def for_cleaning(self, words: Sequence[str]) -> Sequence[str]:
        """The units that cleaning's limits count as words."""
        return words
