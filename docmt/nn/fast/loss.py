"""The output layer and its loss, a few hundred tokens at a time: [tokens, vocabulary] is never held."""

from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from docmt.nn.attention import HIDDEN
from docmt.nn.fast import processor
from docmt.nn.linear import compiles_each_shape

CHUNK = {"cpu": 256, "cuda": 8192}
LAST_CHUNK_STEP = 32  # tokens of no weight round the last chunk up to a size that has been seen before


class _CrossEntropy(torch.autograd.Function):
    """Makes the gradients in the forward pass, while each chunk of logits is still in the cache."""

    @staticmethod
    def forward(
        ctx: Any, states: Tensor, table: Tensor, bias: Tensor | None, labels: Tensor, weights: Tensor, smoothing: float
    ) -> Tensor:
        kind, size = states.device.type, CHUNK[processor.kind(states.device)]
        fast = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else table.dtype
        with torch.autocast(kind, enabled=False):
            weighted = states * weights[:, None]
            fast_states, fast_weighted, fast_table = states.to(fast), weighted.to(fast), table.to(fast)
            d_states, d_table = torch.empty_like(states), torch.zeros_like(table) if ctx.needs_input_grad[1] else None
            log_normaliser = torch.empty_like(weights)
            for start in range(0, len(states), size):
                part = slice(start, start + size)
                logits = (fast_states[part] @ fast_table.T).to(table.dtype)
                if bias is not None:
                    logits += bias
                p = logits.softmax(-1)
                log_normaliser[part] = logits.amax(-1) - p.amax(-1).log()
                p.scatter_add_(1, labels[part, None], p.new_full((len(p), 1), smoothing - 1))
                p = p.to(fast)
                d_states[part] = p @ fast_table
                if d_table is not None and fast == table.dtype:
                    d_table.addmm_(p.T, fast_weighted[part])
                elif d_table is not None:
                    d_table += p.T @ fast_weighted[part]
            # Smoothing is linear in the logits, so it needs no pass over them.
            even: Tensor | float = 1 / len(table)
            if not smoothing:
                mean_row = table.new_zeros(())
                log_normaliser -= 0 if bias is None else bias[labels]
            elif bias is None:
                mean_row = table.mean(0)
            else:
                shares = (bias > HIDDEN / 2).to(table.dtype)
                shares /= shares.sum()
                even, mean_row = shares[:, None], shares @ table
                log_normaliser -= (1 - smoothing) * bias[labels] + smoothing * (shares @ bias)
            wanted = table.index_select(0, labels).lerp_(mean_row, smoothing)
            d_states = d_states.sub_(mean_row, alpha=smoothing).mul_(weights[:, None])
            if d_table is not None and smoothing:
                d_table.sub_(even * weighted.sum(0), alpha=smoothing)
            ctx.save_for_backward(d_states, d_table)
            return (log_normaliser - (states * wanted).sum(-1)) @ weights

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        d_states, d_table = ctx.saved_tensors
        return d_states * scale, None if d_table is None else d_table * scale, None, None, None, None


def cross_entropy(
    states: Tensor,
    table: Tensor,
    labels: Tensor,
    smoothing: float,
    weights: Tensor | None = None,
    bias: Tensor | None = None,
) -> Tensor:
    """The summed, label-smoothed loss of logits `states @ table.T + bias`. Shapes: [T, d], [V, d], [T]."""
    weights = table.new_ones(len(states)) if weights is None else weights.to(table.dtype)
    if compiles_each_shape(states):
        spare = -len(states) % LAST_CHUNK_STEP
        states, labels, weights = F.pad(states, (0, 0, 0, spare)), F.pad(labels, (0, spare)), F.pad(weights, (0, spare))
    return _CrossEntropy.apply(states.to(table.dtype), table, bias, labels, weights, smoothing)


def label_log_probabilities(states: Tensor, table: Tensor, labels: Tensor, bias: Tensor | None = None) -> Tensor:
    """[T] log p(label)"""
    chunk = CHUNK[processor.kind(states.device)]
    parts = [
        F.linear(part, table, bias).log_softmax(-1, dtype=table.dtype).gather(1, wanted[:, None])[:, 0]
        for part, wanted in zip(states.split(chunk), labels.split(chunk), strict=True)
    ]
    return torch.cat(parts)


@dataclass(frozen=True)
class OutputProjection:
    """A model's output layer. The bias gets no gradient, and an id whose bias is `HIDDEN` does not exist."""

    table: Tensor
    bias: Tensor | None = None

    def loss(self, states: Tensor, labels: Tensor, smoothing: float, weights: Tensor | None = None) -> Tensor:
        return cross_entropy(states, self.table, labels, smoothing, weights, self.bias)

    def logits_of(self, states: Tensor, tokens: Tensor) -> Tensor:
        """[T, K] logits of each state's own K tokens."""
        with torch.autocast(states.device.type, enabled=False):
            logits = (states.to(self.table.dtype)[:, None] @ F.embedding(tokens, self.table).mT)[:, 0]
        return logits if self.bias is None else logits + self.bias[tokens]

    def log_probabilities(self, states: Tensor, labels: Tensor) -> Tensor:
        return label_log_probabilities(states, self.table, labels, self.bias)
