"""t5-small on real text: search beside CTranslate2 and transformers, and fine-tuning beside transformers.

    python benchmarks/t5.py --json
    python benchmarks/t5.py --only fp32 int8 fast --sentences 2000 --rounds 1    # what speed costs in BLEU

Every search gets the same pieces, beam and length limit, and no length penalty. Tokenising is not timed.
`decode_t5` is for `--engine ctranslate2`, and `decode_t5_own` for our own search. `start_t5` times whole commands.
"""

import argparse
import json
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from harness import (
    ROOT,
    Figures,
    alternate,
    find_corpus,
    isolated,
    parser_for,
    peer_python,
    ratios_of,
    report,
    run_measured,
    run_peer,
    use_cores,
)
from peers import transformers_published
from sacrebleu import corpus_bleu
from train import Updater

from docmt.checkpoints.backbones import open_model
from docmt.checkpoints.hub import locate
from docmt.corpus.lines import read_lines
from docmt.corpus.store import TokenStore
from docmt.decoding.beam import length_limit
from docmt.decoding.documents import translate_ids
from docmt.decoding.guided import Guided
from docmt.decoding.settings import Search
from docmt.errors import DocmtError
from docmt.models.batches import TranslationExamples, units_of
from docmt.models.folder import TrainedModel
from docmt.nn.device import tune_process
from docmt.text.symbols import EOS
from docmt.training.data.examples import Shuffled

NAME, UPDATES = "google-t5/t5-small", 4
COMMON_TOKENS = 8192  # of the target language, for CTranslate2's shortlist. With fewer it loses BLEU
# CTranslate2's type, whether each core has a batch of its own, and the sentences in a batch.
CT2 = {"ct2_fp32": ("float32", True, 32), "ct2_int8": ("int8", True, 32), "ct2_int8_threads": ("int8", False, 64)}
CT2_INT8, FINE_TUNING = ["ct2_int8", "ct2_int8_threads"], ["finetune_transformers", "finetune_transformers_sorted"]
RATIOS = {
    "decode_t5": (["engine_int8"], CT2_INT8),
    "decode_t5_own": (["int8"], CT2_INT8),
    "decode_t5_fast": (["fast"], CT2_INT8),
    "decode_t5_fast_shortlisted": (["fast"], ["ct2_shortlist"]),
    "decode_context_fast": (["context_fast"], ["fp32"]),
    "start_t5": (["start"], ["start_ct2"]),
    "start_t5_without_torch": (["start"], ["start_ct2_without_torch"]),
    "decode_t5_own_fp32": (["fp32"], ["ct2_fp32"]),
    "decode_t5_transformers": (["fp32"], ["transformers"]),
    "finetune_t5": (["finetune"], FINE_TUNING),
}


def load(threads: int) -> TrainedModel:
    tune_process(threads)
    return open_model(NAME, torch.device("cpu"), "en", "de")


def time_search(sources: list[list[int]], search: Search, threads: int) -> tuple[list[list[int]], float]:
    model = load(threads).model
    model = Guided(model, search.context) if search.context else model
    translate_ids(model, [sources[:2]], search)
    start = time.perf_counter()
    return translate_ids(model, [sources], search)[0], time.perf_counter() - start


def time_updates(source: TokenStore, target: TokenStore, updates: list[np.ndarray], threads: int) -> float:
    model, times = load(threads).model, []
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0
    update = Updater(model, TranslationExamples(model, source, target, units_of(model, source)), "fp32")
    for units in updates:
        update(units)
        times.append(time.perf_counter())
    return times[-1] - times[0]


class Task:
    """The text in docmt's ids, and in the checkpoint's own rows and pieces for the peers."""

    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments, self.folder, self.trained = arguments, folder, load(arguments.threads)
        self.checkpoint, self.text = locate(NAME, lambda folder: None), self.trained.source_text
        sides = (filter(str.strip, read_lines(path)) for path in (arguments.source, arguments.reference))
        self.lines, self.references = (list(islice(side, arguments.sentences)) for side in sides)
        self.sources = [self.text.encode(line) for line in self.lines]
        framed = [self.trained.model.in_source_frame(np.array(ids, np.int64)).tolist() for ids in self.sources]
        self.source_rows = [[self.text.rows[index] for index in ids] for ids in framed]
        self.limits = (length_limit(np.array([len(ids) for ids in self.sources])) + 1).tolist()
        pieces = [[self.text.vocabulary.pieces[row] for row in rows] for rows in self.source_rows]
        task = {"checkpoint": str(self.checkpoint), "pieces": pieces, "limits": self.limits, "beam": arguments.beam}
        (folder / "task.json").write_text(json.dumps(task | {"common": self._common_pieces()}))

    def _common_pieces(self) -> list[str]:
        text, lines = self.trained.target_text, islice(read_lines(self.arguments.target_text), 50_000)
        return [piece for piece, _ in Counter(p for line in lines for p in text.split(line)).most_common(COMMON_TOKENS)]

    def _figures(self, outputs: list[list[int]], seconds: float) -> Figures:
        translations = [self.trained.target_text.decode(ids) for ids in outputs]
        return {"per_second": len(outputs) / seconds, "bleu": corpus_bleu(translations, [self.references]).score}

    def ours(self, **settings: Any) -> Figures:
        """The sentences are one document."""
        search = Search(beam=self.arguments.beam, length_penalty=0, **settings)
        return self._figures(*isolated(time_search, self.sources, search, self.arguments.threads))

    def ctranslate2(self, compute_type: str, apart: bool, batch: int, *options: str) -> Figures:
        workers, threads = (self.arguments.threads, 1) if apart else (1, self.arguments.threads)
        script = ROOT / "benchmarks/peers/ctranslate2_published.py"
        output, _ = run_peer(
            [peer_python(), script, compute_type, *map(str, (workers, threads, batch)), *options], threads, self.folder
        )
        result = json.loads(output.splitlines()[-1])
        id_of = {self.text.vocabulary.pieces[row]: index for index, row in enumerate(self.text.rows)}
        return self._figures(
            [[id_of.get(piece, EOS) for piece in each] for each in result["outputs"]], result["seconds"]
        )

    def start(self, peer: bool, *options: str) -> Figures:
        """The second of two runs, so that everything is converted and in the system's cache."""
        (self.folder / "one.txt").write_text(self.lines[0], encoding="utf-8")
        languages = "--source-language=en", "--target-language=de"
        command = [sys.executable, "-m", "docmt", "translate", NAME, "one.txt", *languages]
        if peer:
            command = [peer_python(), ROOT / "benchmarks/peers/ctranslate2_start.py", self.checkpoint, self.lines[0]]
            if not (self.folder / "converted").exists():
                self.ctranslate2(*CT2["ct2_int8"])
        for _ in range(2):
            start = time.perf_counter()
            _, megabytes = run_measured([*command, *options], cwd=self.folder)
            seconds = time.perf_counter() - start
        return {"per_second": 1 / seconds, "seconds": seconds, "megabytes": megabytes}

    def transformers(self) -> Figures:
        given = self.checkpoint, self.source_rows, self.limits, self.arguments.beam, self.arguments.threads
        outputs, seconds = isolated(transformers_published.generate, *given)
        id_of = {row: index for index, row in enumerate(self.text.rows)}
        return self._figures([[id_of[row] for row in rows] for rows in outputs], seconds)

    def fine_tuning(self, peer: bool, by_length: bool = False) -> Figures:
        """Both sides train every weight on the same batches, in fp32 and without dropout."""
        model, targets = self.trained.model, [self.trained.target_text.encode(line) for line in self.references]
        source, target = TokenStore.of([self.sources]), TokenStore.of([targets])
        examples = TranslationExamples(model, source, target, units_of(model, source))
        updates = Shuffled(examples, self.arguments.batch_tokens, seed=0)[0][:UPDATES]
        if by_length:  # the same sentences in as many updates, with less padding
            timed = np.concatenate(updates[1:])
            updates[1:] = np.array_split(timed[np.argsort(examples.sizes[timed], kind="stable")], len(updates) - 1)
        if peer:
            labels = [[self.text.rows[index] for index in (*ids, EOS)] for ids in targets]
            batches = [([self.source_rows[i] for i in units], [labels[i] for i in units]) for units in updates]
            seconds = isolated(transformers_published.fine_tune, self.checkpoint, batches, self.arguments.threads)
        else:
            seconds = isolated(time_updates, source, target, updates, self.arguments.threads)
        return {"per_second": float(examples.sizes[np.concatenate(updates[1:])].sum() / seconds)}


CASES = {
    **{precision: partial(Task.ours, precision=precision) for precision in ("fp32", "int8")},
    "fast": partial(Task.ours, fast=True),
    "context_fast": partial(Task.ours, fast=True, context=1, overlap=1),
    "engine_int8": partial(Task.ours, precision="int8", engine="ctranslate2"),
    **{name: lambda task, setting=setting: task.ctranslate2(*setting) for name, setting in CT2.items()},
    "ct2_shortlist": lambda task: task.ctranslate2(*CT2["ct2_int8"], "--shortlist"),
    "start": partial(Task.start, peer=False),
    "start_ct2": partial(Task.start, peer=True),
    "start_ct2_without_torch": lambda task: task.start(True, "--without-torch"),
    "transformers": Task.transformers,
    "finetune": partial(Task.fine_tuning, peer=False),
    "finetune_transformers": partial(Task.fine_tuning, peer=True),
    "finetune_transformers_sorted": partial(Task.fine_tuning, peer=True, by_length=True),
}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--source", type=Path, default=find_corpus("subtitles-en-de/dev.en.gz"))
    parser.add_argument("--reference", type=Path, default=find_corpus("subtitles-en-de/dev.de.gz"))
    parser.add_argument("--target-text", type=Path, default=find_corpus("subtitles-en-de/train.de.gz"))
    parser.add_argument("--sentences", type=int, default=256)
    parser.add_argument("--beam", type=int, default=4, help="4 is the checkpoint's own")
    parser.add_argument("--batch-tokens", type=int, default=512)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    arguments = parser.parse_args()
    use_cores(arguments.threads)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            task = Task(arguments, Path(scratch))
        except DocmtError as error:
            sys.exit(str(error))
        summary = alternate({name: partial(CASES[name], task) for name in arguments.only}, arguments.rounds)
    setting = {"text": arguments.source.name, "sentences": len(task.sources), "beam": arguments.beam}
    report(arguments, summary, ratios_of(summary, "per_second", RATIOS), setting | {"torch": torch.__version__})


if __name__ == "__main__":
    main()
