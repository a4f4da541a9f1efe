"""`docmt report`: write the HTML report."""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, help="an experiment's folder, such as results/demo")


def run(arguments: argparse.Namespace) -> None:
    from docmt.reporting.html.report import write_report
    from docmt.reporting.results import Results

    print(write_report(Results(arguments.results)))
