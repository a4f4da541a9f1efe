"""Translating marked-up prose with a model that knows no markup: it gets plain sentences, and returns only text."""

from collections.abc import Callable, Iterator, Mapping
from itertools import groupby

import regex

from docmt.corpus.sentences import sentence_separator, split_sentences
from docmt.translation.formats.cells import UNSPACED, Cell, Cells, Kind, has_prose, outline, protect, shared_styles
from docmt.translation.formats.placing import SPACE, phrase, place_asides, place_breaks, place_styles, spans

Translate = Callable[[list[list[str]]], list[list[str]]]

_ADDRESS = regex.compile(
    r"(?a)\b(?:[a-z]+://|www\.)[!-~]*[\w/=#]|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+(?::[\w/.-]*\w)?"
)
_WORDS = regex.compile(  # addresses, template fields, and words with signs that vocabularies lack
    _ADDRESS.pattern + r"|\{[{%].*?[%}]\}|(?<![\w/.])[\w/.]*+(?:[<>{}\\^~`|](?:[\w/.]*[\w/])?)+|\b\w*_\w+(?:\.\w+)*"
)
_EMOJI = regex.compile(r"(?:(?=[\p{Extended_Pictographic}\p{Regional_Indicator}♩-♬])(?![©®™‼⁉])\X)+")
_CONTROLS_AND_SPACES = regex.compile(r"[\p{Cc}\u2028\u2029\ufeff ]+")
_STAND_IN = "ǂ"  # a letter without case, with which a sentence may begin or end


class _Sentence:
    def __init__(self, cells: Cells) -> None:
        self._original = cells
        self._cells = list(cells)
        self._bundles: dict[str | None, Cells] = {}
        while self._bundle():
            pass
        words = [index for index, cell in enumerate(self._cells) if cell.kind is Kind.WORD]
        plain = phrase(self._cells)
        unused = (name for name in ("X", "Q", "Z", "Y") if not regex.search(rf"(?i){name}\s*\d", plain))
        self._letter = next(unused, "XQZ")
        self._numbers = {str(n).zfill(len(str(len(words)))): index for n, index in enumerate(words, 1)}
        shown = ["" if cell.kind is Kind.ASIDE else cell.text for cell in self._cells]
        for number, index in self._numbers.items():
            shown[index] = self._letter + number
        self.text = _tidy("".join(shown))
        inner = spans(self._cells, len(shared_styles(self._cells)))
        self.phrases = [phrase(self._cells[start:end]) for _, start, end in inner]

    def _bundle(self) -> bool:
        """A style with no prose in it, such as a link on code, travels as one cell. This bundles the first."""
        for styles, start, end in spans(self._cells):
            run, depth = self._cells[start:end], len(styles) - 1
            if not any(cell.kind is Kind.CUE or (cell.kind is Kind.TEXT and cell.text.isalnum()) for cell in run):
                key = f"\0{len(self._bundles)}"
                self._bundles[key] = [cell._replace(styles=cell.styles[depth:]) for cell in run]
                kind = Kind.WORD if any(cell.kind is Kind.WORD for cell in run) else Kind.ASIDE
                self._cells[start:end] = [Cell("", key, kind, styles[:depth])]
                return True
        return False

    def _fill_placeholders(self, translation: str) -> tuple[Cells, list[int]]:
        """The translation's cells, and the indices of the source's cells that are still missing."""
        missing = {index for index, cell in enumerate(self._cells) if cell.kind in (Kind.WORD, Kind.ASIDE)}
        pattern = rf"(?i){self._letter} ?({'|'.join(self._numbers) or '(?!)'})"
        target: Cells = []
        for position, part in enumerate(regex.split(pattern, translation)):
            if position % 2 == 0:
                joined = target and _ADDRESS.fullmatch(target[-1].text) and regex.match(r"[.,;:!?)]*+\S", part)
                target += map(Cell, f" {part}" if joined else part)  # else the address would grow
            elif self._numbers[part] in missing:
                missing.remove(self._numbers[part])
                target.append(self._cells[self._numbers[part]])
        extra = {
            index for match in regex.finditer(r"^ +| +$|(?<= ) +", outline(target)) for index in range(*match.span())
        }
        return [cell for index, cell in enumerate(target) if index not in extra], sorted(missing)

    def restore(self, translation: str, phrases: Mapping[str, str], only_spaces: bool) -> Cells:
        target, missing = self._fill_placeholders(translation)
        if translation == self.text or not target:
            return self._original
        target = place_styles(self._cells, place_asides(self._cells, target, missing), phrases)
        return [
            part._replace(styles=cell.styles + part.styles)
            for cell in place_breaks(self._cells, target, only_spaces)
            for part in self._bundles.get(cell.raw, [cell._replace(styles=())])
        ]


def _tidy(text: str) -> str:
    return _CONTROLS_AND_SPACES.sub(" ", text).strip()


def _read_breaks(cells: Cells) -> Cells:
    """A break reads as a space, except inside a script without them."""
    text, cells = outline(cells), list(cells)
    for index, cell in enumerate(cells[1:-1], 1):
        if cell.kind in (Kind.LINE, Kind.CUE):
            unspaced = UNSPACED.match(text[index - 1]) and UNSPACED.match(text[index + 1])
            cells[index] = cell._replace(text="" if unspaced else " ")
    return cells


def _pieces(passage: Cells, language: str | None) -> Iterator[Cells | _Sentence]:
    """What lies before the first sentence, that sentence, what lies before the next, and so on to what is left."""
    cells = _read_breaks(protect(protect(passage, _WORDS, Kind.WORD), _EMOJI, Kind.ASIDE))
    done = 0
    for is_wall, group in groupby(range(len(cells)), lambda index: cells[index].kind is Kind.WALL):
        shown = {i: _STAND_IN if cells[i].kind is Kind.WORD else cells[i].text for i in group}
        indices = [i for i in shown if shown[i] and not is_wall and cells[i].kind is not Kind.ASIDE]
        text, position = "".join(shown[i] for i in indices), 0
        for sentence in split_sentences(text, language):
            position = text.index(sentence, position) + len(sentence)
            start, end = indices[position - len(sentence)], indices[position - 1] + 1
            if has_prose(cells[start:end]):
                yield cells[done:start]
                yield _Sentence(cells[start:end])
                done = end
    yield cells[done:]


def _between_sentences(gap: Cells, separator: str) -> Cells:
    if not separator and outline(gap).strip(" ") == "":
        return []
    is_parted = not separator or any(cell.is_blank or cell.kind is Kind.WALL for cell in gap)
    return gap if is_parted else [*gap, SPACE]


def _style_blanks(cells: Cells) -> Cells:
    """A style neither begins nor ends with white space, which would stop Markdown's emphasis from being one."""
    runs = [list(run) for _, run in groupby(cells, lambda cell: cell.is_blank)]
    for before, run, after in zip([[Cell("")], *runs], runs, [*runs[1:], [Cell("")]], strict=False):
        if run[0].is_blank:
            run[:] = [cell._replace(styles=shared_styles([before[-1], cell, after[0]])) for cell in run]
    return [cell for run in runs for cell in run]


def translate_passages(
    passages: list[Cells], translate: Translate, source: str | None, target: str | None, only_spaces: bool = False
) -> list[Cells]:
    """The passages are one document. With `only_spaces`, lines break nowhere but at a space."""
    layouts = [list(_pieces(passage, source)) for passage in passages]
    sentences = [piece for layout in layouts for piece in layout if isinstance(piece, _Sentence)]
    phrases = list(dict.fromkeys(text for sentence in sentences for text in sentence.phrases if text))
    document, *alone = translate([[sentence.text for sentence in sentences], *([text] for text in phrases)])
    translations = dict(zip(sentences, map(_tidy, document), strict=True))
    glosses = {text: _tidy(gloss).rstrip(".。") for text, [gloss] in zip(phrases, alone, strict=True)}
    results = []
    for passage, layout in zip(passages, layouts, strict=True):
        if all(translations[piece] == piece.text for piece in layout if isinstance(piece, _Sentence)):
            results.append(passage)
            continue
        cells: Cells = []
        for index, piece in enumerate(layout):
            if isinstance(piece, _Sentence):
                cells += piece.restore(translations[piece], glosses, only_spaces)
            else:
                cells += _between_sentences(piece, sentence_separator(target)) if 0 < index < len(layout) - 1 else piece
        results.append(_style_blanks(cells))
    return results
