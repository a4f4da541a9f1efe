import argparse

from docmt.cli.arguments import add_stage_splits, hardware, load_unless_diverged, named_paths
from docmt.decoding.settings import Search
from docmt.settings import from_argument


def configure(parser: argparse.ArgumentParser) -> None:
    add_stage_splits(parser)
    parser.add_argument("--settings", default="{}", help="the config's `decoding`: a YAML file, or YAML in braces")


def run(arguments: argparse.Namespace) -> None:
    from docmt.translation.splits import decode_splits

    search, splits = from_argument(Search, arguments.settings), named_paths(arguments.documents)
    with hardware(arguments):
        decode_splits(load_unless_diverged(arguments), splits, arguments.pretokenized, search, arguments.output)
