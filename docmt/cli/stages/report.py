"""`docmt report`: write the HTML report."""

import argparse

from docmt.cli.stages.arguments import add_results


def configure(parser: argparse.ArgumentParser) -> None:
    add_results(parser)


def run(arguments: argparse.Namespace) -> None:
    from docmt.reporting.html.report import write_report
    from docmt.reporting.results import Results

    print(write_report(Results(arguments.results)))
