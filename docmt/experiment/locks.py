"""Knowing whether any process of a run is alive. The system drops these locks however a process ends."""

import fcntl
import socket
from contextlib import suppress
from pathlib import Path
from typing import IO

FOLDER = Path(".snakemake/docmt/alive")
# Snakemake deletes this folder when a run ends, and on --unlock.
CLAIMS, CLAIM = Path(".snakemake/locks"), ".host"
ANY_EXPERIMENT = "@"

_held: dict[str, IO[bytes]] = {}


def claim(name: str, on_cluster: bool) -> None:
    """Say where this run is. A job in a queue holds no lock, and some file systems show a lock to one host only."""
    CLAIMS.mkdir(parents=True, exist_ok=True)
    (CLAIMS / f"{name}{CLAIM}").write_text("a cluster" if on_cluster else socket.gethostname())


def _claimed_elsewhere(name: str) -> bool:
    claims = [file for file in CLAIMS.glob(f"*{CLAIM}") if name in (ANY_EXPERIMENT, file.stem)]
    return any(file.read_text() != socket.gethostname() for file in claims)


def join(name: str) -> bool:
    """Count as alive under this name from now on. Returns whether it is certain that no other process does."""
    alone = False
    with suppress(OSError):  # some cluster file systems have no locks, and then nothing can be known
        if name not in _held:
            FOLDER.mkdir(parents=True, exist_ok=True)
            _held[name] = (FOLDER / name).open("a+b")
        with suppress(OSError):
            fcntl.flock(_held[name], fcntl.LOCK_EX | fcntl.LOCK_NB)
            alone = not _claimed_elsewhere(name)
        fcntl.flock(_held[name], fcntl.LOCK_SH)
    return alone
