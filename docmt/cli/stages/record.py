"""`docmt record`: save the resolved config, and the versions of the packages."""

import argparse
from pathlib import Path

from docmt.experiment.config.schema import Config
from docmt.experiment.record import write_experiment_record
from docmt.settings import from_argument


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", help="a YAML file, or YAML in braces")
    parser.add_argument("--output", type=Path, required=True, help="the experiment's results folder")


def run(arguments: argparse.Namespace) -> None:
    write_experiment_record(from_argument(Config, arguments.config), arguments.output)
