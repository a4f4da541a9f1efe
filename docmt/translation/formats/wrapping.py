"""Telling a line break inside a sentence, as in a mail, from one that was typed on purpose."""

import unicodedata
from itertools import pairwise
from typing import NamedTuple

import regex

# Columns. Prose is not wrapped to fewer or to more.
NARROWEST, WIDEST = 25, 132
FULL = 0.7  # a line is full if the next word would have taken it past this share of the paragraph's width

_LINE = regex.compile(r"(?s)(?P<margin>[\s>]*(?P<bullet>(?:[-*+•]|\d{1,2}[.)])\s+)?)(?P<words>.*)")
_STOP = r"[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}\p{Pi}\"']*"
_FINISHED = regex.compile(rf"(?:{_STOP}|[:：])$")
_INNER_STOP = regex.compile(rf"[\p{{L}}\p{{Pe}}]{{4}}{_STOP} +\p{{Lu}}|[。！？].")


class Line(NamedTuple):
    margin: str  # an indent, quotation marks such as >, and a bullet
    bullet: str
    words: str

    @classmethod
    def of(cls, text: str) -> "Line":
        return cls(*_LINE.findall(text.rstrip())[0])

    @property
    def is_finished(self) -> bool:
        return bool(_FINISHED.search(self.words[-20:]))

    @property
    def width(self) -> int:
        return _columns(self.margin + self.words)

    @property
    def first_word(self) -> str:
        return self.words[:1] if _columns(self.words[:1]) == 2 else self.words.partition(" ")[0]


class _Break(NamedTuple):
    is_open: bool  # the line before has no stop
    is_full: bool
    is_small: bool  # the next word is in small letters
    is_wide: bool  # the line before is long enough to have been wrapped


def _columns(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _breaks(lines: list[Line]) -> list[_Break | None]:
    """None where the next line cannot go on with the sentence, such as a new item or a rule."""
    width, breaks = max(line.width for line in lines), list[_Break | None]()
    for before, after in pairwise(lines):
        if after.bullet or not any(map(str.isalpha, before.words)) or not any(map(str.isalnum, after.words)):
            breaks.append(None)
            continue
        is_full = before.width + 1 + _columns(after.first_word) > FULL * width
        is_small = after.words[0].islower() and after.first_word.islower()
        breaks.append(_Break(not before.is_finished, is_full, is_small, before.width >= NARROWEST))
    return breaks


def wrapped_breaks(lines: list[Line]) -> list[bool]:
    """For each break in a paragraph that is known to be wrapped, whether the text runs on across it."""
    # Short lines without a stop are an address or a signature.
    is_prose = any(line.width >= NARROWEST or regex.search(_STOP, line.words) for line in lines)
    return [bool(one and (one.is_small or (one.is_full and is_prose))) for one in _breaks(lines)]


class Wrapping:
    """Decides, for each paragraph of a file in turn, whether it is wrapped or has a sentence on each line."""

    def __init__(self) -> None:
        self._seen = False  # an earlier paragraph was wrapped

    def runs_on(self, lines: list[Line]) -> list[bool] | None:
        """For each break, whether the text runs on across it. None if the paragraph could be either."""
        breaks = _breaks(lines)
        possible = [one for one in breaks if one]
        last_stop = max((index for index, line in enumerate(lines) if line.is_finished), default=0)
        # A small letter shows that a sentence goes on, but only in text whose sentences open with capitals.
        small_starts = sum(one.is_small and not one.is_open for one in possible)
        is_cased = 4 * small_starts <= sum(not one.is_open for one in possible) and any(
            line.words != line.words.lower() for line in lines
        )
        certain = [
            bool(one and is_cased and one.is_open and one.is_small and one.is_wide and index < last_stop)
            for index, one in enumerate(breaks)
        ]
        cut_off = sum(one.is_open and one.is_full and one.is_wide for one in possible)
        if not cut_off or 3 * cut_off < len(possible) or max(line.width for line in lines) > WIDEST:
            return certain
        starts_inside = any(_INNER_STOP.search(line.words) and not line.is_finished for line in lines[:last_stop])
        clues = any(certain) + starts_inside + (self._seen and last_stop == len(breaks))
        # Headlines also lack stops, but they open with capitals. So if most lines do, one clue is too little.
        small = sum(one.is_open and one.is_small for one in possible)
        has_capitals = any(line.words[:1].isupper() for line in lines[1:])
        if clues >= (2 if has_capitals and cut_off > 1 and 2 * small < cut_off else 1):
            self._seen = True
            return wrapped_breaks(lines)
        return None if 2 * cut_off >= len(possible) else certain
