"""Learning curves, from each run's metrics file."""

import json
import math
from collections import defaultdict
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from docmt.errors import DocmtError
from docmt.reporting.plotting import COLOURS, Chart, panels
from docmt.reporting.results import Results
from docmt.reporting.tables.views import display_name

MOST_POINTS = 150
Curve = list[tuple[float, float]]


def read_curve(folder: Path, key: str) -> Curve:
    path = folder / "metrics.jsonl"
    if not path.is_file():
        return []
    points = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            entry = json.loads(line)
            if entry.get(key) is not None and math.isfinite(float(entry[key])):
                points.append((entry["update"], float(entry[key])))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise DocmtError(f"{path}, line {number}: not a line of training metrics.") from None
    return points[:-1][:: math.ceil(len(points) / MOST_POINTS) or 1] + points[-1:]


def _draw_run(axes: Axes, folder: Path, label: str | None, colour: str) -> None:
    dev, train = read_curve(folder, "dev_loss"), read_curve(folder, "train_loss")
    for curve, style in ((train, {"ls": ":", "lw": 0.9}), (dev, {"label": label})):
        marker = "." if len(curve) < 12 and curve is dev else ""
        axes.plot([x for x, _ in curve], [y for _, y in curve], color=colour, marker=marker, **style)


def _chart(title: str, families: dict[str, dict[str, list[Path]]]) -> Chart:
    def draw() -> Figure:
        figure, all_axes = panels(list(families), 3, (3.7, 2.9))
        for axes, systems in zip(all_axes, families.values(), strict=True):
            for index, (label, folders) in enumerate(systems.items()):
                for seed, folder in enumerate(folders):
                    _draw_run(axes, folder, None if seed else label, COLOURS[index % len(COLOURS)])
            if axes is not all_axes[0]:
                axes.sharey(all_axes[0])
            axes.autoscale()
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            axes.set(xlabel="Update", ylabel="Loss")
            axes.legend(fontsize=7, loc="upper right")
        return figure

    return Chart(title, draw, ["Solid: development loss. Dotted: training loss. A line for each seed."])


def learning_curves(results: Results) -> list[Chart]:
    """A chart for pre-training and one for each task, with a panel for each family of systems."""
    charts: dict[str, dict[str, dict[str, list[Path]]]] = defaultdict(lambda: defaultdict(dict))
    for run in results.pretraining.itertuples():
        folder = results.folder / "pretrained" / run.language / run.system
        label = run.system + (" (diverged)" if run.status == "diverged" else "")
        charts["Pre-training"][run.language][label] = [folder]
    for (task, system), runs in results.runs[~results.runs["system"].isin(results.given)].groupby(
        ["task", "system"], sort=False
    ):
        family = display_name(system.partition("+")[0].partition("-")[0])
        label = system + (" (diverged)" if (runs["status"] == "diverged").all() else "")
        folders = [results.model_folder(task, system, seed) for seed in runs["seed"]]
        charts[f"Translation, {task}"][family][label] = folders
    return [_chart(title, families) for title, families in charts.items()]
