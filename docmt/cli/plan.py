import argparse
from pathlib import Path

from docmt.errors import DocmtError
from docmt.experiment.checks import load_config
from docmt.experiment.plan import describe_plan
from docmt.experiment.workflow_files import find_config, workflow_root
from docmt.settings import parse_yaml


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "targets", nargs="*", default=["all"], help="all (the default), tables, or a table's name"
    )
    parser.add_argument("--configfile", help="default: config.yaml here, or else the demo")
    parser.add_argument(
        "--config", nargs="+", default=[], metavar="KEY=VALUE", help="replaces top-level keys"
    )


def run(arguments: argparse.Namespace) -> int:
    default = Path("config.yaml") if Path("config.yaml").is_file() else workflow_root() / "config.yaml"
    path = find_config(arguments.configfile) if arguments.configfile else default
    content = parse_yaml(path.read_bytes(), str(path))
    if not isinstance(content, dict):
        raise DocmtError(f"{path}: a config is a mapping of keys, such as name, corpora and tasks.")
    for key, _, value in (pair.partition("=") for pair in arguments.config):
        content[key] = parse_yaml(value, f"--config {key}")
    text, ready = describe_plan(load_config(content, str(path)), arguments.targets)
    print(text)
    return 0 if ready else 1
