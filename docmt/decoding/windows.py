"""Covering a long document with windows of sentences that a model can read at once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from docmt.corpus.store import offsets_of
from docmt.decoding.guided import Guided
from docmt.models.base import Model
from docmt.models.concat import Concat
from docmt.nn.rows import ALL

# Source tokens of sentences joined as one text. Published translators have 512 positions, and the target needs room.
LONGEST_JOINED = 256
# The same for a model that was trained on single sentences. Past this, t5-small's BLEU falls, and soon it only repeats.
LONGEST_GUIDED = 64


class Window(NamedTuple):
    """Sentences `start` to `end - 1` are translated, and those from `first` on come before them as context."""

    first: int
    start: int
    end: int


def sliding_overlap(model: Model) -> int:
    """All the context that the model reads. One that reads everything gets a third of a window."""
    reach = max(model.reach.before, model.reach.targets)
    return max(1, model.size.max_sentences // 3) if reach == ALL else reach


def _token_limit(model: Model) -> int:
    """Of a sentence with its context. Models that read the context apart from the sentence have none."""
    if isinstance(model, Guided):
        return LONGEST_GUIDED
    return LONGEST_JOINED if isinstance(model, Concat) and model.windows.as_text else ALL


def windows(model: Model, lengths: Sequence[int], start: int, overlap: int) -> Iterator[Window]:
    """Cover a document from sentence `start` on. `lengths` has the tokens of each of its sentences."""
    count, size = len(lengths), model.size.max_sentences
    if model.rows_stand_alone:
        yield from [Window(0, start, count)] * (start < count)
        return
    offsets, before = offsets_of(lengths), model.reach.before
    # For each sentence, the earliest one that can be joined to it.
    earliest = np.searchsorted(offsets, offsets[1:] - _token_limit(model)).clip(max=range(count))
    while start < count:
        first = max(start - min(overlap, size - 1), int(earliest[start]))
        last = min(count, first + size)
        end = next((index for index in range(start + 1, last) if max(first, index - before) < earliest[index]), last)
        yield Window(first, start, end)
        start = end
