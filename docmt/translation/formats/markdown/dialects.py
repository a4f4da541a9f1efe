"""What MkDocs, Hugo, Docusaurus, Obsidian and GitHub add to Markdown, as rules for the parser."""

from collections.abc import Callable

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from docmt.translation.formats.html import INLINE_ELEMENTS

TITLE = "title"  # the markup of a block that is a part of a line of syntax

_SHORTCODE = r"\{\{<(?s:.{0,2000}?)>\}\}|\{\{%(?s:.{0,2000}?)%\}\}"
_BRACES = r"""(?P<braces>\{(?:[^{}]++|(?&braces))*+\})"""
_JSX = rf"""</?(?:[A-Za-z][\w.-]*+(?:[^<>{{}}"']++|"[^"]*+"|'[^']*+'|(?&braces))*+)?>(?(DEFINE){_BRACES})"""
_ATTRIBUTES = r"\{:? *(?:[#.][\w-]|[\w-]+=)[^{}\n]*\}"
ATTRIBUTE_LIST = regex.compile(_ATTRIBUTES)

# Lines of syntax. The group `title` is prose.
_LINES = [
    r":::+ *[\w-]+(?:\.[\w-]+)+(?:\n[ \t]+\S.*)*",  # mkdocstrings, with its options
    r":::+ *[\w-]+(?:\[(?P<title>.+)\](?:\{.*\})?|\{.*\}| +(?P<title>[^{\s].*?))",
    r"///+ *[\w-]+ *\| *(?P<title>.+?)",
    r":::.*|///+(?: *[\w-]+)?",
    r"\[![\w|-]+\][-+]?(?: +(?P<title>\S.*?))?",  # an alert or a callout
    r"\*\[[^\]\n]+\]: *(?P<title>\S.*?)",  # an abbreviation
    r"-+8<-+ +\S.*|(?P<fence>-+8<-+)\n(?s:.*?)\n *(?P=fence)",
    r"\[TOC\]|%%(?s:.*?)%%",
    # Shortcodes and Liquid tags whose content is not prose
    r"\{\{[<%] *(?P<name>highlight|code\w*|mermaid|math|katex|rawhtml|comment)\b[^\n]*\n(?s:.*?)/ *(?P=name) *[>%]\}\}",
    r"\{% *(?P<name>highlight|comment)\b(?s:.*?)end(?P=name) *%\}",
    rf"(?:(?>{_SHORTCODE}|\{{%.*?%\}}) *)+|{_ATTRIBUTES}",
]
_MDX_LINES = [
    r"(?:import|export) (?:.+\n)*.+",
    r"\{(?:[^{}]++|(?&braces))*+\}",
    # A line of tags, or one block element. It is read like a title, since attributes such as `label` are prose.
    rf"(?P<title>(?:{_JSX} *)+|(?!<(?:{'|'.join(INLINE_ELEMENTS)})\b)<(?P<name>[\w.]+)\b.*</(?P=name)>)",
]
_TAB = regex.compile(r'(?m)^([ \t>]*)===[!+]* +(?=".*"[ \t]*$)')
_BOX_TITLE = regex.compile(r'"(.+)"[ \t]*$')

# Inline syntax, by the type of its token
_CODES = {
    "hidden": r"!\[\[[^\[\]\n]+\]\]|%%[^%]+%%|(?<=\s)\^[\w-]+$",  # an embedded file, a comment, a block's id
    "name": rf"{_SHORTCODE}|\[\[[^\[\]|\n]+\]\]",
    "keys": r"(?<![\w+])\+\+[\w\"][^\s+]*(?:\+[^\s+]+)*\+\+",
    "tag": r"(?<!\S|\{:? )#\p{L}[\w/-]*",
}
_MDX_CODES = {"html_inline": _JSX, "hidden": r"\{/\*(?s:.*?)\*/\}", "name": rf"(?!\{{#)\$?{_BRACES}"}
_PAIRS = regex.compile(
    r"(?P<link>\[\[[^\[\]|\n]+\|)(?P<text>[^\[\]\n]+)\]\]"
    rf"|(?P<link>\[)(?P<text>[^\[\]]+)\]\([^()\s{{]*(?:{_SHORTCODE}|\{{\{{.*?\}}\}}|\{{%.*?%\}})[^()]*\)"
    r"|(?<![=^\w])(?P<mark>==|\^\^)(?P<text>[^\s=^](?:[^=^]*[^\s=^])?)(?P=mark)"
)


def with_tabs_as_boxes(text: str) -> str:
    """MkDocs writes a tab, `=== "Title"`, as it does a box, which the parser knows. The lines keep their numbers."""
    return _TAB.sub(r"\1!!! tab ", text)


def box_title(line: str) -> str:
    """The title in a line such as `!!! note "Title"`, if it has one of its own."""
    return found[1] if (found := _BOX_TITLE.search(line)) else ""


def _line_rule(patterns: list[str]) -> Callable[[StateBlock, int, int, bool], bool]:
    pattern = regex.compile(rf"(?:{'|'.join(patterns)})[ \t]*(?=\n|\Z)")

    def rule(state: StateBlock, first: int, end: int, silent: bool) -> bool:
        start = state.bMarks[first] + state.tShift[first]
        match = None if state.is_code_block(first) else pattern.match(state.src, start, state.eMarks[end - 1])
        if match and not silent:
            state.line = first + match[0].count("\n") + 1
            state.push("syntax", "", 0).markup = TITLE
            if match["title"]:
                token = state.push("inline", "", 0)
                token.content, token.map, token.children = match["title"].strip(), [first, state.line], []
        return bool(match)

    return rule


def _code_rule(kind: str, source: str) -> Callable[[StateInline, bool], bool]:
    pattern = regex.compile(source)

    def rule(state: StateInline, silent: bool) -> bool:
        if match := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push(kind, "", 0)
            state.pos = match.end()
        return bool(match)

    return rule


def _pair_rule(state: StateInline, silent: bool) -> bool:
    """A wiki link with a text of its own, a link to a shortcode, and highlighting."""
    if not (match := _PAIRS.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        (start, end), limit = match.span("text"), state.posMax
        opening = state.push("pair_open", "", 1)
        opening.meta["style"] = state.src[state.pos : start], state.src[end : match.end()], bool(match["link"])
        state.pos, state.posMax = start, end
        state.md.inline.tokenize(state)
        state.posMax = limit
        state.push("pair_close", "", -1)
    state.pos = match.end()
    return True


def dialects_plugin(parser: MarkdownIt, is_mdx: bool) -> None:
    lines = _line_rule(_LINES + _MDX_LINES * is_mdx)
    parser.block.ruler.before("table", "syntax", lines, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    parser.inline.ruler.before("link", "pair", _pair_rule)
    for number, (kind, pattern) in enumerate([*_CODES.items(), *(_MDX_CODES.items() if is_mdx else ())]):
        parser.inline.ruler.before("link", f"code{number}", _code_rule(kind, pattern))
    if is_mdx:  # where indenting means nothing, and Markdown goes on inside tags
        parser.disable(["code", "html_block"])
