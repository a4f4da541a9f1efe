"""`docmt evaluate`: score one model's translations of a task's dev and test sets."""

import argparse
import logging
from pathlib import Path

from docmt.cli.arguments import add_hardware, hardware_for
from docmt.cli.stages.arguments import add_output_folder, add_splits, read_splits
from docmt.evaluation.metrics.statistics import STANDARD_METRICS, save_statistics
from docmt.evaluation.run import evaluate_run
from docmt.evaluation.settings import Scoring
from docmt.settings import from_argument
from docmt.text.languages import normalise_language
from docmt.text.moses_bpe import load_text_model


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--translations", type=Path, required=True, metavar="DIR", help="the output of `docmt decode`")
    add_splits(parser)
    add_output_folder(parser)
    target = parser.add_mutually_exclusive_group(required=True).add_argument
    target("--text-model", type=Path, metavar="DIR", help="the target language's tokenizer")
    target("--target-language", metavar="CODE", help="in its place, for a task without training data")
    add("--metrics", nargs="+", metavar="NAME", help="default: the standard five, and those of the settings")
    add_hardware(parser)
    add("--settings", default="{}", metavar="JSON", help="the config's `scoring`, inline or as a YAML file")


def run(arguments: argparse.Namespace) -> None:
    references = read_splits(arguments)
    settings = from_argument(Scoring, arguments.settings)
    names, tokenized = arguments.metrics or [*STANDARD_METRICS, *settings.added_names], arguments.pretokenized
    folder = arguments.text_model
    model = load_text_model(folder, "target") if folder else normalise_language(arguments.target_language)
    with hardware_for(names, settings, arguments):
        splits = evaluate_run(arguments.translations, references, model, tokenized, settings, names, arguments.device)
    save_statistics(arguments.output, splits)
    log = logging.getLogger(__name__)
    for split, scores in splits.items():
        values = [f"{metric} {one.value:.2f}" for metric, one in scores.items() if one.is_scored]
        log.info("%s: %s", split, ", ".join(values) or "no score")
    if not splits:
        log.warning("The model diverged, so it has no scores.")
