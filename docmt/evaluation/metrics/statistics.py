"""Per-segment statistics, the corpus scores that their sums give, and the folder that stores both.

Each formula takes any number of sums at once, which is what makes resampling cheap.
"""

import math
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from docmt.errors import DocmtError
from docmt.files import atomic_folder, read_record, write_record, write_text
from docmt.spreadsheets import csv_text

RECORD = "evaluation.json"
ARRAYS = "statistics.npz"
STANDARD_METRICS = ("bleu", "sacrebleu", "chrf", "dbleu", "meteor")
GENERATED_METRICS = ("generated", "own_context")  # of a suite: after the reference's sentences, and a system's own
SCORE_COLUMNS = {"split": str, "metric": str, "value": float, "signature": str}  # of a run's scores.csv
RESEGMENTED = "|resegmented:mwer"  # in the signature of an output that was cut to fit the reference's segments
NOT_SCORED = "not scored: "  # followed by the reason, in place of a signature


class SegmentTooLongError(DocmtError):
    """A segment is beyond what a metric can score in reasonable time."""


class MeteorParameters(NamedTuple):
    alpha: float
    beta: float
    gamma: float
    delta: float
    stem: float
    paraphrase: float
    synonym: float = 0.8
    exact: float = 1.0


def meteor_parameters(language: str) -> MeteorParameters:
    tuned = {
        "en": MeteorParameters(0.85, 0.2, 0.6, 0.75, stem=0.6, paraphrase=0.6),
        "de": MeteorParameters(0.95, 1.0, 0.55, 0.55, stem=0.8, paraphrase=0.2),
        "es": MeteorParameters(0.65, 1.3, 0.5, 0.8, stem=0.8, paraphrase=0.6),
        "fr": MeteorParameters(0.9, 1.4, 0.6, 0.65, stem=0.2, paraphrase=0.4),
    }
    return tuned.get(language, MeteorParameters(0.75, 1.4, 0.7, 0.5, stem=0.5, paraphrase=0.5))


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.where(bottom > 0, top, 0) / np.where(bottom > 0, bottom, 1)


def meteor_value(sums: np.ndarray, language: str) -> np.ndarray:
    """Columns: matched and total weight of the hypothesis, the same of the reference, chunks, matches."""
    alpha, beta, gamma = meteor_parameters(language)[:3]
    precision, recall, fragmentation = (_ratio(sums[..., top], sums[..., top + 1]) for top in (0, 2, 4))
    mean = _ratio(precision * recall, alpha * precision + (1 - alpha) * recall)
    return 100 * mean * (1 - gamma * fragmentation**beta)


def bleu_value(sums: np.ndarray, smooth: bool) -> np.ndarray:
    """Columns: hypothesis length, reference length, matched n-grams of each order, then all n-grams."""
    matched, total = sums[..., 2:6], sums[..., 6:10]
    if smooth:  # mteval's rule: the k-th order without a match counts 1 / 2^k matches
        unmatched = (matched == 0) & matched.any(axis=-1, keepdims=True)
        matched = np.where(unmatched, 0.5 ** unmatched.cumsum(axis=-1), matched)
    brevity = np.exp(np.minimum(0, 1 - _ratio(sums[..., 1], sums[..., 0])))
    return 100 * brevity * _ratio(matched, total).prod(axis=-1) ** 0.25


def chrf_value(sums: np.ndarray) -> np.ndarray:
    """Columns, for each order in turn: hypothesis n-grams, reference n-grams, matches."""
    hypothesis, reference, matched = (sums[..., column::3] for column in range(3))
    orders = ((hypothesis > 0) & (reference > 0)).sum(axis=-1)
    precision, recall = (_ratio(_ratio(matched, side).sum(axis=-1), orders) for side in (hypothesis, reference))
    return 100 * _ratio(5 * precision * recall, 4 * precision + recall)


@dataclass(frozen=True, eq=False)
class Statistics:
    """One metric on one test set: `rows` is [segments, columns], where a segment is a sentence or a document."""

    metric: str
    language: str
    rows: np.ndarray
    signature: str
    higher_is_better: bool = True  # not stored: the manifest has it

    @classmethod
    def unscored(cls, metric: str, language: str, reason: str) -> "Statistics":
        return cls(metric, language, np.empty((0, 0)), NOT_SCORED + reason)

    @property
    def is_scored(self) -> bool:
        return bool(len(self.rows))

    def score(self, sums: np.ndarray) -> np.ndarray:
        """The score of each sum of rows: (..., columns) to (...)."""
        if self.metric not in STANDARD_METRICS:
            return _ratio(sums[..., 0], sums[..., 1])
        if self.metric == "meteor":
            return meteor_value(sums, self.language)
        if self.metric == "chrf":
            return chrf_value(sums)
        return bleu_value(sums, smooth=self.metric != "bleu")

    @property
    def value(self) -> float:
        return float(self.score(self.rows.sum(axis=0))) if self.is_scored else math.nan


def save_statistics(output: Path, splits: dict[str, dict[str, Statistics]]) -> None:
    """Write scores.csv, and beside it what a significance test needs."""
    scores = [(split, statistics) for split, metrics in splits.items() for statistics in metrics.values()]
    with atomic_folder(output, RECORD) as folder:
        rows = (
            [split, one.metric, f"{one.value:.4f}" if one.is_scored else "", one.signature] for split, one in scores
        )
        write_text(folder / "scores.csv", csv_text(list(SCORE_COLUMNS), rows))
        np.savez_compressed(folder / ARRAYS, *(one.rows for _, one in scores))
        arrays = [
            {"split": split, "metric": one.metric, "language": one.language, "signature": one.signature}
            for split, one in scores
        ]
        write_record(folder / RECORD, "evaluation", {"arrays": arrays})


def load_statistics(folder: Path, split: str, metric: str) -> Statistics:
    for number, entry in enumerate(read_record(folder / RECORD, "evaluation")["arrays"]):
        if (entry["split"], entry["metric"]) == (split, metric):
            try:
                with np.load(folder / ARRAYS, allow_pickle=False) as arrays:
                    return Statistics(metric, entry["language"], arrays[f"arr_{number}"], entry["signature"])
            except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
                raise DocmtError(f"{folder / ARRAYS}: damaged. Delete its folder and score again.") from None
    raise DocmtError(f"{folder}: has no {metric} score for the split {split}.")
