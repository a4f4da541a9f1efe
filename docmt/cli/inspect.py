"""`docmt inspect`: show a corpus's format, counts and problems."""

import argparse
import json
from typing import Any

from docmt.cli.convert import add_corpus_arguments, corpus_reader
from docmt.corpus.summary import summarise
from docmt.errors import DocmtError

_LENGTHS = {
    "document_sentences": "sentences a document",
    "source_words": "words a source sentence",
    "target_words": "words a target sentence",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    summary = summarise(corpus_reader(arguments))
    if arguments.json:
        print(json.dumps(summary, indent=2, ensure_ascii=False))
    elif not summary["error"]:
        _show(summary)
    if summary["error"]:
        raise DocmtError(summary["error"])


def _show(summary: dict[str, Any]) -> None:
    rows = [("format", summary["format"])]
    rows += [(name, f"{summary[name]:,}") for name in ("documents", "sentences", "references")]
    for name, spread in summary["lengths"].items():
        rows.append((_LENGTHS[name], ", ".join(f"{key} {value}" for key, value in spread.items())))
    rows += [("problem", problem) for problem in summary["problems"]] or [("problems", "none")]
    for label, value in rows:
        print(f"{label:<25}{value}")
