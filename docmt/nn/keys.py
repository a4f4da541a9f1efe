"""What an attention layer can attend to when whole rows are known: in encoders, and in teacher forcing."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from docmt.nn.attention import HIDDEN, Attention, Keys
from docmt.nn.fast.layout import AttentionLayout
from docmt.nn.linear import product_type
from docmt.nn.positions import Rotation
from docmt.nn.rows import Memory, Rows, Spans, to_device

Projections = dict[Attention, Tensor]  # [T, 2, h, head width] keys and values


@dataclass(frozen=True)
class PackedKeys:
    """Self-attention, or attention to a `memory`, over tokens that lie end to end."""

    layout: AttentionLayout
    memory: Tensor | None = None  # None: the queries' own states
    rotation: Rotation | None = None
    record: Projections | None = None  # receives the keys and values, to fill a KV cache

    @cached_property
    def _cast_memory(self) -> Tensor:
        """The memory in the precision of the matrix products, cast once for all the layers that read it."""
        assert self.memory is not None
        return self.memory.to(product_type(self.memory))

    def attend(self, attention: Attention, x: Tensor) -> Tensor:
        if self.memory is not None:
            stacked = attention.stacked(self.memory if attention.rescale else self._cast_memory)
            return self.layout.attend_stacked(attention.queries(x), stacked, attention.mix)
        stacked = attention.stacked(x, with_queries=True)
        stacked = self.rotation.of_stacked(stacked) if self.rotation else stacked
        if self.record is not None:
            self.record[attention] = stacked[:, 1:]
        return self.layout.attend_stacked(None, stacked, attention.mix)


def own_row(rows: Rows, rotary: bool) -> PackedKeys:
    """Self-attention inside each row."""
    layout = AttentionLayout(rows.spans, rows.spans, rows.device)
    return PackedKeys(layout, rotation=Rotation(rows.positions) if rotary else None)


def nearby_rows(rows: Rows, before: int, after: int) -> PackedKeys:
    """Self-attention over rows i - before .. i + after of the document."""
    return PackedKeys(AttentionLayout(rows.spans, rows.window(before, after), rows.device))


def read(rows: Rows, memory: Memory) -> PackedKeys:
    """Attention from each row to its span of a memory."""
    return PackedKeys(AttentionLayout(rows.spans, memory.spans, rows.device), memory.states)


@dataclass(frozen=True)
class SentenceKeys:
    """Attention normalised inside each memory sentence: one result for each (token, sentence) pair."""

    keys: Keys
    token: np.ndarray  # [P] the query token of each result

    def by_token(self, tokens: int, device: torch.device) -> tuple[Tensor, Tensor]:
        """[T, N] the results of each token, padded, and which of these are real."""
        index, real = Spans.packed(np.bincount(self.token, minlength=tokens)).padded()
        return to_device(np.argsort(self.token, kind="stable")[index], device), to_device(real, device)


def each_sentence(rows: Rows, states: Tensor, readers: Spans) -> SentenceKeys:
    """Row j of `states` is read by the tokens in span j of `readers`. Results come row after row."""
    keys = PackedKeys(AttentionLayout(readers, rows.spans, rows.device), states)
    return SentenceKeys(keys, readers.indices())


def earlier_sentences(rows: Rows, states: Tensor, count: int) -> SentenceKeys:
    return each_sentence(rows, states, Spans(rows.spans.end, rows.window(0, count).end))


@dataclass(frozen=True)
class OwnMemories:
    """Each token attends to a few states that no other token reads.

    The key and value projections are applied on the token's side, once, and not to each of its states.
    """

    states: Tensor  # [P, d]
    index: Tensor  # [T, N] into the states
    real: Tensor  # [T, N]

    def attend(self, attention: Attention, x: Tensor) -> Tensor:
        to_keys, to_values = (a.weight.unflatten(0, (attention.heads, -1)) for a in (attention.key, attention.value))
        q = attention.queries(x) * attention.scale
        states = self.states.to(q.dtype).index_select(0, self.index.flatten()).view(*self.index.shape, x.shape[1])
        scores = torch.einsum("thc,hcd->thd", q, to_keys) @ states.mT  # the keys' bias would cancel in the softmax
        pooled = scores.masked_fill(~self.real[:, None], HIDDEN).softmax(-1).to(q.dtype) @ states
        values, bias = torch.einsum("thd,hcd->thc", pooled, to_values), attention.value.bias
        return values if bias is None else values + attention.split_heads(bias)


class Scope(Protocol):
    """The target tokens that a decoder is working on, and what they can attend to.

    A decoder written against this runs both in teacher forcing and step by step in the search.
    """

    @property
    def tokens(self) -> Tensor: ...

    @property
    def positions(self) -> Tensor:
        """Counted from 0 in each row."""

    @property
    def running_positions(self) -> Tensor:
        """Counted from 0 in each document."""

    def own_prefix(self, rotary: bool) -> Keys:
        """Causal self-attention inside the row."""

    def with_history(self, sentences: int, detach: bool = False) -> Keys:
        """Causal self-attention that also sees this many earlier target sentences."""

    def earlier_sentences(self, states: Tensor, sentences: int) -> SentenceKeys:
        """The `states` of this many earlier target sentences, one sentence at a time."""

    def read(self, memory: Memory) -> Keys:
        """Attention to what the encoder returned."""


class _DetachedHistory:
    """Each row's keys are a detached copy of its history, then its own tokens."""

    def __init__(self, rows: Rows, sentences: int) -> None:
        window = rows.window(sentences)
        index = window.indices()
        own = index >= np.repeat(rows.spans.start, window.length)
        self._index = to_device(index + own * len(rows.tokens), rows.device)
        self._layout = AttentionLayout(rows.spans, Spans.packed(window.length), rows.device, causal=True)

    def attend(self, attention: Attention, x: Tensor) -> Tensor:
        stacked = attention.stacked(torch.cat([x.detach(), x]).index_select(0, self._index))
        return self._layout.attend_stacked(attention.queries(x), stacked, attention.mix)


@dataclass(frozen=True)
class TeacherForcing:
    """The scope of known target rows."""

    rows: Rows
    record: Projections | None = None  # receives the keys and values of `own_prefix`

    @property
    def tokens(self) -> Tensor:
        return self.rows.tokens

    @property
    def positions(self) -> Tensor:
        return self.rows.positions

    @property
    def running_positions(self) -> Tensor:
        return self.rows.running_positions

    def own_prefix(self, rotary: bool) -> Keys:
        layout = AttentionLayout(self.rows.spans, self.rows.spans, self.rows.device, causal=True)
        return PackedKeys(layout, rotation=Rotation(self.positions) if rotary else None, record=self.record)

    def with_history(self, sentences: int, detach: bool = False) -> Keys:
        if detach:
            return _DetachedHistory(self.rows, sentences)
        return PackedKeys(AttentionLayout(self.rows.spans, self.rows.window(sentences), self.rows.device, causal=True))

    def earlier_sentences(self, states: Tensor, sentences: int) -> SentenceKeys:
        return earlier_sentences(self.rows, states, sentences)

    def read(self, memory: Memory) -> Keys:
        return read(self.rows, memory)
