"""Classes that a config names by their dotted path."""

import importlib
import sys
import traceback
from pathlib import Path
from typing import TypeVar

from docmt.errors import DocmtError

Base = TypeVar("Base")


def import_class(path: str, base: type[Base], what: str) -> type[Base]:
    module, _, attribute = path.rpartition(".")
    if not module.startswith("docmt.") and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # a file in the working folder needs no installing
    try:
        found = getattr(importlib.import_module(module), attribute)
    except Exception as error:  # the user's file may raise anything
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        place = f"{frames[0].filename}, line {frames[0].lineno}: " if frames else ""
        raise DocmtError(f"cannot import the {what} {path!r}: {place}{error}") from None
    if not (isinstance(found, type) and issubclass(found, base)):
        raise DocmtError(f"{path!r} is not a subclass of {base.__module__}.{base.__name__}.")
    return found


def source_file(kind: type) -> Path | None:
    """A class from a notebook has none."""
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return Path(file) if file else None
