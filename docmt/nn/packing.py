"""Weights that no longer change, for search and scoring: joined, cast and laid out once."""

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Protocol
from weakref import WeakKeyDictionary

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from docmt.errors import DocmtError
from docmt.nn.device import autocast, uses_bf16
from docmt.nn.linear import Layers, joined_weights, multiplying_with, onednn_linear, product_type, suits_onednn

TYPICAL_ROWS = 256  # oneDNN chooses a layout for this many
LARGEST_INT8 = 127


class Matrix(Protocol):
    def __call__(self, x: Tensor, relu: bool = False) -> Tensor:
        """[T, inputs] -> [T, outputs]"""


class _Plain:
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        dtype = product_type(weight)
        self.weight, self.bias = weight.to(dtype), None if bias is None else bias.to(dtype)

    def __call__(self, x: Tensor, relu: bool = False) -> Tensor:
        if relu and self.bias is not None:
            return torch._addmm_activation(self.bias, x.to(self.weight.dtype), self.weight.T)
        y = F.linear(x, self.weight, self.bias)
        return y.relu_() if relu else y


class _Blocked(_Plain):
    """In oneDNN's own layout, which it would otherwise make anew for each product."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__(weight, bias)
        self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, TYPICAL_ROWS)

    def __call__(self, x: Tensor, relu: bool = False) -> Tensor:
        return onednn_linear(x.to(self.weight.dtype), self.weight, self.bias, relu)


def quantise(x: Tensor) -> tuple[Tensor, Tensor]:
    """Whole numbers, and the size of a step in each row. No row depends on another, so batching changes nothing."""
    step = torch.maximum(x.amax(1, keepdim=True), x.amin(1, keepdim=True).neg_()).clamp_(min=1e-20).div_(LARGEST_INT8)
    return (x * step.reciprocal()).round_().to(torch.int8), step


class _Int8:
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        whole, step = quantise(weight)
        self.weight, self.step, self.bias = whole.T.contiguous(), step[:, 0], bias

    def __call__(self, x: Tensor, relu: bool = False) -> Tensor:
        whole, step = quantise(x)
        y = torch._int_mm(whole, self.weight).to(x.dtype).mul_(step)
        y = y.mul_(self.step) if self.bias is None else torch.addcmul(self.bias, y, self.step, out=y)
        return y.relu_() if relu else y


class Packed:
    """The matrices of one model in one precision, each made when it is first used."""

    def __init__(self, precision: str) -> None:
        self.precision, self._lock = precision, threading.Lock()
        self._matrices: dict[Hashable, Matrix] = {}

    def _pack(self, weight: Tensor, bias: Tensor | None) -> Matrix:
        weight, bias = weight.detach(), None if bias is None else bias.detach()
        if self.precision == "int8":
            return _Int8(weight, bias)
        emulated = product_type(weight) == torch.bfloat16 and not uses_bf16(weight.device, "auto")
        return (_Blocked if suits_onednn(weight) and not emulated else _Plain)(weight, bias)

    def output(self, table: Tensor, bias: Tensor | None, multiple: int = 1) -> Matrix:
        """The model's output layer, with logits that never win up to a `multiple`."""
        with self._lock:
            if multiple not in self._matrices:
                if spare := -len(table) % multiple:
                    bias = F.pad(table.new_zeros(len(table)) if bias is None else bias, (0, spare), value=-1e30)
                    table = F.pad(table, (0, 0, 0, spare))
                self._matrices[multiple] = self._pack(table, bias)
        return self._matrices[multiple]

    def product(self, x: Tensor, layers: Layers, relu: bool, scale: float) -> Tensor:
        if (matrix := self._matrices.get(key := tuple(map(id, layers)))) is None:
            with self._lock:
                matrix = self._matrices[key] = self._matrices.get(key) or self._pack(*joined_weights(layers))
        x = x if scale == 1 else x * scale
        if not x.numel():
            return F.linear(x, *joined_weights(layers))
        return matrix(x, relu) if x.dim() == 2 else matrix(x.reshape(-1, x.shape[-1]), relu).view(*x.shape[:-1], -1)


_kept: WeakKeyDictionary[nn.Module, tuple[object, Packed]] = WeakKeyDictionary()
_choosing = threading.Lock()


def _packed_for(model: nn.Module, precision: str) -> Packed:
    """The last one made for this model, unless a weight has changed since."""
    parameters = list(model.parameters())
    state = precision, [(id(p), p.data_ptr(), p.dtype, p.is_inference() or p._version) for p in parameters]
    with _choosing:
        if model not in _kept or _kept[model][0] != state:
            _kept[model] = state, Packed(precision)
        return _kept[model][1]


@contextmanager
def inference(model: nn.Module, precision: str) -> Iterator[Packed]:
    """In this thread, `model` runs without gradients, on packed weights."""
    device = next(model.parameters()).device
    if precision == "int8" and device.type != "cpu":
        raise DocmtError("the precision int8 is for a CPU. On a GPU, choose bf16.")
    packed = _packed_for(model, "bf16" if uses_bf16(device, precision) else precision.replace("auto", "fp32"))
    with torch.inference_mode(), autocast(device, precision), multiplying_with(packed.product):
        yield packed
