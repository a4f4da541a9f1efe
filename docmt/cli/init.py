"""`docmt init [FILE]`: a commented config to start from."""

import argparse
import shlex
from pathlib import Path

from docmt.errors import DocmtError
from docmt.experiment.workflow_files import TEMPLATE
from docmt.files import write_text

DEFAULT = Path("config.yaml")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, default=DEFAULT, help="where to write it (default: %(default)s)")


def run(arguments: argparse.Namespace) -> None:
    path = arguments.file
    if path.exists() or path.is_symlink():
        raise DocmtError(f"{path}: exists already. Name another file: docmt init FILE")
    write_text(path, TEMPLATE.read_text(encoding="utf-8"))
    option = "" if path == DEFAULT else f" --configfile {shlex.quote(str(path))}"
    print(f"Wrote {path}. Fill in your corpora and languages, then: docmt run{option}")
