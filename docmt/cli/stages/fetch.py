"""`docmt fetch`: make a model folder of a published translator."""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME_OR_FOLDER", help="such as google-t5/t5-small")
    add("--source-language", required=True, metavar="CODE")
    add("--target-language", required=True, metavar="CODE")
    add("--prompt", help="for a T5, what it reads before each sentence, such as 'translate German to English: '")
    add("--output", type=Path, required=True, metavar="DIR", help="the model folder to write")


def run(arguments: argparse.Namespace) -> None:
    from docmt.checkpoints.backbones import fetch_backbone

    languages = arguments.source_language, arguments.target_language
    fetch_backbone(arguments.name, *languages, arguments.output, arguments.prompt)
