"""`docmt score`: every metric of one translation, from plain files."""

import argparse
import json

from docmt.evaluation.metrics import measure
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
        help="references; blank lines part documents",
    )
    add("--lang", required=True, metavar="CODE", help="the language of the translations, such as de")
    add("--tokenized", action="store_true", help="the files are tokenised: score them as they stand")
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


def score_files(paths: list[str], arguments: argparse.Namespace) -> list[dict[str, Statistics]]:
    options = {key: getattr(arguments, key) for key in ("meteor_home", "function_words")}
    if arguments.meteor_modules:
        options["meteor_modules"] = " ".join(arguments.meteor_modules).replace(",", " ").replace("+", " ").split()
    settings = validate(Scoring, options, "")
    language, lowercase = normalise_language(arguments.lang), arguments.lowercase
    translations = read_translations(paths, arguments.ref, language, arguments.tokenized, arguments.encoding)
    return measure(translations, language, settings, lowercase_words=lowercase, lowercase_text=lowercase)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hyp", required=True, metavar="FILE", help="a sentence a line; - is standard input")
    add_scoring_options(parser)


def run(arguments: argparse.Namespace) -> None:
    [scores] = score_files([arguments.hyp], arguments)
    if arguments.json:
        content = {metric: {"value": round(one.value, 4), "signature": one.signature} for metric, one in scores.items()}
        print(json.dumps(content, indent=2))
        return
    for metric, one in scores.items():
        print(f"{metric:<9} {one.value:6.2f}  {one.signature}")
