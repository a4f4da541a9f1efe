"""Finds out whether another process of a run is alive, so that a killed run needs no --unlock.

Every process of a run holds a shared file lock, which the system drops however the process ends.
"""

import fcntl
import socket
from contextlib import suppress
from pathlib import Path
from typing import IO

FOLDER = Path(".snakemake/docmt/alive")
CLAIMS, CLAIM = Path(".snakemake/locks"), ".host"  # Snakemake deletes this folder when a run ends, and on --unlock
ANY_EXPERIMENT = "@"

_held: dict[Path, IO[bytes]] = {}


def claim(name: str, on_cluster: bool) -> None:
    """Record where this experiment runs. A queued job holds no lock, and another host may not see our locks."""
    CLAIMS.mkdir(parents=True, exist_ok=True)
    (CLAIMS / f"{name}{CLAIM}").write_text("a cluster" if on_cluster else socket.gethostname())


def join(name: str) -> bool:
    """Count as a live process of this experiment from now on. Returns whether this process is the only one."""
    hosts = {file.read_text() for file in CLAIMS.glob(f"*{CLAIM}") if name in (ANY_EXPERIMENT, file.stem)}
    path = (FOLDER / name).absolute()
    try:
        if path not in _held:
            FOLDER.mkdir(parents=True, exist_ok=True)
            _held[path] = path.open("a+b")
        alone = False
        with suppress(BlockingIOError):
            fcntl.flock(_held[path], fcntl.LOCK_EX | fcntl.LOCK_NB)
            alone = hosts <= {socket.gethostname()}
        fcntl.flock(_held[path], fcntl.LOCK_SH)
    except OSError:  # some cluster file systems have no locks, so only the claims can tell
        return not hosts
    return alone
