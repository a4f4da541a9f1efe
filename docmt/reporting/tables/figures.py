"""Figures 4 and 5 of the PGC paper, and that of the sweeps, as views of the collected results."""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from docmt.reporting.plotting import GREY, Chart, panels, series_style, shared_legend
from docmt.reporting.results import Results
from docmt.reporting.tables.catalogue import GAP_VARIANTS
from docmt.reporting.tables.grid import record, seed_note, signature_notes
from docmt.reporting.tables.sweeps import Sweep, sweeps_run
from docmt.reporting.tables.views import NothingToShow, coverage, display_name

OBJECTIVES = {"pgc-dae": "CA-DAE", "pgc": "CA-DAE + CA-GSG"}
PANEL_SIZE = (5.2, 3.3)


def _notes(results: Results, tasks: list[str], records: list[dict[str, Any]]) -> list[str]:
    notes = results.corpora.notes(tasks) + seed_note(records, "Mean, with bars of one standard deviation,")
    partly = [f"{r['system']} on {r['task']}" for r in records if r["seeds"] and r["diverged_seeds"]]
    if partly:
        notes.append(f"Some seeds diverged and are left out: {', '.join(partly)}.")
    return [*notes, "Differences are not tested here.", *signature_notes(results, records)]


def _plot(axes: Axes, x: list[float], points: list[dict[str, Any]], key: str, **style: Any) -> None:
    """Points with error bars. A run with no score gets the reason in its place."""
    prefix = key.removesuffix("value")
    errors = [point[f"{prefix}deviation"] for point in points]
    bars = errors if any(map(math.isfinite, errors)) else None
    axes.errorbar(x, [point[key] for point in points], bars, elinewidth=1, **style)
    for place, point in zip(x, points, strict=True):
        if point["status"] != "finished":
            at_foot = axes.get_xaxis_transform()
            text: dict[str, Any] = {"rotation": 90, "ha": "center", "fontsize": 7, "color": style["color"]}
            axes.text(place, 0.03, point["status"], transform=at_foot, **text)


def pgc_figure4(results: Results) -> Chart:
    tasks, _ = coverage(results, "pgc_figure4")
    models = list(dict.fromkeys(results.settings.models))
    anchor = "doct" if "doct" in models else models[0]
    unit = f"{display_name(anchor)} with CA-DAE"
    scales = {task: results.measure(task, f"{anchor}+pgc-dae", "test", "bleu").mean for task in tasks}
    unscaled = [task for task in tasks if not scales[task] > 0]
    points: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for task in tasks:
        scale = math.nan if task in unscaled else scales[task]
        for variant, objective in OBJECTIVES.items():
            points[task, objective] = [record(results, task, f"{m}+{variant}", "test", "bleu") for m in models]
            for point in points[task, objective]:
                scaled = {f"scaled_{key}": round(point[key] / scale, 6) for key in ("value", "deviation")}
                point.update(objective=objective, **scaled)

    def draw() -> Figure:
        figure, all_axes = panels(tasks, 2, PANEL_SIZE)
        for task, axes in zip(tasks, all_axes, strict=True):
            key = "value" if task in unscaled else "scaled_value"
            for index, objective in enumerate(OBJECTIVES.values()):
                x = [place + 0.24 * (index - 0.5) for place in range(len(models))]
                _plot(axes, x, points[task, objective], key, label=objective, ls="", **series_style(index))
            if task not in unscaled:
                axes.axhline(1, color=GREY, linewidth=0.8, linestyle="--", zorder=1)
            axes.set_xticks(range(len(models)), list(map(display_name, models)))
            axes.set_xlim(-0.5, len(models) - 0.5)
            axes.set_ylabel("Paper BLEU" if task in unscaled else "Relative paper BLEU")
        shared_legend(figure)
        return figure

    records = [point for series in points.values() for point in series]
    notes = [f"Test BLEU, scaled for each task so that {unit} is 1."]
    if unscaled:
        notes.append(f"Not scaled for {', '.join(unscaled)}, where {unit} has no score above 0.")
    return Chart("Effect of the pre-training objectives", draw, notes + _notes(results, tasks, records), records)


def pgc_figure5(results: Results) -> Chart:
    tasks, _ = coverage(results, "pgc_figure5")
    models = list(dict.fromkeys(results.settings.gap_ratio_systems))
    points = {
        (task, model): [
            record(results, task, f"{model}+{variant}", "test", "bleu") | {"gap_ratio": ratio}
            for ratio, variant in GAP_VARIANTS.items()
        ]
        for task in tasks
        for model in models
    }

    def draw() -> Figure:
        figure, all_axes = panels(tasks, 2, PANEL_SIZE)
        for task, axes in zip(tasks, all_axes, strict=True):
            for index, model in enumerate(models):
                x = [ratio + 0.7 * (index - (len(models) - 1) / 2) for ratio in GAP_VARIANTS]
                _plot(axes, x, points[task, model], "value", label=display_name(model), **series_style(index))
            axes.set_xticks(list(GAP_VARIANTS), [f"{ratio}%" for ratio in GAP_VARIANTS])
            axes.set(xlabel="Gap sentence ratio", ylabel="Paper BLEU", xlim=(6, 34))
        shared_legend(figure)
        return figure

    records = [point for series in points.values() for point in series]
    notes = ["Test BLEU. The ratios give different instances only on long documents."]
    return Chart("Effect of the gap sentence ratio", draw, notes + _notes(results, tasks, records), records)


def _draw_sweep(axes: Axes, sweep: Sweep, points: list[dict[str, Any]]) -> None:
    """The key with the most values runs along the axis, and the others tell the lines apart."""
    along = max(sweep.keys, key=lambda key: len(sweep.levels(key)))
    levels, lines = sweep.levels(along), defaultdict(list)
    for point in sorted(points, key=lambda point: levels.index(point[along])):
        lines[", ".join(f"{key} {point[key]}" for key in sweep.keys if key != along)].append(point)
    for index, (label, line) in enumerate(lines.items()):
        x = [levels.index(point[along]) + 0.2 * (index - (len(lines) - 1) / 2) / len(lines) for point in line]
        _plot(axes, x, line, "value", label=label or None, **series_style(index))
        for place, point in zip(x, line, strict=True):
            if point["best"]:
                axes.plot(place, point["value"], "o", ms=13, mfc="none", mec="black", clip_on=False)
    axes.set_xticks(range(len(levels)), levels)
    axes.set(xlabel=along, ylabel=sweep.criterion, xlim=(-0.4, len(levels) - 0.6))
    axes.margins(y=0.15)
    if len(lines) > 1:
        axes.legend(fontsize=7)


def sweeps_figure(results: Results) -> Chart:
    if not (sweeps := sweeps_run(results)):
        raise NothingToShow(results, "sweeps_figure")
    points = [
        [record(results, one.task, system, one.split, one.metric) | one.describe(system) for system in one.runs]
        for one in sweeps
    ]

    def draw() -> Figure:
        figure, all_axes = panels([f"{sweep.name}, {sweep.task}" for sweep in sweeps], 2, PANEL_SIZE)
        for axes, sweep, own in zip(all_axes, sweeps, points, strict=True):
            _draw_sweep(axes, sweep, own)
        return figure

    records, tasks = [point for own in points for point in own], list(dict.fromkeys(one.task for one in sweeps))
    return Chart(
        "Development scores of each sweep", draw, ["The best is circled.", *_notes(results, tasks, records)], records
    )


CHARTS: dict[str, Callable[[Results], Chart]] = {
    "pgc_figure4": pgc_figure4,
    "pgc_figure5": pgc_figure5,
    "sweeps_figure": sweeps_figure,
}
