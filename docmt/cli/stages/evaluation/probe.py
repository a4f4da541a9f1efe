"""`docmt probe`: measure how much one model gains from context, and its accuracy on contrastive suites."""

import argparse

from docmt.cli.arguments import add_model, hardware, natural
from docmt.cli.stages.arguments import add_output_folder, add_splits, load_unless_diverged, named_files, read_splits
from docmt.decoding.settings import Search
from docmt.settings import from_argument


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_splits(parser)
    add_output_folder(parser)
    parser.add_argument("--suites", nargs="*", default=[], metavar="NAME=FILE", help="contrastive suites")
    parser.add_argument(
        "--gain-sentences", type=natural, default=500, help="sampled for gain_swapped; 0 measures no gain"
    )
    parser.add_argument("--generated-items", type=natural, default=0, help="items of each suite to translate too")
    parser.add_argument("--settings", default="{}", help="the config's `decoding`, for those items")


def run(arguments: argparse.Namespace) -> None:
    from docmt.evaluation.probe import probe

    splits, suites = read_splits(arguments), named_files(arguments.suites, "--suites")
    with hardware(arguments):
        trained = load_unless_diverged(arguments)
        probe(
            trained,
            splits,
            arguments.pretokenized,
            suites,
            arguments.gain_sentences,
            arguments.output,
            arguments.generated_items,
            from_argument(Search, arguments.settings),
        )
