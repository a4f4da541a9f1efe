"""The instruction sets of the CPU, by which the fast paths are chosen."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import torch


@cache
def features() -> frozenset[str]:
    """Its maker and its instruction sets, by Linux's names. Elsewhere none are known."""
    with suppress(OSError):
        return frozenset(Path("/proc/cpuinfo").read_text().partition("\n\n")[0].split())
    return frozenset()


def prefers_onednn() -> bool:
    """torch gives fp32 products to MKL, which leaves AMD's AVX-512 unused. With AVX2 alone, MKL is the quicker."""
    return {"AuthenticAMD", "avx512f"} <= features()


def adds_bytes_exactly() -> bool:
    """Whether it has VNNI. Without VNNI, pairs of 8-bit products are summed in 16 bits, and can overflow."""
    return bool({"avx512_vnni", "avx_vnni"} & features())


def kind(device: torch.device) -> str:
    """Which code paths to take, "cpu" or "cuda". Tests and benchmarks replace this to run a GPU's on a CPU."""
    return "cpu" if device.type == "cpu" else "cuda"
