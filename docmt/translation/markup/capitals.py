"""Text in capitals, which models translate badly. It is lowered for the system, and raised again afterwards."""

import regex

from docmt.translation.markup.inline import Inlines, Kind, Style, outline, shared_styles

CAPITALS = Style("\0", "\0")  # marks the lowered tokens, so that it finds their translation as any style does

_NO_CAPITAL = regex.compile(r"[\p{L}--[\p{Lu}ß]]", regex.V1)
# Two words, a long word or an exclamation. A short word alone is taken for an acronym.
_SENTENCE = regex.compile(r"\p{Lu}{2}\P{L}+\p{Lu}|\p{Lu}\P{L}+\p{Lu}{2}|\p{Lu}{4}|\p{Lu}{2}[.!?]")
# Among small letters it takes more: three words, or a label such as WARNING:
_PHRASE = regex.compile(r"\b\p{Lu}{2,}+(?:[ \n]\p{Lu}[\p{Lu}'’]*+\b){2,}|^\p{Lu}{4,}(?=[:!] )")
_DOTTED = ("tr", "az")  # where i and ı are two letters, with the capitals İ and I


def lower_capitals(inlines: Inlines, language: str) -> Inlines:
    """A sentence with its capitals lowered and marked, apart from its first letter."""
    text = outline(inlines)
    if _NO_CAPITAL.search(text):
        spans = [match.span() for match in _PHRASE.finditer(text)]
    else:
        spans = [(0, len(text))] if _SENTENCE.search(text) else []
    if not spans:
        return inlines
    kept = {match.start() for match in regex.finditer(r"^\P{L}*\K\p{L}" + r"|\bI\b" * (language == "en"), text)}
    small = {"İ": "i", "I": "ı" if language in _DOTTED else "i"}
    result = list(inlines)
    for start, end in spans:
        depth = len(shared_styles(inlines[start:end]))
        for index, inline in enumerate(inlines[start:end], start):
            if inline.kind is Kind.TEXT and index not in kept:
                inline = inline._replace(text=small.get(inline.text, inline.text.lower()))
            result[index] = inline._replace(styles=(*inline.styles[:depth], CAPITALS, *inline.styles[depth:]))
    return result


def raise_capitals(inlines: Inlines, language: str) -> Inlines:
    """A translation with what is marked in capitals, and without the mark."""
    result = Inlines()
    for inline in inlines:
        if CAPITALS not in inline.styles:
            result.append(inline)
            continue
        inline = inline._replace(styles=tuple(style for style in inline.styles if style != CAPITALS))
        letters = "İ" if inline.text == "i" and language in _DOTTED else inline.text.upper()
        result += [inline._replace(text=letter) for letter in letters] if inline.kind is Kind.TEXT else [inline]
    return result
