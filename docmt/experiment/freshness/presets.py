"""Keeps a results folder on the preset that it was begun with, so that a better preset retrains nothing."""

from pathlib import Path

from docmt.experiment.config.schema import Config
from docmt.files import write_record

MARKER = "presets.json"  # only folders with today's presets have it
_EARLIER = {"cpu": "cpu-add", "gpu": "gpu-add"}  # today's names for what these once meant
_SETTINGS = ("models/*/*/*/run.json", "pretrained/*/*/run.json", "previous/**/run.json", "resume/**/identity.json")


def _has_earlier_runs(root: Path) -> bool:
    """Whether it has runs, finished or not, from when those presets added context to every model."""
    files = (file for pattern in _SETTINGS for file in root.glob(pattern))
    return not (root / MARKER).exists() and any(b'"context_merge": "add"' in file.read_bytes() for file in files)


def as_begun(config: Config) -> Config:
    is_earlier = config.preset in _EARLIER and _has_earlier_runs(Path(config.data_layout.root))
    return config.model_copy(update={"preset": _EARLIER[config.preset]}) if is_earlier else config


def note_presets(root: Path) -> None:
    """Call it before anything is trained."""
    if not _has_earlier_runs(root):
        write_record(root / MARKER, "presets", {})
