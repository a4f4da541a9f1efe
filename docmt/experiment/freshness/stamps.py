"""A stamp is the file that records a result's fingerprint, and what the fingerprint was made from."""

import time
from pathlib import Path
from typing import Any

from docmt.errors import DocmtError
from docmt.files import read_record, write_record

STAMP, STAMPS = "fingerprint.json", "fingerprints"

Stamp = dict[str, Any]


def stamp_path(root: str | Path, output: str | Path) -> Path:
    """A folder holds its own stamp, so that both are copied and deleted together. A file's is under fingerprints/."""
    path = Path(output)
    return path / STAMP if path.is_dir() else Path(root, STAMPS, f"{path.relative_to(root)}.json")


def read_stamp(path: Path) -> Stamp | None:
    try:
        return read_record(path, "fingerprint") if path.is_file() else None
    except DocmtError as error:  # treating it as missing would train a finished model again
        raise DocmtError(f"{error} Delete it to make that result again.") from None


def write_stamp(root: str | Path, output: str | Path, stamp: Stamp, finished: float | None = None) -> None:
    """Also lists a folder's files, so that it is noticed when one is deleted."""
    found = (file.relative_to(output) for file in Path(output).rglob("*") if file.is_file())
    files = sorted(str(file) for file in found if file.name != STAMP and not file.name.startswith("."))
    content = {**stamp, "files": files, "finished": finished or time.time()}
    write_record(stamp_path(root, output), "fingerprint", content)
