"""`docmt suite`: write a suite's documents for any tool to translate. `docmt score --suite` takes what comes back."""

import argparse
import json
import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

from docmt.corpus.download import fetch
from docmt.corpus.spec import CorpusSpec
from docmt.errors import DocmtError
from docmt.evaluation.metrics.statistics import Statistics
from docmt.evaluation.plain_files import warn_of_blanks
from docmt.evaluation.scored_files import read_scored_file
from docmt.evaluation.suites import ctxpro
from docmt.evaluation.suites.catalogue import locate_suite
from docmt.evaluation.suites.items import Suite
from docmt.evaluation.suites.outputs import read_answers, suite_documents, unrelated_item
from docmt.evaluation.suites.own_context import own_context_scores
from docmt.evaluation.suites.readers import PUBLIC, TESTBED, load_suite
from docmt.files import write_text
from docmt.settings import validate
from docmt.text.languages import normalise_language

log = logging.getLogger(__name__)


def add_suite_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--target-language", "--lang", dest="lang", metavar="CODE", help="such as de; most suites know theirs")
    add("--source-language", metavar="CODE", help="of a suite (default: its own, or en)")
    add("--suites-root", type=Path, metavar="DIR", help="copies of the suites; others are fetched into downloads/")


def _open(arguments: argparse.Namespace) -> tuple[Suite, str, str]:
    """The suite, and its two languages."""
    name = arguments.suite
    if name in TESTBED:
        raise DocmtError(f"{name} is generated for each experiment. Give its file: results/NAME/testbed/{name}.jsonl.")
    own = PUBLIC[name].languages if name in PUBLIC else ctxpro.languages_of(Path(name)) or ("en", None)
    if not (target := arguments.lang or own[1]):
        raise DocmtError(f"{name}: say which language it is to be translated into, such as --target-language de.")
    source, target = normalise_language(arguments.source_language or own[0]), normalise_language(target)
    cache = Path("downloads")
    location = locate_suite(
        name, source, target, data_root=Path(), suites_root=arguments.suites_root, testbed=Path(), cache=cache
    )
    for download in location.downloads:
        if not download.path(cache).is_file():
            fetch(download, download.path(cache))
    return load_suite(location.name, location.path, source, target), source, target


def score_on_suite(
    paths: list[str], arguments: argparse.Namespace, reading: dict[str, Any]
) -> list[dict[str, Statistics]]:
    """The scores of each file. `reading` holds corpus settings, such as `format`."""
    if arguments.metrics:
        raise DocmtError("--metrics does not apply to --suite, which has a score of its own.")
    (suite, source, target), scores = _open(arguments), []
    for path in paths:
        spec = validate(CorpusSpec, {"source": path, "encoding": arguments.encoding, **reading}, "")
        answers = read_answers(read_scored_file(spec, target, "output"), suite, source, target)
        warn_of_blanks(path, [answer.sentence for answer in answers])
        if number := unrelated_item(suite, answers):
            log.warning("%s: from about item %d, this does not look like a translation of this suite.", path, number)
        scores.append(own_context_scores(suite, dict(enumerate(answers)), target))
    return scores


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("suite", help="a name, such as contrapro or ctxpro-gender, or a file")
    add_suite_options(parser)
    add(
        "--format",
        choices=["lines", "paragraphs", "jsonl"],
        default="lines",
        help="a sentence on each line and a blank line between documents; a document on each line; or a corpus",
    )
    add("--output", type=Path, metavar="FILE", help="default: stdout")


def run(arguments: argparse.Namespace) -> None:
    documents = suite_documents(_open(arguments)[0])
    if arguments.format == "lines":
        text = "\n\n".join("\n".join(document.source) for document in documents)
    elif arguments.format == "paragraphs":
        text = "\n".join(" ".join(document.source) for document in documents)
    else:
        text = "\n".join(json.dumps(asdict(document), ensure_ascii=False) for document in documents)
    if arguments.output:
        write_text(arguments.output, text + "\n")
    else:
        print(text)
