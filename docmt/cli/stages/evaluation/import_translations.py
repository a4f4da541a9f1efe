"""`docmt import-translations`: store another tool's output, or the source itself, as a system's translations."""

import argparse
from pathlib import Path

from docmt.cli.stages.arguments import add_output_folder, add_splits, read_splits
from docmt.errors import DocmtError
from docmt.evaluation.imported import import_translations
from docmt.evaluation.settings import OutputFile
from docmt.settings import parse_yaml, validate
from docmt.text.languages import normalise_language


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--translations", default="{}", metavar="YAML", help="{SPLIT: FILE}; without it, the source is copied")
    add("--target-language", required=True, metavar="CODE")
    add("--data-root", type=Path, default=".", help="where relative paths start")
    add_splits(parser)
    add_output_folder(parser)


def run(arguments: argparse.Namespace) -> None:
    given, splits = parse_yaml(arguments.translations, "--translations"), read_splits(arguments)
    if not isinstance(given, dict) or (given and given.keys() != splits.keys()):
        raise DocmtError(f"--translations: expected {{SPLIT: FILE}} for each of {', '.join(splits)}.")
    files = {split: validate(OutputFile, file, f"--translations: {split}") for split, file in given.items()}
    language = arguments.target_language
    normalise_language(language)  # only to check it: a variety chooses among a table's columns
    import_translations(files, splits, arguments.pretokenized, language, arguments.data_root, arguments.output)
