"""`docmt decode`: translate a task's dev and test sets with one model."""

import argparse

from docmt.cli.arguments import add_model, hardware
from docmt.cli.stages.arguments import add_output_folder, add_splits, load_unless_diverged, read_splits
from docmt.decoding.settings import Search
from docmt.settings import from_argument


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_splits(parser)
    add_output_folder(parser)
    parser.add_argument("--settings", default="{}", help="the config's `decoding`: a YAML file, or YAML in braces")


def run(arguments: argparse.Namespace) -> None:
    from docmt.translation.splits import decode_splits

    search, splits = from_argument(Search, arguments.settings), read_splits(arguments)
    with hardware(arguments):
        decode_splits(load_unless_diverged(arguments), splits, arguments.pretokenized, search, arguments.output)
