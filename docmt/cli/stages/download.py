"""`docmt download`: fetch a file and check it."""

import argparse
from pathlib import Path

from docmt.corpus.download import Download, check_checksum, fetch
from docmt.errors import DocmtError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL")
    parser.add_argument("--output", type=Path, required=True, metavar="PATH", help="the file to write")
    parser.add_argument("--checksum", metavar="ALGORITHM:HEX", help="default: that of the first download")


def run(arguments: argparse.Namespace) -> None:
    try:
        checksum = check_checksum(arguments.checksum) if arguments.checksum else None
    except ValueError as error:
        raise DocmtError(f"--checksum: {error}") from None
    fetch(Download(arguments.url, checksum), arguments.output)
