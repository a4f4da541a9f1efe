"""`docmt probe-outside`: the suite scores of a translator that docmt does not train, or of another tool's files."""

import argparse
from pathlib import Path

from docmt.cli.arguments import hardware, natural
from docmt.cli.stages.arguments import named_files
from docmt.cli.stages.evaluation.decode_outside import add_translator
from docmt.decoding.settings import Search
from docmt.errors import DocmtError
from docmt.evaluation.settings import OutputFile
from docmt.evaluation.suites.readers import load_suite
from docmt.settings import from_argument, parse_yaml, validate
from docmt.systems.settings import TranslatorSettings
from docmt.text.languages import normalise_language


def configure(parser: argparse.ArgumentParser) -> None:
    add_translator(parser, required=False)
    add = parser.add_argument
    add("--suites", nargs="+", required=True, metavar="NAME=FILE")
    add("--translations", default="{}", metavar="YAML", help="{SUITE: FILE}; with no translator either, a copy")
    add("--data-root", type=Path, default=".", help="where those files' relative paths start")
    add("--generated-items", type=natural, default=0, help="items of each suite to judge (default: all)")


def run(arguments: argparse.Namespace) -> None:
    from docmt.evaluation.outside import probe_files, probe_translator
    from docmt.systems.opening import load

    source, target = arguments.source_language, arguments.target_language
    languages = normalise_language(source), normalise_language(target)
    paths, size = named_files(arguments.suites, "--suites"), arguments.generated_items
    suites = [load_suite(name, path, *languages) for name, path in paths.items()]
    if arguments.translator:
        settings = from_argument(TranslatorSettings, arguments.translator)
        search = from_argument(Search, arguments.settings)
        with hardware(arguments):
            probe_translator(load(settings, source, target, arguments.device), search, suites, size, arguments.output)
        return
    given = parse_yaml(arguments.translations, "--translations")
    if not isinstance(given, dict) or (given and given.keys() != paths.keys()):
        raise DocmtError(f"--translations: expected {{SUITE: FILE}} for each of {', '.join(paths)}.")
    files = {name: validate(OutputFile, file, f"--translations: {name}") for name, file in given.items()}
    probe_files(files, suites, languages, arguments.data_root, size, arguments.output)
