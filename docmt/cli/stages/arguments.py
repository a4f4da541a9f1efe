"""Arguments that several stages share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from docmt.errors import DocmtError, suggest

if TYPE_CHECKING:
    from docmt.models.folder import TrainedModel

Step = Callable[[argparse.Namespace], None]


def named_files(given: list[str], option: str) -> dict[str, Path]:
    """Each is NAME=FILE, or a FILE such as dev.jsonl, which is then named dev."""
    files: dict[str, Path] = {}
    for word in given:
        name, equals, path = word.partition("=")
        name, path = (name, path) if equals else (Path(word).stem, word)
        if not name or not path or name in files:
            raise DocmtError(f"{option}: expected FILE or NAME=FILE, with each name once, but found {word!r}.")
        files[name] = Path(path)
    return files


def add_splits(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--splits", action="extend", nargs="+", required=True, metavar="[SPLIT=]FILE", help="dev and test documents")
    add("--pretokenized", action="extend", nargs="*", default=[], metavar="SPLIT", help="those already tokenised")


def read_splits(arguments: argparse.Namespace) -> dict[str, Path]:
    splits = named_files(arguments.splits, "--splits")
    for split in arguments.pretokenized:
        if split not in splits:
            raise DocmtError(f"--pretokenized: {split!r} is not among the splits. {suggest(split, splits)}")
    return splits


def step_adder(parser: argparse.ArgumentParser) -> Callable[[str, Step], argparse.ArgumentParser]:
    """For a stage with several steps: a function that adds one, with its docstring as the help."""
    steps = parser.add_subparsers(required=True, metavar="STEP")

    def add(name: str, step: Step) -> argparse.ArgumentParser:
        command = steps.add_parser(name, help=step.__doc__, description=step.__doc__)
        command.add_argument("--output", type=Path, required=True, metavar="PATH", help="where to write")
        command.set_defaults(step=step)
        return command

    return add


def add_selection(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("settings", help="languages and corpora: a YAML file, or YAML in braces")
    add("--data-root", type=Path, default=".", help="where relative paths start")
    add("--downloads", type=Path, default="downloads", help="the download cache")
    add("--testbed", type=Path, default="testbed", help="output of `docmt testbed`")


def add_output_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="the folder to write")


def add_results(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, help="an experiment's folder, such as results/demo")


def load_unless_diverged(arguments: argparse.Namespace) -> "TrainedModel | None":
    from docmt.models.folder import TrainedModel, has_diverged
    from docmt.nn.device import choose_device

    if has_diverged(arguments.model):
        return None
    return TrainedModel.load(arguments.model, choose_device(arguments.device), arguments.model_class)
