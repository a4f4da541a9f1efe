"""Whether two systems differ: the paired bootstrap over segments (Koehn 2004), and a t-test over training seeds."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from docmt.errors import DocmtError
from docmt.evaluation.metrics.statistics import RESEGMENTED, Statistics

BLOCK = 100  # resamples drawn at a time, to bound memory


@dataclass(frozen=True)
class Comparison:
    baseline: float
    system: float
    difference: float
    low: float  # low and high bound the difference's 95% interval over segments
    high: float
    p_value: float  # two-sided; it covers the noise of training too if there is an interval `over_seeds`
    over_seeds: tuple[float, float] | None  # the 95% interval that the spread of the runs gives


def _seed_variance(baseline: list[float], system: list[float]) -> tuple[float, float]:
    """The variance that training gives the difference of the means, and its degrees of freedom.

    Seeds are not paired, since two systems at one seed need have nothing in common.
    """
    single, several = sorted((baseline, system), key=len)
    if len(single) == 1:  # taken to vary as much as the other side's runs
        return float(np.var(several, ddof=1)) * (1 + 1 / len(several)), len(several) - 1
    counts = np.array([len(baseline), len(system)])
    variances = np.array([np.var(side, ddof=1) for side in (baseline, system)]) / counts
    total = float(variances.sum())
    return total, total**2 / (variances**2 / (counts - 1)).sum() if total else math.inf  # Welch-Satterthwaite


def _test_over_seeds(
    baseline: list[float], system: list[float], segment_variance: float
) -> tuple[float, tuple[float, float]]:
    """A p-value that covers the noise of training, and the 95% interval over seeds.

    Two sources of noise can explain a difference that neither explains alone, so their sum is tested too.
    """
    from scipy.special import stdtr, stdtrit  # slow to import, and single runs do not need it

    difference = float(np.mean(system) - np.mean(baseline))
    variance, freedom = _seed_variance(baseline, system)
    if not variance:
        return 0.0, (difference, difference)
    total = variance + segment_variance
    tests = [(variance, freedom), (total, freedom * (total / variance) ** 2)]
    p_value = max(2 * stdtr(degrees, -abs(difference) / math.sqrt(noise)) for noise, degrees in tests)
    margin = float(stdtrit(freedom, 0.975)) * math.sqrt(variance)
    return float(p_value), (difference - margin, difference + margin)


def _resampled_scores(runs: list[Statistics], resamples: int, seed: int) -> np.ndarray:
    """[runs, resamples]. The test is paired: every run is scored on the same resamples."""
    random, size = np.random.default_rng(seed), len(runs[0].rows)
    blocks = []
    for done in range(0, resamples, BLOCK):
        draws = random.integers(size, size=(min(BLOCK, resamples - done), size))
        counts = np.array([np.bincount(draw, minlength=size) for draw in draws], dtype=float)
        blocks.append([run.score(counts @ run.rows) for run in runs])
    return np.concatenate(blocks, axis=1)


def interval(run: Statistics, resamples: int = 1000, seed: int = 1) -> tuple[float, float]:
    """The 95% bootstrap interval of one score."""
    low, high = np.percentile(_resampled_scores([run], resamples, seed), [2.5, 97.5])
    return float(low), float(high)


def compare(baseline: list[Statistics], system: list[Statistics], resamples: int = 1000, seed: int = 1) -> Comparison:
    """Test the difference between the mean scores of two sets of runs on one test set."""
    runs = [*baseline, *system]
    if not baseline or not system:
        raise DocmtError("A comparison needs at least one run on each side.")
    if len(kinds := {f"{len(run.rows)} segments, {run.signature.replace(RESEGMENTED, '')}" for run in runs}) > 1:
        raise DocmtError(f"These runs were not scored alike: {' against '.join(sorted(kinds))}.")
    scores = _resampled_scores(runs, resamples, seed)
    # Rounding keeps the order of a sum from breaking a tie.
    differences = (scores[len(baseline) :].mean(axis=0) - scores[: len(baseline)].mean(axis=0)).round(9)
    contrary = min(np.sum(differences <= 0), np.sum(differences >= 0))
    # The bootstrap is too sure of a handful of segments. If k of them differ, p is at least a sign test's 2^(1-k).
    differing = int(np.any([run.rows != runs[0].rows for run in runs], axis=(0, 2)).sum())
    p_value = min(1.0, max(2 * (contrary + 1) / (resamples + 1), 2.0 ** (1 - differing)))
    values = [[run.value for run in side] for side in (baseline, system)]
    before, after = (float(np.mean(side)) for side in values)
    low, high = np.percentile(differences, [2.5, 97.5])
    over_seeds = None
    if len(runs) > 2:
        p_over_seeds, over_seeds = _test_over_seeds(values[0], values[1], float(differences.var()))
        p_value = max(p_value, p_over_seeds)
    return Comparison(before, after, after - before, float(low), float(high), float(p_value), over_seeds)


def comparison_record(baseline: Statistics, system: Statistics, resamples: int, seed: int = 1) -> dict[str, Any]:
    """What `docmt compare` reports for one metric. If a side has no score, the numbers are None."""
    for side in (baseline, system):
        if not side.is_scored:
            blank = dict.fromkeys(field.name for field in fields(Comparison))
            return {**blank, "signature": side.signature, "higher_is_better": None}
    test = asdict(compare([baseline], [system], resamples, seed))
    signature = f"{max(baseline.signature, system.signature, key=len)}|bootstrap:{resamples}|seed:{seed}"
    return {**test, "signature": signature, "higher_is_better": baseline.higher_is_better}
