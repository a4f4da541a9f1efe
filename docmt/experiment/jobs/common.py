"""Helpers for the functions that rules call.

Snakemake calls such a function with a job's wildcards. It returns input paths, in which `<results>` stands for the
experiment's folder, or the value of a parameter.
"""

import hashlib
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

Wildcards = Any  # Snakemake's, with an attribute for each wildcard of the rule

LINKS = Path(".snakemake/docmt/links")


def any_of(names: Iterable[str]) -> str:
    """A wildcard constraint that matches exactly these names."""
    return "|".join(re.escape(name) for name in names) or "(?!)"


def as_inputs(files: Iterable[Path]) -> list[str]:
    """The user's files as a rule's inputs."""
    return [str(_link_to(file) if re.search("[{<]", str(file)) else file) for file in files]


def _link_to(file: Path) -> Path:
    """Snakemake would read `{x}` and `<x>` in a path as variables, and has no way to escape them."""
    link = LINKS / hashlib.sha256(bytes(file.absolute())).hexdigest()[:16]
    LINKS.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(file.absolute())
    return link


def input_options(*names: str) -> Callable[[Wildcards, Any], list[str]]:
    """A parameter that holds `--name=PATH` for each of these inputs that is not empty."""

    def options(wildcards: Wildcards, input: Any) -> list[str]:
        return [f"--{name.replace('_', '-')}={input[name]}" for name in names if input[name]]

    return options


def language_flags(source: str, target: str) -> list[str]:
    return [f"--source-language={source}", f"--target-language={target}"]


def documents_paths(task: str, splits: Iterable[str]) -> list[str]:
    return [f"<results>/documents/{task}/{split}.jsonl" for split in splits]
