"""Embeddings, the feed-forward network, the gate and dropout."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from docmt.nn.attention import linear, unit
from docmt.nn.fast import processor
from docmt.nn.linear import initialising, project
from docmt.nn.positions import sinusoids
from docmt.nn.size import Size
from docmt.text.symbols import BOS

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu_,
    "gelu": F.gelu,
    "gelu_tanh": partial(F.gelu, approximate="tanh"),
    "silu": F.silu,
}


class Dropout(nn.Dropout):
    @property
    def active(self) -> bool:
        return self.training and self.p > 0

    def kept(self, x: Tensor) -> Tensor:
        """1 for each entry of x that stays, and 0 for the others."""
        if processor.kind(x.device) != "cpu":
            return torch.empty_like(x).bernoulli_(1 - self.p)
        # Drawing is the slow part on a CPU, so a quick generator gives 16 bits an entry. torch's seeds it.
        draws = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(-(-x.numel() // 4))
        stays = draws.view(np.uint16)[: x.numel()] >= min(round(self.p * 2**16), 2**16 - 1)
        return torch.from_numpy(stays.view(np.uint8)).view(x.shape).to(x.dtype)

    def forward(self, x: Tensor) -> Tensor:
        if not self.active:
            return x
        return x * self.kept(x).mul_(1 / (1 - self.p)) if processor.kind(x.device) == "cpu" else F.dropout(x, self.p)


class _RMSNorm(torch.autograd.Function):
    """torch has no kernel for this on a CPU, and autograd would make a dozen passes over the states."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, epsilon: float) -> Tensor:
        scale = torch.linalg.vector_norm(x, dim=1, keepdim=True).square_().div_(x.shape[1]).add_(epsilon).rsqrt_()
        ctx.save_for_backward(x, weight, scale)
        return (x * scale).mul_(weight)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor | None, None]:
        """LayerNorm's backward kernel with a mean of zero, plus the term that it subtracts for centring."""
        x, weight, scale = ctx.saved_tensors
        wanted = [True, ctx.needs_input_grad[1], False]
        d_x, d_weight, _ = torch.ops.aten.native_layer_norm_backward(
            gradient, x, weight.shape, torch.zeros_like(scale), scale, weight, None, wanted
        )
        return d_x.add_((gradient @ weight)[:, None] * scale, alpha=1 / x.shape[1]), d_weight, None


class RMSNorm(nn.RMSNorm):
    def forward(self, x: Tensor) -> Tensor:
        if processor.kind(x.device) != "cpu" or x.dim() != 2 or x.dtype != self.weight.dtype:
            return super().forward(x)
        return _RMSNorm.apply(x, self.weight, self.eps)


def normalisation(size: Size) -> nn.Module:
    return (RMSNorm if size.blocks.rms_norm else nn.LayerNorm)(size.width, size.blocks.norm_epsilon)


class Embedding(nn.Module):
    """Drop(√d·(E[x] + extra) + PE(t))"""

    def __init__(self, vocabulary: int, size: Size, start: int = BOS, shared: nn.Parameter | None = None) -> None:
        """BOS is embedded as the token `start`, since a published decoder may begin with PAD or EOS instead."""
        super().__init__()
        self.blocks, self.start = size.blocks, start
        self.weight = nn.Parameter(torch.empty(vocabulary, size.width)) if shared is None else shared
        if shared is None and initialising.get():
            self.weight.detach().normal_().mul_(size.width**-0.5)
        if self.blocks.positions == "learned":
            self.positions = nn.Parameter(torch.randn(self.blocks.position_rows, size.width))
        self.norm = normalisation(size) if self.blocks.embedding_norm else nn.Identity()
        self.dropout = Dropout(size.dropout)

    def encodings(self, positions: Tensor) -> Tensor:
        """[T] -> [T, d], unless positions are relative."""
        if self.blocks.positions == "learned":
            return self.positions.index_select(0, positions.clamp(0, len(self.positions) - 1))
        return sinusoids(positions, self.weight.shape[1], self.weight.dtype, self.blocks.positions == "fairseq")

    def forward(self, tokens: Tensor, positions: Tensor | None, extra: Tensor | None = None) -> Tensor:
        x = self.weight.index_select(0, tokens if self.start == BOS else tokens.masked_fill(tokens == BOS, self.start))
        x, scale = x if extra is None else x + extra, x.shape[1] ** 0.5 if self.blocks.embedding_scale else 1
        if positions is None or self.blocks.positions == "relative":
            return self.dropout(self.norm(x * scale))
        return self.dropout(self.norm(self.encodings(positions).add(x, alpha=scale)))


class FeedForward(nn.Module):
    def __init__(self, size: Size, inner: int | None = None) -> None:
        super().__init__()
        blocks, inner = size.blocks, inner or size.ffn
        self.activation = ACTIVATIONS[blocks.activation]
        self.expand = linear(size.width, inner, blocks.biases)
        self.multiplier = linear(size.width, inner, blocks.biases) if blocks.gated else None
        self.dropout = Dropout(size.dropout)
        self.contract = linear(inner, size.width, blocks.biases)

    def forward(self, x: Tensor) -> Tensor:
        if self.multiplier is not None:
            return self.contract(self.dropout(self.activation(self.expand(x)) * self.multiplier(x)))
        if self.activation is not torch.relu_:
            return self.contract(self.dropout(self.activation(self.expand(x))))
        if not self.dropout.active or processor.kind(x.device) != "cpu":
            return self.contract(self.dropout(project(x, self.expand, relu=True)))
        # ReLU passes no gradient to an entry that was zeroed, so autograd need not keep the mask.
        inner = self.expand(x)
        with torch.no_grad():
            inner *= self.dropout.kept(inner)
        return project(inner.relu_(), self.contract, scale=1 / (1 - self.dropout.p))


class Gate(nn.Module):
    """λ⊙main + (1 − λ)⊙other, with λ = σ([main; other]·W + c)

    With `context_merge: add` it is main + rms(main)·(1 − λ)⊙(other·P), with λ and P reading both at unit scale.
    P starts at zero, so the output starts as `main`, and no gate has to close for that.
    """

    def __init__(self, size: Size) -> None:
        super().__init__()
        self.weigh = linear(2 * size.width, size.width)
        self.project = linear(size.width, size.width, bias=False) if size.adds_context else None
        if self.project is not None:
            nn.init.zeros_(self.project.weight)

    def forward(self, main: Tensor, other: Tensor) -> Tensor:
        other = other.to(main.dtype)
        if self.project is None:
            return torch.lerp(other, main, self.weigh(torch.cat([main, other], -1)).sigmoid().to(main.dtype))
        scale, other = (main.square().mean(-1, keepdim=True) + 1e-12).sqrt(), unit(other)
        share = (-self.weigh(torch.cat([main / scale, other], -1))).sigmoid()
        return main + scale * (share * self.project(other))
