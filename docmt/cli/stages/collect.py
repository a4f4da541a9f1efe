"""`docmt collect`: gather scores, runs and comparisons, and print the summary."""

import argparse

from docmt.cli.stages.arguments import add_results
from docmt.errors import DocmtError


def configure(parser: argparse.ArgumentParser) -> None:
    add_results(parser)
    parser.add_argument("--runs", nargs="*", default=[], metavar="TASK/SYSTEM/seedN", help="scored runs")
    parser.add_argument("--pretrained", nargs="*", default=[], metavar="LANGUAGE/VARIANT", help="pre-trained models")
    parser.add_argument(
        "--resamples", type=int, default=1000, metavar="N", help="of the paired bootstrap (default: 1000)"
    )


def run(arguments: argparse.Namespace) -> None:
    from docmt.reporting.collect import collect
    from docmt.reporting.results import Results
    from docmt.reporting.tables.output import write_summary

    if not arguments.runs and not arguments.pretrained:
        raise DocmtError("nothing to collect: give --runs or --pretrained.")
    if arguments.resamples < 1:
        raise DocmtError(f"--resamples must be at least 1, not {arguments.resamples}.")
    collect(arguments.results, arguments.runs, arguments.pretrained, arguments.resamples)
    print(write_summary(Results(arguments.results)), end="")
