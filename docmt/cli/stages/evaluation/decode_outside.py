"""`docmt decode-outside`: translate a task's test sets with a chat model, or another translator as it is."""

import argparse

from docmt.cli.arguments import add_hardware, hardware
from docmt.cli.stages.arguments import add_output_folder, add_splits, read_splits
from docmt.decoding.settings import Search
from docmt.settings import from_argument
from docmt.systems.settings import TranslatorSettings


def add_translator(parser: argparse.ArgumentParser, required: bool) -> None:
    add = parser.add_argument
    add("--translator", required=required, metavar="YAML", help="the config's `translator`, such as {model: NAME}")
    add("--settings", default="{}", help="the config's `decoding`: a YAML file, or YAML in braces")
    add("--source-language", required=True, metavar="CODE")
    add("--target-language", required=True, metavar="CODE")
    add_output_folder(parser)
    add_hardware(parser)


def configure(parser: argparse.ArgumentParser) -> None:
    add_translator(parser, required=True)
    add_splits(parser)


def run(arguments: argparse.Namespace) -> None:
    from docmt.evaluation.outside import decode_outside
    from docmt.systems.opening import open_system

    settings = from_argument(TranslatorSettings, arguments.translator)
    search = from_argument(Search, arguments.settings)
    with hardware(arguments):
        system = open_system(settings, arguments.source_language, arguments.target_language, search, arguments.device)
        decode_outside(system, read_splits(arguments), arguments.output)
