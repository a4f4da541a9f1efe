"""The runs that each target needs. A run is a system on a task with a seed, or a pre-trained model."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from docmt.errors import DocmtError, suggest
from docmt.experiment.config.schema import Config
from docmt.reporting.tables.catalogue import SWEEP_VIEWS, TABLES, pretraining_for, systems_for, tables_for, tasks_for

TARGETS = ("all", "tables", *TABLES)


class TranslationRun(NamedTuple):
    task: str
    system: str
    seed: int

    def __str__(self) -> str:
        return f"{self.task}/{self.system}/seed{self.seed}"


class PretrainingRun(NamedTuple):
    language: str
    variant: str

    def __str__(self) -> str:
        return f"{self.language}/{self.variant}"


class Runs(NamedTuple):
    translation: list[TranslationRun]
    pretraining: list[PretrainingRun]


def model_of(config: Config, run: TranslationRun) -> TranslationRun | None:
    """The run whose model this one decodes with."""
    system = config.system(run.system, run.task)
    return None if system.is_given else run._replace(system=system.shared_model or run.system)


def _with_origins(config: Config, runs: Iterable[TranslationRun], pretraining: Iterable[PretrainingRun]) -> Runs:
    """Each run once, and with it the runs that it starts from."""
    found, pretrained = list(dict.fromkeys(runs)), list(pretraining)
    for run in found:  # grows as it goes
        system = config.system(run.system, run.task)
        if system.start_from and run._replace(system=system.start_from) not in found:
            found.append(run._replace(system=system.start_from))
        if system.pretraining:
            pretrained.append(PretrainingRun(config.tasks[run.task].source, system.pretraining))
    return Runs(found, list(dict.fromkeys(pretrained)))


def target_names(given: Iterable[str]) -> list[str]:
    """Snakemake also takes files as targets. A table's file stands for that table, and any other for `all`."""
    return [name if (name := Path(target).stem) in TARGETS else "all" for target in given] or ["all"]


def tables_of(config: Config, targets: Iterable[str]) -> list[str]:
    """The tables that these targets write."""
    names = []
    for target in targets:
        if target not in TARGETS:
            raise DocmtError(f"unknown target {target!r}. {suggest(target, TARGETS)}")
        if target in TABLES and not tasks_for(target, config.tables, config.tasks):
            raise DocmtError(f"{target}: no task has what this table needs, such as a published encoder or `suites`.")
        if target in SWEEP_VIEWS and not config.sweeps:
            raise DocmtError(f"{target}: no system has a `sweep`.")
        included = tables_for(config.tables, config.tasks)
        names += {"all": [name for name in included if name in SWEEP_VIEWS], "tables": included}.get(target, [target])
    return [name for name in dict.fromkeys(names) if name not in SWEEP_VIEWS or _swept(config, name)]


def _swept(config: Config, table: str) -> list[str]:
    """The points of sweeps that run on a task of this table."""
    tasks = set(tasks_for(table, config.tables, config.tasks))
    return [name for points in config.sweeps.values() for name in points if tasks & {*config.system(name).tasks}]


def runs_for(config: Config, targets: Iterable[str]) -> Runs:
    targets = list(targets)
    wanted = [(list(config.tasks), config.system_names)] if "all" in targets else []
    pretraining = []
    for name in tables_of(config, targets):
        tasks = tasks_for(name, config.tables, config.tasks)
        configured = _swept(config, name) if name in SWEEP_VIEWS else config.system_names
        wanted.append((tasks, systems_for(name, config.tables, configured)))
        pretraining += [PretrainingRun(config.tasks[task].source, v) for task in tasks for v in pretraining_for(name)]
    systems = {name: config.system(name) for _, names in wanted for name in names}
    runs = [
        TranslationRun(task, name, seed)
        for tasks, names in wanted
        for task in tasks
        for name in names
        if task in systems[name].tasks
        for seed in systems[name].seeds
    ]
    return _with_origins(config, runs, pretraining)


def all_runs(config: Config) -> Runs:
    """Every run that some target can ask for."""
    tables = [name for name in TABLES if name not in SWEEP_VIEWS and tasks_for(name, config.tables, config.tasks)]
    return runs_for(config, ["all", *tables])


def runs_to_collect(config: Config, targets: Iterable[str]) -> Runs:
    """The runs that the targets need, and those already scored, which scores.csv must not lose."""
    root = Path(config.data_layout.root)
    needed = runs_for(config, targets)
    possible = all_runs(config)
    runs = [run for run in possible.translation if run in needed.translation or _is_complete(config, run)]
    pretrained = [
        run for run in possible.pretraining if run in needed.pretraining or (root / f"pretrained/{run}").is_dir()
    ]
    return _with_origins(config, runs, pretrained)


def _is_complete(config: Config, run: TranslationRun) -> bool:
    root = Path(config.data_layout.root)
    if not (root / f"scores/{run}").is_dir():
        return False
    model = model_of(config, run)
    return not model or all((root / folder).is_dir() for folder in (f"models/{model}", f"probes/{run}"))
