"""Reading a checkpoint's name, which is a folder or a model on the hub. This module imports nothing heavy."""

from pathlib import Path


def split_revision(name: str) -> tuple[str, str | None]:
    """`owner/model@refs/pr/3` names a branch, tag or commit of a model on the hub."""
    repository, _, revision = name.partition("@")
    return repository, revision or None


def names_a_path(name: str) -> bool:
    """Whether this cannot be a hub name, which is `model` or `owner/model`."""
    name = split_revision(name)[0]
    return not name or name[0] in "./~" or name.count("/") > 1 or Path(name.partition("/")[0]).exists()
