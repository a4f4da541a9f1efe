import argparse

from docmt.cli.arguments import add_stage_splits, hardware, load_unless_diverged, named_paths, natural, positive
from docmt.decoding.settings import Search
from docmt.settings import from_argument


def configure(parser: argparse.ArgumentParser) -> None:
    add_stage_splits(parser)
    parser.add_argument("--suites", nargs="*", default=[], metavar="NAME=FILE", help="contrastive suites")
    parser.add_argument("--gain-sentences", type=positive, default=500, help="the sample for gain_swapped")
    parser.add_argument("--generated-items", type=natural, default=0, help="of each suite that are also translated")
    parser.add_argument("--settings", default="{}", help="the config's `decoding`, for those")


def run(arguments: argparse.Namespace) -> None:
    from docmt.evaluation.probe import probe

    splits, suites = named_paths(arguments.documents), named_paths(arguments.suites)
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
