"""The runs of each sweep, and the table of their dev scores."""

from dataclasses import dataclass
from typing import Any

from docmt.reporting.results import Results
from docmt.reporting.tables.grid import Grid, GridColumn, GridRow
from docmt.reporting.tables.table import Table


@dataclass(frozen=True)
class Sweep:
    name: str
    task: str
    runs: dict[str, dict[str, str]]  # each system's values, as text
    split: str  # of the score that picks the best
    metric: str
    criterion: str  # that score's name
    best: str | None

    @property
    def keys(self) -> list[str]:
        return list(next(iter(self.runs.values())))

    def levels(self, key: str) -> list[str]:
        """Numbers in order, and other values as they were listed."""
        values = list(dict.fromkeys(run[key] for run in self.runs.values()))
        try:
            return sorted(values, key=float)
        except ValueError:
            return values

    def describe(self, system: str) -> dict[str, Any]:
        """Columns of a CSV file."""
        return {"sweep": self.name, **self.runs[system], "best": system == self.best}


def sweeps_run(results: Results) -> list[Sweep]:
    found = []
    for task in results.tasks_of("sweeps"):
        for name, sweep in results.sweeps.items():
            present = [system for system in sweep["values"] if system in results.systems(task)]
            if runs := {one: {key: str(value) for key, value in sweep["values"][one].items()} for one in present}:
                split, metric = sweep["by"][task]
                criterion = f"{results.quantities[metric].heading} on {split}"
                criterion += " (lower is better)" if results.quantities[metric].sign < 0 else ""
                found.append(Sweep(name, task, runs, split, metric, criterion, results.best_of(task, name)))
    return found


def best_notes(results: Results, task: str) -> list[str]:
    chosen = [sweep for sweep in sweeps_run(results) if sweep.task == task and sweep.best]
    return [f"The best of the sweep {sweep.name}, by {sweep.criterion}, is {sweep.best}." for sweep in chosen]


def sweep_table(results: Results) -> Table | None:
    if not (sweeps := sweeps_run(results)):
        return None
    blocks = [
        [
            GridRow(system, (one.task, system, "best" * (system == one.best)), one.task, group=one.name)
            for system in one.runs
        ]
        for one in sweeps
    ]
    scores = [("dev", metric) for metric in ("sacrebleu", "chrf", *results.listed_metrics)]
    scores += [*((one.split, one.metric) for one in sweeps), ("", "dev_loss")]
    grid = Grid(results, "sweeps", blocks).add(GridColumn(metric, split) for split, metric in dict.fromkeys(scores))
    owners = {(one.task, system): one for one in sweeps for system in one.runs}
    for line in grid.records:
        line |= owners[line["task"], line["system"]].describe(line["system"])
    notes = [f"The best of {one.name} is chosen by {one.criterion}." for one in sweeps]
    return grid.table("Development scores of each sweep", ["Task", "System", "Chosen"], dict.fromkeys(notes))
