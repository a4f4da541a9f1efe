"""Sinusoidal, rotary and relative positions."""

import math

import torch
from torch import Tensor, nn

from docmt.nn.size import Size


def _angles(positions: Tensor, width: int, dtype: torch.dtype, span: int | None = None) -> Tensor:
    exact = torch.promote_types(dtype, torch.float32)
    frequencies = 10_000 ** (-torch.arange(0, width, 2, device=positions.device, dtype=exact) / (span or width))
    return positions[:, None] * frequencies


def sinusoids(positions: Tensor, width: int, dtype: torch.dtype, fairseq: bool = False) -> Tensor:
    """[T] -> [T, width]"""
    angles = _angles(positions + 2, width, dtype, width - 2) if fairseq else _angles(positions, width, dtype)
    return torch.cat([angles.sin(), angles.cos()], -1).to(dtype)


class Rotation:
    """Turns each pair of a head's channels by an angle that grows with the token's position."""

    def __init__(self, positions: Tensor) -> None:
        self._positions = positions
        self._turns: dict[bool, Tensor] = {}

    def _turn(self, x: Tensor, stacked: bool) -> Tensor:
        if stacked not in self._turns:
            angles = _angles(self._positions, x.shape[-1], x.dtype)
            angles = torch.stack([angles, angles, torch.zeros_like(angles)], 1) if stacked else angles
            self._turns[stacked] = torch.complex(angles.cos(), angles.sin()).unsqueeze(-2)
        turns = self._turns[stacked]
        pairs = torch.view_as_complex(x.to(turns.real.dtype).unflatten(-1, (-1, 2)))
        return torch.view_as_real(pairs * turns).flatten(-2).to(x.dtype)

    def __call__(self, x: Tensor) -> Tensor:
        """[T, h, head width]"""
        return self._turn(x, stacked=False)

    def of_stacked(self, x: Tensor) -> Tensor:
        """[T, 3, h, head width] queries, keys and values. The values stay as they are."""
        return self._turn(x, stacked=True)


class DistanceBias(nn.Module):
    """A learned score for each head and bucket of distances (Raffel et al. 2020). Far buckets grow geometrically."""

    def __init__(self, size: Size) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(size.blocks.position_rows, size.heads))
        self.farthest = size.blocks.farthest

    def forward(self, behind: Tensor, causal: bool) -> Tensor:
        """[B, Lq, Lk] distances -> [B, h, Lq, Lk]. Unless causal, keys ahead have half the buckets."""
        count = len(self.weight) // (1 if causal else 2)
        distance, exact = behind.clamp(min=0) if causal else behind.abs(), count // 2
        growth = (distance.clamp(min=exact) / exact).log() / math.log(self.farthest / exact)
        bucket = torch.where(
            distance < exact, distance, (exact + (growth * (count - exact)).long()).clamp(max=count - 1)
        )
        bucket = bucket if causal else bucket + count * (behind < 0)
        return self.weight.index_select(0, bucket.flatten()).view(*bucket.shape, -1).permute(0, 3, 1, 2)
