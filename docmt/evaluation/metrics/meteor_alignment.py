"""Meteor's search for the best set of matches between a hypothesis and a reference."""

from operator import itemgetter
from typing import Any, NamedTuple

BEAM = 40
_rank = itemgetter(0, 1, 2, 3)


class Match(NamedTuple):
    """A span of the reference, a span of the hypothesis, and the module that matched them."""

    reference: int
    reference_length: int
    hypothesis: int
    hypothesis_length: int
    module: str


def _span(start: int, length: int) -> int:
    """A set of positions, as bits."""
    return ((1 << length) - 1) << start


def _contested(spans: list[int]) -> int:
    """The positions that lie in more than one span."""
    once = twice = 0
    for span in spans:
        twice |= once & span
        once |= span
    return twice


def align(candidates: list[Match], reference_length: int) -> tuple[list[Match], int]:
    """The chosen matches, and the number of chunks that they form."""
    hypothesis_spans = [_span(match.hypothesis, match.hypothesis_length) for match in candidates]
    reference_spans = [_span(match.reference, match.reference_length) for match in candidates]
    contested_hypothesis, contested_reference = _contested(hypothesis_spans), _contested(reference_spans)
    options: list[list[tuple[Any, ...]]] = [[] for _ in range(reference_length + 1)]
    certain = set()
    for match, span, reference_span in zip(candidates, hypothesis_spans, reference_spans, strict=True):
        position, length, start, width, module = match
        if not (span & contested_hypothesis or reference_span & contested_reference):
            certain.add(position)
        coverage = length + width if module == "exact" else length // 2 + width // 2
        options[position].append(
            (
                coverage,
                length + width,
                abs(start - position),
                span,
                start,
                start + width,
                position + length,
                match,
            )
        )

    # A path is a plain tuple, for speed, and its first four fields rank it:
    # -coverage, closed chunks, -matched words, distance, the hypothesis words used, where its open
    # chunk ends in the hypothesis (or -1), its next free reference position, a linked list of matches.
    paths: list[tuple[Any, ...]] = [(0, 0, 0, 0, 0, -1, 0, None)]
    for position, choices in enumerate(options):
        extended = []
        may_skip = position not in certain
        for path in paths:
            coverage, chunks, words, distance, used, chunk_end, free, chain = path
            if position < free:
                extended.append(path)
                continue
            closed = chunks + (chunk_end >= 0)
            for gain, size, offset, span, start, end, after, match in choices:
                if not used & span:
                    count = chunks if start == chunk_end else closed
                    extended.append(
                        (
                            coverage - gain,
                            count,
                            words - size,
                            distance + offset,
                            used | span,
                            end,
                            after,
                            (match, chain),
                        )
                    )
            if may_skip:
                extended.append((coverage, closed, words, distance, used, -1, free, chain))
        paths = sorted(extended, key=_rank)[:BEAM] if len(extended) > BEAM else extended

    best = min(paths, key=_rank)
    matches, chain = [], best[-1]
    while chain:
        match, chain = chain
        matches.append(match)
    return matches[::-1], best[1]
