"""The peak memory of one update at the papers' sizes, and how an update grows with an uncut document.

python benchmarks/memory.py paper     # every model, 4,096 target tokens, no accumulation; fails above 12 GB
python benchmarks/memory.py growth    # PGC4NMT and SAN, `small`, on documents of 3, 30 and 120 sentences
"""

import argparse
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from harness import Figures, alternate, isolated, parser_for, report
from train import Updater, plan_updates
from workload import SIZES, VOCABULARY, Text, add_arguments, build, load_text, peak_megabytes, set_up, wait_for

from docmt.models import MODELS
from docmt.models.base import Model
from docmt.models.batches import TranslationExamples
from docmt.training.data.examples import Examples

LIMIT_MB = 12_000
PAPER_VOCABULARY, PAPER_TOKENS = 30_000, 4096
LENGTHS = (3, 30, 120)
# The largest system of Li et al.: all of BERT-base, 512 pieces of context, every switch.
BERT = {
    "options": {"layers": "all", "context": "document", "mlm": True}
    | dict.fromkeys(("segments", "reversed_positions", "context_mask"), True),
    "encoder": {"vocab_size": PAPER_VOCABULARY, "cls": 2, "sep": 3, "mask": 4, "special": [0, 1, 2, 3, 4]},
}


def one_update(model: Model, examples: Examples, units: np.ndarray, precision: str, warm_up: bool) -> Figures:
    update = Updater(model, examples, precision)
    if warm_up:
        update(units)
    else:  # the optimiser's state must exist, as it does in every update but the first
        for parameter in model.parameters():
            parameter.grad = torch.zeros_like(parameter)
        update.optimizer.step(0, 0)
    wait_for(model.device)
    start = time.perf_counter()
    tokens = update(units)
    wait_for(model.device)
    return {"tokens": tokens, "seconds": time.perf_counter() - start, "peak_mb": peak_megabytes(model.device)}


def at_paper_size(name: str, text: Text, arguments: argparse.Namespace) -> Figures:
    model = build(name, SIZES["base"], PAPER_VOCABULARY, arguments, **(BERT if name == "bert" else {}))
    examples, updates = plan_updates(model, text, "own", PAPER_TOKENS)
    full = [units for units in updates if examples.sizes[units].sum() >= PAPER_TOKENS]
    units = min(full, key=lambda units: examples.sizes[units].sum())
    return one_update(model, examples, units, arguments.precision, warm_up=False)


def by_length(name: str, length: int, text: Text, arguments: argparse.Namespace) -> Figures:
    """The same sentences each time, so only the length of their documents differs."""
    size = SIZES["small"].model_copy(update={"max_sentences": length})
    model, starts = build(name, size, text.vocabulary, arguments), np.arange(0, max(LENGTHS) + 1, length)
    source, target = (replace(store, document_offsets=starts) for store in (text.source, text.target))
    examples = TranslationExamples(model, source, target, source.pieces(length))
    return one_update(model, examples, np.arange(len(starts) - 1), arguments.precision, warm_up=True)


def main() -> int:
    parser = parser_for(__doc__)
    add_arguments(parser)
    parser.add_argument("what", choices=["paper", "growth"])
    parser.add_argument("--models", nargs="+", choices=list(MODELS))
    parser.set_defaults(rounds=1)
    arguments = parser.parse_args()
    setting = set_up(arguments)
    if arguments.what == "paper":
        text = isolated(load_text, arguments, PAPER_VOCABULARY)
        cases = {name: partial(isolated, at_paper_size, name, text, arguments) for name in arguments.models or MODELS}
    else:
        text = isolated(load_text, arguments, VOCABULARY["small"])
        cases = {
            f"{name}_{length}": partial(isolated, by_length, name, length, text, arguments)
            for name in arguments.models or ("pgc4nmt", "san")
            for length in LENGTHS
        }
    summary = alternate(cases, arguments.rounds)
    report(arguments, summary, {}, setting)
    return int(any(figures["peak_mb"]["max"] > LIMIT_MB for figures in summary.values()))


if __name__ == "__main__":
    sys.exit(main())
