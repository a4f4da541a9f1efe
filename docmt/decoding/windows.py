"""Covering a long document with windows of sentences that a model can read at once."""

from collections.abc import Iterator
from typing import NamedTuple

from docmt.models.base import Model
from docmt.nn.rows import ALL


class Window(NamedTuple):
    """Sentences `start` to `end - 1` are translated, and those from `first` on come before them as context."""

    first: int
    start: int
    end: int


def sliding_overlap(model: Model) -> int:
    """All the context that the model reads. One that reads everything gets a third of a window."""
    reach = max(model.reach.before, model.reach.targets)
    return max(1, model.size.max_sentences // 3) if reach == ALL else reach


def windows(model: Model, count: int, start: int, overlap: int, size: int | None = None) -> Iterator[Window]:
    """Cover a document of `count` sentences from `start` on, with windows of at most `size`."""
    if model.rows_stand_alone:
        yield from [Window(0, start, count)] * (start < count)
        return
    size = size or model.size.max_sentences
    while start < count:
        first = max(0, start - min(overlap, size - 1))
        yield Window(first, start, min(count, first + size))
        start = first + size
