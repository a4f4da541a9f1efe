"""A cache of the hub's translators as docmt model folders, which open without transformers and without copying."""

import filecmp
import logging
from contextlib import suppress
from pathlib import Path

import torch
from filelock import FileLock

from docmt.checkpoints.hub import cached
from docmt.checkpoints.translators import import_translator
from docmt.errors import DocmtError
from docmt.files import atomic_file, content_digest
from docmt.models.folder import WEIGHTS, TrainedModel

log = logging.getLogger(__name__)

REVISION = 1  # of the conversion. Raise it when a checkpoint would give another model


def _folder(name: str, source: str | None, target: str | None) -> Path | None:
    """None until the model is downloaded. A snapshot of the hub never changes, so its path stands for its content."""
    from huggingface_hub import constants

    with suppress(ValueError):  # not a hub name
        if snapshot := cached(name):
            key = content_digest([REVISION, str(snapshot), source, target])[:16]
            return Path(constants.HF_ASSETS_CACHE, "docmt", snapshot.name, key)
    return None


def _save(trained: TrainedModel, folder: Path) -> None:
    """A model's language pairs share one file of weights."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder.parent}.lock"), atomic_file(folder) as partial:
        others = [path for path in folder.parent.glob(f"[!.]*/{WEIGHTS}") if path.parent != folder]
        partial.mkdir()
        trained.save(partial)
        if others and filecmp.cmp(others[0], partial / WEIGHTS, shallow=False):
            with suppress(OSError), atomic_file(partial / WEIGHTS) as link:  # not every file system has hard links
                link.hardlink_to(others[0])


def converted_once(name: str, source: str | None, target: str | None) -> TrainedModel:
    """`import_translator`. A folder of the user's may change, so it is converted each time."""
    if Path(name).expanduser().is_dir():
        return import_translator(name, source, target)
    if folder := _folder(name, source, target):
        with suppress(DocmtError, OSError):  # missing or damaged, so it is made again
            return TrainedModel.load(folder, torch.device("cpu"), mapped=True)
    trained = import_translator(name, source, target)
    try:
        if folder := _folder(name, source, target):
            _save(trained, folder)
    except (DocmtError, OSError) as error:
        log.warning("%s will be converted again at the next start, since it could not be kept: %s", name, error)
    return trained
