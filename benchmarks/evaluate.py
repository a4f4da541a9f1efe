"""The workflow's `decode` and `probe` stages on one model, beside those of another checkout of docmt.

    git worktree add ../released 1380dbe
    python benchmarks/evaluate.py MODEL --against ../released --every 10 --rounds 1

MODEL is a folder that both can open, such as a `concat` on t5-small. The work is the default evaluation: the dev and
test sets with their context gains, and ContraPro. `--every 10` takes a tenth of each. The scores are compared too.
"""

import json
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd
from harness import ROOT, Figures, alternate, find_corpus, parser_for, ratios_of, report, run_measured, use_cores

from docmt.corpus.jsonl import write_documents
from docmt.corpus.reader import read_corpus
from docmt.corpus.spec import CorpusSpec

SPLITS = ("dev", "test")


def prepare(corpus: Path, suite: Path, every: int, folder: Path) -> None:
    for split in SPLITS:
        documents = read_corpus(
            CorpusSpec(source=f"{split}.en.gz", target=f"{split}.de.gz"), corpus, folder, "en", "de"
        )
        write_documents(folder / f"{split}.jsonl", list(documents)[::every])
    # Neighbouring items share work, so they are taken in runs.
    items = [line for number, line in enumerate(suite.read_bytes().splitlines(True)) if number // 20 % every == 0]
    (folder / "suite.jsonl").write_bytes(b"".join(items))


def evaluate(checkout: Path, model: Path, every: int, threads: int, folder: Path, output: Path) -> Figures:
    shared = [model, "--splits", *(f"{split}={folder / split}.jsonl" for split in SPLITS), f"--threads={threads}"]
    samples = [f"--gain-sentences={500 // every}", f"--generated-items={1000 // every}"]
    stages, seconds = {"decode": [], "probe": [f"--suites=suite={folder / 'suite.jsonl'}", *samples]}, {}
    for stage, options in stages.items():
        start, command = time.perf_counter(), [sys.executable, "-m", "docmt", stage, *shared, *options]
        run_measured([*command, f"--output={output / stage}"], cwd=folder, env=os.environ | {"PYTHONPATH": checkout})
        seconds[f"{stage}_seconds"] = time.perf_counter() - start
    return {"per_hour": 3600 / sum(seconds.values()), **seconds}


def differences(ours: Path, theirs: Path) -> Figures:
    """The largest difference in a score that both have, and the number of sentences that they translate differently."""
    scores = [pd.read_csv(side / "probe/scores.csv").set_index(["split", "metric"]).value for side in (ours, theirs)]
    texts = [
        [
            sentence
            for split in SPLITS
            for line in (side / f"decode/{split}.jsonl").read_bytes().splitlines()
            for sentence in json.loads(line)["translation"]
        ]
        for side in (ours, theirs)
    ]
    changed = sum(one != other for one, other in zip(*texts, strict=True))
    return {"largest_score_difference": (scores[0] - scores[1]).abs().max(), "changed_sentences": changed}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--against", type=Path, required=True, help="another checkout")
    parser.add_argument("--corpus", type=Path, default=find_corpus("subtitles-en-de"))
    parser.add_argument("--suite", type=Path, default=find_corpus("../suites/contrapro/contrapro-all.jsonl"))
    parser.add_argument("--every", type=int, default=1)
    arguments = parser.parse_args()
    use_cores(arguments.threads)
    with tempfile.TemporaryDirectory() as scratch:
        folder, checkouts = Path(scratch), {"ours": ROOT, "other": arguments.against.resolve()}
        prepare(arguments.corpus, arguments.suite, arguments.every, folder)
        given = arguments.model.resolve(), arguments.every, arguments.threads, folder
        cases = {name: partial(evaluate, checkout, *given, folder / name) for name, checkout in checkouts.items()}
        summary = alternate(cases, arguments.rounds)
        setting = {"every": arguments.every, **differences(folder / "ours", folder / "other")}
    report(arguments, summary, ratios_of(summary, "per_hour", {"evaluate_t5": (["ours"], ["other"])}), setting)


if __name__ == "__main__":
    main()
