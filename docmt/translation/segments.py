"""Splitting a paragraph into segments, and joining their translations again."""

from collections.abc import Iterator, Mapping
from itertools import groupby

import regex

from docmt.corpus.sentences import sentence_separator, split_sentences
from docmt.systems.base import System
from docmt.text.oov import OovCount
from docmt.translation.markup.inline import UNSPACED, Inline, Inlines, Kind, has_prose, outline, shared_styles
from docmt.translation.markup.placeholders import SourceSegment
from docmt.translation.markup.placing import SPACE, break_points, phrase, word_spans
from docmt.translation.markup.protection import protect_codes, protect_unreadable
from docmt.translation.settings import Handling

MOST_WORDS = 50  # in a segment. Models learn from few longer sentences, and stop before the end of them

_STAND_IN = "ǂ"  # for a placeholder: a letter without case, with which a sentence may begin or end
_WORD = regex.compile(r"[\w\ufffc]")
_CLAUSE_END = regex.compile(r"(?:(?P<strong>[;:.!?؛]|\s[–—])|[,،])[\p{Pe}\p{Pf}\"]*+(?=\s)|(?P<strong>[；：。])|[，、]")

# The tokens that stay as they are, and the segments between them, in order.
Layout = list[Inlines | SourceSegment]


def _read_breaks(inlines: Inlines) -> Inlines:
    """A break reads as a space, except inside a script without them."""
    text, inlines = outline(inlines), list(inlines)
    for index, inline in enumerate(inlines[1:-1], 1):
        if inline.kind in (Kind.LINE, Kind.CUE):
            unspaced = UNSPACED.match(text[index - 1]) and UNSPACED.match(text[index + 1])
            inlines[index] = inline._replace(text="" if unspaced else " ")
    return inlines


def _sentences(inlines: Inlines, language: str, split: bool) -> Iterator[tuple[int, int]]:
    """Where each sentence that has words starts and ends."""
    for is_boundary, group in groupby(range(len(inlines)), lambda index: inlines[index].kind is Kind.BOUNDARY):
        shown = {i: _STAND_IN if inlines[i].kind is Kind.PLACEHOLDER else inlines[i].text for i in group}
        indices = [i for i in shown if shown[i] and not is_boundary and inlines[i].kind is not Kind.STANDALONE]
        text, position = "".join(shown[i] for i in indices), 0
        for sentence in split_sentences(text, language, informal=True) if split else filter(None, [text.strip()]):
            position = text.index(sentence, position) + len(sentence)
            start, end = indices[position - len(sentence)], indices[position - 1] + 1
            if has_prose(inlines[start:end]):
                yield start, end


def _readable(inlines: Inlines) -> str:
    """Like `outline`, but breaks and all white space are spaces, and standalone codes are invisible."""
    signs = {Kind.LINE: " ", Kind.CUE: " ", Kind.STANDALONE: "\u2060", Kind.PLACEHOLDER: "\ufffc"}
    return regex.sub(r"\s", " ", "".join(signs.get(inline.kind, inline.text) for inline in inlines))


def count_words(text: str) -> int:
    return sum(bool(_WORD.match(text, start)) for start, _ in word_spans(text))


def _halve(inlines: Inlines, anywhere: bool) -> tuple[Inlines, Inlines, Inlines] | None:
    """The two halves of a sentence, and the space between them.

    The cut falls at the end of a clause near the middle or, with `anywhere` and no such clause, between any words.
    """
    text = _readable(inlines)
    size = len(text.rstrip())
    costs = dict.fromkeys(break_points(text), 0.3) if anywhere else {}
    costs |= {match.end(): 0 if match["strong"] else 0.1 for match in _CLAUSE_END.finditer(text) if match.end() < size}
    if not costs and not (anywhere and size > 1):
        return None
    cut = min(costs, key=lambda cut: abs(cut / size - 0.5) + costs[cut], default=size // 2)
    resume = len(text) - len(text[cut:].lstrip())
    return inlines[:cut], inlines[cut:resume], inlines[resume:]


class Segmenter:
    """Makes segments that `system` can read, and counts the characters that it lacks."""

    def __init__(self, system: System, handling: Handling) -> None:
        self.system, self._handling, self.lacking = system, handling, OovCount(system.lacks)
        self._protects_unreadable = not (handling.as_given and system.reads_unknown)

    def segment(self, inlines: Inlines, runs_on: bool = False) -> SourceSegment:
        readable = protect_unreadable(inlines, self.system.lacks) if self._protects_unreadable else inlines
        return SourceSegment(readable, self.system.source_language, self._handling.as_given, runs_on)

    def parts(self, sentence: Inlines, runs_on: bool = False) -> Layout:
        """One segment, or several for a sentence that is too long."""
        as_given = self._handling.as_given
        if not (as_given or has_prose(sentence)):
            return [sentence]
        if as_given or len(sentence) <= MOST_WORDS or count_words(_readable(sentence)) <= MOST_WORDS:
            segment = self.segment(sentence, runs_on)
            if self.system.fits(segment.text):
                return [segment]
        return self.halves(sentence, runs_on) or [self.segment(sentence, runs_on)]

    def halves(self, sentence: Inlines, runs_on: bool, anywhere: bool = True) -> Layout:
        """The segments of each half, or nothing if the sentence cannot be cut."""
        if not (halves := _halve(sentence, anywhere)):
            return []
        first, space, second = halves
        return [*self.parts(first, runs_on=True), space, *self.parts(second, runs_on)]

    def layout(self, paragraph: Inlines) -> Layout:
        if self._handling.as_given:
            inlines, sentences = paragraph, [(0, len(paragraph))]
        else:
            inlines = _read_breaks(protect_codes(paragraph))
            sentences = list(_sentences(inlines, self.system.source_language, self._handling.split_sentences))
        layout, done = Layout(), 0
        for start, end in sentences:
            self.lacking.count([phrase(inlines[start:end])] * self._protects_unreadable)
            layout += [inlines[done:start], *self.parts(inlines[start:end])]
            done = end
        return [*layout, inlines[done:]]


def _between_segments(gap: Inlines, separator: str) -> Inlines:
    if not separator and outline(gap).strip(" ") == "":
        return []
    is_parted = not separator or any(inline.is_blank or inline.kind is Kind.BOUNDARY for inline in gap)
    return gap if is_parted else [*gap, SPACE]


def _style_blanks(inlines: Inlines) -> Inlines:
    """A style neither begins nor ends with white space, which would stop Markdown's emphasis from being one."""
    if not any(inline.styles for inline in inlines):
        return inlines
    runs, edge = [list(run) for _, run in groupby(inlines, lambda inline: inline.is_blank)], [Inline("")]
    for before, run, after in zip([edge, *runs], runs, [*runs[1:], edge], strict=False):
        if run[0].is_blank:
            run[:] = [inline._replace(styles=shared_styles([before[-1], inline, after[0]])) for inline in run]
    return [inline for run in runs for inline in run]


def join(layout: Layout, translations: Mapping[SourceSegment, Inlines], language: str) -> Inlines:
    """The layout with its segments translated, and spaced as `language` spaces its sentences."""
    result, gap, is_first = Inlines(), Inlines(), True
    for part in layout:
        if isinstance(part, SourceSegment):
            result += (gap if is_first else _between_segments(gap, sentence_separator(language))) + translations[part]
            gap, is_first = [], False
        else:
            gap += part
    return _style_blanks(result + gap)
