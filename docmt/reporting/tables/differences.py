"""Differences between systems, with one interval for the test set's noise and one for training's."""

import math

import pandas as pd

from docmt.reporting.results import Results
from docmt.reporting.tables.grid import signature_notes
from docmt.reporting.tables.table import MISSING, Table, TableCell, number

HEADINGS = ("Task", "System", "Against", "Score", "Difference", "Over segments", "p", "Over seeds", "Seeds")
NOTE = (
    "Differences of the means over seeds, with 95% intervals. Over segments: paired bootstrap, which leaves out the "
    "noise of training. Over seeds: Welch's t, which leaves out the choice of test set and needs two seeds a side."
)


def _interval(low: float, high: float) -> str:
    return f"{number(low, 2, '+')} to {number(high, 2, '+')}" if math.isfinite(low) else MISSING


def differences_table(results: Results, tests: pd.DataFrame, title: str) -> Table:
    """`tests` are lines of comparisons.csv."""
    blocks = []
    for (task, split, metric), block in tests.groupby(["task", "split", "metric"], sort=False):
        rows = [
            [
                task,
                test.system,
                test.baseline,
                f"{results.quantities[metric].heading}, {split}",
                number(test.difference, 2, "+"),
                _interval(test.low, test.high),
                "< 0.001" if test.p_value < 0.001 else number(test.p_value, 3),
                _interval(test.seed_low, test.seed_high),
                f"{test.system_seeds}, {test.baseline_seeds}",
            ]
            for test in block.itertuples()
        ]
        blocks.append([list(map(TableCell, row)) for row in rows])
    records = tests.rename(columns={"difference": "value"}).to_dict("records")
    notes = [*results.generated_note(list(tests["task"].unique())), NOTE, *signature_notes(results, records)]
    return Table(title, [("", text) for text in HEADINGS], blocks, 4, notes, records)
