"""Stacks of layers. A layer is an ordered set of sub-layers, named by role.

The roles are part of each parameter's name, which is how weights pass from one model to another.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from torch import Tensor, nn

from docmt.nn.attention import Attention, Keys
from docmt.nn.layers import Dropout, FeedForward, Gate, normalisation
from docmt.nn.positions import DistanceBias
from docmt.nn.size import Size


class Residual(nn.Module):
    """LN(x + Drop(F(x))), or with pre-norm x + Drop(F(LN x))"""

    def __init__(self, function: nn.Module, size: Size) -> None:
        super().__init__()
        self.function = function
        self.norm = normalisation(size)
        self.dropout = Dropout(size.dropout)
        self.pre_norm = size.norm == "pre"

    def branch(self, x: Tensor, keys: Any) -> Tensor:
        return self.function(x) if keys is None else self.function(x, keys)

    def merge(self, x: Tensor, branch: Tensor) -> Tensor:
        return x + self.dropout(branch)

    def forward(self, x: Tensor, keys: Any = None) -> Tensor:
        if self.pre_norm:
            return self.merge(x, self.branch(self.norm(x), keys))
        return self.norm(self.merge(x, self.branch(x, keys)))


class Gated(Residual):
    """LN(Gate(x, F(x))): the gate takes the place of the residual sum."""

    def __init__(self, function: nn.Module, size: Size) -> None:
        super().__init__(function, size)
        self.gate = Gate(size)
        self.pre_norm |= size.adds_context  # a norm in the main path would change the sentence model

    def merge(self, x: Tensor, branch: Tensor) -> Tensor:
        return self.gate(x, branch)


def attention_sublayers(size: Size, *roles: str) -> dict[str, nn.Module]:
    return {role: Residual(Attention(size), size) for role in roles}


class Stack(nn.Module):
    """Each layer is the given attention sub-layers, then a feed-forward one."""

    def __init__(self, layers: Iterable[Mapping[str, nn.Module]], size: Size, ffn: int | None = None) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.ModuleDict({**layer, "ffn": Residual(FeedForward(size, ffn), size)}) for layer in layers
        )
        self.norm = normalisation(size) if size.norm == "pre" else nn.Identity()
        if size.blocks.positions == "relative":
            scores = DistanceBias(size)
            for layer in self.layers:
                if hasattr(layer, "own"):
                    for module in list(layer.get_submodule("own").children()):
                        if isinstance(module, Attention):
                            module.distance_scores = scores

    @classmethod
    def plain(cls, size: Size, depth: int, *roles: str, ffn: int | None = None) -> "Stack":
        return cls((attention_sublayers(size, *roles) for _ in range(depth)), size, ffn)

    def forward(self, x: Tensor, **keys: Keys | tuple[Keys, ...] | None) -> Tensor:
        """x is [T, d]. Each attention role is given its keys, under its name; None skips it."""
        for layer in self.layers:
            for role, sublayer in layer.named_children():
                if role == "ffn":
                    x = sublayer(x)
                elif keys[role] is not None:
                    x = sublayer(x, keys[role])
        return self.norm(x)
