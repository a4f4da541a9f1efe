"""`docmt plan [TARGET ...]`: list the missing inputs, and the runs that a target needs."""

import argparse
from pathlib import Path

from docmt.experiment.plan import describe_plan
from docmt.experiment.workflow_files import find_config, workflow_root
from docmt.settings import merged, parse_yaml, read_yaml


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("targets", nargs="*", default=["all"], help="all (the default), tables, or a table's name")
    parser.add_argument("--configfile", help="default: config.yaml here, or else the demo")
    parser.add_argument("--config", nargs="+", default=[], metavar="KEY=VALUE", help="changes to the config")


def run(arguments: argparse.Namespace) -> int:
    default = Path("config.yaml") if Path("config.yaml").is_file() else workflow_root() / "config.yaml"
    path = find_config(arguments.configfile) if arguments.configfile else default
    content = read_yaml(path)
    for key, _, value in (pair.partition("=") for pair in arguments.config):
        content = merged(content, {key: parse_yaml(value, f"--config {key}")})
    text, ready = describe_plan(content, str(path), arguments.targets)
    print(text)
    return 0 if ready else 1
