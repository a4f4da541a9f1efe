"""Lays out systems against measures: means over seeds, the best, significance, published figures."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from docmt.reporting.quantities import QUANTITIES, Quantity
from docmt.reporting.results import Estimate, Results
from docmt.reporting.tables.marks import Marks
from docmt.reporting.tables.published import published, published_cell
from docmt.reporting.tables.table import MISSING, Table, TableCell, number

CHANCE = "(chance)"  # the row of chance accuracy; no system can have this name
TEST_COLUMNS = ("difference", "low", "high", "p_value", "seed_low", "seed_high")  # copied to a table's CSV file


@dataclass(frozen=True)
class GridRow:
    system: str
    labels: tuple[str, ...]
    task: str = ""  # either the rows or the columns name the task
    baseline: str = ""  # what it is tested against, if not its usual baseline
    group: str = ""  # each group of rows has its own best


@dataclass(frozen=True)
class GridColumn:
    metric: str
    split: str = "test"  # empty for a column of runs.csv
    task: str = ""
    heading: str = ""
    gain_over: str = ""  # if a system is named, a further column shows the difference from it


def record(results: Results, task: str, system: str, split: str, metric: str) -> dict[str, Any]:
    """A line of a table's CSV file."""
    measure = results.measure(task, system, split, metric)
    status = "finished" if measure.seeds else "diverged" if measure.diverged else "not run"
    if not measure.seeds and results.why_unscored(task, system, split, metric):
        status = "not scored"
    return {
        "task": task,
        "system": system,
        "split": split,
        "metric": metric,
        "value": round(measure.mean, 6),
        "deviation": round(measure.deviation, 6),
        "seeds": measure.seeds,
        "status": status,
        "diverged_seeds": measure.diverged,
        "signature": " ".join(results.signatures(task, split, metric)),
    }


def signature_notes(results: Results, records: Iterable[dict[str, Any]]) -> list[str]:
    """A line for each distinct signature, which says where it applies if that is not everywhere."""
    places: dict[str, dict[str, dict[tuple[str, str], list[str]]]] = defaultdict(lambda: defaultdict(dict))
    for line in records:
        for signature, systems in results.signatures(line["task"], line["split"], line["metric"]).items():
            if line["metric"] in results.quantities:
                places[line["metric"]][signature][line["task"], line["split"]] = systems
    notes = []
    for metric, signatures in places.items():
        shared = Counter(place for where in signatures.values() for place in where)
        for signature, where in signatures.items():
            labels = [
                " ".join(place) + (f": {', '.join(systems)}" if shared[place] > 1 else "")
                for place, systems in where.items()
            ]
            scope = f" ({'; '.join(labels)})" if len(signatures) > 1 else ""
            notes.append(f"{results.quantities[metric].heading}{scope}: {signature}")
    return notes


def _selection_notes(results: Results, records: Iterable[dict[str, Any]]) -> list[str]:
    """A warning for each suite that selected a checkpoint."""
    chosen: dict[str, dict[str, None]] = defaultdict(dict)
    for line in records:
        if results.manifest.get("chosen_on", {}).get(line["task"], {}).get(line["system"]) == line["split"]:
            chosen[line["split"]][line["system"]] = None
    return [f"No test score: {suite} chose the checkpoint of {', '.join(names)}." for suite, names in chosen.items()]


def seed_note(records: Iterable[dict[str, Any]], spread: str = "Mean ± standard deviation") -> list[str]:
    seeds = sorted({line["seeds"] for line in records if line["seeds"] and line["system"] != CHANCE})
    if seeds == [1]:
        return ["One training seed: differences between seeds are not measured."]
    counts = f"{seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else "".join(map(str, seeds))
    return [f"{spread} over {counts} training seeds."] if seeds else []


def _cell(measure: Estimate, quantity: Quantity) -> TableCell:
    if not measure.seeds:
        return TableCell("diverged" if measure.diverged and quantity.is_score else MISSING)
    spread = quantity.is_score and measure.seeds > 1
    return TableCell(quantity.show(measure.mean), deviation=quantity.show(measure.deviation) if spread else "")


class Grid:
    """Collects a table column by column."""

    def __init__(self, results: Results, name: str, blocks: list[list[GridRow]]) -> None:
        self.results = results
        self.published = published(name)
        self.blocks = [block for block in blocks if block]
        self.rows = [row for block in self.blocks for row in block]
        self.headings: list[tuple[str, str]] = []
        self.cells: list[list[TableCell]] = []  # by column
        self.records: list[dict[str, Any]] = []
        self._marks = Marks(results)
        self._column_notes: dict[str, None] = {}  # an ordered set
        self._remarked: set[tuple[str, str]] = set()

    def add(self, columns: Iterable[GridColumn]) -> "Grid":
        for column in columns:
            quantity = self.results.quantities[column.metric]
            heading = column.heading or (column.split if column.metric == "accuracy" else quantity.heading)
            figures = self._published_figures(column)
            if figures:  # beside a quoted figure, "Paper BLEU" would read as the paper's own
                heading = heading.removeprefix("Paper ") + ", ours"
            measured = [self._measured(row, column, heading) for row in self.rows]
            cells, records = [cell for cell, _ in measured], [line for _, line in measured]
            if quantity.is_score:
                cells = self._with_best(cells, [line["value"] for line in records], quantity)
            if quantity.sign < 0:
                self._column_notes[f"{quantity.heading}: lower is better."] = None
            self._append(column, heading, cells)
            if column.gain_over:
                self._add_gains(column, records)
            if figures:
                self._add_published(column, figures, records)
            self.records += records
        return self

    def _append(self, column: GridColumn, heading: str, cells: list[TableCell]) -> None:
        self.headings.append((column.task, heading))
        self.cells.append(cells)

    def _measured(self, row: GridRow, column: GridColumn, heading: str) -> tuple[TableCell, dict[str, Any]]:
        task, quantity = row.task or column.task, self.results.quantities[column.metric]
        if row.system == CHANCE:
            return self._chance(task, column)
        measure = self.results.measure(task, row.system, column.split, column.metric)
        cell = _cell(measure, quantity)
        if quantity.is_score and measure.seeds and measure.diverged and (task, row.system) not in self._remarked:
            self._remarked.add((task, row.system))
            cell = replace(cell, remark=f"{measure.diverged} of {measure.seeds + measure.diverged} diverged")
        line = record(self.results, task, row.system, column.split, column.metric)
        low, high = (
            self.results.measure(task, row.system, column.split, f"{column.metric}_{end}") for end in ("low", "high")
        )
        if low.seeds == 1 and not cell.remark:  # several seeds show their deviation instead
            cell = replace(cell, remark=f"{quantity.show(low.mean)}–{quantity.show(high.mean)}")
        if reason := self.results.why_unscored(task, row.system, column.split, column.metric):
            cell = replace(cell, remark="a seed has too long a line" if measure.seeds else "too long a line")
            place = f"{row.system} on {task} {column.split}"
            self._column_notes[f"No {quantity.heading} for {place}: {reason}."] = None
        if quantity.is_score and measure.seeds:
            baseline = row.baseline or self.results.baseline(task, row.system)
            place_of_test = (task, baseline, row.system, column.split, column.metric)
            cell = replace(cell, mark=self._marks.mark(*place_of_test, heading))
            if test := self.results.comparison(*place_of_test):
                line |= {"baseline": baseline, **{key: test[key] for key in TEST_COLUMNS}}
        return cell, line

    def _chance(self, task: str, column: GridColumn) -> tuple[TableCell, dict[str, Any]]:
        measures = [self.results.measure(task, s, column.split, "chance") for s in self.results.systems(task)]
        chance = next((measure.mean for measure in measures if measure.seeds), math.nan)
        line = {"task": task, "system": CHANCE, "split": column.split, "metric": "chance", "seeds": None}
        if column.metric != "accuracy":
            return TableCell(""), {**line, "value": math.nan}
        return TableCell(QUANTITIES["accuracy"].show(chance)), {**line, "value": round(chance, 6)}

    def _with_best(self, cells: list[TableCell], values: list[float], quantity: Quantity) -> list[TableCell]:
        """Mark the cells that show the best figure of their task and group, unless all of them do."""
        rivals: dict[tuple[str, str], list[int]] = defaultdict(list)
        for index, row in enumerate(self.rows):
            if row.system != CHANCE and math.isfinite(values[index]):
                rivals[row.task, row.group].append(index)
        best = set()
        for indices in rivals.values():
            top = quantity.show(quantity.sign * max(quantity.sign * values[index] for index in indices))
            winners = {index for index in indices if quantity.show(values[index]) == top}
            if len(winners) < len(indices):
                best |= winners
        return [replace(cell, best=index in best) for index, cell in enumerate(cells)]

    def _add_gains(self, column: GridColumn, records: list[dict[str, Any]]) -> None:
        base = self.results.measure(column.task, column.gain_over, column.split, column.metric).mean
        gains = ["" if r["system"] == column.gain_over else number(r["value"] - base, 2, "+") for r in records]
        self._append(column, "Gain", list(map(TableCell, gains)))

    def _published_figures(self, column: GridColumn) -> dict[str, float | str]:
        quantity = column.split if column.metric == "accuracy" else column.metric
        figures = self.published.figures(self.results.tasks.get(column.task, {}).get("paper"), quantity)
        return {row.system: figures[row.system] for row in self.rows if row.system in figures}

    def _add_published(
        self, column: GridColumn, figures: dict[str, float | str], records: list[dict[str, Any]]
    ) -> None:
        show = self.results.quantities[column.metric].show
        self._append(column, "Published", [published_cell(figures.get(r.system), show) for r in self.rows])
        for line in records:
            if line["system"] in figures:
                line |= {"published": figures[line["system"]], "published_in": self.published.source}

    def table(
        self,
        title: str,
        labels: list[str],
        notes: Iterable[str] = (),
        ablated: str = "the same model without pre-training",
    ) -> Table:
        lines = iter(zip(*self.cells, strict=True))
        blocks = [[[*map(TableCell, row.labels), *next(lines)] for row in block] for block in self.blocks]
        quoted = any(cell.published for column in self.cells for cell in column)
        all_notes = [
            *self.results.corpora.notes(list(dict.fromkeys(line["task"] for line in self.records))),
            *notes,
            *_selection_notes(self.results, self.records),
            *seed_note([line for line in self.records if line["system"] not in self.results.given]),
            *self._column_notes,
            *self._marks.notes(ablated),
            *(self.published.notes if quoted else []),
            *signature_notes(self.results, self.records),
        ]
        columns = [("", label) for label in labels] + self.headings
        return Table(title, columns, blocks, len(labels), all_notes, self.records)
