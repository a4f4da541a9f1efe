"""Sinusoidal and rotary positions."""

import torch
from torch import Tensor


def _angles(positions: Tensor, width: int, dtype: torch.dtype) -> Tensor:
    exact = torch.promote_types(dtype, torch.float32)
    frequencies = 10_000 ** (-torch.arange(0, width, 2, device=positions.device, dtype=exact) / width)
    return positions[:, None] * frequencies


def sinusoids(positions: Tensor, width: int, dtype: torch.dtype) -> Tensor:
    """[T] -> [T, width]"""
    angles = _angles(positions, width, dtype)
    return torch.cat([angles.sin(), angles.cos()], -1).to(dtype)


class Rotation:
    """Turns each pair of a head's channels by an angle that grows with the token's position."""

    def __init__(self, positions: Tensor) -> None:
        self._positions = positions
        self._turns: Tensor | None = None

    def __call__(self, x: Tensor) -> Tensor:
        """[T, h, head width]"""
        if self._turns is None:
            angles = _angles(self._positions, x.shape[-1], x.dtype)
            self._turns = torch.complex(angles.cos(), angles.sin())[:, None]
        pairs = torch.view_as_complex(x.to(self._turns.real.dtype).unflatten(-1, (-1, 2)))
        return torch.view_as_real(pairs * self._turns).flatten(-2).to(x.dtype)
