"""A finished model waits under previous/ while its replacement trains, since Snakemake would delete it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from docmt.errors import DocmtError
from docmt.experiment.jobs.models import ModelJobs
from docmt.experiment.ledger import Ledger
from docmt.experiment.stamps import STAMP, read_stamp
from docmt.files import read_record, remove

PREVIOUS = "previous"
MODEL_FOLDERS = ("models/*/*/seed*", "pretrained/*/*")


def model_places(root: Path) -> list[str]:
    found = (folder for pattern in MODEL_FOLDERS for folder in root.glob(pattern))
    return sorted(str(folder.relative_to(root)) for folder in found if (folder / "run.json").is_file())


def _is_finished(folder: Path) -> bool:
    try:
        return read_record(folder / "run.json", "run").get("status") == "finished"
    except DocmtError:
        return False


def set_aside(root: Path, folder: Path) -> str | None:
    """Returns the model's place, if there was one to keep."""
    if not _is_finished(folder):
        return None
    kept = root / PREVIOUS / (place := folder.relative_to(root))
    remove(kept)
    kept.parent.mkdir(parents=True, exist_ok=True)
    folder.rename(kept)
    return str(place)


def _is_wanted(models: ModelJobs, place: str, kept: Path) -> bool:
    with suppress(DocmtError, KeyError):  # the config may no longer have this run
        wanted = Ledger(models.root).stamp(models.at(place))["fingerprint"]
        return (read_stamp(kept / STAMP) or {}).get("fingerprint") == wanted
    return False


def settle(models: ModelJobs, places: Iterable[str] | None = None) -> None:
    """Drop each model whose replacement is whole, and put the others back. One that diverged replaces nothing."""
    root = Path(models.root)
    for place in model_places(root / PREVIOUS) if places is None else places:
        folder, kept = root / place, root / PREVIOUS / place
        has_result = (folder / STAMP).is_file()
        if has_result and _is_finished(folder):
            remove(kept)
        elif not has_result or _is_wanted(models, place, kept):
            remove(folder)
            folder.parent.mkdir(parents=True, exist_ok=True)
            kept.rename(folder)
        with suppress(OSError):
            os.removedirs(kept.parent)
