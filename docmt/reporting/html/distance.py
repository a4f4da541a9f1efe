"""Contrastive accuracy by the distance from the cue to the scored sentence."""

import math
from functools import partial

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from docmt.reporting.plotting import COLOURS, GREY, Chart, panels, series_style, shared_legend
from docmt.reporting.results import Results, read_csv
from docmt.reporting.tables.table import Table, TableCell, number

SUITES = {"suite": str, "group": str, "key": str, "items": int, "accuracy": float, "chance": float}
DISTANCE_NOTE = "Distance is in sentences; a negative one means that the cue comes earlier. Means over seeds."


def read_distances(results: Results, task: str) -> pd.DataFrame:
    """A row for each suite, system and distance."""
    frames = []
    for run in results.runs[(results.runs["task"] == task) & (results.runs["status"] == "finished")].itertuples():
        path = results.probes_folder(task, run.system, run.seed) / "suites.csv"
        if path.is_file():
            frames.append(read_csv(path, SUITES).assign(system=run.system))
    if not frames:
        return pd.DataFrame()
    rows = pd.concat(frames, ignore_index=True).query("group == 'distance'")
    rows = rows.assign(distance=pd.to_numeric(rows["key"], errors="coerce")).dropna(subset="distance")
    groups = rows.groupby(["suite", "system", "distance"], sort=False, as_index=False)
    return groups[["items", "accuracy", "chance"]].mean().sort_values("distance", kind="stable")


def _draw(rows: pd.DataFrame, suites: list[str], systems: list[str]) -> Figure:
    figure, all_axes = panels(suites, 3, (3.7, 3.3))
    for suite, axes in zip(suites, all_axes, strict=True):
        points = rows[rows["suite"] == suite]
        for index, system in enumerate(systems):
            line = points[points["system"] == system]
            axes.plot(line["distance"], line["accuracy"], label=system, markersize=4, **series_style(index))
        chance = points.groupby("distance")["chance"].first()
        marker = "_" if len(chance) == 1 else ""
        axes.plot(chance.index, chance, label="chance", color=GREY, linestyle="--", linewidth=1, marker=marker)
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
        axes.set(xlabel="Distance of the cue", ylabel="Accuracy (%)", ylim=(-3, 103))
    shared_legend(figure, min(5, 2 * len(suites)))
    return figure


def _table(title: str, points: pd.DataFrame, systems: list[str]) -> Table:
    accuracy = points.pivot(index="system", columns="distance", values="accuracy")
    shared = points.groupby("distance")[["chance", "items"]].first()

    def row(label: str, values: pd.Series, digits: int = 1) -> list[TableCell]:
        return [TableCell(label), *(TableCell(number(values.get(key, math.nan), digits)) for key in shared.index)]

    columns = [("", "System"), *(("Distance", f"{distance:+.0f}") for distance in shared.index)]
    measured = [row(system, accuracy.loc[system]) for system in systems if system in accuracy.index]
    return Table(title, columns, [measured, [row("chance", shared["chance"]), row("items", shared["items"], 0)]])


def by_distance(results: Results, task: str) -> tuple[Chart, list[Table]] | None:
    """A chart of as many systems as can be told apart, the configured first, and tables of them all."""
    rows = read_distances(results, task)
    if rows.empty:
        return None
    systems = [system for system in results.systems(task) if system in set(rows["system"])]
    drawn = ([system for system in systems if system in results.configured] or systems)[: len(COLOURS)]
    order = results.splits(task, "accuracy") + list(rows["suite"])
    suites = sorted(set(rows["suite"]), key=order.index)
    tables = [_table(f"{task}, {suite}", rows[rows["suite"] == suite], systems) for suite in suites]
    return Chart(f"Accuracy by distance, {task}", partial(_draw, rows, suites, drawn), [DISTANCE_NOTE]), tables
