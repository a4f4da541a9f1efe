"""Markdown. Only the prose of headings, paragraphs and table cells is replaced; every other byte stays."""

from itertools import pairwise
from typing import Any, NamedTuple

import regex

from docmt.translation.findings import Finding
from docmt.translation.formats.base import Paragraph, Section
from docmt.translation.formats.markdown_inline import make_parser, read_inline, write_inline
from docmt.translation.inline import Inlines, Kind, Place, has_prose, protect, splice

_FRONT_MATTER = regex.compile(
    r"(?s)\s*(?:---[ \t]*\n(?!\s*\n).*?\n(?:---|\.\.\.)|\+\+\+[ \t]*\n.*?\n\+\+\+)[ \t]*(?=\n|$)"
)
# Task boxes, alerts, a heading's attributes, and the fences of containers
_DIRECTIVES = regex.compile(r"^\[[ xX]\] |^\[![A-Za-z]+\]\n?|^\[TOC\]$| *\{[#:.][^{}\n]*\}$|(?:^|\n):::.*\n?")
_SHORTCODES = regex.compile(r"(?<!\S):[a-z][a-z\d_+-]*:(?!\w)")


class _Block(NamedTuple):
    """The inline content of one heading, paragraph or table cell."""

    place: Place
    source: str
    inlines: Inlines
    margin: str  # of its second line, such as "> "
    in_table: bool
    underline: str | None


def parse(text: str, name: str) -> Section:
    parser, lines = make_parser(), text.split("\n")
    front = _FRONT_MATTER.match(text)
    body = "\n" * front[0].count("\n") + text[front.end() :] if front else text
    environment: dict[str, Any] = {}
    blocks: list[_Block] = []
    findings: list[Finding] = []
    columns: dict[int, int] = {}
    for parent, token in pairwise(parser.parse(body, environment)):
        if token.type != "inline" or not token.map or not token.content or parent.type == "admonition_title_open":
            continue
        first, in_table = token.map[0], parent.tag in ("th", "td")
        parts = [part.strip() for part in token.content.split("\n")]
        last = first + len(parts) - 1
        if in_table:
            parts = [parts[0].replace("|", "\\|")]
            start = lines[first].index(parts[0], columns.get(first, 0))
            end = columns[first] = start + len(parts[0])
        else:
            start, end = lines[first].rindex(parts[0]), lines[last].rindex(parts[-1]) + len(parts[-1])
        inlines = protect(protect(read_inline(token), _DIRECTIVES, Kind.BOUNDARY), _SHORTCODES, Kind.STANDALONE)
        if has_prose(inlines):
            margin = lines[first + 1][: lines[first + 1].rindex(parts[1])] if last > first else ""
            source = "\n".join(lines[first : last + 1])[start : end - len(lines[last]) or None]
            underline = None if in_table else {"": "", "-": "\n---", "=": "\n==="}.get(parent.markup)
            blocks.append(_Block((first, start, last, end), source, inlines, margin, in_table, underline))

    def spell(block: _Block, inlines: Inlines) -> str:
        if inlines == block.inlines:
            return block.source
        spelt = write_inline(inlines, block.underline, parser, environment.get("references", {}))
        if spelt is None:
            findings.append(Finding(block.place[0] + 1, "untranslated", "left untranslated, to keep its markup whole"))
            return block.source
        return spelt.replace("|", "\\|") if block.in_table else spelt.replace("\n", f"\n{block.margin}")

    def write(paragraphs: list[Inlines]) -> str:
        texts = [spell(block, inlines) for block, inlines in zip(blocks, paragraphs, strict=True)]
        return splice(lines, [block.place for block in blocks], texts)

    paragraphs = [Paragraph(block.inlines, block.place[0] + 1, breaks_show=True) for block in blocks]
    return Section(paragraphs, write, findings=findings)
