"""Sparsemax (Martins and Astudillo 2016): a normaliser that can give exactly zero."""

import torch
from torch import Tensor


def sparsemax(scores: Tensor) -> Tensor:
    """Project the last dimension onto the simplex. Hidden entries should be about -1e4, not -inf."""
    z = scores.to(torch.promote_types(scores.dtype, torch.float32))
    z = z - z.detach().amax(-1, keepdim=True)
    with torch.no_grad():
        ordered = z.sort(-1, descending=True).values
        rank = torch.arange(1, z.shape[-1] + 1, device=z.device)
        count = (1 + rank * ordered > ordered.cumsum(-1)).sum(-1, keepdim=True).clamp(min=1)
        support = (z >= ordered.gather(-1, count - 1)).to(z.dtype)
    # With the support fixed the map is linear, so autograd gives the exact gradient.
    threshold = ((z * support).sum(-1, keepdim=True) - 1) / support.sum(-1, keepdim=True)
    return (z - threshold) * support
