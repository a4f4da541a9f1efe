"""Choosing the device and the precision. Every command and the Python API choose them here."""

import ctypes
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import torch

from docmt.errors import DocmtError
from docmt.nn.fast import processor

log = logging.getLogger(__name__)


def _was_given_gpus() -> bool:
    """Whether SLURM gave this job a GPU. An empty CUDA_VISIBLE_DEVICES declines it."""
    declined = os.environ.get("CUDA_VISIBLE_DEVICES") == ""
    return not declined and any(os.environ.get(name) for name in ("SLURM_STEP_GPUS", "SLURM_JOB_GPUS"))


def _require_cuda(reason: str) -> None:
    """Start CUDA, or say why it cannot start. PyTorch counts a GPU even if its driver is too old."""
    try:
        torch.cuda.init()
    except (AssertionError, RuntimeError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise DocmtError(
            f"{reason}, but PyTorch {torch.__version__} cannot use a GPU here: {cause}. "
            "Install a build that suits this machine's driver, or choose the device `cpu`."
        ) from None


def _has_cuda() -> bool:
    """Whether a GPU can be used. If one is there but cannot, PyTorch's reason is logged as a warning."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        available = torch.cuda.is_available()
    if caught and not available:
        log.warning("Running on the CPU. %s", caught[0].message)
    return available


def choose_device(name: str = "auto") -> torch.device:
    kind, _, index = name.partition(":")
    if kind not in ("auto", "cpu", "cuda") or (index and not (kind == "cuda" and index.isdigit())):
        raise DocmtError(f"unknown device {name!r}. Choose auto, cpu, cuda or cuda:N.")
    if kind == "cuda" or (kind == "auto" and _was_given_gpus()):
        _require_cuda(f"the device is {name}" if kind == "cuda" else "SLURM gave this job a GPU")
    if kind == "auto":
        return torch.device("cuda" if _has_cuda() else "cpu")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise DocmtError(f"device {name!r}: PyTorch sees {torch.cuda.device_count()} GPUs here.")
    return torch.device(name)


@cache
def has_bf16(device: torch.device) -> bool:
    """Whether bf16 runs in hardware. Emulated, it is far slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return "avx512_bf16" in processor.features()


def uses_bf16(device: torch.device, precision: str) -> bool:
    return precision == "bf16" or (precision == "auto" and has_bf16(device))


def autocast(device: torch.device, precision: str) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=uses_bf16(device, precision))


def tune_process(threads: int | None) -> None:
    """Settings for a process that is ours alone; a library call must not change them."""
    if threads:
        torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # tiny probabilities otherwise take a CPU's slow path
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape, and ours always differ
    if sys.platform == "linux":
        # glibc returns big blocks to the system, and every step would fault them in again.
        with suppress(OSError, AttributeError):
            libc, trim_threshold, mmap_max = ctypes.CDLL("libc.so.6"), -1, -4
            libc.mallopt(mmap_max, 0)
            libc.mallopt(trim_threshold, 2**31 - 1)


@contextmanager
def explain_memory(advice: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or "can't allocate memory" in str(error):
            raise DocmtError(f"out of memory. {advice}") from None
        raise
