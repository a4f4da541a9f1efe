"""What XLIFF and Word share: parsing XML safely, and turning elements into inline codes and back."""

import html
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import regex
from lxml import etree

from docmt.errors import DocmtError
from docmt.translation.markup.inline import Inline, Inlines, Kind, Style, Styles, render

Element = Any  # lxml has no types
_NOT_IN_XML = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_xml(content: bytes, name: str, encoding: str | None = None) -> Element:
    """The root element. No entity is expanded and nothing is fetched."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, strip_cdata=False, encoding=encoding)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise DocmtError(f"{name}, line {error.lineno or 1}: not well-formed XML ({error.msg}).") from None
    definitions = root.getroottree().docinfo.internalDTD
    if (definitions is not None and definitions.entities()) or next(root.iter(etree.Entity), None) is not None:
        raise DocmtError(f"{name}: uses XML entities of its own, and docmt expands none. Save it without them.")
    return root


def name_of(element: Element) -> str:
    """The tag without its namespace. A comment has none."""
    return etree.QName(element).localname if isinstance(element.tag, str) else ""


def _escape(text: str) -> str:
    return html.escape(_NOT_IN_XML.sub("", text), quote=False).replace("\r", "&#13;")


def text_inlines(text: str | None, styles: Styles) -> Inlines:
    spelt = {letter: Inline(letter, _escape(letter), styles=styles) for letter in set(text or "")}
    spelt["\n"] = Inline(" ", "\n", Kind.LINE, styles)
    return [spelt[letter] for letter in text or ""]


def detached(element: Element) -> Element:
    """A copy without the text that follows it."""
    copy = deepcopy(element)
    copy.tail = None
    return copy


class XmlPair(NamedTuple):
    """What a style stands for: elements on both sides of its text, an element around it, or a run's formatting."""

    before: Sequence[Element] = ()
    after: Sequence[Element] = ()
    wrapper: Element = None  # without content. The text goes into it, or into its descendant `inner`
    inner: str = "."
    formatting: Element = None


# Adds text to an element, in the formatting of the innermost style that has one
AddText = Callable[[Element, str, Element], None]


class Codes:
    """The elements of one paragraph. Inline tokens name them by number, and `fill` puts them back."""

    def __init__(self) -> None:
        self._codes: list[Sequence[Element]] = []
        self._pairs: list[XmlPair] = []

    def code(self, elements: Sequence[Element], kind: Kind, styles: Styles) -> Inline:
        self._codes.append(elements)
        return Inline("", f'<code-{len(self._codes) - 1} name="{name_of(elements[0])}"/>', kind, styles)

    def style(self, pair: XmlPair) -> Style:
        """Formatting may be dropped if no word is left for it, but elements may not."""
        self._pairs.append(pair)
        name = f"pair-{len(self._pairs) - 1}"
        return Style(f"<{name}>", f"</{name}>", is_link=pair.formatting is None)

    def fill(self, parent: Element, inlines: Inlines, add_text: AddText) -> None:
        """Append the tokens to `parent`. A code's elements are moved there, and a style's are copied."""
        self._fill(parent, etree.fromstring(f"<text>{render(inlines, _escape)}</text>"), add_text, None)

    def _fill(self, parent: Element, outline: Element, add_text: AddText, formatting: Element) -> None:
        if outline.text:
            add_text(parent, outline.text, formatting)
        for child in outline:
            kind, _, number = child.tag.partition("-")
            if kind == "code":
                parent.extend(self._codes[int(number)])
            else:
                pair, container = self._pairs[int(number)], parent
                parent.extend(map(detached, pair.before))
                if pair.wrapper is not None:
                    parent.append(detached(pair.wrapper))
                    container = parent[-1].find(pair.inner)
                self._fill(container, child, add_text, formatting if pair.formatting is None else pair.formatting)
                parent.extend(map(detached, pair.after))
            if child.tail:
                add_text(parent, child.tail, formatting)
