"""The text of subtitles: who speaks, which cues make one sentence, and sharing its translation out again."""

import html
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from docmt.translation.formats.cells import (
    Cell,
    Cells,
    Kind,
    ParsedFile,
    has_prose,
    outline,
    pair_tags,
    render,
    shared_styles,
)

LONGEST_PAUSE = 3.0  # seconds, within a sentence
MOST_CUES = 8  # in a sentence: automatic captions have no stops at all

_SPEAKER = r"(?:[-‐–—](?!\d)|>>)[ \t]*|\p{Lu}[\p{Lu}\d .'#]+:(?: +|\n)"
_NEW_SPEAKER = regex.compile(rf"[\s\ufffc]*(?:{_SPEAKER})")
_BODY = regex.compile(rf"(?s)(?:[\s\ufffc♩-♬]|{_SPEAKER})*(.*?)[\s\ufffc♩-♬]*$")
_FINISHED = regex.compile(r"[\p{Sentence_Terminal}…។][\p{Pe}\p{Pf}\p{Pi}\"']*$|[\])）]$")
_COMMA = regex.compile(r"[,;，、،]$")
_CHANGE = Cell(" ", "", Kind.CUE)


class Cue(NamedTuple):
    start: float
    end: float
    text: str


class _Turn(NamedTuple):
    """What one speaker says in one cue, between the dashes, names and tags that stay where they are."""

    cue: int
    head: Cells
    body: Cells
    tail: Cells
    new_speaker: bool


def _cells(text: str, markup: regex.Pattern[str]) -> Cells:
    cells = []
    for match in regex.finditer(rf"{markup.pattern}|(?P<line>[ \t]*\n[ \t]*)|.", text):
        raw = match[0]
        if match["line"]:
            cells.append(Cell(" ", "\n", Kind.LINE))
        elif match["tag"]:
            cells.append(Cell("", raw, Kind.ASIDE))
        else:  # a character, or an entity
            cells += [Cell(letter, "" if index else raw) for index, letter in enumerate(html.unescape(raw))]
    return pair_tags(cells)


def _voices(cells: Cells) -> set[str]:
    tags = {tag for cell in cells for tag in (cell.raw or "", *(style.opening for style in cell.styles))}
    return {tag for tag in tags if tag.startswith(("<v ", "<v."))}


def _turns(cues: list[Cells]) -> Iterator[_Turn]:
    voices: set[str] = set()
    for number, cells in enumerate(cues):
        text, starts = outline(cells), {0: False}
        opens_voice = [i for i in range(1, len(cells)) if _voices([cells[i]]) - _voices([cells[i - 1]])]
        lines = [0, *(match.end() for match in regex.finditer(r"\n|(?<=[.!?] )(?=- )", text))]
        starts |= {index: True for index in lines if _NEW_SPEAKER.match(text, index)}
        starts |= {match.end(): True for match in regex.finditer(r"[\])♩-♬]\n(?!\p{Ll})", text)}
        for start, end in pairwise([*sorted({*starts, *opens_voice}), len(cells)]):
            first, last = (_BODY.match(text, start, end) or regex.match("()", "")).span(1)
            previous, voices = voices, _voices(cells[start:end]) or voices
            new_speaker = start > 0 or starts[0] or voices != previous
            yield _Turn(number, cells[start:first], cells[first:last], cells[last:end], new_speaker)


def _runs_on(before: _Turn, after: _Turn, punctuated: bool) -> bool:
    first, second = outline(before.body), outline(after.body)
    if after.new_speaker or not has_prose(before.body) or not has_prose(after.body) or second[0] in "[(（":
        return False
    if _FINISHED.search(first):
        return first.endswith(("...", "…")) and second.lstrip(".… ")[:1].islower()
    is_title = first.isupper() and not second.isupper()
    is_sung = any(regex.match("[♩-♬]", cell.text) for cell in before.tail)
    return bool(_COMMA.search(first)) or second[0].islower() or (punctuated and not is_title and not is_sung)


def _group(turns: list[_Turn], cues: list[Cue]) -> list[list[_Turn]]:
    punctuated = 3 * sum(bool(_FINISHED.search(outline(turn.body))) for turn in turns) >= len(turns)
    groups = [[turn] for turn in turns[:1]]
    for before, after in pairwise(turns):
        near = abs(cues[after.cue].start - cues[before.cue].end) <= LONGEST_PAUSE
        if near and len(groups[-1]) < MOST_CUES and _runs_on(before, after, punctuated):
            groups[-1].append(after)
        else:
            groups.append([after])
    return groups


def _passage(group: list[_Turn]) -> Cells:
    """Styles on a whole turn belong to its cue, and are left out here."""
    cells: Cells = []
    for turn in group:
        depth = len(shared_styles(cell for cell in turn.body if not cell.is_blank))
        cells += [_CHANGE, *(cell._replace(styles=cell.styles[depth:]) for cell in turn.body)]
    return cells[1:]


def _share_out(group: list[_Turn], passage: Cells) -> Iterator[Cells]:
    edges = [-1, *(index for index, cell in enumerate(passage) if cell.kind is Kind.CUE), len(passage)]
    share: Cells = []
    for turn, (start, end) in zip(group, pairwise(edges), strict=True):
        share = passage[start + 1 : end] or share  # with fewer words than cues, the last stay on the screen
        frame = shared_styles(cell for cell in turn.body if not cell.is_blank)
        tags_span_lines = any(cell.kind is Kind.LINE and cell.styles for cell in turn.body)
        body = [
            cell._replace(styles=() if cell.kind is Kind.LINE and not tags_span_lines else frame + cell.styles)
            for cell in share
        ]
        yield turn.head + body + turn.tail


def subtitles(
    cues: list[Cue], markup: regex.Pattern[str], escape: Callable[[str], str], write: Callable[[list[str]], str]
) -> ParsedFile:
    """`markup` matches tags, in the group `tag`, and entities. `write` makes the file from each cue's text."""
    groups = _group(list(_turns([_cells(cue.text, markup) for cue in cues])), cues)
    originals = [_passage(group) for group in groups]

    def write_passages(passages: list[Cells]) -> str:
        turns = [
            (turn.cue, cells, passage != original)
            for group, passage, original in zip(groups, passages, originals, strict=True)
            for turn, cells in zip(group, _share_out(group, passage), strict=True)
        ]
        texts = [cue.text for cue in cues]
        for number, found in groupby(turns, lambda turn: turn[0]):
            _, parts, changed = zip(*found, strict=True)
            if any(changed):
                texts[number] = render([cell for part in parts for cell in part], escape)
        return write(texts)

    return ParsedFile(originals, write_passages)
