"""The decoder's scope during beam search, one token at a time.

Reordering a beam copies no keys. A row's hypotheses share one cache, and a mask says which of its slots are a
hypothesis's ancestors. Earlier target sentences and forced prefixes are just further slots at the front, which
every hypothesis sees.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from docmt.corpus.store import offsets_of
from docmt.nn.ancestry import Ancestry
from docmt.nn.attention import Attention, Keys
from docmt.nn.keys import Projections, SentenceKeys
from docmt.nn.layout import View, mix_block
from docmt.nn.linear import compiles_each_shape, joined
from docmt.nn.positions import Rotation
from docmt.nn.rows import ALL, Memory, Rows, Spans, to_device

SPARE_SLOTS = 16  # a full cache grows by this many, or by half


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

    def gather(self, attention: Attention, index: Tensor) -> Tensor:
        """The stacked keys and values at these places."""
        chunks = self._chunks[attention]
        chunks[:] = [joined(chunks)]
        return chunks[0].index_select(0, index)


@dataclass(frozen=True)
class _Shown(View):
    """A view that is planned on the host. Every layer of one kind uses the same."""

    seen: np.ndarray  # [R, 1 or beam, slots]
    device: torch.device
    behind: np.ndarray | None = None  # [R, slots], in self-attention

    @property
    def causal(self) -> bool:  # type: ignore[override]
        return self.behind is not None

    @cached_property
    def visible(self) -> Tensor:
        return to_device(self.seen[:, None], self.device)

    @cached_property
    def distance(self) -> Tensor:
        assert self.behind is not None
        return to_device(self.behind[:, None], self.device)


class _Caches:
    """[R, slots, 2, h, head width] keys and values for each attention that reads these spans, padded alike."""

    def __init__(self, spans: Spans, device: torch.device) -> None:
        """With [R, K] spans, each row reads its K one after another."""
        lengths = spans.length if spans.length.ndim == 1 else spans.length.sum(1)
        places, self.real = Spans.packed(lengths).padded()
        index = Spans(spans.start.ravel(), spans.end.ravel()).indices()[places]
        self.index, self.view = to_device(index.ravel(), device), _Shown(self.real[:, None], device)
        self.of: dict[Attention, Tensor] = {}

    @property
    def fixed(self) -> int:
        return self.real.shape[1]

    def fill(self, attention: Attention, stacked: Tensor) -> None:
        """`stacked` is what stands at `index`."""
        stacked = stacked.float() if compiles_each_shape(stacked) else stacked  # as `mix_block` reads it
        self.of[attention] = stacked.unflatten(0, self.real.shape)

    def keep(self, rows: np.ndarray) -> None:
        index, self.real = to_device(rows, self.view.device), self.real[rows]
        self.view = _Shown(self.real[:, None], self.view.device)
        self.of = {attention: cache.index_select(0, index) for attention, cache in self.of.items()}


class _Growing(_Caches):
    """After the fixed slots come those of the hypotheses."""

    step, room = -1, 0

    def write(self, attention: Attention, stacked: Tensor, ancestry: Ancestry) -> Tensor:
        """Add the newest tokens, and return the slots in use."""
        used = self.fixed + ancestry.used
        if self.step != ancestry.step:
            self.step, device = ancestry.step, stacked.device
            if ancestry.used > self.room:
                self.room = ancestry.used + max(SPARE_SLOTS, ancestry.used // 2)
            starts = np.arange(len(self.real))[:, None] * (self.fixed + self.room) + self.fixed
            self._places = to_device((starts + ancestry.newest).ravel(), device)
            front = np.repeat(self.real[:, None], ancestry.beam, 1)
            behind = self.real.sum(1, keepdims=True) + ancestry.step - np.arange(self.fixed)
            seen = np.concatenate([front, ancestry.visible], 2)
            self.view = _Shown(seen, device, np.concatenate([behind, ancestry.behind], 1))
        cache = self.of[attention]
        if spare := self.fixed + self.room - cache.shape[1]:  # zeros, since no mask can hide a NaN
            cache = self.of[attention] = torch.nn.functional.pad(cache, (0, 0, 0, 0, 0, 0, 0, spare))
        cache.flatten(0, 1).index_copy_(0, self._places, stacked.to(cache.dtype))
        return cache[:, :used]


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


class Stepping:
    """The newest token of up to `beam` hypotheses for each of `rows`; states are [R * beam, d]."""

    tokens: Tensor

    def __init__(self, history: History, rows: np.ndarray, beam: int, prefix: Prefix | None = None) -> None:
        self.history, self.rows, self.beam = history, rows, beam
        self.device = history.source.device
        self.ancestry = Ancestry(len(rows))
        self._prefix = prefix or Prefix(np.zeros(len(rows), np.int64))
        self.continues = self._prefix.last_tokens
        self._first_position = self._prefix.lengths * (self.continues is not None)
        self._own: dict[int | None, _Growing] = {}  # by the earlier sentences at their front; None for the prefix
        self._memories: dict[tuple[bytes, bytes], _Caches] = {}  # by their spans
        self._sentences: dict[int, _Caches] = {}  # that many entries a row, or as many as there are

    @property
    def step(self) -> int:
        return self.ancestry.step

    def advance(self, tokens: np.ndarray, parents: np.ndarray) -> None:
        """Hypothesis b of each row now continues hypothesis `parents[:, b]` with `tokens[:, b]`."""
        self.ancestry.advance(parents)
        self.tokens, self.beam = to_device(tokens.ravel(), self.device), tokens.shape[1]

    def choose(self, rows: np.ndarray, hypotheses: np.ndarray) -> None:
        """These are now the best that have ended in these of our rows."""
        if self._own.keys() - {None}:
            self.ancestry.choose(rows, hypotheses)

    def commit(self, finished: np.ndarray) -> None:
        """Remember the chosen hypotheses of these of our rows, for later sentences to read."""
        chosen, projections = self.ancestry.chosen[finished], {}
        which, step = np.nonzero(chosen >= 0)
        for caches in (caches for history, caches in self._own.items() if history is not None):
            places = finished[which] * (caches.fixed + caches.room) + caches.fixed + chosen[which, step]
            index = to_device(places, self.device)
            projections |= {name: cache.flatten(0, 1).index_select(0, index) for name, cache in caches.of.items()}
        if projections:
            self.history.add(self.rows[finished], (chosen >= 0).sum(1), projections)

    def keep(self, remaining: np.ndarray) -> None:
        """Go on with these of our rows only."""
        for caches in (*self._own.values(), *self._memories.values()):
            caches.keep(remaining)
        for caches in self._sentences.values():
            caches.keep(np.arange(len(caches.real)).reshape(len(self.rows), -1)[remaining].ravel())
        self.rows, self._first_position = self.rows[remaining], self._first_position[remaining]
        self.ancestry.keep(remaining)

    @property
    def positions(self) -> Tensor:
        return to_device(np.repeat(self._first_position + self.step, self.beam), self.device)

    @property
    def running_positions(self) -> Tensor:
        earlier = self.history.spans(self.rows, ALL).length.sum(1)
        return to_device(np.repeat(earlier + self.step, self.beam), self.device)

    def _mix(self, attention: Attention, q: Tensor, cache: Tensor, view: View) -> Tensor:
        """`q` has `beam` queries for each entry of the cache."""
        keys, values = cache.permute(2, 0, 3, 1, 4).unbind()
        mixed = mix_block(attention.mix, q.unflatten(0, (-1, self.beam)).transpose(1, 2), keys, values, view)
        return mixed.transpose(1, 2).flatten(0, 1)

    def _write(self, attention: Attention, stacked: Tensor, history: int | None) -> Tensor:
        """Add this step to the cache, which starts with `history` sentences, or else with the prefix."""
        if history not in self._own:
            front = Spans.packed(self._prefix.lengths) if history is None else self.history.spans(self.rows, history)
            self._own[history] = _Growing(front, self.device)
        caches = self._own[history]
        if attention not in caches.of:
            if not caches.fixed:
                caches.fill(attention, stacked[:0])
            elif history is None:
                caches.fill(attention, self._prefix.projections[attention].index_select(0, caches.index))
            else:
                caches.fill(attention, self.history.gather(attention, caches.index))
        return caches.write(attention, stacked, self.ancestry)

    def _causal(self, history: int | None, rotation: Rotation | None) -> Keys:
        def attend(attention: Attention, x: Tensor) -> Tensor:
            stacked = attention.stacked(x, with_queries=True)
            stacked = rotation.of_stacked(stacked) if rotation else stacked
            cache = self._write(attention, stacked[:, 1:], history)
            return self._mix(attention, stacked[:, 0], cache, self._own[history].view)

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
            if sentences not in self._sentences:
                self._sentences[sentences] = _Caches(Spans(spans.start.ravel(), spans.end.ravel()), self.device)
            caches = self._sentences[sentences]
            if attention not in caches.of:
                caches.fill(attention, self.history.gather(attention, caches.index))
            queries = q.unflatten(0, (-1, 1, self.beam)).expand(-1, count, -1, -1, -1).flatten(0, 2)
            return self._mix(attention, queries, caches.of[attention], caches.view)

        token = np.arange(len(self.tokens)).reshape(-1, 1, self.beam)
        return SentenceKeys(_StepKeys(attend), token.repeat(count, 1).ravel())

    def read(self, memory: Memory) -> Keys:
        key = memory.spans.start.tobytes(), memory.spans.end.tobytes()

        def attend(attention: Attention, x: Tensor) -> Tensor:
            if key not in self._memories:
                self._memories[key] = _Caches(Spans.packed(memory.spans.length[self.rows]), self.device)
            caches = self._memories[key]
            if attention not in caches.of:
                caches.fill(attention, attention.stacked(memory.select(self.rows).states).index_select(0, caches.index))
            queries = attention.queries(x)
            if not caches.fixed:
                return torch.zeros_like(queries)
            mixed = self._mix(attention, queries, caches.of[attention], caches.view)
            if not caches.real[:, 0].all():  # a row with nothing to read gets zeros
                mixed = mixed * to_device(np.repeat(caches.real[:, 0], self.beam), self.device)[:, None, None]
            return mixed

        return _StepKeys(attend)
