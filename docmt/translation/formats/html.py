"""HTML. The parser only says where each tag starts, so that everything but the prose is written back byte for byte."""

import html
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import partial
from html.parser import HTMLParser
from itertools import accumulate, groupby, pairwise
from typing import Literal, NamedTuple

import regex

from docmt.translation.formats.base import FileJob, Paragraph, Section
from docmt.translation.formats.tags import Attributes, edit_attributes
from docmt.translation.markup.inline import NOT_TO_TRANSLATE, Inline, Inlines, Kind, pair_tags, render

# The elements that may stand inside a sentence. Any other ends it.
INLINE_ELEMENTS = {
    "a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "img",
    "input", "ins", "kbd", "mark", "math", "nobr", "q", "rp", "rt", "ruby", "s", "samp", "small", "span", "strike",
    "strong", "sub", "sup", "svg", "time", "tt", "u", "var", "wbr",
}  # fmt: skip
_NEVER_PROSE = {"code", "kbd", "math", "pre", "samp", "script", "style", "svg", "textarea", "tt", "var"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_ENDED_BY_SIBLING = {"p", "li", "dt", "dd", "td", "th", "tr", "option"}
_TEXT = regex.compile(r"(?s)(?P<line>[ \t]*\n[ \t\n]*)|(?P<template><[%?].*?[%?]>)|&#?\w+;?|\X")

escape = partial(html.escape, quote=False)


class _Token(NamedTuple):
    kind: Literal["start", "end", "empty", "text", "other"]
    name: str
    raw: str
    line: int  # from 0


class _Tokenizer(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[tuple[tuple[int, int], _Token]] = []

    def _note(self, kind: Literal["start", "end", "empty", "text", "other"], name: str = "") -> None:
        line, column = self.getpos()
        if kind != "text" or not self.found or self.found[-1][1].kind != "text":
            self.found.append(((line - 1, column), _Token(kind, name, "", line - 1)))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._note("empty" if tag in _VOID else "start", tag)

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self._note("empty", tag)

    def handle_endtag(self, tag: str) -> None:
        self._note("end", tag)

    def handle_data(self, data: str) -> None:
        self._note("text")

    def handle_comment(self, data: str) -> None:
        self._note("other")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        return self.parse_bogus_comment(i)  # as browsers do. Older Pythons raise an error at <![if …]>


def _tokens(text: str) -> Iterator[_Token]:
    tokenizer = _Tokenizer()
    tokenizer.feed(text)
    tokenizer.close()
    lines = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    found = tokenizer.found or [((0, 0), _Token("other", "", "", 0))]
    starts = [0, *(lines[line] + column for (line, column), _ in found[1:]), len(text)]
    for (_, token), (start, end) in zip(found, pairwise(starts), strict=True):
        yield token._replace(raw=text[start:end])


def _text(raw: str) -> Iterator[Inline]:
    for match in _TEXT.finditer(raw):
        if match["line"]:
            yield Inline(" ", match[0], Kind.LINE)
        elif match["template"]:
            yield Inline("", match[0], Kind.PLACEHOLDER)
        else:
            letters = unicodedata.normalize("NFC", html.unescape(match[0]))
            yield from (Inline(letter, "" if index else match[0]) for index, letter in enumerate(letters))


class HtmlReader:
    """Reads HTML, which may come in several pieces, as it does in Markdown."""

    def __init__(self) -> None:
        self.skipped: str | None = None  # the open element that is not to be translated
        self._inside: Counter[str] = Counter()  # the elements that are open within it

    def _ends_skipped(self, token: _Token) -> bool:
        """Whether the skipped element has ended before this token, without an end tag."""
        if token.kind == "end":
            return not self._inside[token.name] and token.name != self.skipped and token.name not in _VOID
        if token.kind != "start" or self.skipped not in _ENDED_BY_SIBLING:
            return False
        is_nested = any(self._inside[name] for name in ("ul", "ol", "dl", "table"))
        return (
            token.name not in INLINE_ELEMENTS if self.skipped == "p" else token.name == self.skipped and not is_nested
        )

    def _skip(self, token: _Token) -> None:
        if token.kind == "end" and not self._inside[token.name] and token.name == self.skipped:
            self.skipped = None
        elif token.kind in ("start", "end"):
            self._inside[token.name] += 1 if token.kind == "start" else -1

    def _pieces(self, text: str) -> Iterator[_Token]:
        """The tokens, with each element that is not to be translated as one, of the kind `other`."""
        held: list[_Token] = []
        for token in _tokens(text):
            if self.skipped and self._ends_skipped(token):
                self.skipped = None
            if self.skipped:
                held.append(token)
                self._skip(token)
                continue
            if held:
                yield held[0]._replace(kind="other", raw="".join(part.raw for part in held))
                held = []
            if token.kind == "start" and (token.name in _NEVER_PROSE or NOT_TO_TRANSLATE.match(token.raw)):
                self.skipped, self._inside, held = token.name, Counter(), [token]
            else:
                yield token
        if held:
            yield held[0]._replace(kind="other", raw="".join(part.raw for part in held))

    def read(self, text: str, line: int = 1) -> list[Paragraph]:
        """Paragraphs that together hold all of the text. The tags between them are paragraphs without prose."""
        paragraphs = []
        for is_running, group in groupby(self._pieces(text), _is_running):
            tokens = list(group)
            if is_running:
                inlines = pair_tags([inline for token in tokens for inline in _inlines(token)])
                paragraphs.append(Paragraph(inlines, line + tokens[0].line, breaks_show=True))
            else:
                paragraphs += [Paragraph([Inline("", one.raw, Kind.BOUNDARY)], line + one.line) for one in tokens]
        return paragraphs


def _is_running(token: _Token) -> bool:
    return token.name in INLINE_ELEMENTS or token.name in ("", "br")


def _inlines(token: _Token) -> Iterator[Inline]:
    if token.kind == "text":
        yield from _text(token.raw)
    elif token.name == "br":
        yield Inline("", token.raw, Kind.BOUNDARY)
    else:
        is_word = token.kind == "other" and (token.name not in ("", "svg") or token.raw.startswith("<?"))
        yield Inline("", token.raw, Kind.PLACEHOLDER if is_word else Kind.STANDALONE)


def _declare(tag: str, language: str) -> str:
    """The page's tags that name its language and its encoding."""
    if regex.match(r"(?i)<meta\s", tag):
        return regex.sub(r"""(?i)(?<=\bcharset\s*=\s*["']?)(?!utf-8)[\w-]+""", "utf-8", tag)
    if not regex.match(r"(?i)<(?:html|body)[\s>]", tag) or tag.count("<") > 1:
        return tag
    if tag[1:5].lower() == "html" and not regex.search(r"(?i)\slang\s*=", tag):
        tag = f'{tag[:5]} lang="{language}"{tag[5:]}'
    return edit_attributes(tag, lambda name, value: language if name in ("lang", "xml:lang") else value)


def parse(text: str, job: FileJob) -> Section:
    paragraphs = HtmlReader().read(text)
    attributes = Attributes(paragraphs)

    def write(translations: list[Inlines]) -> str:
        with_attributes = attributes.translated(translations[len(paragraphs) :])
        return "".join(
            _declare(render(with_attributes(inlines), escape), job.language)
            for inlines in translations[: len(paragraphs)]
        )

    return Section(paragraphs + attributes.paragraphs, write)
