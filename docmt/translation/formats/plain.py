"""Plain text. Each line gives one line, and the translation of wrapped prose is shared out over the same lines."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby

from docmt.translation.findings import Finding
from docmt.translation.formats.base import FileJob, Paragraph, Section
from docmt.translation.formats.refusal import refuse_opening
from docmt.translation.formats.wrapping import Line, Wrapping, wrapped_breaks
from docmt.translation.markup.inline import Inline, Inlines, Kind, literal, render

MOST_LINES = 200  # that are held back to see whether they are wrapped. Past this, the next stop ends them

_MAY_BE_WRAPPED = (
    "each line was translated by itself. If sentences run on from line to line, use --format wrapped; "
    "if not, --format lines"
)


def _write(lines: list[Line], translations: list[Inlines]) -> str:
    text = lines[0].margin + render(translations[0])
    return text + "\n" * (len(lines) - text.count("\n"))  # too few words for the lines leave the last ones empty


def _section(lines: list[Line], number: int) -> Section:
    """Lines whose text runs on from each to the next."""
    inlines = literal(lines[0].words)
    for line in lines[1:]:
        inlines += [Inline(" ", f"\n{line.margin}", Kind.LINE), *literal(line.words)]
    return Section([Paragraph(inlines, number)], partial(_write, lines), ends_document=False)


def _sections(lines: list[Line], number: int, runs_on: list[bool]) -> Iterator[Section]:
    start = 0
    for end, joined in enumerate([*runs_on, False], 1):
        if not joined:
            yield _section(lines[start:end], number + start)
            start = end


def _blank_line(ends_document: bool = True) -> Section:
    return Section([], lambda _: "\n", ends_document)


def read_segments(lines: Iterable[str | None]) -> Iterator[Section | None]:
    """A segment on each line, with no margins or tags, and a blank line between documents."""
    number = 0
    for line in lines:
        number += line is not None
        if line is None or not line.strip():
            yield None if line is None else _blank_line()
        else:
            yield Section([Paragraph(literal(line.strip()), number)], lambda texts: f"{render(texts[0])}\n", False)


def _blocks(lines: Iterable[str | None]) -> Iterator[list[str] | None]:
    """Runs of lines with text. A blank line is an empty one, and a pause None."""
    block: list[str] = []
    for line in lines:
        if line is not None and line.strip():
            block.append(line)
            if len(block) < MOST_LINES or (len(block) < 5 * MOST_LINES and not Line.of(line).is_finished):
                continue
        if block:
            yield block
        block = []
        if line is None or not line.strip():
            yield None if line is None else []
    if block:
        yield block


def refusing(lines: Iterable[str | None], name: str) -> Iterator[str | None]:
    """The same lines, unless the first of them show a structured file."""
    is_first = True
    for block in _blocks(lines):
        if block and is_first:
            refuse_opening(name, block)
            is_first = False
        yield from [None] if block is None else block or [""]


def read_text(lines: Iterable[str | None], may_be_wrapped: bool) -> Iterator[Section | None]:
    """A blank line ends a document."""
    wrapping, number, has_doubted = Wrapping(), 1, False
    for block in _blocks(lines):
        if not block:
            number += block is not None
            yield None if block is None else _blank_line()
            continue
        parsed, apart = list(map(Line.of, block)), [False] * (len(block) - 1)
        runs_on = wrapping.runs_on(parsed) if may_be_wrapped else apart
        if runs_on is None and not has_doubted:
            has_doubted = True
            yield Section([], lambda _: "", False, [Finding(number, "layout", _MAY_BE_WRAPPED)])
        yield from _sections(parsed, number, runs_on or apart)
        number += len(block)


def parse_wrapped(text: str, job: FileJob) -> Section:
    """Prose that is known to be wrapped. All of it is one document."""
    sections, number = list[Section](), 1
    for has_text, group in groupby(unicodedata.normalize("NFC", text).split("\n"), lambda line: bool(line.strip())):
        lines = list(map(Line.of, group))
        sections += _sections(lines, number, wrapped_breaks(lines) if has_text else [False] * (len(lines) - 1))
        number += len(lines)

    def write(translations: list[Inlines]) -> str:
        return "".join(section.write([one]) for section, one in zip(sections, translations, strict=True))[:-1]

    return Section([section.paragraphs[0] for section in sections], write)
