"""Multi-head attention. Where its keys come from is decided by a `Keys` object."""

from collections.abc import Callable
from typing import Protocol

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from docmt.nn.fast.layout import HIDDEN as HIDDEN
from docmt.nn.fast.layout import View
from docmt.nn.linear import Linear, project
from docmt.nn.positions import DistanceBias
from docmt.nn.size import Size


def linear(inputs: int, outputs: int, bias: bool = True) -> nn.Linear:
    layer = Linear(inputs, outputs, bias)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


def unit(x: Tensor) -> Tensor:
    """RMS normalisation without weights, since published networks keep their states at very different scales."""
    return F.rms_norm(x, x.shape[-1:], eps=1e-6)


def softmax(scores: Tensor) -> Tensor:
    return scores.softmax(-1)


def plain_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    view: View,
    scale: float,
    bias: Tensor | None = None,
    normalise: Callable[[Tensor], Tensor] = softmax,
) -> Tensor:
    """Attention written out, for what fused kernels cannot do. All are [B, h, L, *]."""
    scores = q @ k.transpose(-1, -2)
    hidden = view.penalties(scores.dtype)
    return normalise(torch.add(hidden if bias is None else hidden + bias, scores, alpha=scale)).to(v.dtype) @ v


def biased_attention(q: Tensor, k: Tensor, v: Tensor, bias: Tensor, scale: float) -> Tensor:
    if not bias.requires_grad:
        return F.scaled_dot_product_attention(q, k, v, bias.to(q.dtype), scale=scale)
    # A CPU has no fused kernel that gives a bias its gradient.
    return torch.add(bias, q @ k.mT, alpha=scale).softmax(-1).to(v.dtype) @ v


class Keys(Protocol):
    """What an attention layer attends to, such as its own sentence or the encoder's states."""

    def attend(self, attention: "Attention", x: Tensor) -> Tensor:
        """[T, d] -> [T, h, head width], before the output projection."""


class Attention(nn.Module):
    def __init__(self, size: Size, rescale: bool = False) -> None:
        """With `rescale` the inputs are normalised first, which suits new weights that read a trained network."""
        super().__init__()
        self.heads, self.scale, self.rescale = size.heads, size.head_width**-0.5, rescale
        self.query = linear(size.width, size.attention_width, size.blocks.biases)
        self.key = linear(size.width, size.attention_width, size.blocks.biases)
        self.value = linear(size.width, size.attention_width, size.blocks.biases)
        self.output = linear(size.attention_width, size.width, size.blocks.biases)
        self.distance_scores: DistanceBias | None = None  # set by the stack, whose layers share them

    def split_heads(self, x: Tensor) -> Tensor:
        return x.unflatten(-1, (self.heads, x.shape[-1] // self.heads))

    def queries(self, x: Tensor) -> Tensor:
        return self.split_heads(self.query(unit(x) if self.rescale else x))

    def stacked(self, x: Tensor, with_queries: bool = False) -> Tensor:
        """[T, 2, h, head width] keys and values, or [T, 3, h, head width] with the queries before them."""
        layers = (self.query, self.key, self.value)[not with_queries :]
        y = project(unit(x) if self.rescale else x, *layers)
        return y.unflatten(-1, (len(layers), self.heads, y.shape[-1] // len(layers) // self.heads))

    def keys_and_values(self, memory: Tensor) -> tuple[Tensor, Tensor]:
        keys, values = self.stacked(memory).unbind(-3)
        return keys, values

    def fixed_scores(self, view: View, dtype: torch.dtype) -> Tensor:
        """The additive mask, with any relative position bias. It is the same in every layer, so it is cached."""
        if (scores := self.distance_scores) is None:
            return view.penalties(dtype)
        if scores not in view.shared:
            view.shared[scores] = (view.penalties(dtype) + scores(view.distance, view.causal)).contiguous()
        return view.shared[scores]

    def mix(self, q: Tensor, k: Tensor, v: Tensor, view: View) -> Tensor:
        """Weigh the values of one padded block. All are [B, h, L, *]."""
        if self.distance_scores is None and view.triangular:
            return F.scaled_dot_product_attention(q, k, v, is_causal=True, scale=self.scale)
        return biased_attention(q, k, v, self.fixed_scores(view, q.dtype), self.scale)

    def forward(self, x: Tensor, keys: Keys) -> Tensor:
        return self.output(keys.attend(self, x).flatten(1))
