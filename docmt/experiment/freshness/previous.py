"""Keeps every finished model that a run replaces, because Snakemake would delete it.

A model's place is its path under the results, such as models/en-de/han/seed1. While its replacement trains, a model
waits in previous/PLACE. Afterwards it is kept in previous/DATE/PLACE, until its settings return or `docmt clean` runs.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from glob import escape
from pathlib import Path

from docmt.errors import DocmtError
from docmt.experiment.freshness.stamps import STAMP, read_stamp
from docmt.files import read_record, remove

PREVIOUS, DATES = "previous", "[0-9]*"
MODEL_FOLDERS = ("models/*/*/seed*", "pretrained/*/*")
WEIGHTS = "weights.safetensors"


def model_places(root: Path) -> list[str]:
    found = (folder for pattern in MODEL_FOLDERS for folder in root.glob(pattern))
    return sorted(str(folder.relative_to(root)) for folder in found if (folder / "run.json").is_file())


def has_weights(folder: Path) -> bool:
    return (folder / WEIGHTS).is_file()


def has_diverged(folder: Path) -> bool:
    with suppress(DocmtError):
        return read_record(folder / "run.json", "run").get("status") == "diverged"
    return False


def kept_models(root: Path, place: str) -> list[Path]:
    """The models that once stood in this place, the latest first."""
    return sorted((root / PREVIOUS).glob(f"{DATES}/{escape(place)}"), reverse=True)


def _move(folder: Path, destination: Path) -> None:
    remove(destination)
    destination.parent.mkdir(parents=True, exist_ok=True)
    folder.rename(destination)
    with suppress(OSError):
        os.removedirs(folder.parent)


def _keep(root: Path, place: str, folder: Path) -> None:
    if has_weights(folder):
        _move(folder, root / PREVIOUS / f"{datetime.now():%Y-%m-%d_%H-%M-%S.%f}" / place)


def set_aside(root: Path, place: str) -> None:
    """Move a model out of the way of the job that will replace it."""
    if has_weights(root / place):
        _keep(root, place, root / PREVIOUS / place)
        _move(root / place, root / PREVIOUS / place)


def bring_back(root: Path, place: str, kept: Path) -> None:
    """Put a kept model back in its place, and keep the one that is there now."""
    _keep(root, place, root / place)
    _move(kept, root / place)


def settle(root: Path, places: Iterable[str]) -> None:
    """End the wait of these models: put back those whose replacement failed, and keep the others."""
    for place in places:
        waiting, replacement = root / PREVIOUS / place, root / place
        if not waiting.is_dir():
            continue
        if not (replacement / STAMP).is_file():
            _move(waiting, replacement)
        elif has_weights(replacement) and _identity(waiting) == _identity(replacement):
            # The user asked for this very model again. Kept, the old one would return when they delete the new one.
            remove(waiting)
            with suppress(OSError):
                os.removedirs(waiting.parent)
        else:
            _keep(root, place, waiting)


def settle_all(root: Path) -> None:
    """For the models that a killed run left waiting. No job of the experiment may be alive."""
    settle(root, model_places(root / PREVIOUS))


def _identity(folder: Path) -> tuple[object, object]:
    stamp = read_stamp(folder / STAMP) or {}
    return stamp.get("fingerprint"), stamp.get("code")
