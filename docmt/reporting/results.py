"""An experiment's results folder, read as the three tidy tables that every view is made from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from docmt.errors import DocmtError
from docmt.evaluation.metrics.statistics import NOT_SCORED, SCORE_COLUMNS
from docmt.files import read_record
from docmt.reporting.corpus_statistics import CorpusStatistics
from docmt.reporting.quantities import QUANTITIES, Quantity
from docmt.reporting.tables.catalogue import TableSettings, baseline_of, systems_for, tasks_for
from docmt.reporting.tables.table import number
from docmt.settings import parse_yaml, validate
from docmt.spreadsheets import unguarded

# Column -> type, for each file.
SCORES = {"task": str, "system": str, "seed": int, **SCORE_COLUMNS}
RUN_NUMBERS = (
    "parameters",
    "updates",
    "epochs",
    "seconds",
    "target_tokens",
    "tokens_per_second",
    "encoder_layers",
    "sentences_per_second",
    "dev_loss",
)
RUNS = {
    **dict.fromkeys(("kind", "language", "task", "system", "seed", "status", "model"), str),
    **dict.fromkeys(RUN_NUMBERS, float),
    "reads_target_context": str,
}
COMPARISONS = {
    **dict.fromkeys(("task", "baseline", "system", "split", "metric"), str),
    **dict.fromkeys(("baseline_value", "system_value", "difference", "low", "high", "p_value"), float),
    **dict.fromkeys(("baseline_seeds", "system_seeds", "resamples"), int),
    **dict.fromkeys(("seed_low", "seed_high"), float),
}
GIVEN_ORIGINS = ("files", "copy", "translator")  # the `model` of a system that was not trained here


def read_csv(path: Path, columns: Mapping[str, type]) -> pd.DataFrame:
    """Read our own CSV with fixed types, so that a system called "NA" or "1e3" keeps its name."""
    blanks = {column: ["", "nan"] for column, kind in columns.items() if kind is float}
    try:
        frame = pd.read_csv(path, dtype=dict(columns), keep_default_na=False, na_values=blanks)
    except ValueError as error:
        raise DocmtError(f"{path}: damaged ({error}). Delete it and run the workflow again.") from None
    if missing := [column for column in columns if column not in frame]:
        raise DocmtError(f"{path}: no column {missing[0]!r}. Delete it and run the workflow again.")
    texts = {column: frame[column].map(unguarded) for column, kind in columns.items() if kind is str and len(frame)}
    return frame[list(columns)].assign(**texts)


@dataclass(frozen=True)
class Estimate:
    """One quantity of one system, over its training seeds."""

    mean: float = math.nan
    deviation: float = math.nan
    seeds: int = 0
    diverged: int = 0


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        path = folder / "resolved-config.yaml"
        if not path.is_file():
            raise DocmtError(f"{path}: not found. Give an experiment's folder, such as results/demo.")
        config = parse_yaml(path.read_bytes(), str(path))
        if not isinstance(config, dict) or not isinstance(config.get("tasks"), dict):
            raise DocmtError(f"{path}: not a resolved config, since it has no `tasks`.")
        self.config_text = path.read_text(encoding="utf-8-sig", errors="replace")
        self.name = str(config.get("name", folder.name))
        self.tasks: dict[str, dict[str, Any]] = config["tasks"]
        self.sweeps: dict[str, dict[str, Any]] = self.manifest.get("sweeps", {})
        listed = (
            self.sweeps[name]["values"] if name in self.sweeps else [name] for name in config.get("systems") or []
        )
        self.configured: list[str] = [name for names in listed for name in names]
        self.added_metrics: dict[str, dict[str, Any]] = self.manifest.get("metrics", {})
        self.listed_metrics: list[str] = list((config.get("scoring") or {}).get("metrics") or [])
        self.settings = validate(TableSettings, config.get("tables") or {}, f"{path}: tables")

    @cached_property
    def manifest(self) -> dict[str, Any]:
        path = self.folder / "manifest.json"
        return read_record(path, "manifest") if path.is_file() else {}

    def baseline(self, task: str, system: str) -> str:
        """The system that the tables test this one against."""
        return self.chosen(task, self.manifest.get("baselines", {}).get(task, {}).get(system) or baseline_of(system))

    def best_of(self, task: str, sweep: str) -> str | None:
        """The sweep's system with the best mean on dev. The first listed wins a tie."""
        if task not in self.sweeps[sweep]["by"]:
            return None
        split, metric = self.sweeps[sweep]["by"][task]
        means = {name: self.measure(task, name, split, metric) for name in self.sweeps[sweep]["values"]}
        scored = [name for name, measure in means.items() if measure.seeds]
        return max(scored, key=lambda name: self.quantities[metric].sign * means[name].mean, default=None)

    def chosen(self, task: str, system: str) -> str:
        """A sweep's name stands for its best run, even if a paper's table had it trained without the sweep too."""
        return (system in self.sweeps and self.best_of(task, system)) or system

    def model_folder(self, task: str, system: str, seed: int | str) -> Path:
        shared = (sweep["models"][system] for sweep in self.sweeps.values() if system in sweep["models"])
        return self.folder / "models" / task / next(shared, system) / f"seed{seed}"

    def scores_folder(self, task: str, system: str, seed: int | str, metric: str = "") -> Path:
        kind = f"metrics/{metric}" if metric in self.added_metrics else "scores"
        return self.folder / kind / task / system / f"seed{seed}"

    def probes_folder(self, task: str, system: str, seed: int | str) -> Path:
        return self.folder / "probes" / task / system / f"seed{seed}"

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        """How each metric is shown. An added one whose scores are all under 10 gets three digits."""
        found = dict(QUANTITIES)
        for name, metric in self.added_metrics.items():
            small = self.scores.loc[self.scores["metric"] == name, "value"].abs().max() < 10
            show, sign = partial(number, digits=3 if small else 2), 1 if metric["higher_is_better"] else -1
            found[name] = Quantity(metric["heading"] or name.rpartition(".")[2], show, sign=sign)
        headings = [quantity.heading for quantity in found.values()]
        clashing = [name for name in self.added_metrics if headings.count(found[name].heading) > 1]
        return found | {name: replace(found[name], heading=name) for name in clashing}

    def _collected(self, file: str, columns: Mapping[str, type]) -> pd.DataFrame:
        if not (self.folder / file).is_file():
            raise DocmtError(f"{self.folder / file}: not found. Run the workflow or `docmt collect` first.")
        return read_csv(self.folder / file, columns)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self._collected("scores.csv", SCORES)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return self._collected("comparisons.csv", COMPARISONS)

    @cached_property
    def _runs(self) -> pd.DataFrame:
        return self._collected("runs.csv", RUNS)

    @cached_property
    def runs(self) -> pd.DataFrame:
        return self._runs[self._runs["kind"] == "translation"]

    @cached_property
    def given(self) -> set[str]:
        """The systems that have translations but no model."""
        return set(self.runs.loc[self.runs["model"].isin(GIVEN_ORIGINS), "system"])

    def suites(self, task: str) -> list[str]:
        """Those that some system has a score on."""
        return list(dict.fromkeys([*self.splits(task, "accuracy"), *self.splits(task, "own_context")]))

    @cached_property
    def pretraining(self) -> pd.DataFrame:
        return self._runs[self._runs["kind"] == "pretraining"]

    @cached_property
    def corpora(self) -> CorpusStatistics:
        def own(task: str) -> list[str]:
            by_system = self.manifest.get("own_corpora", {}).get(task, {})
            return list(dict.fromkeys(name for system in self.systems(task) for name in by_system.get(system, [])))

        return CorpusStatistics(self.folder, {task: own(task) for task in self.tasks})

    @cached_property
    def _means(self) -> dict[tuple[str, ...], dict[str, float]]:
        finished = self.runs[self.runs["status"] == "finished"]
        costs = finished.melt(["task", "system"], list(RUN_NUMBERS), "metric").assign(split="")
        values = pd.concat([self.scores, costs]).dropna(subset="value")
        groups = values.groupby(["task", "system", "split", "metric"])["value"]
        return groups.agg(mean="mean", deviation="std", seeds="count").to_dict("index")

    @cached_property
    def _diverged(self) -> dict[tuple[str, str], int]:
        return self.runs[self.runs["status"] == "diverged"].groupby(["task", "system"]).size().to_dict()

    def measure(self, task: str, system: str, split: str, metric: str) -> Estimate:
        """A metric of scores.csv or, with an empty split, a column of runs.csv."""
        found: dict[str, Any] = self._means.get((task, system, split, metric), {})
        return Estimate(**found, diverged=self._diverged.get((task, system), 0))

    @cached_property
    def _tests(self) -> dict[tuple[str, ...], dict[str, float]]:
        return self.comparisons.set_index(["task", "baseline", "system", "split", "metric"]).to_dict("index")

    def comparison(self, task: str, baseline: str, system: str, split: str, metric: str) -> dict[str, float]:
        return self._tests.get((task, baseline, system, split, metric), {})

    @cached_property
    def _signatures(self) -> dict[tuple[str, ...], dict[str, list[str]]]:
        found: dict[tuple[str, ...], dict[str, list[str]]] = {}
        scored = self.scores.dropna(subset="value").query("signature != ''")
        groups = scored.groupby(["task", "split", "metric", "signature"], sort=False)["system"].unique()
        for (*place, signature), systems in groups.items():
            found.setdefault(tuple(place), {})[signature] = list(systems)
        return found

    def signatures(self, task: str, split: str, metric: str) -> dict[str, list[str]]:
        """Each with the systems whose scores have it."""
        return self._signatures.get((task, split, metric), {})

    @cached_property
    def _unscored(self) -> dict[tuple[str, ...], str]:
        rows = self.scores[self.scores["signature"].str.startswith(NOT_SCORED)]
        return rows.groupby(["task", "system", "split", "metric"])["signature"].first().to_dict()

    def why_unscored(self, task: str, system: str, split: str, metric: str) -> str:
        """The reason if a metric refused one of the system's runs, else nothing."""
        return self._unscored.get((task, system, split, metric), "").removeprefix(NOT_SCORED)

    def why_untested(self, task: str, baseline: str, split: str, metric: str) -> str:
        """Why a score that should have been tested against `baseline` was not."""
        measured = self.measure(task, baseline, split, metric)
        if baseline not in self.systems(task):
            return f"{baseline} was not run"
        if not measured.seeds:
            return f"{baseline} diverged" if measured.diverged else f"{baseline} has no such score"
        return "the stored results do not allow that test"

    def first_seeds(self, task: str) -> dict[str, str]:
        """The first finished seed of each system that has one, in the order of the tables."""
        runs = self.runs[(self.runs["task"] == task) & (self.runs["status"] == "finished")]
        seeds = runs.groupby("system")["seed"].first().to_dict()
        return {system: seeds[system] for system in self.systems(task) if system in seeds}

    def systems(self, task: str) -> list[str]:
        """The systems that were run on a task, the configured ones first."""
        run = list(self.runs.loc[self.runs["task"] == task, "system"].unique())
        return list(dict.fromkeys([system for system in self.configured if system in run] + run))

    def tasks_run(self) -> list[str]:
        return [task for task in self.tasks if self.systems(task)]

    def splits(self, task: str, metric: str) -> list[str]:
        """The splits that have a metric. For `accuracy` these are the suites."""
        rows = self.scores[(self.scores["task"] == task) & (self.scores["metric"] == metric)]
        return list(rows["split"].unique())

    def tasks_of(self, table: str) -> list[str]:
        return tasks_for(table, self.settings, self.tasks)

    def systems_of(self, table: str) -> list[str]:
        return systems_for(table, self.settings, self.configured)
