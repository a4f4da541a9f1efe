"""The text of subtitles: who speaks, which cues make one sentence, and sharing its translation out again."""

import html
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from docmt.translation.formats.base import Paragraph, Section
from docmt.translation.markup.inline import (
    Inline,
    Inlines,
    Kind,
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
_ANY_STOP = regex.compile(rf"{_FINISHED.pattern}|\w{{3}}[.!?]\s|[。！？]")
_COMMA = regex.compile(r"[,;，、،]$")
_CHANGE = Inline(" ", "", Kind.CUE)


class Cue(NamedTuple):
    start: float
    end: float
    text: str
    line: int  # of the file, where the text starts


class _Turn(NamedTuple):
    """What one speaker says in one cue, between the dashes, names and tags that stay where they are."""

    cue: int
    head: Inlines
    body: Inlines
    tail: Inlines
    new_speaker: bool
    lines_before: int  # of its cue, before its body


def _inlines(text: str, markup: regex.Pattern[str]) -> Inlines:
    inlines = []
    for match in regex.finditer(rf"{markup.pattern}|(?P<line>[ \t]*(?:\n|\\N)[ \t]*)|(?P<space>\\h)|.", text):
        raw = match[0]
        if match["line"]:
            inlines.append(Inline(" ", raw.strip(" \t"), Kind.LINE))
        elif match["space"]:  # players take \N and \h from SubStation Alpha
            inlines.append(Inline(" ", raw))
        elif match["tag"]:
            inlines.append(Inline("", raw, Kind.STANDALONE))
        else:  # a character, or an entity
            inlines += [Inline(letter, "" if index else raw) for index, letter in enumerate(html.unescape(raw))]
    return pair_tags(inlines)


def _voices(inlines: Inlines) -> set[str]:
    tags = {tag for inline in inlines for tag in (inline.raw or "", *(style.opening for style in inline.styles))}
    return {tag for tag in tags if tag.startswith(("<v ", "<v."))}


def _turns(cues: list[Inlines]) -> Iterator[_Turn]:
    voices: set[str] = set()
    for number, inlines in enumerate(cues):
        text, starts = outline(inlines), {0: False}
        opens_voice = [i for i in range(1, len(inlines)) if _voices([inlines[i]]) - _voices([inlines[i - 1]])]
        lines = [0, *(match.end() for match in regex.finditer(r"\n|(?<=[.!?] )(?=- )", text))]
        starts |= {index: True for index in lines if _NEW_SPEAKER.match(text, index)}
        starts |= {match.end(): True for match in regex.finditer(r"[\])♩-♬]\n(?!\p{Ll})", text)}
        for start, end in pairwise([*sorted({*starts, *opens_voice}), len(inlines)]):
            first, last = (_BODY.match(text, start, end) or regex.match("()", "")).span(1)
            previous, voices = voices, _voices(inlines[start:end]) or voices
            new_speaker = start > 0 or starts[0] or voices != previous
            head, body, tail = inlines[start:first], inlines[first:last], inlines[last:end]
            yield _Turn(number, head, body, tail, new_speaker, render(inlines[:first]).count("\n"))


def _runs_on(before: _Turn, after: _Turn, punctuated: bool) -> bool:
    first, second = outline(before.body), outline(after.body)
    if after.new_speaker or not has_prose(before.body) or not has_prose(after.body) or second[0] in "[(（":
        return False
    if _FINISHED.search(first):
        return first.endswith(("...", "…")) and second.lstrip(".… ")[:1].islower()
    is_title = first.isupper() and not second.isupper()
    is_sung = any(regex.match("[♩-♬]", inline.text) for inline in before.tail)
    return bool(_COMMA.search(first)) or second[0].islower() or (punctuated and not is_title and not is_sung)


def _group(turns: list[_Turn], cues: list[Cue]) -> list[list[_Turn]]:
    """Runs of turns whose text runs on from each to the next."""
    has_stop = [bool(_ANY_STOP.search(outline(turn.body))) for turn in turns]
    punctuated, groups, length = 3 * sum(has_stop) >= len(turns), [[turn] for turn in turns[:1]], 0
    for (before, after), stops in zip(pairwise(turns), has_stop, strict=False):
        length = 1 if stops else length + 1  # cues of the unfinished sentence
        near = abs(cues[after.cue].start - cues[before.cue].end) <= LONGEST_PAUSE
        if near and length < MOST_CUES and _runs_on(before, after, punctuated):
            groups[-1].append(after)
        else:
            groups.append([after])
            length = 0
    return groups


def _paragraph(group: list[_Turn]) -> Inlines:
    """Styles on a whole turn belong to its cue, and are left out here."""
    inlines: Inlines = []
    for turn in group:
        depth = len(shared_styles(inline for inline in turn.body if not inline.is_blank))
        inlines += [_CHANGE, *(inline._replace(styles=inline.styles[depth:]) for inline in turn.body)]
    return inlines[1:]


def _share_out(group: list[_Turn], paragraph: Inlines) -> Iterator[Inlines]:
    edges = [-1, *(index for index, inline in enumerate(paragraph) if inline.kind is Kind.CUE), len(paragraph)]
    share: Inlines = []
    for turn, (start, end) in zip(group, pairwise(edges), strict=True):
        share = paragraph[start + 1 : end] or share  # with fewer words than cues, the last stay on the screen
        frame = shared_styles(inline for inline in turn.body if not inline.is_blank)
        tags_span_lines = any(inline.kind is Kind.LINE and inline.styles for inline in turn.body)
        body = [
            inline._replace(styles=() if inline.kind is Kind.LINE and not tags_span_lines else frame + inline.styles)
            for inline in share
        ]
        yield turn.head + body + turn.tail


def subtitles(
    cues: list[Cue], markup: regex.Pattern[str], escape: Callable[[str], str], write: Callable[[list[str]], str]
) -> Section:
    """`markup` matches tags, in the group `tag`, and entities. `write` makes the file from each cue's text."""
    groups = _group(list(_turns([_inlines(cue.text, markup) for cue in cues])), cues)
    originals = [_paragraph(group) for group in groups]

    def write_paragraphs(paragraphs: list[Inlines]) -> str:
        turns = [
            (turn.cue, inlines, paragraph != original)
            for group, paragraph, original in zip(groups, paragraphs, originals, strict=True)
            for turn, inlines in zip(group, _share_out(group, paragraph), strict=True)
        ]
        texts = [cue.text for cue in cues]
        for number, found in groupby(turns, lambda turn: turn[0]):
            _, parts, changed = zip(*found, strict=True)
            if any(changed):
                texts[number] = render([inline for part in parts for inline in part], escape)
        return write(texts)

    lines = [[cues[turn.cue].line + turn.lines_before for turn in group] for group in groups]
    found = [Paragraph(inlines, first, later) for inlines, (first, *later) in zip(originals, lines, strict=True)]
    return Section(found, write_paragraphs)
