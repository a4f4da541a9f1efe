"""Arguments that several commands share."""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from docmt.evaluation.settings import Scoring


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def natural(text: str) -> int:
    """A whole number that may be 0."""
    return 0 if text == "0" else positive(text)


def add_hardware(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", default="auto", help="auto (CUDA, else the CPU), cpu, cuda or cuda:N")
    parser.add_argument("--threads", type=positive, help="CPU threads (default: all)")


def add_model(parser: argparse.ArgumentParser, published: bool = False) -> None:
    others = ", a transformers folder or a Hugging Face name" * published
    parser.add_argument("model", type=str if published else Path, help=f"a model folder{others}")
    parser.add_argument("--model-class", metavar="PACKAGE.CLASS", help="the class of a model of your own")
    add_hardware(parser)


@contextmanager
def hardware(arguments: argparse.Namespace, gpus: int = 1) -> Iterator[None]:
    """Set the number of threads, and hold GPUs for the block."""
    from docmt.nn.allocation import reserve_gpus
    from docmt.nn.device import tune_process

    tune_process(arguments.threads)
    with reserve_gpus(arguments.device, gpus):
        yield


def hardware_for(metrics: Iterable[str], settings: "Scoring", arguments: argparse.Namespace) -> AbstractContextManager:
    """`hardware` if one of the metrics runs on a device. The others need neither torch nor a GPU."""
    from docmt.evaluation.metrics.statistics import STANDARD_METRICS

    wanted = any(settings.added(name).kind.uses_device for name in metrics if name not in STANDARD_METRICS)
    return hardware(arguments) if wanted else nullcontext()
