"""Linear layers for batches whose number of tokens never repeats."""

import torch
from torch import Tensor, nn

SIZES_PER_DOUBLING = 16


def compiles_each_shape(x: Tensor) -> bool:
    """A CPU compiles a bf16 kernel for each new shape of a product, which can take longer than the product."""
    return x.device.type == "cpu" and torch.is_autocast_enabled("cpu")


def spare_rows(rows: int) -> int:
    """How many more make one of a few common sizes."""
    return -rows % max(1, 2 ** rows.bit_length() // (2 * SIZES_PER_DOUBLING))


class Linear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        if not (compiles_each_shape(x) and x.dim() == 2 and (spare := spare_rows(len(x)))):
            return super().forward(x)
        x = x.to(torch.get_autocast_dtype("cpu"))
        return super().forward(torch.cat([x, x.new_zeros(spare, x.shape[1])]))[: len(x)]
