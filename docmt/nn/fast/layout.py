"""Padded attention for packed tokens.

Linear layers never see padding. Only here are tokens padded, into a few buckets of similar length.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from docmt.nn.fast import processor
from docmt.nn.linear import compiles_each_shape, joined
from docmt.nn.rows import Spans, to_device

# Costs, in query-key pairs: of copying one token into a bucket, and of having one more bucket.
TOKEN_COST = 16
BUCKET_COST = {"cpu": 6_000, "cuda": 2_000_000}
HIDDEN = -1e4  # a score that no normaliser gives weight to, and that half precision can hold
MASK_ALIGNMENT = 16


class View:
    """The attention mask of one padded batch of queries, and the relative positions of their keys."""

    causal = False

    @property
    def triangular(self) -> bool:
        """Whether `visible` is just the causal triangle, which fused kernels need not be given."""
        return False

    @property
    def visible(self) -> Tensor:
        """Boolean, broadcasts to [B, h, Lq, Lk]."""
        raise NotImplementedError

    @property
    def distance(self) -> Tensor:
        """[B or 1, Lq or 1, Lk]: in self-attention, how far each key lies behind each query."""
        raise NotImplementedError

    @cached_property
    def shared(self) -> dict[object, Tensor]:
        """A cache of masks and biases that all layers share."""
        return {}

    def penalties(self, dtype: torch.dtype) -> Tensor:
        """`visible` as an additive mask. It is aligned in memory, or a GPU's kernel would copy it at each call."""
        if dtype not in self.shared:
            *shape, keys = (visible := self.visible).shape
            aligned = visible.new_full((*shape, keys + -keys % MASK_ALIGNMENT), HIDDEN, dtype=dtype)
            self.shared[dtype] = aligned[..., :keys].masked_fill_(visible, 0)
        return self.shared[dtype]


BucketTensors = list[tuple[Tensor, ...]]  # for each bucket, some of its queries, keys and values
AttentionFunction = Callable[[Tensor, Tensor, Tensor, View], Tensor]


def mix_block(mix: AttentionFunction, q: Tensor, k: Tensor, v: Tensor, view: View) -> Tensor:
    """Blocks are small and seldom of one shape, so fp32 is quicker than compiling bf16 kernels for them."""
    if not compiles_each_shape(q):
        return mix(q, k, v, view)
    with torch.autocast("cpu", enabled=False):
        return mix(q.float(), k.float(), v.float(), view).to(q.dtype)


@dataclass(frozen=True)
class Bucket(View):
    """Sequences of similar length, which are padded together."""

    query_length: np.ndarray
    key_length: np.ndarray
    causal: bool = field()
    device: torch.device

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        return len(self.query_length), int(self.query_length.max()), int(self.key_length.max())

    @cached_property
    def triangular(self) -> bool:
        return self.causal and bool((self.query_length == self.key_length).all())

    @cached_property
    def distance(self) -> Tensor:
        _, queries, keys = self.shape
        earlier = self.key_length - self.query_length
        history = to_device(earlier if earlier.any() else earlier[:1], self.device)[:, None, None]
        steps = torch.arange(max(queries, keys), device=self.device)
        return history + steps[:queries, None] - steps[:keys]

    @cached_property
    def visible(self) -> Tensor:
        if self.causal:
            return (self.distance >= 0)[:, None]
        return to_device(np.arange(self.shape[2]) < self.key_length[:, None], self.device)[:, None, None]


class _Permute(torch.autograd.Function):
    """`x[index]`, where only the entries that `inverse` points at can receive gradient.

    The backward pass is then a second gather, which is much quicker than a scatter-add.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, index: Tensor, inverse: Tensor, unused: Tensor | None) -> Tensor:
        ctx.save_for_backward(inverse, unused)
        return x.index_select(0, index)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        inverse, unused = ctx.saved_tensors
        gradient = gradient.index_select(0, inverse)
        return gradient if unused is None else gradient.index_fill_(0, unused, 0), None, None, None


def _where(mask: np.ndarray, device: torch.device) -> Tensor | None:
    return to_device(np.flatnonzero(mask), device) if mask.any() else None


class _Gather:
    """Copies rows by index. Entries that are not `real` are padding, whose gradient is zero."""

    def __init__(self, index: np.ndarray, real: np.ndarray, device: torch.device) -> None:
        self._index, self._real, self._device = index, real, device
        self._in_order = real.all() and np.array_equal(index, np.arange(len(index)))
        self._inverses: dict[int, tuple[Tensor, Tensor | None] | None] = {}

    @cached_property
    def index(self) -> Tensor:
        return to_device(self._index, self._device)

    def _invert(self, rows: int) -> tuple[Tensor, Tensor | None] | None:
        inverse = np.full(rows, -1)
        inverse[self._index[self._real]] = np.flatnonzero(self._real)
        if (inverse >= 0).sum() < self._real.sum():
            return None  # some row is copied twice, so its gradients must be summed
        return to_device(inverse.clip(0), self._device), _where(inverse < 0, self._device)

    def __call__(self, x: Tensor) -> Tensor:
        if self._in_order and len(x) == len(self._index):
            return x
        if x.requires_grad and len(x) not in self._inverses:
            self._inverses[len(x)] = self._invert(len(x))
        inverse = self._inverses.get(len(x))
        return x.index_select(0, self.index) if inverse is None else _Permute.apply(x, self.index, *inverse)


def _cut(padded: Tensor, shapes: list[tuple[int, int]]) -> list[Tensor]:
    """[Σ B·L, ...] -> [B, L, ...] for each shape"""
    parts = padded.split([rows * length for rows, length in shapes])
    return [part.unflatten(0, shape) for part, shape in zip(parts, shapes, strict=True)]


def _heads_first(padded: Tensor, shapes: list[tuple[int, int]]) -> tuple[Tensor, ...]:
    return tuple(part for block in _cut(padded, shapes) for part in block.permute(2, 0, 3, 1, 4).unbind())


class _HeadsFirst(torch.autograd.Function):
    """[Σ B·L, n, h, a] -> n of [B, h, L, a] for each shape. Autograd would copy their gradients twice."""

    @staticmethod
    def forward(ctx: Any, padded: Tensor, shapes: list[tuple[int, int]]) -> tuple[Tensor, ...]:
        ctx.whole, ctx.shapes = padded.shape, shapes
        return _heads_first(padded, shapes)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        if ctx.whole[1] == 1:
            return joined([gradient.transpose(1, 2).flatten(0, 1) for gradient in gradients])[:, None], None
        whole, parts = gradients[0].new_empty(ctx.whole), iter(gradients)
        for block in _cut(whole, ctx.shapes):
            torch.stack([next(parts).transpose(1, 2) for _ in range(ctx.whole[1])], 2, out=block)
        return whole, None


def _merge_neighbours(queries: Spans, keys: Spans, causal: bool) -> tuple[Spans, Spans]:
    """Join consecutive groups that read the same keys, so that a document's keys are copied once."""
    same = (queries.start[1:] == queries.end[:-1]) & (keys.start[1:] == keys.start[:-1])
    same &= keys.end[1:] == keys.end[:-1] + (queries.length[1:] if causal else 0)
    first, last = np.flatnonzero(np.r_[True, ~same]), np.flatnonzero(np.r_[~same, True])
    return Spans(queries.start[first], queries.end[last]), Spans(keys.start[first], keys.end[last])


def split_by_length(queries: np.ndarray, keys: np.ndarray, bucket_cost: int) -> list[np.ndarray]:
    """Sort groups by size, and cut the list wherever that saves more padding than a bucket costs."""

    def prefix_costs(groups: np.ndarray) -> np.ndarray:
        q, k = np.maximum.accumulate(queries[groups]), np.maximum.accumulate(keys[groups])
        return np.arange(1, len(groups) + 1) * (q * k + TOKEN_COST * (q + k))

    def split(groups: np.ndarray) -> list[np.ndarray]:
        head, tail = prefix_costs(groups), prefix_costs(groups[::-1])[::-1]
        costs = head[:-1] + tail[1:]
        if not len(costs) or costs.min() + bucket_cost >= head[-1]:
            return [groups]
        cut = int(costs.argmin()) + 1
        return split(groups[:cut]) + split(groups[cut:])

    return split(np.argsort(queries * keys, kind="stable"))


class AttentionLayout:
    """Which queries see which keys: group g is the query span g against the key span g.

    Results come group after group, so they are in token order when the query spans tile the tokens.
    With `causal`, a group's queries are the last of its keys. A group without keys gets zeros.
    """

    def __init__(self, queries: Spans, keys: Spans, device: torch.device, causal: bool = False) -> None:
        self.size = int(queries.length.sum())
        self.buckets: list[Bucket] = []
        queries, keys = _merge_neighbours(queries, keys, causal)
        active = np.flatnonzero((queries.length > 0) & (keys.length > 0))
        if not len(active):
            return
        result_spans = Spans.packed(queries.length)
        query_slots, key_slots, result_slots = [], [], []
        cost = BUCKET_COST[processor.kind(device)]
        for members in split_by_length(queries.length[active], keys.length[active], cost):
            groups = np.sort(active[members])
            self.buckets.append(Bucket(queries.length[groups], keys.length[groups], causal, device))
            query_slots.append(queries[groups].padded())
            key_slots.append(keys[groups].padded())
            result_slots.append(result_spans[groups].padded())

        def flatten(slots: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
            return np.concatenate([i.ravel() for i, _ in slots]), np.concatenate([r.ravel() for _, r in slots])

        self._pad_queries = self._pad_keys = _Gather(*flatten(query_slots), device)
        if not (np.array_equal(queries.start, keys.start) and np.array_equal(queries.end, keys.end)):
            self._pad_keys = _Gather(*flatten(key_slots), device)
        result, real = flatten(result_slots)
        slot = np.full(self.size, -1)
        slot[result[real]] = np.flatnonzero(real)
        self._unpad = _Gather(slot.clip(0), slot >= 0, device)
        self._blind = _where(slot < 0, device)

    def _blocks(self, x: Tensor, side: int) -> BucketTensors:
        """[T, n, h, a] -> for each bucket, n of [B, h, L, a]. The side is 1 for queries and 2 for keys."""
        padded = (self._pad_queries if side == 1 else self._pad_keys)(x)
        padded = padded.float() if compiles_each_shape(x) else padded  # see `mix_block`
        shapes, count = [(bucket.shape[0], bucket.shape[side]) for bucket in self.buckets], x.shape[1]
        parts = (_HeadsFirst.apply if x.requires_grad else _heads_first)(padded, shapes)
        return [parts[first : first + count] for first in range(0, len(parts), count)]

    def _mix(self, mix: AttentionFunction, dtype: torch.dtype, *sides: BucketTensors) -> Tensor:
        mixed = [
            mix_block(mix, *sum(blocks, ()), bucket).transpose(1, 2).flatten(0, 1)  # type: ignore[call-arg]
            for bucket, *blocks in zip(self.buckets, *sides, strict=True)
        ]
        result = self._unpad(joined(mixed).to(dtype))
        return result if self._blind is None else result.index_fill(0, self._blind, 0)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, mix: AttentionFunction) -> Tensor:
        """[Tq, h, a], [Tk, h, a], [Tk, h, b] -> [size, h, b]"""
        if not self.buckets:
            return values.new_zeros(self.size, *values.shape[1:])
        sides = (self._blocks(x[:, None], side) for x, side in ((queries, 1), (keys, 2), (values, 2)))
        return self._mix(mix, queries.dtype, *sides)

    def attend_stacked(self, queries: Tensor | None, stacked: Tensor, mix: AttentionFunction) -> Tensor:
        """The same for what `Attention.stacked` gives, which is padded at once. It may hold the queries too."""
        if not self.buckets:
            return stacked.new_zeros(self.size, *stacked.shape[2:])
        if queries is None:
            if self._pad_queries is self._pad_keys:
                return self._mix(mix, stacked.dtype, self._blocks(stacked, 1))
            first, stacked = stacked.split([1, 2], 1)
        else:
            first = queries[:, None]
        return self._mix(mix, stacked.dtype, self._blocks(first, 1), self._blocks(stacked, 2))

    def pad_keys(self, stacked: Tensor) -> BucketTensors:
        """For keys and values that many calls of `attend_padded` read. There must be a bucket."""
        return self._blocks(stacked, 2)

    def attend_padded(self, queries: Tensor, keys: BucketTensors, mix: AttentionFunction) -> Tensor:
        return self._mix(mix, queries.dtype, self._blocks(queries[:, None], 1), keys)
