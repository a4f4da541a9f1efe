"""Batches without padding: one flat run of tokens, with offsets for sentences and documents.

Offsets stay on the host as NumPy arrays, so planning attention never waits for the device.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from docmt.corpus.store import offsets_of
from docmt.text.symbols import BOS, EOS

ALL = 10**9  # as a number of sentences: however many there are


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def to_host(tensor: Tensor) -> np.ndarray:
    """This waits for the device."""
    return tensor.cpu().numpy()


@dataclass(frozen=True)
class Spans:
    """Half-open ranges of a flat array. They may overlap or be empty."""

    start: np.ndarray
    end: np.ndarray

    @classmethod
    def packed(cls, lengths: np.ndarray) -> "Spans":
        """Spans of these lengths, end to end."""
        offsets = offsets_of(lengths)
        return cls(offsets[:-1], offsets[1:])

    @cached_property
    def length(self) -> np.ndarray:
        return self.end - self.start

    def __getitem__(self, index: np.ndarray) -> "Spans":
        return Spans(self.start[index], self.end[index])

    def indices(self) -> np.ndarray:
        """Every index of every span, one span after another."""
        offsets = offsets_of(self.length)
        return np.arange(offsets[-1]) + np.repeat(self.start - offsets[:-1], self.length)

    def padded(self) -> tuple[np.ndarray, np.ndarray]:
        """[spans, longest] indices, 0 in padded slots, and which slots are real."""
        steps = np.arange(self.length.max(initial=0))
        real = steps < self.length[:, None]
        return (self.start[:, None] + steps) * real, real


@dataclass(frozen=True)
class Rows:
    """One side of a batch: T tokens in R rows in D documents.

    A row is a sentence with its BOS or EOS, so it is never empty.
    """

    tokens: Tensor  # [T]
    offsets: np.ndarray  # [R + 1], into tokens
    document_offsets: np.ndarray  # [D + 1], into rows
    lead_in: np.ndarray | int = 0  # [R] context tokens at the start of each row, which get negative positions
    host_tokens: np.ndarray | None = None  # a copy that can be read without waiting for the device

    @classmethod
    def pack(cls, documents: Sequence[Sequence[np.ndarray]], device: torch.device) -> "Rows":
        rows = [row for document in documents for row in document]
        tokens = np.concatenate(rows).astype(np.int64)
        offsets = offsets_of(map(len, rows)), offsets_of(map(len, documents))
        return cls(to_device(tokens, device), *offsets, host_tokens=tokens)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def device(self) -> torch.device:
        return self.tokens.device

    @cached_property
    def spans(self) -> Spans:
        return Spans(self.offsets[:-1], self.offsets[1:])

    @cached_property
    def document(self) -> np.ndarray:
        """[R] the document of each row."""
        return np.repeat(np.arange(len(self.document_offsets) - 1), np.diff(self.document_offsets))

    @cached_property
    def rank(self) -> np.ndarray:
        """[R] how many rows precede each one in its document."""
        return np.arange(len(self)) - self.document_offsets[self.document]

    def per_token(self, values: np.ndarray) -> Tensor:
        """[R] -> [T]"""
        return to_device(np.repeat(values, self.spans.length), self.device)

    def count_from(self, starts: np.ndarray) -> Tensor:
        """[T] each token's distance from its row's entry of `starts`."""
        return to_device(np.arange(len(self.tokens)) - np.repeat(starts, self.spans.length), self.device)

    @cached_property
    def positions(self) -> Tensor:
        """[T] counted from 0 in each row, or from the end of its lead-in."""
        return self.count_from(self.spans.start + self.lead_in)

    @cached_property
    def running_positions(self) -> Tensor:
        """[T] counted from 0 in each document."""
        return self.count_from(self.window(ALL).start)

    def window(self, before: int | np.ndarray, after: int = 0) -> Spans:
        """For each row i, the tokens of rows i - before .. i + after, within its document."""
        row = np.arange(len(self))
        first = row - np.minimum(self.rank, before)
        last = np.minimum(row + after + 1, self.document_offsets[self.document + 1])
        return Spans(self.offsets[first], self.offsets[last])

    def with_lead_in(self, sentences: int | np.ndarray) -> "Rows":
        """Each row with this many earlier ones before it, as a document of its own."""
        spans = self.window(sentences)
        tokens = self.tokens[to_device(spans.indices(), self.device)]
        return Rows(tokens, offsets_of(spans.length), np.arange(len(self) + 1), spans.length - self.spans.length)

    def joined(self, sentences: int | np.ndarray, head: int, tail: int) -> "Rows":
        """Like `with_lead_in`, but as one text, with `head` special tokens before it and `tail` after."""
        window, own = self.window(sentences), self.spans
        index, row = window.indices(), np.repeat(np.arange(len(self)), window.length)
        holder = np.searchsorted(own.end, index, "right")
        keep = (index >= own.start[holder] + head) | (own.start[holder] == window.start[row])
        keep &= (index < own.end[holder] - tail) | (holder == row)
        tokens = self.tokens[to_device(index[keep], self.device)]
        return Rows(tokens, offsets_of(np.bincount(row[keep])), np.arange(len(self) + 1))

    def following(self) -> Tensor:
        """[T] the labels of target rows: each token's successor, and EOS at the end."""
        return self.tokens.roll(-1).index_fill(0, to_device(self.spans.end - 1, self.device), EOS)

    def on_host(self) -> list[np.ndarray]:
        tokens = to_host(self.tokens) if self.host_tokens is None else self.host_tokens
        return np.split(tokens, self.offsets[1:-1])

    def select(self, rows: np.ndarray) -> "Rows":
        """These rows, which are in order, each still in its document."""
        spans, counts = self.spans[rows], np.unique(self.document[rows], return_counts=True)[1]
        index, lead_in = spans.indices(), np.broadcast_to(self.lead_in, len(self))[rows]
        on_host = None if self.host_tokens is None else self.host_tokens[index]
        tokens = self.tokens[to_device(index, self.device)]
        return Rows(tokens, offsets_of(spans.length), offsets_of(counts), lead_in, on_host)

    def regroup(self, document_offsets: np.ndarray) -> "Rows":
        return replace(self, document_offsets=document_offsets)


@dataclass(frozen=True)
class Batch:
    source: Rows  # tokens + EOS
    target: Rows  # BOS + tokens
    labels: Tensor  # [T] tokens + EOS
    # For noise that a model adds itself: one seed a row, the same however the batch was split.
    row_seeds: Sequence[Sequence[int]] = ()
    weights: Tensor | None = None  # [T] of each label's loss; None means 1
    context_weight: np.ndarray | None = None  # [R] how far training weighs each row's labels by their need of context

    @classmethod
    def pack(
        cls,
        source_rows: Sequence[Sequence[np.ndarray]],
        target_sentences: Sequence[Sequence[np.ndarray]],
        device: torch.device,
        row_seeds: Sequence[Sequence[int]] = (),
    ) -> "Batch":
        """Both arguments are lists of documents. Source rows are already framed; targets are bare."""
        inputs = [[np.concatenate([[BOS], row]) for row in document] for document in target_sentences]
        target = Rows.pack(inputs, device)
        return cls(Rows.pack(source_rows, device), target, target.following(), row_seeds)


@dataclass(frozen=True)
class Memory:
    """States that a decoder can attend to, and the span of them that each row may see."""

    states: Tensor  # [T, d]
    spans: Spans  # one a row

    @classmethod
    def joined(cls, parts: Sequence["Memory"]) -> "Memory":
        """The rows of each part in turn."""
        shifts = np.repeat(
            offsets_of(len(part.states) for part in parts)[:-1], [len(part.spans.start) for part in parts]
        )
        start, end = np.concatenate([[part.spans.start, part.spans.end] for part in parts], 1) + shifts
        return cls(torch.cat([part.states for part in parts]), Spans(start, end))

    def select(self, rows: np.ndarray) -> "Memory":
        """A packed copy of what these rows see."""
        spans = self.spans[rows]
        index = to_device(spans.indices(), self.states.device)
        return Memory(self.states.index_select(0, index), Spans.packed(spans.length))


Memories = dict[str, Memory]
