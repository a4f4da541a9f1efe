"""Cutting a document's translation into the reference's segments, by least word error rate (Matusov et al. 2005).

The best cuts are those of one Levenshtein alignment of the two whole documents.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

import regex
from rapidfuzz.distance import Levenshtein

from docmt.corpus.sentences import sentence_separator, split_sentences

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_TOKEN = regex.compile(rf"[^\W{_UNSPACED}]+|[^\s]\p{{M}}*")  # a word, or one character
_CAN_CUT = regex.compile(rf"(?<=\s)|(?<=[{_UNSPACED}\u3000-\u303f\uff00-\uffef])|(?=[{_UNSPACED}])")
NEAR = 2  # tokens that a cut may move, to reach the end of a sentence

FEWEST_TOKENS = 30  # a shorter document says little about what it translates
SHORTEST = 0.4  # of its reference's length, and of the output's the other way


def _tokens(text: str) -> list[str]:
    return [token.casefold() for token in _TOKEN.findall(text)]


def _cut_ranges(reference: list[str], output: list[str], boundaries: list[int]) -> list[tuple[int, int]]:
    """For each boundary between the reference's tokens, the first and last equally good place among the output's."""
    first, last = {0: 0}, {0: 0}
    for kind, start, end, own_start, own_end in Levenshtein.opcodes(reference, output).as_list():
        for step in range(end - start + 1):
            place = own_start + step * (kind != "delete")
            first.setdefault(start + step, place)
            last[start + step] = place
        last[end] = own_end
    return [(first[boundary], last[boundary]) for boundary in boundaries]


def _sentence_starts(lines: Sequence[str], text: str, language: str) -> set[int]:
    starts, end = set(), 0
    for sentence in (sentence for line in lines for sentence in split_sentences(line, language)):
        starts.add(start := text.index(sentence, end))
        end = start + len(sentence)
    return starts


def resegment(lines: Sequence[str], references: Sequence[str], language: str) -> list[str]:
    """The text of `lines`, with one segment for each reference. No word is changed, lost or cut in two."""
    text = sentence_separator(language).join(lines)
    offsets = [*(token.start() for token in _TOKEN.finditer(text)), len(text)]
    allowed = [n for n, offset in enumerate(offsets) if offset in (0, len(text)) or _CAN_CUT.match(text, offset)]
    starts, segments = _sentence_starts(lines, text, language), list(map(_tokens, references))
    reference, output = [token for segment in segments for token in segment], _tokens(text)
    boundaries = list(accumulate(map(len, segments)))[:-1]
    cuts = [0]
    for boundary, (first, last) in zip(boundaries, _cut_ranges(reference, output, boundaries), strict=True):
        # Where the words on both sides match, the cut is certain. Elsewhere the end of a sentence is likelier.
        is_certain = (
            first == last and reference[max(0, boundary - 1) : boundary + 1] == output[max(0, first - 1) : first + 1]
        )
        reach = 0 if is_certain else NEAR
        near = allowed[bisect_left(allowed, first - reach) : bisect_left(allowed, last + reach + 1)]
        near = near or [allowed[bisect_left(allowed, first)]]
        best = min(near, key=lambda place: (offsets[place] not in starts, max(first - place, place - last, 0)))
        cuts.append(max(cuts[-1], offsets[best]))
    return [text[start:end].strip() for start, end in pairwise([*cuts, len(text)])]


def unpaired_document(outputs: Sequence[str], references: Sequence[str]) -> int | None:
    """The index of a document that is far from its reference's length, or is much more like a neighbour's."""
    words = [set(_tokens(text)) for text in references]
    for index, (output, reference) in enumerate(zip(outputs, references, strict=True)):
        own, sizes = set(_tokens(output)), sorted(len(_tokens(text)) for text in (output, reference))
        is_short = sizes[1] < FEWEST_TOKENS
        nearby = [words[index], *words[max(0, index - 1) : index + 2]]
        likeness = [len(own & other) / (len(own | other) or 1) for other in nearby]
        if max(likeness) > 2 * likeness[0] + (0.25 if is_short else 0.05):
            return index
        if sizes[0] < SHORTEST * sizes[1] and not is_short:
            return index
    return None
