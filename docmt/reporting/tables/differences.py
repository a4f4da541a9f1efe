"""Differences between systems, with one interval for the test set's noise and one for training's."""

import math
from collections import defaultdict
from typing import Any

from docmt.reporting.results import Results
from docmt.reporting.tables.grid import signature_notes
from docmt.reporting.tables.marks import covers_seeds, is_significant
from docmt.reporting.tables.table import MISSING, Table, TableCell, number

HEADINGS = ("Task", "System", "Against", "Score", "Difference", "Over segments", "Over seeds", "Seeds", "p", "Verdict")
NOTES = [
    "A difference is the system's mean over seeds minus that of its baseline. Over segments: the 95% interval of the "
    "paired bootstrap, which leaves out the noise of training. Over seeds: the 95% t interval, which leaves out the "
    "choice of sentences.",
    "p covers both kinds of noise, and the verdict is at p < 0.05. With one run on each side it cannot cover the "
    "noise between seeds, so the verdict is only about these runs.",
]


def _interval(low: float, high: float) -> str:
    return f"{number(low, 2, '+')} to {number(high, 2, '+')}" if math.isfinite(low) else MISSING


def _verdict(test: dict[str, Any], sign: int) -> str:
    if not is_significant(test):
        return "unclear"
    verdict = "better" if sign * test["difference"] > 0 else "worse"
    return verdict if covers_seeds(test) else f"{verdict} in these runs"


def _untested_notes(results: Results, tasks: list[str], systems: list[str]) -> list[str]:
    """Name the systems that have no test against their baseline, since the table has no row to say so."""
    untested = defaultdict(list)
    for task in tasks:
        for system in (system for system in results.first_seeds(task) if system in systems):
            baseline = results.baseline(task, system)
            if baseline != system and not results.comparison(task, baseline, system, "test", "bleu"):
                untested[task, results.why_untested(task, baseline, "test", "bleu")].append(system)
    return [f"Not tested on {task}: {', '.join(names)}, since {why}." for (task, why), names in untested.items()]


def differences_table(results: Results, tasks: list[str], systems: list[str], title: str) -> Table:
    """Every test between two of these systems on these tasks."""
    tests = results.comparisons
    tests = tests[tests["task"].isin(tasks) & tests["system"].isin(systems) & tests["baseline"].isin(systems)]
    blocks, records = [], []
    for (task, split, metric), block in tests.groupby(["task", "split", "metric"], sort=False):
        quantity, rows = results.quantities[metric], []
        for test in block.to_dict("records"):
            verdict = _verdict(test, quantity.sign)
            texts = [
                task,
                test["system"],
                test["baseline"],
                f"{quantity.heading}, {split}" + (" (lower is better)" if quantity.sign < 0 else ""),
                number(test["difference"], 2, "+"),
                _interval(test["low"], test["high"]),
                _interval(test["seed_low"], test["seed_high"]),
                f"{test['system_seeds']}, {test['baseline_seeds']}",
                "< 0.001" if test["p_value"] < 0.001 else number(test["p_value"], 3),
                verdict,
            ]
            rows.append(list(map(TableCell, texts)))
            line = {"value" if key == "difference" else key: value for key, value in test.items()}
            records.append(line | {"higher_is_better": quantity.sign > 0, "verdict": verdict})
        blocks.append(rows)
    notes = [*results.corpora.notes(tasks), *NOTES, *_untested_notes(results, tasks, systems)]
    return Table(
        title, [("", text) for text in HEADINGS], blocks, 4, notes + signature_notes(results, records), records
    )
