"""The decoder's incremental state in beam search: its KV cache.

Reordering a beam copies no keys. A row's hypotheses share one cache, and a mask says which of its slots are a
hypothesis's ancestors. Earlier target sentences and forced prefixes are just further slots at the front, which
every hypothesis sees.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from docmt.corpus.store import offsets_of
from docmt.nn.attention import Attention, Keys
from docmt.nn.fast.ancestry import Ancestry
from docmt.nn.fast.layout import AttentionLayout, BucketTensors, View, mix_block
from docmt.nn.keys import Projections, SentenceKeys
from docmt.nn.linear import compiles_each_shape, joined
from docmt.nn.positions import Rotation
from docmt.nn.rows import ALL, Memory, Rows, Spans, to_device

SPARE_SLOTS = 24  # a full cache grows by this many, or by half


class History:
    """The translations chosen so far for a batch of source rows, with their keys and values."""

    def __init__(self, source: Rows) -> None:
        self.source = source
        self.translations: dict[int, list[int]] = {}
        self._start, self._end = np.zeros((2, len(source)), np.int64)
        self._chunks: dict[Attention, list[Tensor]] = {}

    def add(self, rows: np.ndarray, lengths: np.ndarray, projections: Projections) -> None:
        offsets = self._end.max() + offsets_of(lengths)
        self._start[rows], self._end[rows] = offsets[:-1], offsets[1:]
        for attention, chunk in projections.items():
            self._chunks.setdefault(attention, []).append(chunk)

    def spans(self, rows: np.ndarray, sentences: int) -> Spans:
        """[len(rows), K] spans of the K earlier sentences. The rows have one rank, so K is common."""
        earlier = rows[:, None] + np.arange(-min(sentences, self.source.rank[rows[0]]), 0)
        return Spans(self._start[earlier], self._end[earlier])

    def stacked(self, attention: Attention) -> Tensor:
        """The keys and values that `spans` points into."""
        chunks = self._chunks[attention]
        chunks[:] = [joined(chunks)]
        return chunks[0]


class _FixedKeys:
    """Keys that do not change in a search, such as the encoder's. A row attends to each of its K spans apart."""

    def __init__(self, spans: Spans, device: torch.device) -> None:
        self.spans, self.device, self.queries = spans, device, 0
        self.stacked: dict[Attention, Tensor] = {}
        self._padded: dict[Attention, BucketTensors] = {}

    def keep(self, rows: np.ndarray) -> None:
        self.spans, self.queries = self.spans[rows], 0

    def attend(self, attention: Attention, queries: Tensor) -> Tensor:
        if self.queries != len(queries):
            self.queries, (rows, count) = len(queries), self.spans.start.shape
            readers = Spans.packed(np.full(rows, len(queries) // rows))[np.arange(rows).repeat(count)]
            keys = Spans(self.spans.start.ravel(), self.spans.end.ravel())
            self._layout, self._padded = AttentionLayout(readers, keys, self.device), {}
        if not self._layout.buckets:
            return queries.new_zeros(self._layout.size, *queries.shape[1:])
        if attention not in self._padded:
            self._padded[attention] = self._layout.pad_keys(self.stacked[attention])
        return self._layout.attend_padded(queries, self._padded[attention], attention.mix)


@dataclass(frozen=True)
class _BeamView(View):
    """The mask that lets each hypothesis see its ancestors. It is made on the host, once for all layers."""

    seen: np.ndarray  # [R, beam, slots]
    behind: np.ndarray  # [R, slots]
    device: torch.device
    causal = True

    @cached_property
    def visible(self) -> Tensor:
        return to_device(self.seen[:, None], self.device)

    @cached_property
    def distance(self) -> Tensor:
        return to_device(self.behind[:, None], self.device)


class _KVCache:
    """[R, slots, 2, h, head width] keys and values of self-attentions: the `fixed` slots, then the hypotheses'."""

    def __init__(self, front: Spans, device: torch.device) -> None:
        """`front` is [R, K] spans of earlier tokens, which fill the first slots of each row's cache."""
        places, self.real = Spans.packed(front.length.sum(1)).padded()
        self._front = to_device(Spans(front.start.ravel(), front.end.ravel()).indices()[places].ravel(), device)
        self.fixed, self.room, self.step, self.device = places.shape[1], 0, -1, device
        self.of: dict[Attention, Tensor] = {}

    def begin(self, attention: Attention, stacked: Tensor) -> None:
        """`stacked` is what the spans point into."""
        front = stacked.index_select(0, self._front).unflatten(0, self.real.shape)
        self.of[attention] = front.float() if compiles_each_shape(front) else front  # as `mix_block` reads it

    def keep(self, rows: np.ndarray) -> None:
        index, self.real = to_device(rows, self.device), self.real[rows]
        for attention, cache in self.of.items():
            self.of[attention] = cache.index_select(0, index)

    def places(self, rows: np.ndarray, slots: np.ndarray) -> Tensor:
        """The indices of these hypotheses' slots in the flattened cache."""
        return to_device((rows * (self.fixed + self.room) + self.fixed + slots).ravel(), self.device)

    def _plan(self, ancestry: Ancestry, live: np.ndarray) -> None:
        if ancestry.used > self.room:
            self.room = ancestry.used + max(SPARE_SLOTS, ancestry.used // 2)
        self.step, self._newest = ancestry.step, self.places(live.nonzero()[0], ancestry.newest[live])
        seen = np.concatenate([np.repeat(self.real[:, None], ancestry.beam, 1), ancestry.visible], 2)
        behind = self.real.sum(1, keepdims=True) + ancestry.step - np.arange(self.fixed)
        self.view = _BeamView(seen, np.concatenate([behind, ancestry.behind], 1), self.device)

    def write(self, attention: Attention, stacked: Tensor, ancestry: Ancestry, live: np.ndarray) -> Tensor:
        """Add the newest tokens, and return the slots in use."""
        if self.step != ancestry.step:
            self._plan(ancestry, live)
        cache = self.of[attention]
        if (slots := cache.shape[1]) < self.fixed + self.room:
            grown = cache.new_empty(len(cache), self.fixed + self.room, *cache.shape[2:])
            grown[:, :slots].copy_(cache)
            grown[:, slots:].zero_()  # no mask can hide a NaN
            cache = self.of[attention] = grown
        cache.flatten(0, 1).index_copy_(0, self._newest, stacked.to(cache.dtype))
        return cache[:, : self.fixed + ancestry.used]


class _Live:
    """Which places of the [R, beam] rectangle hold a hypothesis."""

    def __init__(self, mask: np.ndarray, device: torch.device) -> None:
        self.mask, self.counts, self._full = mask, mask.sum(1), mask.all()
        self.places = (mask.cumsum() - 1).clip(0).reshape(mask.shape)  # among the live ones; a gap repeats a neighbour
        self._padded, self._packed = to_device(self.places.ravel(), device), to_device(np.flatnonzero(mask), device)

    def pad(self, x: Tensor) -> Tensor:
        return x if self._full else x.index_select(0, self._padded)

    def unpad(self, x: Tensor) -> Tensor:
        return x if self._full else x.index_select(0, self._packed)


@dataclass(frozen=True)
class _StepKeys:
    attend: Callable[[Attention, Tensor], Tensor]


@dataclass(frozen=True)
class Prefix:
    """Forced tokens before each row's first step, after one teacher-forced pass."""

    lengths: np.ndarray
    projections: Projections = field(default_factory=dict)
    # If given, rows go on from these tokens and from the prefix's positions. Otherwise they begin anew.
    last_tokens: np.ndarray | None = None


class IncrementalState:
    """The newest token of up to `beam` hypotheses for each of `rows`.

    States are [T, d], for the live hypotheses alone. Only attention sees them as a rectangle of R × beam.
    """

    tokens: Tensor

    def __init__(self, history: History, rows: np.ndarray, beam: int, prefix: Prefix | None = None) -> None:
        self.history, self.rows, self.beam = history, rows, beam
        self.device = history.source.device
        self.ancestry = Ancestry(len(rows))
        self._prefix = prefix or Prefix(np.zeros(len(rows), np.int64))
        self.continues = self._prefix.last_tokens
        self._first_position = self._prefix.lengths * (self.continues is not None)
        self._own: dict[int | None, _KVCache] = {}  # by the earlier sentences at their front; None for the prefix
        self._read: dict[Hashable, _FixedKeys] = {}  # by a memory's spans, or by the number of earlier sentences

    @property
    def step(self) -> int:
        return self.ancestry.step

    def advance(self, tokens: np.ndarray, parents: np.ndarray, live: np.ndarray) -> None:
        """Hypothesis b of each row, if it is `live`, now continues hypothesis `parents[:, b]` with `tokens[:, b]`."""
        self.ancestry.advance(parents)
        self.tokens, self.beam = to_device(tokens[live], self.device), tokens.shape[1]
        self._live = _Live(live, self.device)

    def choose(self, rows: np.ndarray, hypotheses: np.ndarray) -> None:
        """Mark these hypotheses as the best finished ones of their rows, so that their slots are not reused."""
        if self._own.keys() - {None}:
            self.ancestry.choose(rows, hypotheses)

    def commit(self, finished: np.ndarray) -> None:
        """Add the best hypotheses of the `finished` rows to the history, for later sentences to attend to."""
        projections: Projections = {}
        chosen = self.ancestry.chosen[finished]
        which, step = np.nonzero(chosen >= 0)
        for caches in (caches for history, caches in self._own.items() if history is not None):
            index = caches.places(finished[which], chosen[which, step])
            projections |= {name: cache.flatten(0, 1).index_select(0, index) for name, cache in caches.of.items()}
        if projections:
            self.history.add(self.rows[finished], (chosen >= 0).sum(1), projections)

    def keep(self, remaining: np.ndarray) -> None:
        """Drop all rows but the `remaining` ones, which are indices into `self.rows`."""
        for caches in self._own.values():
            caches.keep(remaining)
        for reading in self._read.values():
            reading.keep(remaining)
        self.rows, self._first_position = self.rows[remaining], self._first_position[remaining]
        self.ancestry.keep(remaining)

    @property
    def positions(self) -> Tensor:
        return to_device(np.repeat(self._first_position + self.step, self._live.counts), self.device)

    @property
    def running_positions(self) -> Tensor:
        earlier = self.history.spans(self.rows, ALL).length.sum(1)
        return to_device(np.repeat(earlier + self.step, self._live.counts), self.device)

    def _write(self, attention: Attention, stacked: Tensor, history: int | None) -> Tensor:
        """Add this step to the cache, which starts with `history` sentences, or else with the prefix."""
        if history not in self._own:
            prefix = Spans.packed(self._prefix.lengths)[np.arange(len(self.rows))[:, None]]
            front = prefix if history is None else self.history.spans(self.rows, history)
            self._own[history] = _KVCache(front, self.device)
        caches = self._own[history]
        if attention not in caches.of:
            if history is None:
                caches.begin(attention, self._prefix.projections.get(attention, stacked))
            else:
                caches.begin(attention, self.history.stacked(attention) if caches.fixed else stacked)
        return caches.write(attention, stacked, self.ancestry, self._live.mask)

    def _causal(self, history: int | None, rotation: Rotation | None) -> Keys:
        def attend(attention: Attention, x: Tensor) -> Tensor:
            stacked = attention.stacked(x, with_queries=True)
            stacked = rotation.of_stacked(stacked) if rotation else stacked
            keys, values = self._write(attention, stacked[:, 1:], history).permute(2, 0, 3, 1, 4).unbind()
            queries = self._live.pad(stacked[:, 0]).unflatten(0, (-1, self.beam)).transpose(1, 2)
            mixed = mix_block(attention.mix, queries, keys, values, self._own[history].view)
            return self._live.unpad(mixed.transpose(1, 2).flatten(0, 1))

        return _StepKeys(attend)

    def own_prefix(self, rotary: bool) -> Keys:
        return self._causal(None, Rotation(self.positions) if rotary else None)

    def with_history(self, sentences: int, detach: bool = False) -> Keys:
        return self._causal(sentences, None)

    def earlier_sentences(self, states: Tensor, sentences: int) -> SentenceKeys:
        spans = self.history.spans(self.rows, sentences)
        count = spans.start.shape[1]

        def attend(attention: Attention, x: Tensor) -> Tensor:
            self._write(attention, attention.stacked(states), history=0)
            q = attention.queries(x)
            if not count:
                return q[:0]
            if sentences not in self._read:
                self._read[sentences] = _FixedKeys(spans, self.device)
            self._read[sentences].stacked.setdefault(attention, self.history.stacked(attention))
            return self._read[sentences].attend(attention, self._live.pad(q)).index_select(0, results)

        live = self._live.mask[:, None].repeat(count, 1)
        results = to_device(np.flatnonzero(live), self.device)
        return SentenceKeys(_StepKeys(attend), self._live.places[:, None].repeat(count, 1)[live])

    def read(self, memory: Memory) -> Keys:
        key = memory.spans.start.tobytes(), memory.spans.end.tobytes()

        def attend(attention: Attention, x: Tensor) -> Tensor:
            if key not in self._read:
                own = Spans.packed(memory.spans.length[self.rows])
                self._read[key] = _FixedKeys(own[np.arange(len(self.rows))[:, None]], self.device)
            reading = self._read[key]
            if attention not in reading.stacked:
                reading.stacked[attention] = attention.stacked(memory.select(self.rows).states)
            return self._live.unpad(reading.attend(attention, self._live.pad(attention.queries(x))))

        return _StepKeys(attend)
