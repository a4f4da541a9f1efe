"""Training speed in real target tokens a second, beside Eole on the same text, sizes and threads.

    python benchmarks/train.py --json
    python benchmarks/train.py --device cuda --random-text --pretraining

An update is all of it: making the batch, both passes and Adam. Each case first makes one that is not timed.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch
from harness import Figures, alternate, isolated, parser_for, peer_python, ratios_of, report
from peers import eole_training
from torch.utils.flop_counter import FlopCounterMode
from workload import (
    SENTENCES,
    SIZES,
    VOCABULARY,
    Text,
    add_arguments,
    build,
    load_text,
    peak_megabytes,
    set_up,
    wait_for,
)

from docmt.models.base import Model
from docmt.models.batches import TranslationExamples, cut, units_of
from docmt.nn.device import choose_device, tune_process, uses_bf16
from docmt.training.data.examples import Examples, PretrainingExamples, Shuffled
from docmt.training.optimizer import Optimizer
from docmt.training.parallel import Gradients, ProcessGroup
from docmt.training.settings import Noise, Schedule

CONTEXT_MODELS = ("doct", "han", "san", "mcn", "pgc4nmt")
RATIOS = {
    "train_small": (["small"], ["eole_small"]),
    "train_base": (["base"], ["eole_base"]),
    "train_documents": (["small_documents"], ["small_sorted"]),
    "train_context": (CONTEXT_MODELS, ["eole_small"]),
}
# Case -> model, size, and what its batches hold.
CASES = {
    "small": ("transformer", "small", "own"),
    "small_sorted": ("transformer", "small", "sorted"),
    "small_documents": ("transformer", "small", "documents"),
    **{name: (name, "small", "own") for name in CONTEXT_MODELS},
    "base": ("transformer", "base", "own"),
}
PRETRAINING = {"pretraining": ("pgc4nmt", "base", "pgc")}
PRETRAINING_TOKENS = 8192


def plan_updates(model: Model, text: Text, batches: str, tokens: int) -> tuple[Examples, list[np.ndarray]]:
    if batches == "pgc":
        instances = PretrainingExamples(text.source, text.source.pieces(SENTENCES), Noise(), text.vocabulary, seed=0)
        return instances, Shuffled(instances, tokens, seed=0)[0]
    units = text.source.pieces(SENTENCES) if batches == "documents" else units_of(model, text.source)
    examples = TranslationExamples(model, text.source, text.target, units)
    if batches != "sorted":
        return examples, Shuffled(examples, tokens, seed=0)[0]
    updates = cut(np.argsort(examples.sizes, kind="stable"), examples.sizes, tokens)
    return examples, [updates[index] for index in np.random.default_rng(0).permutation(len(updates))]


class Updater:
    """The updates of the training loop, without its validation and saving."""

    def __init__(self, model: Model, examples: Examples, precision: str) -> None:
        schedule = Schedule(precision=precision)
        self.model, self.examples, self.sizes = model.train(), examples, examples.sizes
        self.gradients, self.optimizer = Gradients(model, schedule, ProcessGroup()), Optimizer(model, schedule, ())

    def __call__(self, units: np.ndarray, following: np.ndarray | None = None) -> int:
        if following is not None:
            self.gradients.prefetch(self.examples, following, self.sizes[following], 0)
        self.gradients.accumulate(self.examples, units, self.sizes[units], 0)
        self.optimizer.step(1e-4, 0)
        return int(self.sizes[units].sum())


def time_ours(case: Sequence[str], text: Text, arguments: argparse.Namespace, batch_tokens: int) -> Figures:
    name, size, batches = case
    model = build(name, SIZES[size], text.vocabulary, arguments)
    examples, updates = plan_updates(model, text, batches, batch_tokens)
    update = Updater(model, examples, arguments.precision)
    with FlopCounterMode(display=False) as counter:
        warm_up_tokens = update(updates[0], updates[1])
    wait_for(model.device)
    tokens, start = 0, time.perf_counter()
    pairs = zip(islice(cycle(updates), 1, None), islice(cycle(updates), 2, None), strict=True)
    for count, (units, following) in enumerate(pairs, 1):
        tokens += update(units, following)
        if count > 1 and time.perf_counter() - start >= arguments.seconds:
            break
    wait_for(model.device)
    speed = tokens / (time.perf_counter() - start)
    gflops = speed * counter.get_total_flops() / warm_up_tokens / 1e9
    return {"tokens_per_second": speed, "gflops": gflops, "peak_mb": peak_megabytes(model.device)}


def time_ceiling(arguments: argparse.Namespace) -> Figures:
    """The speed of one large matrix product, over and over."""
    tune_process(arguments.threads)
    device = choose_device(arguments.device)
    side, repeats = (8192, 200) if device.type == "cuda" else (2048, 10)
    dtype = torch.bfloat16 if uses_bf16(device, arguments.precision) else torch.float32
    matrix = torch.randn(side, side, device=device, dtype=dtype)
    product = matrix @ matrix
    wait_for(device)
    start = time.perf_counter()
    for _ in range(repeats):
        torch.mm(matrix, matrix, out=product)
    wait_for(device)
    return {"gflops": repeats * 2 * side**3 / (time.perf_counter() - start) / 1e9}


def main() -> None:
    parser = parser_for(__doc__)
    add_arguments(parser)
    parser.add_argument("--batch-tokens", type=int, default=4096)
    parser.add_argument("--seconds", type=float, default=8, help="of each of our cases, and two updates at least")
    parser.add_argument("--only", nargs="+", choices=[*CASES, *PRETRAINING], help="of our cases")
    parser.add_argument("--pretraining", action="store_true", help="also time PGC at the paper's size")
    parser.add_argument("--no-peers", action="store_true", help="implied on a GPU")
    arguments = parser.parse_args()
    setting = set_up(arguments)
    known = CASES | PRETRAINING
    ours = {name: known[name] for name in arguments.only or (known if arguments.pretraining else CASES)}
    texts = {size: isolated(load_text, arguments, VOCABULARY[size]) for size in {case[1] for case in ours.values()}}

    with tempfile.TemporaryDirectory() as scratch:
        cases = {"ceiling": partial(isolated, time_ceiling, arguments)}
        for name, case in ours.items():
            tokens = PRETRAINING_TOKENS if name in PRETRAINING else arguments.batch_tokens
            cases[name] = partial(isolated, time_ours, case, texts[case[1]], arguments, tokens)
            if name in SIZES and setting["device"] == "cpu" and not arguments.no_peers:
                folder = Path(scratch, name)
                eole_training.write_task(folder, texts[name], SIZES[name], arguments.batch_tokens, setting["precision"])
                cases[f"eole_{name}"] = partial(eole_training.measure, peer_python(), folder, arguments.threads)
        summary = alternate(cases, arguments.rounds)
    ratios = ratios_of(summary, "tokens_per_second", RATIOS)
    shares = ratios_of(summary, "gflops", {f"ceiling_share_{name}": ([name], ["ceiling"]) for name in ours})
    report(arguments, summary, ratios | shares, setting | {"batch_tokens": arguments.batch_tokens})


if __name__ == "__main__":
    main()
