"""`docmt testbed`: generate the English-German testbed."""

import argparse
import logging
from pathlib import Path

from docmt.errors import DocmtError
from docmt.testbed.generate import write_testbed

SIZES = {
    "documents": (4000, "training documents"),
    "mono_documents": (1500, "monolingual documents"),
    "test_documents": (60, "documents in dev, and in test"),
    "items": (300, "least number of items in each suite"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="folder to write")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="random seed (default: 1)")
    for name, (default, meaning) in SIZES.items():
        option = f"--{name.replace('_', '-')}"
        parser.add_argument(option, type=int, default=default, metavar="N", help=f"{meaning} (default: {default})")


def run(arguments: argparse.Namespace) -> None:
    sizes = {name: getattr(arguments, name) for name in SIZES}
    for name, size in sizes.items():
        if size < 1:
            raise DocmtError(f"--{name.replace('_', '-')} must be at least 1, not {size}.")
    write_testbed(arguments.output, seed=arguments.seed, **sizes)
    logging.getLogger(__name__).info("Wrote the generated testbed to %s", arguments.output)
