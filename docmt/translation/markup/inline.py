"""Marked-up text as a list of inline tokens, each of which knows its styles.

A token is one character of prose or one inline code, such as an address or a line break. Paired tags are not tokens
but styles, so they pair up again however the tokens are rearranged.
"""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import regex

UNSPACED = regex.compile(r"[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\uff01-\uff65]")
_TAG = regex.compile(r"<(/?)([a-z][a-z\d-]*)", regex.IGNORECASE)
_NEVER_PROSE = {"code", "kbd", "samp", "tt", "var", "rt", "rp", "script", "style"}
_READING = regex.compile(r"(?i)<r[tp]\b")
NOT_TO_TRANSLATE = regex.compile(
    r"""(?i)<[^<>]*\s(?:translate\s*=\s*["']?no\b|class\s*=\s*["']?[^"'<>]*\bnotranslate\b)"""
)


class Kind(Enum):
    TEXT = auto()  # one character of prose
    PLACEHOLDER = auto()  # a code with a part in the sentence, such as an address. The system sees X1, X2, ...
    STANDALONE = auto()  # a code with no part in it, such as an emoji. The system sees nothing
    LINE = auto()  # a line break inside running text
    CUE = auto()  # the change from one subtitle to the next
    BOUNDARY = auto()  # a code that no segment runs across


class Style(NamedTuple):
    """A paired code, such as bold or a link."""

    opening: str
    closing: str
    is_link: bool = False  # or anything else that must not be dropped


Styles = tuple[Style, ...]  # outermost first


class Inline(NamedTuple):
    """One inline token."""

    text: str  # how it reads; empty for markup
    raw: str | None = None  # how the file spelt it; None for what a system wrote
    kind: Kind = Kind.TEXT
    styles: Styles = ()

    @property
    def is_blank(self) -> bool:
        return self.kind in (Kind.LINE, Kind.CUE) or (self.kind is Kind.TEXT and self.text.isspace())


Inlines = list[Inline]
Place = tuple[int, int, int, int]  # the line and column of a start, and of an end


@lru_cache(4096)
def _character(character: str, styles: Styles) -> Inline:
    return Inline(character, character, Kind.TEXT, styles)


def literal(text: str, styles: Styles = ()) -> Inlines:
    """The tokens of text that has no markup."""
    return [_character(character, styles) for character in text]


def outline(inlines: Inlines) -> str:
    """One character for each token, for patterns to search: a break is a line feed, and any other code U+FFFC."""
    return "".join(inline.text if inline.kind is Kind.TEXT else _sign(inline) for inline in inlines)


def _sign(code: Inline) -> str:
    return "\n" if code.kind in (Kind.LINE, Kind.CUE) or (code.raw or "").endswith("\n") else "\ufffc"


def has_prose(inlines: Inlines) -> bool:
    return any(inline.kind is Kind.TEXT and inline.text.isalpha() for inline in inlines)


def shared_styles(inlines: Iterable[Inline]) -> Styles:
    levels = zip(*(inline.styles for inline in inlines), strict=False)
    return tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))


def protect(inlines: Inlines, pattern: regex.Pattern[str], kind: Kind) -> Inlines:
    """Make one code, which no translation changes, of each match."""
    return protect_spans(inlines, (match.span() for match in pattern.finditer(outline(inlines))), kind)


def protect_spans(inlines: Inlines, spans: Iterable[tuple[int, int]], kind: Kind) -> Inlines:
    """Make one code of each span that is text in a single style. The spans are in order."""
    result, done = Inlines(), 0
    for start, end in spans:
        run = inlines[start:end]
        if all(inline.kind in (Kind.TEXT, Kind.LINE) and inline.styles == run[0].styles for inline in run):
            text, raw = "".join(inline.text for inline in run), "".join(inline.raw or "" for inline in run)
            result += [*inlines[done:start], Inline(text, raw, kind, run[0].styles)]
            done = end
    return result + inlines[done:]


def _ruby(inside: Inlines, style: Style) -> tuple[Inlines, Style]:
    """The reading of a ruby becomes a part of its closing tag, so that it stays with its words."""
    words, readings = Inlines(), Inlines()
    for inline in inside:
        is_unclosed = readings and "</" not in (readings[-1].raw or "")  # its end tag may be left out
        (readings if is_unclosed or _READING.match(inline.raw or "") else words).append(inline)
    closing = "".join(inline.raw or "" for inline in readings) + style.closing
    return (words, Style(style.opening, closing, is_link=True)) if words else (inside, style)


def pair_tags(inlines: Inlines) -> Inlines:
    """Turn each tag that is closed again, such as <i>, into a style of the tokens inside. Others stay codes."""
    result: Inlines = []
    unclosed: list[tuple[str, int]] = []
    for inline in inlines:
        tag = _TAG.match(inline.raw or "") if inline.kind is Kind.STANDALONE else None
        name = tag[2].lower() if tag else ""
        starts = [start for opened, start in unclosed if opened == name] if tag and tag[1] else []
        if starts and result[starts[-1]].styles == inline.styles and starts[-1] < len(result) - 1:
            unclosed = [entry for entry in unclosed if entry[1] < starts[-1]]
            opening, *inside = result[starts[-1] :]
            del result[starts[-1] :]
            depth, style = len(inline.styles), Style(opening.raw or "", inline.raw or "", name == "a")
            is_code = name in _NEVER_PROSE or NOT_TO_TRANSLATE.match(style.opening)
            if is_code or all(part.is_blank for part in inside):
                kind = Kind.PLACEHOLDER if is_code and name not in ("rt", "rp") else Kind.STANDALONE
                raw = render([part._replace(styles=part.styles[depth:]) for part in (opening, *inside, inline)])
                result.append(Inline("", raw, kind, inline.styles))
            else:
                inside, style = _ruby(inside, style) if name == "ruby" else (inside, style)
                result += [part._replace(styles=(*inline.styles, style, *part.styles[depth:])) for part in inside]
            continue
        if tag and not tag[1]:
            unclosed.append((name, len(result)))
        result.append(inline)
    return result


def render(inlines: Inlines, escape: Callable[[str], str] = str) -> str:
    """The tokens as the file spells them. Only what a system wrote is escaped."""
    parts, written, previous = [], "", Inline("")
    for inline in [*inlines, Inline("", "")]:
        if inline.raw is not None or inline.styles != previous.styles:
            depth = len(shared_styles([previous, inline]))
            parts.append(escape(written) if written else "")
            parts += [style.closing for style in reversed(previous.styles[depth:])]
            parts += [style.opening for style in inline.styles[depth:]]
            parts.append(inline.raw or "")
            written = ""
        written += inline.text if inline.raw is None else ""
        previous = inline
    return "".join(parts)


def splice(lines: list[str], places: list[Place], texts: list[str]) -> str:
    """The lines as one text, with each place replaced. The places are in order."""
    lines = list(lines)
    for (first, start, last, end), text in zip(reversed(places), reversed(texts), strict=True):
        lines[first : last + 1] = [lines[first][:start] + text + lines[last][end:]]
    return "\n".join(lines)
