"""Multi-head attention. Where its keys come from is decided by a `Keys` object."""

from collections.abc import Callable
from typing import Protocol

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from docmt.nn.layout import View
from docmt.nn.linear import Linear
from docmt.nn.positions import DistanceBias
from docmt.nn.size import Size

HIDDEN = -1e4  # a score that no normaliser gives weight to, and that half precision can hold


def linear(inputs: int, outputs: int, bias: bool = True) -> nn.Linear:
    layer = Linear(inputs, outputs, bias)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


def unit(x: Tensor) -> Tensor:
    """At a root mean square of 1, whatever scale the network that made it prefers."""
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
    scores = (q * scale) @ k.transpose(-1, -2)
    if bias is not None:
        scores = scores + bias
    return normalise(scores.add_(torch.where(view.visible, 0.0, HIDDEN).to(scores.dtype))).to(v.dtype) @ v


class Keys(Protocol):
    def attend(self, attention: "Attention", x: Tensor) -> Tensor:
        """[T, d] -> [T, h, head width], before the output projection."""


class Attention(nn.Module):
    def __init__(self, size: Size, rescale: bool = False) -> None:
        """`rescale` suits new weights that read a trained network's states."""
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

    def keys_and_values(self, memory: Tensor) -> tuple[Tensor, Tensor]:
        memory = unit(memory) if self.rescale else memory
        return self.split_heads(self.key(memory)), self.split_heads(self.value(memory))

    def mix(self, q: Tensor, k: Tensor, v: Tensor, view: View) -> Tensor:
        """Weigh the values of one padded block. All are [B, h, L, *]."""
        if self.distance_scores is not None:
            return plain_attention(q, k, v, view, self.scale, self.distance_scores(view.distance, view.causal))
        # The fused CPU kernel is slow for the search's few queries, whose keys are stored by channel.
        if q.device.type == "cpu" and k.stride(-1) != 1:
            return plain_attention(q, k, v, view, self.scale)
        mask = None if view.triangular else view.visible
        return F.scaled_dot_product_attention(q, k, v, mask, is_causal=view.triangular, scale=self.scale)

    def forward(self, x: Tensor, keys: Keys) -> Tensor:
        return self.output(keys.attend(self, x).flatten(1))
