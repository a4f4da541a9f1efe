"""Linear layers. Training and search each keep the weights in the form that is quickest to multiply by."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from docmt.nn.fast import processor

SIZES_PER_DOUBLING = 16
SMALL_MATRIX = 512 * 512  # from this size, spare rows cost more than the compiling that they save

Layers = tuple[nn.Linear, ...]
MatmulBackend = Callable[[Tensor, Layers, bool, float], Tensor]  # given the arguments of `project`

_products: ContextVar[MatmulBackend | None] = ContextVar("products", default=None)
initialising = ContextVar("initialising", default=True)


def compiles_each_shape(x: Tensor) -> bool:
    """A CPU compiles a bf16 kernel for each new shape of a product, which can take longer than the product."""
    return processor.kind(x.device) == "cpu" and torch.is_autocast_enabled("cpu")


def spare_rows(rows: int) -> int:
    """The rows of padding that round a batch up to one of a few sizes, whose kernels are then reused."""
    return -rows % max(1, 2 ** rows.bit_length() // (2 * SIZES_PER_DOUBLING))


def product_type(weight: Tensor) -> torch.dtype:
    """The precision in which autocast multiplies by this weight."""
    kind = weight.device.type
    lowered = weight.dtype == torch.float32 and torch.is_autocast_enabled(kind)
    return torch.get_autocast_dtype(kind) if lowered else weight.dtype


def suits_onednn(weight: Tensor) -> bool:
    usable = processor.kind(weight.device) == "cpu" and torch.backends.mkldnn.is_available()
    return usable and weight.dtype == torch.float32 and processor.prefers_onednn()


def onednn_linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, relu: bool = False) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "relu" if relu else "none", [], "")


class _OneDNNLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        return onednn_linear(x, weight, bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (x, weight), wanted = ctx.saved_tensors, ctx.needs_input_grad
        return (
            onednn_linear(gradient, weight.T) if wanted[0] else None,
            gradient.T @ x if wanted[1] else None,
            gradient.sum(0) if wanted[2] else None,
        )


def multiply(x: Tensor, weight: Tensor, bias: Tensor | None, relu: bool = False, scale: float = 1.0) -> Tensor:
    """`F.linear` with the quickest kernel, given that the number of tokens differs from batch to batch."""
    weight = weight if scale == 1 else weight * scale
    if x.dim() != 2 or not len(x):
        y = F.linear(x, weight, bias)
    elif not compiles_each_shape(x):
        worth_compiling = suits_onednn(weight) and len(x) * weight.numel() > 512 * SMALL_MATRIX
        y = _OneDNNLinear.apply(x, weight, bias) if worth_compiling else F.linear(x, weight, bias)
    elif weight.numel() < SMALL_MATRIX and (spare := spare_rows(len(x))):
        x = x.to(torch.get_autocast_dtype("cpu"))
        y = F.linear(torch.cat([x, x.new_zeros(spare, x.shape[1])]), weight, bias)
        return (y.relu_() if relu else y)[: len(x)]
    else:
        y = F.linear(x, weight, bias)
    return y.relu_() if relu else y


def joined(parts: Sequence[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(list(parts))


def joined_weights(layers: Layers) -> tuple[Tensor, Tensor | None]:
    biases = [layer.bias for layer in layers if layer.bias is not None]
    return joined([layer.weight for layer in layers]), joined(biases) if biases else None


def project(x: Tensor, *layers: nn.Linear, relu: bool = False, scale: float = 1.0) -> Tensor:
    """The outputs of these layers for `scale` · x, side by side, from one product."""
    if products := _products.get():
        return products(x, layers, relu, scale)
    return multiply(x, *joined_weights(layers), relu, scale)


@contextmanager
def multiplying_with(products: MatmulBackend) -> Iterator[None]:
    """In this thread, every projection goes through `products`."""
    token = _products.set(products)
    try:
        yield
    finally:
        _products.reset(token)


@contextmanager
def without_initialising() -> Iterator[None]:
    """For a model whose weights are about to be loaded, since drawing random ones takes longer than that."""
    token = initialising.set(False)
    try:
        yield
    finally:
        initialising.reset(token)


class Linear(nn.Linear):
    def reset_parameters(self) -> None:
        if initialising.get():
            super().reset_parameters()

    def forward(self, x: Tensor) -> Tensor:
        return project(x, self)
