"""Weights that no longer change, for search and scoring: joined, cast and laid out once."""

import threading
import warnings
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from docmt.errors import DocmtError
from docmt.nn.device import autocast, uses_bf16
from docmt.nn.fast import processor
from docmt.nn.linear import Layers, joined_weights, multiplying_with, onednn_linear, product_type, suits_onednn

TYPICAL_ROWS = 256  # oneDNN chooses a layout for this many
ALIGNMENT, FEW_ROWS = 64, 16
LARGEST_INT8, ZERO_BYTE = 127, 128

Derived = TypeVar("Derived")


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
        self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight.contiguous(), TYPICAL_ROWS)

    def __call__(self, x: Tensor, relu: bool = False) -> Tensor:
        return onednn_linear(x.to(self.weight.dtype), self.weight, self.bias, relu)


def _largest(x: Tensor) -> Tensor:
    return x.abs().amax(1, keepdim=True).clamp_(min=1e-20)


class _Int8:
    """Weights and inputs are rounded row by row, so that no token depends on its batch."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        step = _largest(weight) / (LARGEST_INT8 if processor.adds_bytes_exactly() else LARGEST_INT8 // 2)
        whole = (weight / step).round_().to(torch.int8).contiguous()
        self.weight = torch.ops.onednn.qlinear_prepack(whole, [TYPICAL_ROWS, weight.shape[1]])
        self.steps = (step[:, 0] / LARGEST_INT8).float(), torch.zeros(len(weight), dtype=torch.int64)
        self.bias, self.middle = bias, weight.new_full((weight.shape[1],), ZERO_BYTE + 0.5)  # the cast rounds down

    def __call__(self, x: Tensor, relu: bool = False) -> Tensor:
        largest = _largest(x)
        shifted = torch.addcmul(self.middle, x, largest.reciprocal(), value=LARGEST_INT8)
        with np.errstate(invalid="ignore"):  # a NaN comes back through `largest`
            whole = torch.from_numpy(shifted.numpy().astype(np.uint8))  # several times quicker than torch's cast
        y = torch.ops.onednn.qlinear_pointwise.default(
            whole, 1.0, ZERO_BYTE, self.weight, *self.steps, None, 1.0, 0, torch.float32, "none", [], ""
        ).to(x.dtype)
        y = y.mul_(largest) if self.bias is None else torch.addcmul(self.bias, y, largest, out=y)
        return y.relu_() if relu else y


class _PackedInt8:
    """The same through FBGEMM. Without VNNI, it multiplies a few rows twice as quickly as oneDNN does."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        steps = _largest(weight)[:, 0].double() / (LARGEST_INT8 // 2)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # see `_has_fbgemm`
            whole = torch.quantize_per_channel(weight.float().contiguous(), steps, steps.long() * 0, 0, torch.qint8)
        self.weight, self.bias = torch.ops.quantized.linear_prepack(whole, None), bias

    def __call__(self, x: Tensor, relu: bool = False) -> Tensor:
        largest, multiply = _largest(x), torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
        y = multiply((x / largest).float(), 1 / LARGEST_INT8, ZERO_BYTE, self.weight).to(x.dtype)
        y = y.mul_(largest) if self.bias is None else torch.addcmul(self.bias, y, largest, out=y)
        return y.relu_() if relu else y


def _has_fbgemm() -> bool:
    """torch means to remove its quantized tensors, which are the only way to this library."""
    return hasattr(torch, "quantize_per_channel") and torch.backends.quantized.engine in ("x86", "fbgemm")


class InferenceWeights:
    """The matrices of one model in one precision, each made when it is first used."""

    def __init__(self, precision: str) -> None:
        self.precision, self._lock = precision, threading.RLock()
        self._kept: dict[Hashable, Any] = {}

    def _pack(self, weight: Tensor, bias: Tensor | None) -> Matrix:
        weight, bias = weight.detach(), None if bias is None else bias.detach()
        if self.precision == "int8":
            return (_PackedInt8 if _has_fbgemm() and not processor.adds_bytes_exactly() else _Int8)(weight, bias)
        emulated = product_type(weight) == torch.bfloat16 and not uses_bf16(weight.device, "auto")
        return (_Blocked if suits_onednn(weight) and not emulated else _Plain)(weight, bias)

    def kept(self, key: Hashable, make: Callable[[], Derived]) -> Derived:
        """Anything else that is made from the weights, and is good for as long as they stay the same."""
        if key not in self._kept:
            with self._lock:
                if key not in self._kept:
                    self._kept[key] = make()
        return self._kept[key]

    def padded(self, table: Tensor, bias: Tensor | None) -> Matrix:
        """An output layer, aligned by spare rows whose logits are too low to be chosen."""
        if spare := -len(table) % ALIGNMENT:
            bias = F.pad(table.new_zeros(len(table)) if bias is None else bias, (0, spare), value=-1e30)
            table = F.pad(table.T, (0, spare)).T  # by columns, which MKL multiplies by more quickly
        return self._pack(table, bias)

    def output(self, table: Tensor, bias: Tensor | None, rows: int = TYPICAL_ROWS) -> Matrix:
        """For a product of this many `rows`. A single sentence is not worth a copy of the table."""
        if rows < FEW_ROWS and self.precision == "fp32" and "output" not in self._kept:
            return _Plain(table, bias)
        return self.kept("output", lambda: self.padded(table, bias))

    def product(self, x: Tensor, layers: Layers, relu: bool, scale: float) -> Tensor:
        matrix = self.kept(tuple(map(id, layers)), lambda: self._pack(*joined_weights(layers)))
        x = x if scale == 1 else x * scale
        if not x.numel():
            return F.linear(x, *joined_weights(layers))
        return matrix(x, relu) if x.dim() == 2 else matrix(x.reshape(-1, x.shape[-1]), relu).view(*x.shape[:-1], -1)


_kept: WeakKeyDictionary[nn.Module, tuple[object, InferenceWeights]] = WeakKeyDictionary()
_choosing = threading.Lock()


def weights_state(model: nn.Module) -> object:
    """A value that changes whenever a weight does."""
    return [(id(p), p.data_ptr(), p.dtype, p.is_inference() or p._version) for p in model.parameters()]


def _packed_for(model: nn.Module, precision: str) -> InferenceWeights:
    """The cached weights of this model. They are made again if a weight has changed."""
    state = precision, weights_state(model)
    with _choosing:
        if model not in _kept or _kept[model][0] != state:
            _kept[model] = state, InferenceWeights(precision)
        return _kept[model][1]


def has_int8(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.mkldnn.is_available() and "avx2" in processor.features()


@contextmanager
def inference(model: nn.Module, precision: str) -> Iterator[InferenceWeights]:
    """In this thread, `model` runs without gradients, on packed weights."""
    device = next(model.parameters()).device
    if precision == "int8" and device.type != "cpu":
        raise DocmtError("the precision int8 is for a CPU. On a GPU, choose bf16.")
    if precision == "int8" and not has_int8(device):
        raise DocmtError("the precision int8 needs Linux on an x86 processor with AVX2. Choose fp32.")
    packed = _packed_for(model, "bf16" if uses_bf16(device, precision) else precision.replace("auto", "fp32"))
    with torch.inference_mode(), autocast(device, precision), multiplying_with(packed.product):
        yield packed
