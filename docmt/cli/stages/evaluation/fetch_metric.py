"""`docmt fetch-metric`: download the models that added metrics need."""

import argparse

from docmt.evaluation.metrics.base import blamed_on
from docmt.evaluation.settings import Scoring
from docmt.settings import from_argument


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--settings", required=True, help="the config's `scoring`: a YAML file, or YAML in braces")


def run(arguments: argparse.Namespace) -> None:
    scoring = from_argument(Scoring, arguments.settings)
    for metric in map(scoring.added, scoring.added_names):
        with blamed_on(metric.kind):
            metric.kind.fetch(metric.options)
