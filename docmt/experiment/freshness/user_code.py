"""The source files behind a model or a metric of the user's own, so that editing one makes its results again."""

import ast
import json
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

from docmt.experiment.freshness.stamps import STAMPS
from docmt.files import remove, write_text

INSTALLED = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]


def source_files(kind: type) -> list[Path]:
    """The module of this class, and the user's modules that it imports, directly or through others.

    docmt and installed libraries are left out, because upgrading them must not train anything again. The class's
    own package counts even if it is installed.
    """
    return _imported_files(kind.__module__)


@cache
def _imported_files(module: str) -> list[Path]:
    own_package = module.partition(".")[0]
    waiting, files = [module], {}
    while waiting:
        for spec in _modules_along(waiting.pop(), own_package):
            file = Path(spec.origin or "")
            if file.suffix == ".py" and spec.name not in files:
                files[spec.name] = file
                waiting += _imported_names(file, spec.parent or "")
    return [files[name] for name in sorted(files)]


def _modules_along(name: str, own_package: str) -> Iterator[ModuleSpec]:
    """For a.b.c, the modules a, a.b and a.b.c, as far as they exist and are the user's. Nothing is imported."""
    package, *parts = name.split(".")
    if package in ("docmt", "__main__", *sys.stdlib_module_names) or not (spec := find_spec(package)):
        return
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    if package != own_package and any(place.is_relative_to(folder) for place in places for folder in INSTALLED):
        return
    yield spec
    for part in parts:
        folders = list(spec.submodule_search_locations or [])
        if not (spec := PathFinder.find_spec(part, folders)):
            return
        spec.name = package = f"{package}.{part}"
        yield spec


def _imported_names(file: Path, package: str) -> Iterator[str]:
    """Imports inside functions count too. In `from a import b`, b may be a module, so it gives a.b."""
    with suppress(SyntaxError):  # the job that imports this file will say so
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):
                    module = resolve_name("." * node.level + (node.module or ""), package)
                    yield from (f"{module}.{alias.name}" for alias in node.names)


def discard_state_of_other_code(root: Path, place: str, code: list[str]) -> None:
    """Keep an interrupted training from resuming under edited code. It checks its settings and data by itself."""
    record = root / STAMPS / "resume" / f"{place}.json"
    if record.is_file() and json.loads(record.read_bytes()) != code:
        remove(root / "resume" / place)
    if code:
        write_text(record, json.dumps(code))
    else:
        record.unlink(missing_ok=True)
