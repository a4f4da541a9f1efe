"""`docmt fetch-bert`: copy a BERT checkpoint into a folder."""

import argparse
import logging
from pathlib import Path

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME_OR_FOLDER", help="such as google-bert/bert-base-chinese")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="folder to write")


def run(arguments: argparse.Namespace) -> None:
    from docmt.checkpoints.bert import fetch_bert

    if fetch_bert(arguments.name, arguments.output):
        logger.warning("%s has no masked-language-model layer, so that starts at random.", arguments.name)
    logger.info("Wrote %s", arguments.output)
