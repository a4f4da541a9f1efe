"""`docmt clean RESULTS`: delete the replaced models that an experiment keeps under previous/."""

import argparse
from pathlib import Path

from docmt.errors import DocmtError
from docmt.experiment.freshness import previous
from docmt.experiment.freshness.stamps import STAMPS
from docmt.files import remove


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, help="an experiment's folder, such as results/demo")
    parser.add_argument("-n", "--dry-run", action="store_true", help="only list what would be deleted")


def run(arguments: argparse.Namespace) -> None:
    root = arguments.results
    if not (root / STAMPS).is_dir():
        raise DocmtError(f"{root}: not the results folder of an experiment, such as results/demo.")
    # Only the dated folders go. The others hold models whose replacement has not finished.
    total, dated = 0.0, sorted((root / previous.PREVIOUS).glob(previous.DATES))
    for folder in dated:
        megabytes = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6
        print(f"{megabytes:10,.1f} MB  {folder.relative_to(root)}/{', '.join(previous.model_places(folder))}")
        total += megabytes
        if not arguments.dry_run:
            remove(folder)
    print(f"{'Would free' if arguments.dry_run else 'Freed'} {total:,.1f} MB.")
