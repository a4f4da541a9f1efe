"""The attributes of HTML tags. Some, such as an image's `alt`, are prose of their own, in Markdown too."""

import html
from collections.abc import Callable, Iterable, Mapping

import regex

from docmt.translation.formats.base import Paragraph
from docmt.translation.markup.inline import NOT_TO_TRANSLATE, Inline, Inlines, Kind, literal, render

_PROSE = {"alt", "title", "label", "placeholder", "aria-label", "aria-description"}
_ATTRIBUTE = regex.compile(r"""(?<=[\s"'])(?P<name>[^\s=/>"']+)\s*=\s*(?P<value>"[^"]*"|'[^']*'|[^\s>]+)""")
_DESCRIPTION = regex.compile(r"""(?i)<meta\b.*\b(?:name|property)=["']?(?:\w+:)?(?:description|title)\b""", regex.S)
_MARKDOWN_ALT = regex.compile(r"(?<=^!\[)[^\[\]\\`*<&]+(?=\]\()")  # if it has no markup of its own
_BUTTON = regex.compile(r"""(?i)<input\b.*\btype=["']?(?:button|submit|reset)\b""", regex.S)


def edit_attributes(tag: str, edit: Callable[[str, str], str]) -> str:
    """`edit` takes an attribute's name and value, and returns its new value. Those that it keeps stay as spelt."""

    def replace(match: regex.Match[str]) -> str:
        quote = match["value"][0] if match["value"][0] in "\"'" else ""
        old = html.unescape(match["value"].strip(quote))
        is_expression = match["value"].startswith("{")  # JSX
        if is_expression or (new := edit(match["name"].lower(), old)) == old:
            return match[0]
        quote = quote or '"'
        return f"{match['name']}={quote}{html.escape(new, quote=False).replace(quote, html.escape(quote))}{quote}"

    return _ATTRIBUTE.sub(replace, tag)


def _edit_prose(tag: str, edit: Callable[[str], str]) -> str:
    if _MARKDOWN_ALT.search(tag):
        return _MARKDOWN_ALT.sub(lambda alt: regex.sub(r"[\[\]\\`*<&$]", r"\\\g<0>", edit(alt[0])), tag)
    if not regex.match(r"<[a-zA-Z]", tag) or NOT_TO_TRANSLATE.match(tag):
        return tag
    names = _PROSE | ({"content"} if _DESCRIPTION.match(tag) else {"value"} if _BUTTON.match(tag) else set())
    return edit_attributes(tag, lambda name, value: edit(value) if name in names else value)


def _is_tag(inline: Inline) -> bool:
    return inline.kind in (Kind.STANDALONE, Kind.BOUNDARY) and (inline.raw or "").count("<") <= 1


def _edit_tags(inlines: Inlines, edit: Callable[[str], str]) -> Inlines:
    styles = dict.fromkeys(style for inline in inlines for style in inline.styles)
    edited = {style: style._replace(opening=_edit_prose(style.opening, edit)) for style in styles}
    return [
        inline._replace(
            raw=_edit_prose(inline.raw or "", edit) if _is_tag(inline) else inline.raw,
            styles=tuple(edited[style] for style in inline.styles),
        )
        for inline in inlines
    ]


class Attributes:
    """The prose in the attributes of a file's tags. Each value is translated once."""

    def __init__(self, paragraphs: Iterable[Paragraph]) -> None:
        self._lines: dict[str, int] = {}
        for paragraph in paragraphs:
            self._collect(paragraph)
        self.paragraphs = [Paragraph(literal(" ".join(value.split())), line) for value, line in self._lines.items()]

    def _collect(self, paragraph: Paragraph) -> None:
        def note(value: str) -> str:
            self._lines.setdefault(value, paragraph.line)
            return value

        _edit_tags(paragraph.inlines, note)

    def translated(self, translations: list[Inlines]) -> Callable[[Inlines], Inlines]:
        """From the translations of `paragraphs`, a function that puts them into the tags among some tokens."""
        pairs = zip(self._lines, self.paragraphs, translations, strict=True)
        values: Mapping[str, str] = {value: render(new) for value, old, new in pairs if new != old.inlines}
        return lambda inlines: _edit_tags(inlines, lambda value: values.get(value, value)) if values else inlines
