"""A program's message as inline tokens and back: its format directives, line breaks and keyboard accelerator."""

from collections.abc import Collection

import regex

from docmt.translation.markup.inline import Inline, Inlines, Kind, literal, render

_PRINTF = r"%(?:\([^)]*\)|\d+\$)?[-+ #0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:<PRI\w+>|(?:hh?|ll?|[Ljzt])?[a-zA-Z@])"
_NUMBERED = ("c-format", "objc-format", "php-format", "java-printf-format", "javascript-format", "perl-format")
_PERCENT = (*_NUMBERED, "python-format")
_BRACES = ("python-brace-format", "csharp-format")
# A line break runs on only in the middle of a sentence. Tabs and runs of spaces make columns.
_SPACING = r"(?P<line>(?<=[\p{L},]) ?\n *(?=\p{Ll}))|(?P<boundary>\s*[\n\t\r]\s*|(?<![.!?]) {2,})"
_ACCELERATOR = regex.compile(r"(?<![\w&])(?:\p{Lu}\p{Ll}*)?\K[_&~](?=\p{L}++(?![\w;]))")
_LONGEST_LABEL = 6  # words


class Message:
    """`flags` are gettext's, such as c-format."""

    def __init__(self, text: str, flags: Collection[str]) -> None:
        self._has_percent = any(flag in flags for flag in _PERCENT)
        self._has_braces = any(flag in flags for flag in _BRACES)
        self._can_number = any(flag in flags for flag in _NUMBERED)
        found = _ACCELERATOR.search(text)
        is_label = found and text.count(found[0]) == 1 and len(text.split()) <= _LONGEST_LABEL
        self._accelerator = text[found.start() : found.end() + 1] if found and is_label else ""
        self.inlines = self._read(text.replace(self._accelerator, self._accelerator[1:]))

    def _read(self, text: str) -> Inlines:
        """A directive that takes the next argument has its position after a NUL, so that two %s can be told apart."""
        doubled = "|".join(["%%"] * self._has_percent + [r"\{\{|\}\}"] * self._has_braces) or "(?!)"
        directive = "|".join([_PRINTF] * self._has_percent + [r"\{[^{}]*\}"] * self._has_braces) or "(?!)"
        inlines, position = Inlines(), 0
        for match in regex.finditer(rf"(?s)(?P<doubled>{doubled})|(?P<directive>{directive})|{_SPACING}|.", text):
            raw = match[0]
            if match["directive"]:
                is_next = not regex.match(r"%\(|%\d+\$|%m|\{\w", raw)
                position += is_next
                inlines.append(Inline(raw, f"{raw}\0{position}\0" if is_next else raw, Kind.PLACEHOLDER))
            elif match["line"] or match["boundary"]:
                inlines.append(Inline(" ", raw, Kind.LINE) if match["line"] else Inline("", raw, Kind.BOUNDARY))
            else:
                inlines += [Inline(raw[0], raw)] if match["doubled"] else literal(raw)
        return inlines

    def _escape(self, text: str) -> str:
        text = text.replace("%", "%%") if self._has_percent else text
        return text.replace("{", "{{").replace("}", "}}") if self._has_braces else text

    def _with_accelerator(self, inlines: Inlines) -> Inlines:
        """On the same letter if the translation has it, else on its first."""
        letters = [index for index, one in enumerate(inlines) if one.kind is Kind.TEXT and one.text.isalpha()]
        if not self._accelerator or not letters:
            return inlines
        sign, letter = self._accelerator[0], self._accelerator[1]
        same = [n for n in letters if inlines[n].text == letter] or [
            n for n in letters if inlines[n].text.lower() == letter.lower()
        ]
        place = (same or letters)[0]
        return [*inlines[:place], Inline("", sign), *inlines[place:]]

    def write(self, inlines: Inlines) -> str | None:
        """None if the directives changed places in a format that cannot say so."""
        text = render(self._with_accelerator(inlines), self._escape)
        positions = list(map(int, regex.findall(r"\0(\d+)\0", text)))
        if positions == sorted(positions):
            return regex.sub(r"\0\d+\0", "", text)
        if self._has_braces:
            return regex.sub(r"\{([^{}\0]*\})\0(\d+)\0", lambda one: f"{{{int(one[2]) - 1}{one[1]}", text)
        if self._can_number and not regex.search(r"%[^%\0]*\*[^%\0]*\0", text):
            return regex.sub(r"%([^%\0]*)\0(\d+)\0", r"%\2$\1", text)
        return None
