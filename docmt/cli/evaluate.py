"""`docmt evaluate`: score one model's translations of a task's dev and test sets."""

import argparse
import logging
from pathlib import Path

from docmt.errors import DocmtError, suggest
from docmt.evaluation.run import evaluate_run
from docmt.evaluation.settings import Scoring
from docmt.evaluation.statistics import save_statistics
from docmt.settings import from_argument


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--translations", type=Path, required=True, metavar="DIR", help="the output of `docmt decode`")
    add(
        "--references",
        nargs="+",
        action="extend",
        required=True,
        metavar="SPLIT=FILE",
        help="documents as JSON Lines",
    )
    add("--text-model", type=Path, required=True, metavar="DIR", help="the target language's text model")
    add("--output", type=Path, required=True, metavar="DIR", help="folder for scores.csv and the statistics")
    add(
        "--pretokenized",
        nargs="*",
        action="extend",
        default=[],
        metavar="SPLIT",
        help="splits that came tokenised",
    )
    add("--settings", default="{}", metavar="JSON", help="the config's `scoring`, inline or as a YAML file")


def run(arguments: argparse.Namespace) -> None:
    references: dict[str, Path] = {}
    for given in arguments.references:
        split, _, path = given.partition("=")
        if not split or not path or split in references:
            raise DocmtError(f"--references: expected SPLIT=FILE, with each split once, but found {given!r}.")
        references[split] = Path(path)
    for split in arguments.pretokenized:
        if split not in references:
            raise DocmtError(f"--pretokenized: {split!r} is not among the references. {suggest(split, references)}")
    settings = from_argument(Scoring, arguments.settings)
    splits = evaluate_run(arguments.translations, references, arguments.text_model, arguments.pretokenized, settings)
    save_statistics(arguments.output, splits)
    log = logging.getLogger(__name__)
    for split, scores in splits.items():
        log.info("%s: %s", split, ", ".join(f"{metric} {one.value:.2f}" for metric, one in scores.items()))
    if not splits:
        log.warning("The model diverged, so it has no scores.")
