"""Knowing whether any process of a run is alive. The system drops these locks however a process ends."""

import fcntl
from contextlib import suppress
from pathlib import Path
from typing import IO

FOLDER = Path(".snakemake/docmt/alive")
ANY_EXPERIMENT = "@"

_held: dict[str, IO[bytes]] = {}


def join(name: str) -> bool:
    """Count as alive under this name from now on. Returns whether no other process does."""
    alone = False
    with suppress(OSError):  # some cluster file systems have no locks, and then nothing can be known
        if name not in _held:
            FOLDER.mkdir(parents=True, exist_ok=True)
            _held[name] = (FOLDER / name).open("a+b")
        with suppress(BlockingIOError):
            fcntl.flock(_held[name], fcntl.LOCK_EX | fcntl.LOCK_NB)
            alone = True
        fcntl.flock(_held[name], fcntl.LOCK_SH)
    return alone
