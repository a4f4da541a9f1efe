"""`docmt convert`: print a corpus as JSON Lines."""

import argparse
import sys
from pathlib import Path
from typing import Any

from docmt.corpus.jsonl import document_line, write_documents
from docmt.corpus.reader import CorpusReader
from docmt.corpus.spec import FORMATS, CorpusSpec
from docmt.errors import DocmtError
from docmt.settings import validate


def add_corpus_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help="a file, folder, quoted glob, URL, ARCHIVE::MEMBER, or - for stdin")
    add("target", metavar="TARGET", nargs="*", help="its translation; several files are several references")
    add("--documents", metavar="FILE", help="an index: start lines, an id a line, or OPUS .ids")
    add("--format", choices=FORMATS, metavar="NAME", help=f"skip detection: {', '.join(FORMATS)}")
    add("--target-format", choices=FORMATS, metavar="NAME", help="if the target's differs")
    add("--encoding", metavar="NAME", help="default: UTF-8, or what a byte order mark says")
    add("--target-encoding", metavar="NAME", help="if the target's differs")
    add("--columns", nargs="+", action="extend", metavar="KEY=NAME", help="a table's source, target or document")
    add("--empty-sentences", action="store_true", help="a line blank on one side is a missing sentence")
    add("--max-documents", type=int, metavar="N", help="read only the first N")
    add("--source-language", metavar="CODE", help="for choosing sides, and splitting Gigaword")
    add("--target-language", metavar="CODE", help="for choosing the translations")
    add("--downloads", type=Path, default=Path("downloads"), metavar="DIR", help="the cache for URLs")


def column(name: str) -> str | int:
    return int(name) if name.isdecimal() else name


def _columns(pairs: list[str]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for key, mark, name in (pair.partition("=") for pair in pairs):
        if not mark:
            raise DocmtError(f"--columns: {key!r} should have the form source=NAME, target=NAME or document=NAME.")
        columns[key] = [*columns.get(key, []), column(name)] if key == "target" else column(name)
    return columns


def corpus_reader(arguments: argparse.Namespace) -> CorpusReader:
    settings = {key: value for key, value in vars(arguments).items() if key in CorpusSpec.model_fields}
    settings["columns"] = arguments.columns and _columns(arguments.columns)
    spec = validate(CorpusSpec, settings | {"target": arguments.target or None}, "")
    return CorpusReader(spec, Path(), arguments.downloads, arguments.source_language, arguments.target_language)


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    parser.add_argument("--output", type=Path, metavar="FILE", help="write here (.gz compresses), all or nothing")


def run(arguments: argparse.Namespace) -> None:
    reader = corpus_reader(arguments)
    if arguments.output is None:
        sys.stdout.writelines(map(document_line, reader.documents()))
        return
    inputs = reader.spec.local_files(reader.data_root, reader.cache)
    if arguments.output.is_dir() or arguments.output.resolve() in map(Path.resolve, inputs):
        raise DocmtError(f"{arguments.output}: is a folder or one of the inputs. Choose another file.")
    write_documents(arguments.output, reader.documents())
