"""`docmt table`: write one table or figure."""

import argparse

from docmt.cli.stages.arguments import add_results
from docmt.reporting.tables.catalogue import TABLES


def configure(parser: argparse.ArgumentParser) -> None:
    add_results(parser)
    parser.add_argument("name", help=f"one of {', '.join(TABLES)}")


def run(arguments: argparse.Namespace) -> None:
    from docmt.reporting.results import Results
    from docmt.reporting.tables.output import write_table

    print(*write_table(Results(arguments.results), arguments.name), sep="\n")
