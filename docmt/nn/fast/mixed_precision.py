"""The weights of a training pass: cast and joined many at a time, and their gradients cast back the same way.

Autocast would call an operator for each tensor in each direction, and calls set the speed of a large GPU.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import dropwhile, islice
from typing import Any

import torch
from torch import Tensor

from docmt.nn.fast import processor
from docmt.nn.linear import Layers, joined_weights, multiply, multiplying_with, product_type

# Matrices that are cast together. A CPU wants each still in its cache; several GPUs want gradients to send early.
AT_ONCE = {"cpu": 1, "cuda": 32}


class _Copy:
    """Parameters end to end, in the type of the products."""

    def __init__(self, parameters: list[Tensor]) -> None:
        first, self.parameters = parameters[0], parameters
        self.rows = [len(parameter) for parameter in parameters]
        self.whole = first.new_empty(sum(self.rows), *first.shape[1:], dtype=product_type(first))
        self.parts = self.whole.split(self.rows)
        self.trained = any(parameter.requires_grad for parameter in parameters)


class _Cast(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, copies: list[_Copy], *parameters: Tensor) -> tuple[Tensor, ...]:
        torch._foreach_copy_([part for copy in copies for part in copy.parts], list(parameters))
        ctx.copies, wholes = copies, [copy.whole.detach() for copy in copies]
        ctx.set_materialize_grads(False)  # a weight that this batch never reached must get no gradient
        ctx.mark_non_differentiable(*(whole for whole, copy in zip(wholes, copies, strict=True) if not copy.trained))
        return tuple(wholes)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> tuple[Tensor | None, ...]:
        found = [gradient for gradient in gradients if gradient is not None]
        if found and found[0].dtype != (dtype := ctx.copies[0].parameters[0].dtype):
            lowered, found = found, [gradient.new_empty(gradient.shape, dtype=dtype) for gradient in found]
            torch._foreach_copy_(found, lowered)
        wholes = iter(found)
        parts: list[Tensor | None] = []
        for copy, gradient in zip(ctx.copies, gradients, strict=True):
            parts += [None] * len(copy.rows) if gradient is None else next(wholes).split(copy.rows)
        return None, *parts


class MixedPrecisionWeights:
    """A cache of bf16 weights. Its first pass records which layers are multiplied together, and in what order.

    Frozen weights are copied once, so build a new one when they change or are unfrozen.
    """

    def __init__(self) -> None:
        self._copies: dict[Layers, list[_Copy]] = {}  # the weight, and the bias if there is one
        self._ready: dict[Layers, list[Tensor]] = {}

    @contextmanager
    def one_pass(self) -> Iterator[None]:
        """The backward pass must be over before the next one begins."""
        try:
            with multiplying_with(self._product):
                yield
        finally:
            frozen = [layers for layers in self._ready if not any(copy.trained for copy in self._copies[layers])]
            self._ready = {layers: self._ready[layers] for layers in frozen}

    @torch.enable_grad()  # a pass without gradients may come first
    def _lower(self, first: Layers) -> None:
        if first not in self._copies:
            kinds = [layer.weight for layer in first], [layer.bias for layer in first if layer.bias is not None]
            self._copies[first] = [_Copy(list(parameters)) for parameters in kinds if parameters]
        waiting = (layers for layers in dropwhile(first.__ne__, self._copies) if layers not in self._ready)
        chosen = list(islice(waiting, AT_ONCE[processor.kind(first[0].weight.device)]))
        copies = [copy for layers in chosen for copy in self._copies[layers]]
        wholes = iter(_Cast.apply(copies, *(parameter for copy in copies for parameter in copy.parameters)))
        self._ready |= {layers: [next(wholes) for _ in self._copies[layers]] for layers in chosen}

    def _product(self, x: Tensor, layers: Layers, relu: bool, scale: float) -> Tensor:
        if layers not in self._ready:
            if len(layers) == 1 and product_type(layers[0].weight) == layers[0].weight.dtype:
                return multiply(x, *joined_weights(layers), relu, scale)
            self._lower(layers)
        weight, *bias = self._ready[layers]
        return multiply(x, weight, bias[0] if bias else None, relu, scale)
