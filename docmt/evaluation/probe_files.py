"""What a probe stores: its scores, and what it found for single sentences and single suite items."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from docmt.errors import DocmtError
from docmt.evaluation.metrics.statistics import GENERATED_METRICS, SCORE_COLUMNS, Statistics, save_statistics
from docmt.evaluation.significance import interval
from docmt.evaluation.suites.contrastive import COLUMNS, Outcome, judge, outcome
from docmt.evaluation.suites.items import Item, Suite, item_statistics
from docmt.files import atomic_folder, write_record, write_text
from docmt.spreadsheets import csv_text

MARKER, GAINS, ITEMS, GENERATED = "probes.json", "gains.csv", "items.jsonl.gz", "generated"
GAIN_COLUMNS = {"split": str, "document": str, "sentence": int, "tokens": int, "gain": float}


def item_records(suite: Suite, scores: Sequence[Sequence[float]]) -> Iterator[dict[str, Any]]:
    """Each item with its outcome. The text is stored too, since the suite's file may later move or change."""
    for item, item_scores in zip(suite.items, scores, strict=True):
        yield {"suite": suite.name, **item.as_ranked(), **outcome(item, item_scores)._asdict()}


def write_items(path: Path, records: Iterable[dict[str, Any]]) -> None:
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    path.write_bytes(gzip.compress(lines.encode(), compresslevel=6, mtime=0))


def read_items(path: Path) -> dict[str, tuple[list[Item], list[Outcome]]]:
    """Each suite's items, and how the model did on them."""
    suites: dict[str, tuple[list[Item], list[Outcome]]] = {}
    as_item, as_outcome, number = TypeAdapter(Item).validate_python, TypeAdapter(Outcome).validate_python, 1
    try:
        with gzip.open(path) as lines:
            for record in map(json.loads, lines):
                items, outcomes = suites.setdefault(record["suite"], ([], []))
                items.append(as_item(record))
                outcomes.append(as_outcome([record[key] for key in Outcome._fields]))
                number += 1
    except (ValueError, KeyError, TypeError, EOFError, gzip.BadGzipFile, zlib.error):
        raise DocmtError(
            f"{path}, line {number}: not an item as `docmt probe` writes it. "
            "Delete its folder and run the workflow again."
        ) from None
    return suites


def accuracy_statistics(items: Sequence[Item], outcomes: Sequence[Outcome]) -> Statistics:
    return item_statistics("accuracy", items, [one.verdict == "right" for one in outcomes])


@dataclass
class ProbeResults:
    """Gathers one system's results, and writes them as a folder."""

    scores: list[Sequence[Any]] = field(default_factory=list)  # rows of scores.csv
    details: list[Sequence[Any]] = field(default_factory=list)  # of suites.csv
    gains: list[Sequence[Any]] = field(default_factory=list)
    outcomes: list[dict[str, Any]] = field(default_factory=list)
    generated: dict[str, dict[str, Statistics]] = field(default_factory=dict)  # by suite and metric

    def add_ranking(self, suite: Suite, log_probabilities: Sequence[Sequence[float]], best: float) -> None:
        """`best` is the accuracy that the system could reach, with the context that it reads."""
        self.outcomes += item_records(suite, log_probabilities)
        rows = judge(suite, log_probabilities)
        self.details += [list(row.values()) for row in rows]
        overall = next(row for row in rows if row["group"] == "all")
        signature = f"contrastive|strict|fp32|items:{overall['items']}"
        self.scores += [(suite.name, metric, overall[metric], signature) for metric in ("accuracy", "chance", "ties")]
        if best < 100:
            self.scores.append((suite.name, "ceiling", best, signature))

    def add_generated(self, suite: str, scores: dict[str, Statistics]) -> None:
        self.generated[suite] = scores
        for metric, one in scores.items():
            self.scores.append((suite, metric, one.value, one.signature))
            if metric in GENERATED_METRICS:
                bounds = zip(("low", "high"), interval(one), strict=True)
                self.scores += [(suite, f"{metric}_{name}", bound, one.signature) for name, bound in bounds]

    def write(self, output: Path, record: dict[str, Any]) -> None:
        with atomic_folder(output, MARKER) as folder:
            write_text(folder / "scores.csv", csv_text(list(SCORE_COLUMNS), self.scores))
            write_text(folder / "suites.csv", csv_text(COLUMNS, self.details))
            write_text(folder / GAINS, csv_text(list(GAIN_COLUMNS), self.gains))
            write_items(folder / ITEMS, self.outcomes)
            if self.generated:
                save_statistics(folder / GENERATED, self.generated)
            write_record(folder / MARKER, "probes", record)
