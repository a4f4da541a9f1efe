"""Embeddings, the feed-forward network, the gate and dropout."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from docmt.nn.attention import linear
from docmt.nn.positions import sinusoids
from docmt.nn.size import Size


class Dropout(nn.Dropout):
    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.p:
            return x
        if x.device.type != "cpu":
            return F.dropout(x, self.p)
        # Drawing is the slow part on a CPU, so one 64-bit draw serves four entries.
        draws = torch.empty(-(-x.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        bits = draws.view(torch.int16)[: x.numel()].view(x.shape)
        threshold = min(round(self.p * 2**16), 2**16 - 1) - 2**15
        return x * (bits >= threshold).to(x.dtype).mul_(1 / (1 - self.p))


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
        return self.contract(self.dropout(self.expand(x).relu_()))


class Gate(nn.Module):
    """λ⊙main + (1 − λ)⊙other, with λ = σ([main; other]·W + c)"""

    def __init__(self, size: Size) -> None:
        super().__init__()
        self.weigh = linear(2 * size.width, size.width)

    def forward(self, main: Tensor, other: Tensor) -> Tensor:
        other = other.to(main.dtype)
        return torch.lerp(other, main, self.weigh(torch.cat([main, other], -1)).sigmoid().to(main.dtype))
