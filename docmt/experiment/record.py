"""Writes resolved-config.yaml and manifest.json, which record what an experiment was run with."""

import platform
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from docmt import __version__
from docmt.experiment.config.baselines import all_baselines
from docmt.experiment.config.criteria import Criterion, criterion_of
from docmt.experiment.config.own_corpora import corpora_beside_task
from docmt.experiment.config.schema import Config
from docmt.experiment.jobs.given_systems import is_probed
from docmt.experiment.jobs.runs import all_runs
from docmt.files import write_record, write_text

PACKAGES = (
    "torch",
    "snakemake",
    "numpy",
    "pandas",
    "sacremoses",
    "jieba",
    "opencc",
    "subword-nmt",
    "sacrebleu",
    "snowballstemmer",
    "transformers",
    "tokenizers",
    "sentencepiece",
    "safetensors",
)


SWEEP_CRITERION = Criterion("dev", "sacrebleu")  # a loss cannot compare searches or vocabularies


def _common_criterion(config: Config, points: Iterable[str], task: str) -> Criterion:
    """The best run of a sweep is chosen by its `select_by`, if all its runs have the same."""
    first, *others = {criterion_of(config, point, task) for point in points}
    return first if first and not others else SWEEP_CRITERION


def _sweeps(config: Config) -> dict[str, Any]:
    """For each sweep: the values of its runs, the models that they share, and on each task what picks the best."""
    found: dict[str, Any] = {}
    for name, points in config.sweeps.items():
        systems = {point: config.system(point) for point in points}
        tasks = next(iter(systems.values())).tasks
        found[name] = {
            "values": {key: point.values for key, point in points.items()},
            "models": {key: system.shared_model for key, system in systems.items() if system.shared_model},
            "by": {task: _common_criterion(config, points, task) for task in tasks},
        }
    return found


def _description(config: Config) -> dict[str, Any]:
    """What the tables need to know of the config, so that they import none of the user's classes."""
    metrics = {name: config.scoring.added(name).kind for name in config.scoring.added_names}
    chosen_on: dict[str, dict[str, str]] = {task: {} for task in config.tasks}
    own_corpora: dict[str, dict[str, list[str]]] = {task: {} for task in config.tasks}
    for task, name, _ in all_runs(config).translation:
        if names := corpora_beside_task(config, name, task):
            own_corpora[task][name] = names
        if (by := criterion_of(config, name, task)) and by.suite and config.system(name, task).run.schedule.updates:
            chosen_on[task][name] = by.suite
    return {
        "baselines": all_baselines(config),
        "metrics": {
            name: {key: getattr(kind, key) for key in ("heading", "higher_is_better")} for name, kind in metrics.items()
        },
        "sweeps": _sweeps(config),
        "chosen_on": chosen_on,
        "own_corpora": own_corpora,
        "outside_probed": {
            task: [
                name
                for name in config.given_names
                if task in config.system(name).tasks and is_probed(config, name, task)
            ]
            for task in config.tasks
        },
    }


def write_experiment_record(config: Config, folder: Path) -> None:
    """The manifest's format version is also that of the CSV files beside it, whose columns are fixed."""
    versions = {"docmt": __version__, "python": platform.python_version()}
    for package in PACKAGES:
        with suppress(metadata.PackageNotFoundError):  # a conda environment has no Snakemake of its own
            versions[package] = metadata.version(package)
    write_text(
        folder / "resolved-config.yaml",
        yaml.safe_dump(config.resolved(), sort_keys=False, allow_unicode=True),
    )
    write_record(folder / "manifest.json", "manifest", {"versions": versions, **_description(config)})
