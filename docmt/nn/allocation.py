"""Sharing a workstation's GPUs between jobs, so that no two use the same one."""

import logging
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import torch

from docmt.errors import DocmtError

log = logging.getLogger(__name__)


def visible_gpus() -> list[str]:
    """The GPUs' numbers, UUIDs or MIG names. CUDA is not started, since none could be hidden after that."""
    names = [name.strip() for name in os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",") if name.strip()]
    if names and names[0].startswith("MIG-"):  # PyTorch counts these by starting it
        return names
    count = torch.cuda.device_count()
    return names[:count] or [str(index) for index in range(count)]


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
