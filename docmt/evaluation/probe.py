"""The probing stage: what a model's probabilities say about its use of context."""

import csv
import io
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from docmt.corpus.jsonl import read_documents
from docmt.decoding.scoring import Question, score_questions
from docmt.evaluation.contrastive import judge
from docmt.evaluation.gain import context_gains
from docmt.evaluation.suites import Suite, load_suite
from docmt.files import atomic_folder, write_record, write_text
from docmt.models.folder import TrainedModel

MARKER = "probes.json"
SCORE_COLUMNS = ("split", "metric", "value", "signature")
SUITE_COLUMNS = ("suite", "group", "key", "items", "accuracy", "chance", "ties")


def score_suite(trained: TrainedModel, suite: Suite) -> list[list[float]]:
    """The log-probability of each candidate of each item."""
    source = cache(lambda text: trained.source_text.encode(text, suite.tokenized))
    target = cache(lambda text: trained.target_text.encode(text, suite.tokenized))
    questions = [
        Question(
            [source(text) for text in item.source],
            [target(text) for text in (*item.target_context, candidate)],
        )
        for item in suite.items
        for candidate in item.candidates
    ]
    scores = iter(score_questions(trained.model, questions).tolist())
    return [[next(scores) for _ in item.candidates] for item in suite.items]


def _gain_rows(
    trained: TrainedModel, splits: Mapping[str, Path], tokenized: Collection[str], sample: int
) -> Iterable[tuple[Any, ...]]:
    """For `dev`, and for all other splits together as `test`."""
    pools: dict[str, tuple[list[Any], list[Any]]] = {}
    for split, path in splits.items():
        sources, targets = pools.setdefault("dev" if split == "dev" else "test", ([], []))
        for document in read_documents(path):
            sources.append([trained.source_text.encode(text, split in tokenized) for text in document.source])
            targets.append([trained.target_text.encode(text, split in tokenized) for text in document.references[0]])
    for split, (sources, targets) in pools.items():
        for metric, (value, count) in context_gains(trained.model, sources, targets, sample).items():
            unit = "mean-weight" if metric == "gate_share" else "nats-per-token"
            yield split, metric, value, f"{metric}|{unit}|fp32|sentences:{count}"


def _write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *rows])
    write_text(path, text.getvalue())


def probe(
    trained: TrainedModel | None,
    splits: Mapping[str, Path],
    tokenized: Collection[str],
    suites: Mapping[str, Path],
    sample: int,
    output: Path,
) -> None:
    """`trained` is None for a run that diverged, whose files hold only their headers."""
    scores: list[Sequence[Any]] = []
    details: list[Sequence[Any]] = []
    if trained:
        scores += _gain_rows(trained, splits, tokenized, sample)
        for name, path in suites.items():
            suite = load_suite(name, path, trained.source_text.language, trained.target_text.language)
            rows = judge(suite, score_suite(trained, suite))
            details += [[row[column] for column in SUITE_COLUMNS] for row in rows]
            overall = next(row for row in rows if row["group"] == "all")
            signature = f"contrastive|strict|fp32|items:{overall['items']}"
            scores += [(name, metric, overall[metric], signature) for metric in ("accuracy", "chance", "ties")]
    with atomic_folder(output, MARKER) as folder:
        _write_csv(folder / "scores.csv", SCORE_COLUMNS, scores)
        _write_csv(folder / "suites.csv", SUITE_COLUMNS, details)
        write_record(folder / MARKER, "probes", {"status": "finished" if trained else "diverged"})
