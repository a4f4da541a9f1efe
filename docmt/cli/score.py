"""`docmt score`: every metric of one translation, from files in any corpus format."""

import argparse
import json
from typing import Any

from docmt.cli.convert import column
from docmt.corpus.formats.base import Role
from docmt.corpus.spec import FORMATS
from docmt.errors import DocmtError
from docmt.evaluation.metrics import METRICS, measure
from docmt.evaluation.plain_files import read_translations
from docmt.evaluation.settings import Scoring
from docmt.evaluation.statistics import Statistics
from docmt.settings import validate
from docmt.text.languages import normalise_language


def add_scoring_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--ref",
        nargs="+",
        action="extend",
        required=True,
        metavar="FILE",
        help="references, in any corpus format",
    )
    add("--lang", required=True, metavar="CODE", help="the language of the translations, such as de")
    add("--tokenized", action="store_true", help="the files are tokenised: score them as they stand")
    add("--tokenize", metavar="NAME", help="sacreBLEU's tokeniser, such as intl or flores200 (default: by language)")
    add("--metrics", nargs="+", choices=METRICS, default=METRICS, metavar="NAME", help=f"of {', '.join(METRICS)}")
    for side, files in (("hyp", "outputs"), ("ref", "references")):
        add(f"--{side}-format", choices=FORMATS, metavar="NAME", help=f"skip detection for the {files}")
        add(f"--{side}-column", type=column, metavar="NAME", help=f"the column of a table that holds the {files}")
    add("--lowercase", action="store_true", help="ignore case")
    add("--encoding", metavar="NAME", help="of files that are not UTF-8 and have no byte order mark")
    add("--meteor-home", metavar="DIR", help="an unpacked Meteor 1.5 release, for synonyms and paraphrases")
    add(
        "--meteor-modules",
        nargs="+",
        metavar="MODULE",
        help="of exact, stem, synonym, paraphrase (default: all that can run)",
    )
    add(
        "--function-words",
        metavar="LIST",
        help="english, target, frequent or a file (default: english with --meteor-home, else frequent)",
    )
    add("--json", action="store_true", help="print JSON")


def _reading(chosen_format: str | None, name: str | int | None) -> dict[str, Any]:
    return {"format": chosen_format, "columns": None if name is None else {"target": name}}


def score_files(paths: list[str], arguments: argparse.Namespace) -> list[dict[str, Statistics]]:
    options = {key: getattr(arguments, key) for key in ("meteor_home", "function_words", "tokenize")}
    if arguments.meteor_modules:
        options["meteor_modules"] = " ".join(arguments.meteor_modules).replace(",", " ").replace("+", " ").split()
    settings = validate(Scoring, options, "")
    language, lowercase = normalise_language(arguments.lang), arguments.lowercase
    reading: dict[Role, dict[str, Any]] = {
        "output": _reading(arguments.hyp_format, arguments.hyp_column),
        "reference": _reading(arguments.ref_format, arguments.ref_column),
    }
    translations = read_translations(paths, arguments.ref, language, arguments.tokenized, arguments.encoding, reading)
    if set(arguments.metrics) == {"dbleu"} and not translations[0].document_lengths:
        raise DocmtError(f"{arguments.ref[0]}: has no document breaks, which dbleu needs.")
    return measure(
        translations, language, settings, lowercase_words=lowercase, lowercase_text=lowercase, metrics=arguments.metrics
    )


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hyp", required=True, metavar="FILE", help="the output; - is standard input")
    add_scoring_options(parser)


def run(arguments: argparse.Namespace) -> None:
    [scores] = score_files([arguments.hyp], arguments)
    if arguments.json:
        content = {metric: {"value": round(one.value, 4), "signature": one.signature} for metric, one in scores.items()}
        print(json.dumps(content, indent=2))
        return
    for metric, one in scores.items():
        print(f"{metric:<9} {one.value:6.2f}  {one.signature}")
