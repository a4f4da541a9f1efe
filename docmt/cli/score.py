"""`docmt score`: every metric of one translation, from files in any corpus format."""

import argparse
import json
from typing import Any

from docmt.cli.arguments import add_hardware, hardware_for
from docmt.cli.convert import column
from docmt.cli.suite import add_suite_options, score_on_suite
from docmt.corpus.formats.base import FileRole
from docmt.corpus.spec import FORMATS
from docmt.errors import DocmtError
from docmt.evaluation.metrics.base import ADDED_METRICS
from docmt.evaluation.metrics.standard import load_metrics, measure
from docmt.evaluation.metrics.statistics import GENERATED_METRICS, STANDARD_METRICS, Statistics
from docmt.evaluation.plain_files import read_translations
from docmt.evaluation.settings import Scoring
from docmt.evaluation.significance import interval
from docmt.settings import from_argument, validate
from docmt.text.languages import normalise_language


def add_scoring_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    standard = parser.add_mutually_exclusive_group(required=True).add_argument
    standard("--ref", nargs="+", action="extend", metavar="FILE", help="references, in any corpus format")
    standard("--suite", help="in their place, the suite whose documents `docmt suite` wrote")
    add_suite_options(parser)
    add("--src", metavar="FILE", help="the source, for metrics that read it")
    add("--tokenized", action="store_true", help="the files are tokenised: score them as they stand")
    add("--bleu-tokenizer", metavar="NAME", help="sacreBLEU's, such as intl or flores200 (default: by language)")
    others = ", ".join([*ADDED_METRICS, "module.Class"])
    add("--metrics", nargs="+", metavar="NAME", help=f"of {', '.join(STANDARD_METRICS)} (the default), {others}")
    add("--settings", default="{}", help="the config's `scoring`: a YAML file, or YAML in braces")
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
    add_hardware(parser)


def _reading(chosen_format: str | None, name: str | int | None) -> dict[str, Any]:
    return {"format": chosen_format, "columns": None if name is None else {"target": name}}


def score_files(paths: list[str], arguments: argparse.Namespace) -> list[dict[str, Statistics]]:
    if arguments.suite:
        return score_on_suite(paths, arguments, _reading(arguments.hyp_format, arguments.hyp_column))
    if not arguments.lang:
        raise DocmtError("--ref needs the language of the references, such as --target-language de.")
    options = from_argument(Scoring, arguments.settings).model_dump()
    flags = {key: getattr(arguments, key) for key in ("meteor_home", "function_words", "bleu_tokenizer")}
    options |= {key: value for key, value in flags.items() if value is not None}
    if arguments.meteor_modules:
        options["meteor_modules"] = " ".join(arguments.meteor_modules).replace(",", " ").replace("+", " ").split()
    settings = validate(Scoring, options, "")
    language, lowercase = normalise_language(arguments.lang), arguments.lowercase
    reading: dict[FileRole, dict[str, Any]] = {
        "output": _reading(arguments.hyp_format, arguments.hyp_column),
        "reference": _reading(arguments.ref_format, arguments.ref_column),
    }
    translations = read_translations(
        paths, arguments.ref, arguments.lang, arguments.tokenized, arguments.encoding, reading, arguments.src
    )
    names = arguments.metrics or [*STANDARD_METRICS, *settings.added_names]
    if set(names) == {"dbleu"} and not translations[0].document_lengths:
        raise DocmtError(f"{arguments.ref[0]}: has no document breaks, which dbleu needs.")
    with hardware_for(names, settings, arguments):
        added = load_metrics(names, language, settings, arguments.device)
        casing = {"lowercase_words": lowercase, "lowercase_text": lowercase}
        return measure(
            translations, language, settings, metrics=names, added=added, skip_too_long=len(names) > 1, **casing
        )


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hyp", required=True, metavar="FILE", help="the output; - is standard input")
    add_scoring_options(parser)


def run(arguments: argparse.Namespace) -> None:
    [scores] = score_files([arguments.hyp], arguments)
    intervals = {metric: interval(one) for metric, one in scores.items() if metric in GENERATED_METRICS}
    if arguments.json:
        content = {
            metric: {"value": round(one.value, 4) if one.is_scored else None, "signature": one.signature}
            for metric, one in scores.items()
        }
        for metric, (low, high) in intervals.items():
            content[metric] |= {"low": round(low, 4), "high": round(high, 4)}
        print(json.dumps(content, indent=2))
        return
    width = max(9, *map(len, scores))
    for metric, one in scores.items():
        value = f"{one.value:.2f}" if one.is_scored else "–"
        bounds = "[{:.2f}, {:.2f}]  ".format(*intervals[metric]) if metric in intervals else ""
        print(f"{metric:<{width}} {value:>6}  {bounds}{one.signature}")
