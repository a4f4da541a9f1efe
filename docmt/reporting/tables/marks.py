"""A table's significance marks, and the notes that say what they cover and what was not tested."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from docmt.reporting.results import Results
from docmt.reporting.tables.catalogue import is_tested

UNTESTED = "?"


def covers_seeds(test: Mapping[str, Any]) -> bool:
    """`test` is a line of comparisons.csv, here and below."""
    return math.isfinite(test["seed_low"])


def is_significant(test: Mapping[str, Any]) -> bool:
    # The p-value that an earlier version stored leaves out the seeds, so their interval is checked too.
    return test["p_value"] < 0.05 and not test["seed_low"] < 0 < test["seed_high"]


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))


class Marks:
    """Gives each cell of one table its mark, and remembers enough to explain them all."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._against: dict[str, list[str]] = defaultdict(list)  # baseline -> the systems with † and ‡
        self._has_ablations = False
        self._tested: dict[bool, list[str]] = defaultdict(list)  # systems, by whether their test covers seeds
        self._untested: dict[str, list[str]] = defaultdict(list)  # reason -> systems
        self._columns: dict[str, bool] = defaultdict(bool)  # heading -> whether its scores are ever tested

    def mark(self, task: str, baseline: str, system: str, split: str, metric: str, heading: str) -> str:
        """The mark of a score that exists."""
        test = self._results.comparison(task, baseline, system, split, metric)
        expected = bool(test) or is_tested(system, split, metric)
        self._columns[heading] |= expected
        if system == baseline or not expected:
            return ""
        if not test:
            self._untested[self._results.why_untested(task, baseline, split, metric)].append(system)
            return UNTESTED
        self._tested[covers_seeds(test)].append(system)
        if "+" in system and baseline.partition("+")[0] == system.partition("+")[0]:
            self._has_ablations, weak, strong = True, "*", "**"
        else:
            self._against[baseline].append(system)
            weak, strong = "†", "‡"
        if not is_significant(test):
            return ""
        is_loss = self._results.quantities[metric].sign * test["difference"] < 0
        return (strong if test["p_value"] < 0.01 else weak) + ("↓" if is_loss else "")

    def notes(self, ablated: str) -> list[str]:
        """`ablated` says what * and ** are against."""
        notes, parts = [], []
        if self._against:
            usual, *others = sorted(self._against, key=lambda baseline: -len(set(self._against[baseline])))
            exceptions = "; ".join(f"{_listed(self._against[other])}: {other}" for other in others)
            parts.append(f"† and ‡ against {usual}" + (f" ({exceptions})" if others else ""))
        if self._has_ablations:
            parts.append(f"* and ** against {ablated}")
        if parts:
            notes.append(f"p < 0.05 and p < 0.01: {'; '.join(parts)}. ↓ marks a significant loss. {self._coverage()}")
        if self._untested:
            reasons = "; ".join(f"{_listed(systems)}, since {reason}" for reason, systems in self._untested.items())
            notes.append(f"{UNTESTED} marks a score that was not tested: {reasons}.")
        if never := [heading for heading, tested in self._columns.items() if not tested]:
            notes.append(f"Not tested for significance: {_listed(never)}.")
        return notes

    def _coverage(self) -> str:
        if not self._tested[True]:
            return "With one run on each side, the test (a paired bootstrap) cannot cover the noise between seeds."
        note = (
            "The test (a paired bootstrap, and t over seeds) covers the choice of sentences and the noise between seeds"
        )
        if single := _listed(self._tested[False]):
            return f"{note}. It cannot cover the seeds for {single}, with one run on each side."
        return f"{note}."
