"""The decoder's scope during beam search, one token at a time.

Reordering a beam copies no keys. A row's hypotheses share one cache, with a slot for each step and
beam entry, and a mask says which slots are a hypothesis's ancestors. Earlier target sentences and
forced prefixes are just further slots at the front, which every hypothesis sees.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from docmt.corpus.store import offsets_of
from docmt.nn.attention import Attention, Keys
from docmt.nn.keys import Projections, SentenceKeys
from docmt.nn.layout import View, mix_block
from docmt.nn.linear import compiles_each_shape
from docmt.nn.positions import Rotation
from docmt.nn.rows import ALL, Memory, Rows, Spans, to_device

SPARE_STEPS = 12  # a full cache grows by this many steps


class History:
    """The translations chosen so far for a batch of source rows, with their keys and values."""

    def __init__(self, source: Rows) -> None:
        self.source = source
        self.translations: dict[int, list[int]] = {}
        self._start, self._end = np.zeros((2, len(source)), np.int64)
        self._chunks: dict[Attention, list[tuple[Tensor, Tensor]]] = {}

    def add(self, rows: np.ndarray, lengths: np.ndarray, projections: Projections) -> None:
        offsets = self._end.max() + offsets_of(lengths)
        self._start[rows], self._end[rows] = offsets[:-1], offsets[1:]
        for attention, chunk in projections.items():
            self._chunks.setdefault(attention, []).append(chunk)

    def spans(self, rows: np.ndarray, sentences: int) -> Spans:
        """[len(rows), K] spans of the K earlier sentences. The rows have one rank, so K is common."""
        earlier = rows[:, None] + np.arange(-min(sentences, self.source.rank[rows[0]]), 0)
        return Spans(self._start[earlier], self._end[earlier])

    def gather(self, attention: Attention, spans: Spans) -> tuple[Tensor, Tensor]:
        """The keys and values of these spans, packed."""
        chunks = self._chunks[attention]
        if len(chunks) > 1:
            chunks[:] = [(torch.cat([k for k, _ in chunks]), torch.cat([v for _, v in chunks]))]
        index = to_device(Spans(spans.start.ravel(), spans.end.ravel()).indices(), self.source.device)
        return chunks[0][0][index], chunks[0][1][index]


def _cache(content: Tensor, spare: int = 0, by_channel: bool = False) -> Tensor:
    """A copy of [R, h, slots, head width] with room for more slots.

    On a CPU a few queries are multiplied several times faster with keys that are stored channel by channel.
    """
    rows, heads, slots, width = content.shape
    dtype = torch.float32 if compiles_each_shape(content) else content.dtype  # as `mix_block` reads it
    if by_channel and content.device.type == "cpu":
        cache = content.new_empty(rows, heads, width, slots + spare, dtype=dtype).mT
    else:
        cache = content.new_empty(rows, heads, slots + spare, width, dtype=dtype)
    cache[:, :, :slots] = content
    return cache


@dataclass
class _Slots(View):
    """Keys and values of one attention. It is the `View` of a block that all hypotheses see."""

    keys: Tensor  # [R, h, slots, head width]
    values: Tensor
    real: Tensor  # [R, fixed]: the leading slots, which are the same for all hypotheses
    remembered: bool = False  # whether later sentences read this one's slots

    @classmethod
    def pad(cls, keys: Tensor, values: Tensor, lengths: np.ndarray) -> "_Slots":
        index, real = (to_device(array, keys.device) for array in Spans.packed(lengths).padded())
        return cls(_cache(keys[index].transpose(1, 2), by_channel=True), _cache(values[index].transpose(1, 2)), real)

    @property
    def fixed(self) -> int:
        return self.real.shape[1]

    @property
    def visible(self) -> Tensor:
        return self.real[:, None, None]

    @property
    def distance(self) -> Tensor:
        return (self.real.sum(1, keepdim=True) - torch.arange(self.fixed, device=self.real.device))[:, None]

    def keep(self, rows: Tensor) -> None:
        by_channel = self.keys.stride(-1) != 1
        self.keys = self.keys.mT.index_select(0, rows).mT if by_channel else self.keys.index_select(0, rows)
        self.values, self.real = self.values.index_select(0, rows), self.real[rows]
        self.shared.clear()


@dataclass(frozen=True)
class _TreeView(View):
    slots: _Slots
    ancestors: Tensor  # [R, beam, steps * beam]
    causal = True

    @property
    def visible(self) -> Tensor:
        if not self.slots.fixed:
            return self.ancestors[:, None]
        shared = self.slots.real[:, None].expand(-1, self.ancestors.shape[1], -1)
        return torch.cat([shared, self.ancestors], -1)[:, None]

    @property
    def distance(self) -> Tensor:
        rows, beam, used = self.ancestors.shape
        behind = torch.arange(used - 1, -1, -1, device=self.ancestors.device) // beam
        return torch.cat([self.slots.distance + (used // beam - 1), behind.expand(rows, 1, -1)], -1)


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
    """The newest token of `beam` hypotheses for each of `rows`; states are [R * beam, d]."""

    tokens: Tensor

    def __init__(self, history: History, rows: np.ndarray, beam: int, prefix: Prefix | None = None) -> None:
        self.history, self.rows, self.beam = history, rows, beam
        self.device = history.source.device
        self.step = -1
        self.ancestors = torch.zeros(len(rows), beam, 0, dtype=torch.bool, device=self.device)
        self._prefix = prefix or Prefix(np.zeros(len(rows), np.int64))
        self.continues = self._prefix.last_tokens
        self._first_position = to_device(self._prefix.lengths * (self.continues is not None), self.device)
        self._own: dict[Attention, _Slots] = {}
        self._memories: dict[Attention, _Slots] = {}
        self._sentences: dict[Attention, _Slots] = {}  # K entries a row

    def advance(self, tokens: Tensor, parents: Tensor) -> None:
        """Hypothesis b of each row now continues hypothesis `parents[:, b]` with `tokens[:, b]`."""
        inherited = self.ancestors.gather(1, parents[:, :, None].expand_as(self.ancestors))
        newest = torch.eye(self.beam, dtype=torch.bool, device=self.device).expand(len(self.rows), -1, -1)
        self.ancestors = torch.cat([inherited, newest], -1)
        self.tokens = tokens.flatten()
        self.step += 1

    def commit(self, finished: np.ndarray, chosen: list[Tensor]) -> None:
        """Remember one hypothesis for each of these of our rows, given by the mask of its slots."""
        remembered = {attention: slots for attention, slots in self._own.items() if slots.remembered}
        if remembered:
            ancestors = torch.nn.utils.rnn.pad_sequence(chosen, batch_first=True)
            which, slot = ancestors.nonzero(as_tuple=True)
            row = to_device(finished, self.device)[which]
            projections = {
                attention: (slots.keys[row, :, slots.fixed + slot], slots.values[row, :, slots.fixed + slot])
                for attention, slots in remembered.items()
            }
            self.history.add(self.rows[finished], ancestors.sum(1).cpu().numpy(), projections)

    def keep(self, remaining: np.ndarray) -> None:
        """Go on with these of our rows only."""
        index = to_device(remaining, self.device)
        for slots in (*self._own.values(), *self._memories.values()):
            slots.keep(index)
        for slots in self._sentences.values():
            slots.keep(torch.arange(len(slots.real), device=self.device).view(len(self.rows), -1)[index].flatten())
        self.rows = self.rows[remaining]
        self.ancestors, self._first_position = self.ancestors[index], self._first_position[index]

    @property
    def positions(self) -> Tensor:
        return (self._first_position + self.step).repeat_interleave(self.beam)

    @property
    def running_positions(self) -> Tensor:
        earlier = self.history.spans(self.rows, ALL).length.sum(1)
        return to_device(np.repeat(earlier + self.step, self.beam), self.device)

    def _by_row(self, x: Tensor) -> Tensor:
        """[R * beam, h, *] -> [R, h, beam, *]"""
        return x.unflatten(0, (-1, self.beam)).transpose(1, 2)

    def _write(self, attention: Attention, k: Tensor, v: Tensor, history: int | None) -> _Slots:
        """Add this step to the cache, which starts with `history` sentences, or else with the prefix."""
        if attention not in self._own:
            if history is None:
                front, lengths = self._prefix.projections.get(attention, (k, v)), self._prefix.lengths
            else:
                spans = self.history.spans(self.rows, history)
                lengths = spans.length.sum(1)
                front = self.history.gather(attention, spans) if lengths.any() else (k, v)
            self._own[attention] = _Slots.pad(*front, lengths)
            self._own[attention].remembered = history is not None
        slots = self._own[attention]
        start = slots.fixed + self.step * self.beam
        if start == slots.keys.shape[2]:
            spare = SPARE_STEPS * self.beam
            slots.keys, slots.values = _cache(slots.keys, spare, by_channel=True), _cache(slots.values, spare)
        slots.keys[:, :, start : start + self.beam] = self._by_row(k)
        slots.values[:, :, start : start + self.beam] = self._by_row(v)
        return slots

    def _causal(self, history: int | None, rotation: Rotation | None) -> Keys:
        def attend(attention: Attention, x: Tensor) -> Tensor:
            q, (k, v) = attention.queries(x), attention.keys_and_values(x)
            if rotation:
                q, k = rotation(q), rotation(k)
            slots = self._write(attention, k, v, history)
            used = slots.fixed + self.ancestors.shape[2]
            view = _TreeView(slots, self.ancestors)
            mixed = mix_block(attention.mix, self._by_row(q), slots.keys[:, :, :used], slots.values[:, :, :used], view)
            return mixed.transpose(1, 2).flatten(0, 1)

        return _StepKeys(attend)

    def own_prefix(self, rotary: bool) -> Keys:
        return self._causal(None, Rotation(self.positions) if rotary else None)

    def with_history(self, sentences: int, detach: bool = False) -> Keys:
        return self._causal(sentences, None)

    def earlier_sentences(self, states: Tensor, sentences: int) -> SentenceKeys:
        spans = self.history.spans(self.rows, sentences)
        count = spans.start.shape[1]

        def attend(attention: Attention, x: Tensor) -> Tensor:
            self._write(attention, *attention.keys_and_values(states), history=0)
            q = attention.queries(x)
            if not count:
                return q[:0]
            if attention not in self._sentences:
                packed = self.history.gather(attention, spans)
                self._sentences[attention] = _Slots.pad(*packed, spans.length.ravel())
            slots = self._sentences[attention]
            queries = self._by_row(q).repeat_interleave(count, 0)
            mixed = mix_block(attention.mix, queries, slots.keys, slots.values, slots)
            return mixed.transpose(1, 2).flatten(0, 1)

        token = np.arange(len(self.tokens)).reshape(-1, 1, self.beam)
        return SentenceKeys(_StepKeys(attend), token.repeat(count, 1).ravel())

    def read(self, memory: Memory) -> Keys:
        def attend(attention: Attention, x: Tensor) -> Tensor:
            if attention not in self._memories:
                own = memory.select(self.rows)
                self._memories[attention] = _Slots.pad(*attention.keys_and_values(own.states), own.spans.length)
            slots = self._memories[attention]
            mixed = mix_block(attention.mix, self._by_row(attention.queries(x)), slots.keys, slots.values, slots)
            if not memory.spans.length.all():  # a row with nothing to read gets zeros
                mixed = mixed * slots.real.any(1)[:, None, None, None]
            return mixed.transpose(1, 2).flatten(0, 1)

        return _StepKeys(attend)
