"""Comparing two systems: by paired bootstrap over segments (Koehn 2004), and by Welch's t over seeds."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from docmt.errors import DocmtError
from docmt.evaluation.metrics.statistics import Statistics, load_statistics

BLOCK = 100  # resamples drawn at a time, to bound memory


@dataclass(frozen=True)
class Comparison:
    baseline: float
    system: float
    difference: float
    low: float  # low and high bound the 95% interval of the difference
    high: float
    p_value: float  # two-sided
    over_seeds: tuple[float, float] | None  # the 95% interval that the spread of the runs gives


def interval_over_seeds(baseline: list[float], system: list[float]) -> tuple[float, float] | None:
    """Unpaired, since two systems at one seed need have nothing in common. Where they do, the interval is too wide."""
    counts = np.array([len(baseline), len(system)])
    if counts.min() < 2:
        return None
    from scipy.special import stdtrit  # slow to import, and single runs have no need of it

    variances = np.array([np.var(side, ddof=1) for side in (baseline, system)]) / counts
    difference, total = float(np.mean(system) - np.mean(baseline)), variances.sum()
    margin = float(stdtrit(total**2 / (variances**2 / (counts - 1)).sum(), 0.975) * total**0.5) if total else 0.0
    return difference - margin, difference + margin


def _resampled_scores(runs: list[Statistics], resamples: int, seed: int) -> np.ndarray:
    """(runs, resamples). Every run is scored on the same resamples: that is the pairing."""
    random, size = np.random.default_rng(seed), len(runs[0].rows)
    blocks = []
    for done in range(0, resamples, BLOCK):
        draws = random.integers(size, size=(min(BLOCK, resamples - done), size))
        counts = np.array([np.bincount(draw, minlength=size) for draw in draws], dtype=float)
        blocks.append([run.score(counts @ run.rows) for run in runs])
    return np.concatenate(blocks, axis=1)


def compare(baseline: list[Statistics], system: list[Statistics], resamples: int = 1000, seed: int = 1) -> Comparison:
    """Test the difference between the mean scores of two sets of runs on one test set."""
    runs = [*baseline, *system]
    if not baseline or not system:
        raise DocmtError("A comparison needs at least one run on each side.")
    if len(kinds := {f"{len(run.rows)} segments, {run.signature}" for run in runs}) > 1:
        raise DocmtError(f"These runs were not scored alike: {' against '.join(sorted(kinds))}.")
    scores = _resampled_scores(runs, resamples, seed)
    # Rounding keeps the order of a sum from breaking a tie.
    differences = (scores[len(baseline) :].mean(axis=0) - scores[: len(baseline)].mean(axis=0)).round(9)
    contrary = min(np.sum(differences <= 0), np.sum(differences >= 0))
    # Resampling a handful of segments always agrees with them. No paired test on k differing
    # segments can be surer than k coins all falling the same way.
    differing = int(np.any([run.rows != runs[0].rows for run in runs], axis=(0, 2)).sum())
    p_value = min(1.0, max(2 * (contrary + 1) / (resamples + 1), 2.0 ** (1 - differing)))
    values = [[run.value for run in side] for side in (baseline, system)]
    before, after = (float(np.mean(side)) for side in values)
    low, high = np.percentile(differences, [2.5, 97.5])
    return Comparison(
        before, after, after - before, float(low), float(high), float(p_value), interval_over_seeds(*values)
    )


def compare_runs(
    baseline: list[Path], system: list[Path], split: str, metric: str, resamples: int = 1000, seed: int = 1
) -> Comparison:
    """`compare`, on the folders that `docmt evaluate` wrote, one for each training seed."""
    before, after = ([load_statistics(folder, split, metric) for folder in side] for side in (baseline, system))
    return compare(before, after, resamples, seed)
