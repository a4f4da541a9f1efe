"""Keeps a results folder on the preset that it was begun with, so that a better preset retrains nothing."""

from pathlib import Path

from docmt.experiment.config.schema import Config
from docmt.files import write_record

MARKER = "presets.json"  # only folders with today's presets have it
EARLIER = {"cpu": "cpu-add"}  # what each name stood for before


def _is_earlier(config: Config) -> bool:
    root = Path(config.data_layout.root)
    return not (root / MARKER).exists() and any((root / name).is_dir() for name in ("models", "pretrained", "resume"))


def as_begun(config: Config) -> Config:
    if config.preset in EARLIER and _is_earlier(config):
        return config.model_copy(update={"preset": EARLIER[config.preset]})
    return config


def note_presets(config: Config) -> None:
    """Call it with the result of `as_begun`, before anything is trained."""
    if not (config.preset in EARLIER.values() and _is_earlier(config)):
        write_record(Path(config.data_layout.root, MARKER), "presets", {})
