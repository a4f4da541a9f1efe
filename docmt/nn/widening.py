"""Attention that starts inside the sentence, and learns head by head to look beyond it."""

from typing import Any

import torch
from torch import Tensor, nn

from docmt.nn.attention import Attention, linear, unit
from docmt.nn.size import Size
from docmt.nn.stack import Residual

SHARE_SCALE = 0.25  # slows the shares down: each is a sum over a whole row of weights, so it would move too fast


class Widening(Residual):
    """Each head mixes its attention inside the sentence with that of `wider`, whose share starts at zero.

    `wider` starts as a copy of a loaded sentence model's attention, whose heads can already find an antecedent.
    """

    def __init__(self, size: Size, wider: Attention) -> None:
        super().__init__(Attention(size), size)
        del wider.output
        self.wider, self.share = wider, linear(size.width, size.heads)
        nn.init.zeros_(self.share.weight)

    def branch(self, x: Tensor, keys: Any) -> Tensor:
        own, wide = keys[0].attend(self.function, x), keys[1].attend(self.wider, x)
        share = (SHARE_SCALE * self.share(unit(x))).tanh()[..., None]
        mixed = torch.lerp(own, wide.to(own.dtype), share.to(own.dtype))
        return self.function.get_submodule("output")(mixed.flatten(1))


def narrow_name(name: str) -> str:
    """The name that a sentence model has for the tensor from which this one starts."""
    return name.replace(".wider.", ".function.")


def is_share(name: str) -> bool:
    return ".own.share." in name
