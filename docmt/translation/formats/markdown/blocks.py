"""Markdown. Only the prose of headings, paragraphs, cells, titles and HTML is replaced; every other byte stays."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Any

import regex
from markdown_it.token import Token

from docmt.translation.findings import Finding
from docmt.translation.formats import html
from docmt.translation.formats.base import FileJob, Paragraph, Section
from docmt.translation.formats.markdown import anchors
from docmt.translation.formats.markdown.dialects import TITLE, box_title, with_tabs_as_boxes
from docmt.translation.formats.markdown.inline import make_parser, read_inline, write_inline
from docmt.translation.formats.tags import Attributes
from docmt.translation.markup.inline import Inlines, Kind, Place, protect, render, splice

_FRONT_MATTER = regex.compile(
    r"(?s)\s*(?:---[ \t]*\n(?!\s*\n).*?\n(?:---|\.\.\.)|\+\+\+[ \t]*\n.*?\n\+\+\+)[ \t]*(?=\n|$)"
)
_OWN_ID = regex.compile(r"\{:? *#[^{}\n]*\}$")
_DIRECTIVES = regex.compile(r"^\[[ xX]\] | *\{(?::| ?[#.])[^{}\n]*\}$")  # a task's box, and a block's attributes
_EMOJI_NAMES = regex.compile(r"(?<!\S):[a-z][a-z\d_+-]*:(?!\w)(?:\{[^{}\n]*\})?")
# Some sites read Markdown inside HTML.
_FENCE = regex.compile(r"(?s)```.*?```|\{\{[<%].*?[>%]\}\}")
_CODE_SPAN = regex.compile(r"`[^`]+`")


@dataclass(frozen=True)
class _Block:
    """The inline content of one heading, paragraph, table cell or title, or a block of HTML."""

    place: Place
    source: str
    margin: str  # of its later lines, such as "> "
    parent: Token  # the token that opens it
    paragraphs: list[Paragraph]

    @property
    def is_heading(self) -> bool:
        return self.parent.type == "heading_open"

    @property
    def is_cell(self) -> bool:
        return self.parent.tag in ("th", "td")

    @property
    def underline(self) -> str | None:
        return None if self.is_cell else {"": "", "-": "\n---", "=": "\n==="}.get(self.parent.markup)


def _words(inlines: Inlines) -> str:
    """A heading as its anchor spells it: with its code, and without its tags."""
    return "".join((one.raw or "") if one.kind is Kind.PLACEHOLDER else one.text for one in inlines)


class _File:
    def __init__(self, text: str, job: FileJob, is_mdx: bool) -> None:
        self._parser, self._lines, self._is_mdx = make_parser(is_mdx), text.split("\n"), is_mdx
        self._environment: dict[str, Any] = {}
        self._html, self._columns = html.HtmlReader(), dict[int, int]()
        front = _FRONT_MATTER.match(text)
        body = "\n" * front[0].count("\n") + text[front.end() :] if front else text
        self._blocks = list(self._read(self._parser.parse(with_tabs_as_boxes(body), self._environment)))
        own = (anchor for page, anchor in anchors.links(text, job.name) if page == anchors.page_name(job.name))
        self._linked = [*own, *job.linked_anchors]
        prose = [paragraph for block in self._blocks for paragraph in block.paragraphs]
        self._attributes = Attributes(prose)
        self.paragraphs, self.findings = prose + self._attributes.paragraphs, list[Finding]()

    def _read(self, tokens: list[Token]) -> Iterator[_Block]:
        for parent, token in pairwise([Token("", "", 0), *tokens]):
            if not token.map or not token.content.strip():
                continue
            line = token.map[0]
            if token.type == "html_block":
                yield self._read_html(token, line)
            elif token.type != "inline" or self._html.skipped:
                continue
            elif parent.type != "admonition_title_open":
                yield self._read_prose(parent, token, line)
            elif title := box_title(self._lines[line]).strip():
                [inline] = self._parser.parseInline(title, self._environment)
                yield self._read_prose(Token("box", "", 0, markup=TITLE), inline, line)

    def _block(self, parent: Token, content: str, first: int, paragraphs: list[Paragraph]) -> _Block:
        """The parser gives a block's lines but not its columns, so those are found from its content."""
        lines, parts = self._lines, [part.strip() for part in content.split("\n")]
        last = first + len(parts) - 1
        if parent.tag in ("th", "td"):
            cell = parts[0].replace("|", "\\|")
            start = lines[first].index(cell, self._columns.get(first, 0))
            end = self._columns[first] = start + len(cell)
        else:
            start, end = lines[first].rindex(parts[0]), lines[last].rindex(parts[-1]) + len(parts[-1])
        margin = lines[first + 1][: lines[first + 1].rindex(parts[1])] if last > first else ""
        source = "\n".join(lines[first : last + 1])[start : end - len(lines[last]) or None]
        return _Block((first, start, last, end), source, margin, parent, paragraphs)

    def _read_prose(self, parent: Token, token: Token, line: int) -> _Block:
        inlines = protect(protect(read_inline(token), _EMOJI_NAMES, Kind.STANDALONE), _DIRECTIVES, Kind.BOUNDARY)
        return self._block(parent, token.content, line, [Paragraph(inlines, line + 1, breaks_show=True)])

    def _read_html(self, token: Token, line: int) -> _Block:
        content = token.content.strip()
        paragraphs = [
            replace(one, inlines=protect(protect(one.inlines, _FENCE, Kind.BOUNDARY), _CODE_SPAN, Kind.PLACEHOLDER))
            for one in self._html.read(content, line + 1)
        ]
        block = self._block(token, content, line, paragraphs)
        # The content keeps its own indents, so the margin is only what the parser took away.
        own_indent = regex.search(r"\n([ \t]*)|$", content)[1] or ""  # type: ignore[index]
        return replace(block, margin=block.margin.removesuffix(own_indent))

    def _spell(self, block: _Block, translations: list[Inlines]) -> str:
        if translations == [paragraph.inlines for paragraph in block.paragraphs]:
            return block.source
        if block.parent.type == "html_block":
            spelt: str | None = "".join(render(inlines, html.escape) for inlines in translations)
        else:
            references = self._environment.get("references", {})
            spelt = write_inline(translations[0], block.underline, self._parser, references)
        if spelt is None:
            message = "left untranslated, to keep its markup whole"
            self.findings.append(Finding(block.place[0] + 1, "untranslated", message))
            return block.source
        return spelt.replace("|", "\\|") if block.is_cell else spelt.replace("\n", f"\n{block.margin}")

    def _keep_links(self, texts: list[str]) -> list[str]:
        headings = {number: block for number, block in enumerate(self._blocks) if block.is_heading}
        words = [_words(block.paragraphs[0].inlines) for block in headings.values()]
        renamed = {block.source: texts[n] for n, block in reversed(headings.items()) if texts[n] != block.source}
        texts = list(texts)
        for (number, block), linked in zip(headings.items(), anchors.anchors_of(words, self._linked), strict=True):
            if texts[number] != block.source and not _OWN_ID.search(block.source):
                texts[number] += anchors.spell_anchors(linked, self._is_mdx)
        return [anchors.retarget_wiki_links(text, renamed) for text in texts]

    def write(self, translations: list[Inlines]) -> str:
        with_attributes = self._attributes.translated(
            translations[len(translations) - len(self._attributes.paragraphs) :]
        )
        remaining = map(with_attributes, translations)
        texts = [self._spell(block, list(islice(remaining, len(block.paragraphs)))) for block in self._blocks]
        return splice(self._lines, [block.place for block in self._blocks], self._keep_links(texts))


def parse(text: str, job: FileJob, is_mdx: bool = False) -> Section:
    file = _File(text, job, is_mdx)
    return Section(file.paragraphs, file.write, findings=file.findings)
