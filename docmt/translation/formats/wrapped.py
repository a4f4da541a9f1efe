"""Plain prose that was wrapped to a width. Its translation is shared out over the same lines."""

import unicodedata

import regex

from docmt.translation.formats.cells import Cell, Cells, Kind, ParsedFile, has_prose, literal, render

_LINE = regex.compile(r"(?s)(?P<margin>[\s>]*(?P<bullet>(?:[-*+•]|\d{1,2}[.)])\s+)?)(?P<words>.*)")


def parse(text: str, name: str) -> ParsedFile:
    cells: Cells = []
    for block in regex.split(r"((?:\n[ \t]*)+\n)", unicodedata.normalize("NFC", text)):
        lines = [line.rstrip() for line in block.split("\n")]
        width, previous = max(map(len, lines)), None
        for line in lines:
            [(margin, bullet, words)] = _LINE.findall(line)[:1]
            # Had the first word fitted on the line before with room to spare, that line was ended on purpose.
            full = previous is not None and len(previous) + len(words.partition(" ")[0]) > 0.6 * width
            runs_on = (full or words[:1].islower()) and has_prose(literal(previous or "")) and not bullet
            kind = Kind.LINE if runs_on and any(map(str.isalnum, words)) else Kind.WALL
            cells += [Cell(" ", margin if previous is None else f"\n{margin}", kind), *literal(words)]
            previous = line
    return ParsedFile([cells], lambda passages: render(passages[0]))
