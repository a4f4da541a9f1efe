"""A segment as the plain text that a system reads, and its translation as inline tokens again."""

from collections.abc import Mapping

import regex

from docmt.translation.markup.capitals import lower_capitals, raise_capitals
from docmt.translation.markup.inline import Inline, Inlines, Kind, has_prose, outline
from docmt.translation.markup.placing import phrase, place_breaks, place_codes, place_styles, spans, styled_phrases
from docmt.translation.markup.protection import ADDRESS

LETTERS = "XQZY"  # a placeholder is one of these and a number. Models copy such a name as they would a product's

_CONTROLS_AND_SPACES = regex.compile(r"[\p{Cc}\u2028\u2029\ufeff ]+")
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}]")
_CLAUSE_SIGN = regex.compile(r"[,;:，、；：،؛]$")
_GOES_ON = regex.compile(r"[.,;:!?)\"]*+[!-~\p{Latin}]")
_SPARE_SPACES = regex.compile(r"^ +| +$|(?<= ) +")


def tidy(text: str) -> str:
    return _CONTROLS_AND_SPACES.sub(" ", text).strip()


def _bundle(inlines: Inlines) -> tuple[Inlines, dict[str | None, Inlines]]:
    """A style with no prose in it, such as a link on code, travels as one code. Returns what each such code holds."""
    result, bundles, done = Inlines(), dict[str | None, Inlines](), 0
    for styles, start, end in spans(inlines):
        run, depth = inlines[start:end], len(styles) - 1
        if start >= done and not any(i.kind is Kind.CUE or (i.kind is Kind.TEXT and i.text.isalnum()) for i in run):
            key = f"\0{len(bundles)}"
            bundles[key] = [inline._replace(styles=inline.styles[depth:]) for inline in run]
            # A sign that stands apart, as in "Press **+**", is a word of the sentence.
            is_sign = any(i.kind is Kind.TEXT and not i.is_blank for i in run) and (
                not start or inlines[start - 1].is_blank
            )
            kind = Kind.PLACEHOLDER if is_sign or any(i.kind is Kind.PLACEHOLDER for i in run) else Kind.STANDALONE
            result += [*inlines[done:start], Inline("", key, kind, styles[:depth])]
            done = end
    return result + inlines[done:], bundles


class SourceSegment:
    """What a system translates at once: a sentence, or a part of a long one.

    `text` has a placeholder for each code, and is empty if nothing is left to translate. `phrases` are the styled
    words, which show where the styles go. A segment `runs_on` if its sentence does not end with it.
    """

    def __init__(self, source: Inlines, language: str, as_given: bool, runs_on: bool) -> None:
        self.source, self.runs_on, self._as_given = source, runs_on, as_given
        self._inlines, self._bundles = _bundle(source if as_given else lower_capitals(source, language))
        codes = [index for index, inline in enumerate(self._inlines) if inline.kind is Kind.PLACEHOLDER]
        prose = phrase(self._inlines)
        letter = next((name for name in LETTERS if not regex.search(rf"(?i){name}\s*\d", prose)), LETTERS)
        self._codes = {str(n).zfill(len(str(len(codes)))): index for n, index in enumerate(codes, 1)}
        # Models also write "x 1", but that is no placeholder at the end of a word such as "aux".
        spellings = rf"(?:{letter}|(?<!\p{{Latin}}){letter.lower()})"
        self.placeholder = regex.compile(rf"{spellings} ?({'|'.join(self._codes)})" if codes else "(?!)")
        shown = ["" if inline.kind is Kind.STANDALONE else inline.text for inline in self._inlines]
        for number, index in self._codes.items():
            shown[index] = letter + number
        self._is_plain = all(inline.kind is Kind.TEXT for inline in source)
        self.text = "".join(shown) if as_given and self._is_plain else tidy("".join(shown))
        if not (_VISIBLE.search(self.text) if self._is_plain else has_prose(source)):
            self.text = ""
        self.has_terms = any(inline.raw is None for inline in source)  # a glossary's, which the file does not have
        self.phrases = styled_phrases(self._inlines)

    def lost_codes(self, translation: str) -> list[str]:
        """The codes whose placeholders the translation lacks, as the source spells them."""
        found = set(self.placeholder.findall(translation))
        codes = [self._inlines[index] for number, index in self._codes.items() if number not in found]
        return ["".join(part.raw or part.text for part in self._bundles.get(code.raw, [code])) for code in codes]

    def spellings(self) -> dict[str, str]:
        """The text that each placeholder stands for, where that is plain text."""
        texts = {found[0]: self._inlines[self._codes[found[1]]].text for found in self.placeholder.finditer(self.text)}
        return {name: text for name, text in texts.items() if text}

    def with_terms(self, translation: str) -> str:
        """The translation with the text of each placeholder that has some. A segment without prose is just those."""

        def text(found: regex.Match[str]) -> str:
            code = self._inlines[self._codes[found[1]]]
            return "".join(part.text for part in self._bundles.get(code.raw, [code])) or "\ufffc"

        return self.placeholder.sub(text, translation) if self.text else "".join(part.text for part in self.source)

    def _without_stop(self, translation: str, language: str) -> str:
        """A model ends a part of a sentence as it would a whole one."""
        if not self.runs_on or not translation.endswith((".", "。")) or self.text.endswith((".", "。", "!", "?")):
            return translation
        comma = {"zh": "，", "ja": "、"}.get(language, ",")
        return translation[:-1] + comma * bool(_CLAUSE_SIGN.search(self.text))

    def _fill_placeholders(self, translation: str) -> tuple[Inlines, list[int]]:
        """The translation's tokens, and the indices of the source's codes that it still lacks."""
        missing = {i for i, inline in enumerate(self._inlines) if inline.kind in (Kind.PLACEHOLDER, Kind.STANDALONE)}
        target: Inlines = []
        for position, part in enumerate(self.placeholder.split(translation)):
            if position % 2 == 0:
                joined = target and ADDRESS.fullmatch(target[-1].text) and _GOES_ON.match(part)
                target += map(Inline, f" {part}" if joined else part)  # else the address would grow
            elif self._codes[part] in missing:
                missing.remove(self._codes[part])
                target.append(self._inlines[self._codes[part]])
        spare = {index for match in _SPARE_SPACES.finditer(outline(target)) for index in range(*match.span())}
        return [inline for index, inline in enumerate(target) if index not in spare], sorted(missing)

    def restore(self, translation: str, phrases: Mapping[str, str], language: str, breaks_show: bool) -> Inlines:
        """The translation with the source's codes, styles and breaks. `phrases` translates those of `self.phrases`."""
        translation = self._without_stop(translation, language)
        if self._as_given and self._is_plain:
            return list(map(Inline, translation))
        target, missing = self._fill_placeholders(tidy(translation))
        if tidy(translation) == self.text or not target:
            return self.source
        target = place_styles(self._inlines, place_codes(self._inlines, target, missing), phrases)
        unbundled = [
            part._replace(styles=inline.styles + part.styles)
            for inline in place_breaks(self._inlines, target, breaks_show)
            for part in self._bundles.get(inline.raw, [inline._replace(styles=())])
        ]
        return raise_capitals(unbundled, language)
