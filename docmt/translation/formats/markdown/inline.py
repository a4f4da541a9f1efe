"""Markdown's inline markup as inline tokens, and back."""

import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from docmt.translation.formats.markdown.dialects import ATTRIBUTE_LIST, dialects_plugin
from docmt.translation.markup.inline import Inline, Inlines, Kind, Style, Styles, literal, pair_tags, render

Rule = Callable[[StateInline, bool], bool]

_HTML = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "s"}
_SIGNS = regex.compile(r"[\\`*\[\]<~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\{|#$|#(?=\w)|([=+^%])(?=\1)")
# Dollars whose partner is inside a code span, and that of a ${field}. $`x`$ is a formula.
_NOT_A_FORMULA = regex.compile(r"\$\$(?:(?!\$\$)[^`])*+`|\$(?!`[^`]*`\$)[^$`]*+`|\$\{[\w.:-]+\}(?![^\s.,;:!?)])")
_BLOCK_START = regex.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[-+#>=|:]|!!!|\?\?\?))")


def _recording(name: str, rule: Rule) -> Rule:
    """The parser keeps no source text for inline tokens, so the last token of each rule is given it."""

    def record(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if name == "math_inline" and _NOT_A_FORMULA.match(state.src, start):
            return False
        matched = rule(state, silent)
        if matched and len(state.tokens) > count:
            token = state.tokens[-1]
            takes_attributes = token.type in ("link_close", "image", "code_inline")
            found = ATTRIBUTE_LIST.match(state.src, state.pos, state.posMax) if takes_attributes else None
            attributes = found[0] if found else ""
            token.meta["raw"] = state.src[start : state.pos] + attributes
            if token.type == "link_close" and state.src[start] == "[":
                end = state.md.helpers.parseLinkLabel(state, start, True)
                target = state.src[end + 1 : state.pos]
                # [text] and [text][] are their own labels, which the translation would change.
                target = target if target not in ("", "[]") else state.src[start : end + 1]
                token.meta["closing"] = f"]{target}{attributes}"
            state.pos += len(attributes)
        return matched

    return record


def make_parser(is_mdx: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).disable("text_join")
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True).use(admon_plugin)
    parser.use(deflist_plugin).use(dialects_plugin, is_mdx)
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # nothing is rendered, and every target is kept
    ruler = parser.inline.ruler
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        ruler.at(name, _recording(name, rule))
    return parser


def _on_one_line(markup: str) -> str:
    return regex.sub(r"\n[ \t]*", " ", markup)


def _inlines(tokens: list[Token]) -> Iterator[Inline]:
    styles: Styles = ()
    remaining = enumerate(tokens)
    for index, token in remaining:
        raw = _on_one_line(token.meta.get("raw", ""))
        if token.type == "link_open" and token.markup == "autolink":
            next(remaining)
            yield Inline("", next(remaining)[1].meta["raw"], Kind.PLACEHOLDER, styles)
        elif token.type == "link_open":
            closing = next(tokens[k] for k in range(index, len(tokens)) if tokens[k].type == "link_close")
            styles += (Style("[", _on_one_line(closing.meta["closing"]), is_link=True),)
            if tokens[index + 1] is closing:
                yield Inline("", "", Kind.STANDALONE, styles)
        elif token.type == "pair_open":
            opening, ending, is_link = token.meta["style"]
            styles += (Style(_on_one_line(opening), _on_one_line(ending), is_link),)
        elif token.nesting:
            styles = (*styles, Style(token.markup, token.markup)) if token.nesting > 0 else styles[:-1]
        elif token.type == "text":
            yield from literal(unicodedata.normalize("NFC", token.content), styles)
        elif token.type == "text_special":
            yield from (Inline(letter, "" if i else raw, styles=styles) for i, letter in enumerate(token.content))
        elif token.type == "softbreak":
            yield Inline(" ", "\n", Kind.LINE, styles)
        elif token.type == "hardbreak":
            yield Inline("", "\\\n" if raw.startswith("\\") else "  \n", Kind.BOUNDARY, styles)
        elif token.type == "html_inline" and regex.match(r"(?i)<br\b", raw):
            yield Inline("", raw, Kind.BOUNDARY, styles)
        else:
            is_standalone = token.type in ("html_inline", "image", "footnote_ref", "hidden")
            yield Inline("", raw, Kind.STANDALONE if is_standalone else Kind.PLACEHOLDER, styles)


def read_inline(token: Token) -> Inlines:
    return pair_tags(list(_inlines(token.children or [])))


def _escape(text: str) -> str:
    return _SIGNS.sub(r"\\\g<0>", text).replace("|", "&#124;")  # even \| can turn a heading into a table


def _as_html(style: Style) -> Style:
    tag = _HTML.get(style.opening)
    return Style(f"<{tag}>", f"</{tag}>") if tag else style


def _meaning(inlines: Inlines) -> list[tuple[str, set[Style]]]:
    return [
        (letter, set(map(_as_html, inline.styles)))
        for inline in inlines
        for letter in unicodedata.normalize("NFD", inline.text or f"\0{inline.raw}")
        if not letter.isspace()
    ]


def _spellings(inlines: Inlines, starts_lines: bool) -> Iterator[str]:
    """From the most natural to the safest. Some emphasis, such as **「赤」**です, can only be said in HTML."""
    escaped = [
        inline._replace(raw=None) if inline.text and inline.kind in (Kind.TEXT, Kind.PLACEHOLDER) else inline
        for inline in inlines
    ]
    escaped = [
        inline._replace(raw=f"\\{inline.text}") if inline.text in ("!", "(", ":") else inline for inline in escaped
    ]
    in_html = [
        [inline._replace(styles=tuple(map(_as_html, inline.styles))) for inline in row] for row in (inlines, escaped)
    ]
    for row in (inlines, escaped, *in_html):
        lines = render(row, _escape).split("\n")
        if starts_lines:
            lines = [_BLOCK_START.sub(r"\g<0>\\", line, 1) for line in lines]
        yield "\n".join(lines)


def write_inline(inlines: Inlines, underline: str | None, parser: MarkdownIt, references: dict[str, Any]) -> str | None:
    """The first spelling that the parser reads back as these tokens, if there is one.

    `underline` follows the text, and is empty for a paragraph. It is None where the text does not start a line.
    """
    parse = parser.parseInline if underline is None else parser.parse
    expected = [token.type for token in parse(f"text{underline or ''}")]
    for text in _spellings(inlines, underline is not None):
        tokens = parse(text + (underline or ""), {"references": dict(references)})
        if [token.type for token in tokens] == expected:
            [inline] = (token for token in tokens if token.type == "inline")
            if _meaning(read_inline(inline)) == _meaning(inlines):
                return text
    return None
