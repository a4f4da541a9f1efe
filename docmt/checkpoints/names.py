"""Whether a checkpoint's name means a folder or a model on the hub. Imports nothing heavy."""

from pathlib import Path


def names_a_path(name: str) -> bool:
    """A hub name is `model` or `owner/model`."""
    return not name or name[0] in "./~" or name.count("/") > 1 or Path(name.partition("/")[0]).exists()
