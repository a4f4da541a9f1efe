"""Marked-up text as a row of cells, each of which knows its styles. However they are rearranged, tags pair up."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

import regex

UNSPACED = regex.compile(r"[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\uff01-\uff65]")
_TAG = regex.compile(r"<(/?)([a-z][a-z\d-]*)", regex.IGNORECASE)
_NEVER_PROSE = {"code", "kbd", "samp", "tt", "var", "rt", "script", "style"}


class Kind(Enum):
    TEXT = auto()  # one character of prose
    WORD = auto()  # has a part in the sentence, like code; the model sees a placeholder
    ASIDE = auto()  # has none, like an emoji; the model sees nothing
    LINE = auto()  # a line break inside running text
    CUE = auto()  # the change from one subtitle to the next
    WALL = auto()  # no sentence runs across it


class Style(NamedTuple):
    opening: str
    closing: str
    is_link: bool = False


Styles = tuple[Style, ...]  # outermost first


class Cell(NamedTuple):
    text: str  # how it reads; empty for markup
    raw: str | None = None  # how the file spelt it; None for what a model wrote
    kind: Kind = Kind.TEXT
    styles: Styles = ()

    @property
    def is_blank(self) -> bool:
        return self.kind in (Kind.LINE, Kind.CUE) or (self.kind is Kind.TEXT and self.text.isspace())


Cells = list[Cell]
Place = tuple[int, int, int, int]  # the line and column of a start, and of an end


class ParsedFile(NamedTuple):
    """A file's prose in reading order, and the function that writes the file with other prose in its place."""

    passages: list[Cells]
    write: Callable[[list[Cells]], str]
    breaks_show: bool = False  # a line break shows as a space, so it may only replace one


def literal(text: str, styles: Styles = ()) -> Cells:
    return [Cell(character, character, Kind.TEXT, styles) for character in text]


def outline(cells: Cells) -> str:
    """One character for each cell, for patterns to search."""
    return "".join(
        cell.text if cell.kind is Kind.TEXT else "\n" if cell.raw and cell.raw[-1] == "\n" else "\ufffc"
        for cell in cells
    )


def has_prose(cells: Cells) -> bool:
    return any(cell.kind is Kind.TEXT and cell.text.isalpha() for cell in cells)


def shared_styles(cells: Iterable[Cell]) -> Styles:
    levels = zip(*(cell.styles for cell in cells), strict=False)
    return tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))


def protect(cells: Cells, pattern: regex.Pattern[str], kind: Kind) -> Cells:
    """Make one cell, which no translation changes, of each match."""
    cells = list(cells)
    for match in reversed(list(pattern.finditer(outline(cells)))):
        run = cells[match.start() : match.end()]
        if all(cell.kind in (Kind.TEXT, Kind.LINE) and cell.styles == run[0].styles for cell in run):
            text, raw = "".join(cell.text for cell in run), "".join(cell.raw or "" for cell in run)
            cells[match.start() : match.end()] = [Cell(text, raw, kind, run[0].styles)]
    return cells


def pair_tags(cells: Cells) -> Cells:
    """Turn each tag that is closed again, such as <i>, into a style of the cells inside. Others stay asides."""
    result: Cells = []
    unclosed: list[tuple[str, int]] = []
    for cell in cells:
        tag = _TAG.match(cell.raw or "") if cell.kind is Kind.ASIDE else None
        name = tag[2].lower() if tag else ""
        starts = [start for opened, start in unclosed if opened == name] if tag and tag[1] else []
        if starts and result[starts[-1]].styles == cell.styles and starts[-1] < len(result) - 1:
            unclosed = [entry for entry in unclosed if entry[1] < starts[-1]]
            opening, *inside = result[starts[-1] :]
            del result[starts[-1] :]
            depth, style = len(cell.styles), Style(opening.raw or "", cell.raw or "", name == "a")
            if name in _NEVER_PROSE or all(part.is_blank for part in inside):
                kind = Kind.WORD if name in _NEVER_PROSE and name != "rt" else Kind.ASIDE
                raw = render([part._replace(styles=part.styles[depth:]) for part in (opening, *inside, cell)])
                result.append(Cell("", raw, kind, cell.styles))
            else:
                result += [part._replace(styles=(*cell.styles, style, *part.styles[depth:])) for part in inside]
            continue
        if tag and not tag[1]:
            unclosed.append((name, len(result)))
        result.append(cell)
    return result


def render(cells: Cells, escape: Callable[[str], str] = str) -> str:
    """Only what a model wrote is escaped. The rest is spelt as it was."""
    parts, written, previous = [], "", Cell("")
    for cell in [*cells, Cell("", "")]:
        if cell.raw is not None or cell.styles != previous.styles:
            depth = len(shared_styles([previous, cell]))
            parts.append(escape(written) if written else "")
            parts += [style.closing for style in reversed(previous.styles[depth:])]
            parts += [style.opening for style in cell.styles[depth:]]
            parts.append(cell.raw or "")
            written = ""
        written += cell.text if cell.raw is None else ""
        previous = cell
    return "".join(parts)


def splice(lines: list[str], places: list[Place], texts: list[str]) -> str:
    """The lines as one text, with each place replaced. The places are in order."""
    lines = list(lines)
    for (first, start, last, end), text in zip(reversed(places), reversed(texts), strict=True):
        lines[first : last + 1] = [lines[first][:start] + text + lines[last][end:]]
    return "\n".join(lines)
