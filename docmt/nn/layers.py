"""Embeddings, the feed-forward network, the gate and dropout."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from docmt.nn.attention import linear
from docmt.nn.positions import sinusoids
from docmt.nn.size import Size


class Dropout(nn.Dropout):
    @property
    def active(self) -> bool:
        return self.training and self.p > 0

    def kept(self, x: Tensor) -> Tensor:
        """1 for each entry of x that stays, and 0 for the others."""
        if x.device.type != "cpu":
            return torch.empty_like(x).bernoulli_(1 - self.p)
        # Drawing is the slow part on a CPU, so a quick generator gives 16 bits an entry. torch's seeds it.
        draws = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(-(-x.numel() // 4))
        stays = draws.view(np.uint16)[: x.numel()] >= min(round(self.p * 2**16), 2**16 - 1)
        return torch.from_numpy(stays.view(np.uint8)).view(x.shape).to(x.dtype)

    def forward(self, x: Tensor) -> Tensor:
        if not self.active:
            return x
        return x * self.kept(x).mul_(1 / (1 - self.p)) if x.device.type == "cpu" else F.dropout(x, self.p)


class Embedding(nn.Module):
    """Drop(√d·(E[x] + extra) + PE(t))"""

    def __init__(self, vocabulary: int, size: Size) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(vocabulary, size.width) * size.width**-0.5)
        self.dropout = Dropout(size.dropout)

    def forward(self, tokens: Tensor, positions: Tensor | None, extra: Tensor | None = None) -> Tensor:
        x = self.weight.index_select(0, tokens)
        width = x.shape[1]
        x = (x if extra is None else x + extra) * width**0.5
        return self.dropout(x if positions is None else x + sinusoids(positions, width, x.dtype))


class FeedForward(nn.Module):
    def __init__(self, size: Size, inner: int | None = None) -> None:
        super().__init__()
        self.expand = linear(size.width, inner or size.ffn)
        self.dropout = Dropout(size.dropout)
        self.contract = linear(inner or size.ffn, size.width)

    def forward(self, x: Tensor) -> Tensor:
        inner = self.expand(x)
        if not self.dropout.active:
            return self.contract(inner.relu_())
        # ReLU passes no gradient to an entry that was zeroed, so autograd need not keep the mask.
        with torch.no_grad():
            inner *= self.dropout.kept(inner)
        return F.linear(inner.relu_(), self.contract.weight / (1 - self.dropout.p), self.contract.bias)


class Gate(nn.Module):
    """λ⊙main + (1 − λ)⊙other, with λ = σ([main; other]·W + c)"""

    def __init__(self, size: Size) -> None:
        super().__init__()
        self.weigh = linear(2 * size.width, size.width)

    def forward(self, main: Tensor, other: Tensor) -> Tensor:
        other = other.to(main.dtype)
        return torch.lerp(other, main, self.weigh(torch.cat([main, other], -1)).sigmoid().to(main.dtype))
