"""`docmt table`: write one table or figure."""

import argparse
from pathlib import Path

from docmt.reporting.tables.catalogue import TABLES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, help="an experiment's folder, such as results/demo")
    parser.add_argument("name", help=f"one of {', '.join(TABLES)}")


def run(arguments: argparse.Namespace) -> None:
    from docmt.reporting.results import Results
    from docmt.reporting.tables.output import write_table

    print(*write_table(Results(arguments.results), arguments.name), sep="\n")
