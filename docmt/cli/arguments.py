"""Arguments that several commands share."""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from docmt.errors import DocmtError

if TYPE_CHECKING:
    from docmt.evaluation.settings import Scoring
    from docmt.models.folder import TrainedModel


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def natural(text: str) -> int:
    return 0 if text == "0" else positive(text)


def named_paths(pairs: list[str]) -> dict[str, Path]:
    for pair in pairs:
        if "=" not in pair:
            raise DocmtError(f"{pair!r} should have the form NAME=PATH.")
    return {name: Path(path) for name, _, path in (pair.partition("=") for pair in pairs)}


def add_hardware(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", default="auto", help="auto (CUDA, else the CPU), cpu, cuda or cuda:N")
    parser.add_argument("--threads", type=positive, help="CPU threads (default: all)")


def add_model(parser: argparse.ArgumentParser, published: bool = False) -> None:
    others = ", a transformers folder or a Hugging Face name" * published
    parser.add_argument("model", type=str if published else Path, help=f"a model folder{others}")
    parser.add_argument("--model-class", metavar="PACKAGE.CLASS", help="the class of a model of your own")
    add_hardware(parser)


def add_stage_splits(parser: argparse.ArgumentParser) -> None:
    """What the stages that run a model over a task's dev and test sets have in common."""
    add_model(parser)
    add_splits(parser, "--documents")


def add_splits(parser: argparse.ArgumentParser, *earlier_names: str) -> None:
    add = partial(parser.add_argument, action="extend")
    add("--splits", *earlier_names, dest="documents", nargs="+", required=True, metavar="SPLIT=FILE", help="JSON Lines")
    add("--pretokenized", nargs="*", default=[], metavar="SPLIT", help="already tokenised")
    parser.add_argument("--output", type=Path, required=True, help="the folder to write")


def load_unless_diverged(arguments: argparse.Namespace) -> "TrainedModel | None":
    from docmt.models.folder import TrainedModel, has_diverged
    from docmt.nn.device import choose_device

    if has_diverged(arguments.model):
        return None
    return TrainedModel.load(arguments.model, choose_device(arguments.device), arguments.model_class)


@contextmanager
def hardware(arguments: argparse.Namespace, gpus: int = 1) -> Iterator[None]:
    from docmt.nn.device import reserve_gpus, tune_process

    tune_process(arguments.threads)
    with reserve_gpus(arguments.device, gpus):
        yield


def hardware_for(metrics: Iterable[str], settings: "Scoring", arguments: argparse.Namespace) -> AbstractContextManager:
    """Most metrics need neither torch nor a GPU."""
    from docmt.evaluation.metrics.statistics import STANDARD_METRICS

    wanted = any(settings.added(name).kind.uses_device for name in metrics if name not in STANDARD_METRICS)
    return hardware(arguments) if wanted else nullcontext()
