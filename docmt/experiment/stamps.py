"""The record, kept with each result, of what made it."""

import time
from pathlib import Path
from typing import Any

from docmt.errors import DocmtError
from docmt.files import read_record, write_record

STAMP, STAMPS = "fingerprint.json", "fingerprints"

Stamp = dict[str, Any]


def stamp_path(root: str, output: str) -> Path:
    """Inside a folder, so that the two are copied and deleted together. Those of single files are gathered."""
    path = Path(output)
    return path / STAMP if path.is_dir() else Path(root, STAMPS, f"{path.relative_to(root)}.json")


def read_stamp(path: Path) -> Stamp | None:
    try:
        return read_record(path, "fingerprint") if path.is_file() else None
    except DocmtError as error:  # to take it for a missing one could replace a finished model
        raise DocmtError(f"{error} Delete it to make that result again.") from None


def write_stamp(root: str, output: str, stamp: Stamp, finished: float | None = None) -> None:
    write_record(stamp_path(root, output), "fingerprint", {**stamp, "finished": finished or time.time()})
