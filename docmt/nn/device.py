"""Choosing the device and precision, and sharing a workstation's GPUs between jobs."""

import ctypes
import logging
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import torch

from docmt.errors import DocmtError
from docmt.nn.allocation import has_cuda, require_cuda, visible_gpus, was_given_gpus
from docmt.nn.fast import processor

log = logging.getLogger(__name__)


def choose_device(name: str = "auto") -> torch.device:
    kind, _, index = name.partition(":")
    if kind not in ("auto", "cpu", "cuda") or (index and not (kind == "cuda" and index.isdigit())):
        raise DocmtError(f"unknown device {name!r}. Choose auto, cpu, cuda or cuda:N.")
    if kind == "cuda" or (kind == "auto" and was_given_gpus()):
        require_cuda(f"the device is {name}" if kind == "cuda" else "SLURM gave this job a GPU")
    if kind == "auto":
        return torch.device("cuda" if has_cuda() else "cpu")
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
def reserve_gpus(device: str, count: int) -> Iterator[None]:
    """Wait for `count` GPUs that no other docmt job holds, and hide the rest from this process."""
    names = visible_gpus() if device in ("auto", "cuda") else []
    available, allocation = len(names), os.environ.get("SLURM_JOB_ID", "")
    if not available or (allocation and available == count):  # SLURM has already made the choice
        yield
        return
    if count > available:
        raise DocmtError(f"gpus is {count}, but this machine has {available}.")
    with hold_locks(names, count, Path(tempfile.gettempdir(), f"docmt-gpus-{os.getuid()}-{allocation}")) as held:
        os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(held)
        yield


@contextmanager
def hold_locks(names: list[str], count: int, folder: Path, pause: float = 2.0) -> Iterator[list[str]]:
    """All `count` locks or none, so that two waiting jobs cannot block each other."""
    from filelock import FileLock, Timeout

    folder.mkdir(exist_ok=True)
    announced = False
    while True:
        with ExitStack() as locks:
            held: list[str] = []
            for name in names:
                with suppress(Timeout):
                    if len(held) < count:
                        locks.enter_context(FileLock(folder / f"{name.replace('/', '-')}.lock", timeout=0))
                        held.append(name)
            if len(held) == count:
                yield held
                return
        if not announced:
            log.info("Waiting for a free GPU")
            announced = True
        time.sleep(pause)


@contextmanager
def explain_memory(advice: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or "can't allocate memory" in str(error):
            raise DocmtError(f"out of memory. {advice}") from None
        raise
