"""The runs that each target needs, and where their files lie."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from docmt.errors import DocmtError, suggest
from docmt.experiment.config import Config
from docmt.reporting.catalogue import TABLES, pretraining_for, systems_for, tables_for, tasks_for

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

    def folders(self, root: str) -> list[str]:
        """Of the models and their scores."""
        own = [f"{root}/{kind}/{run}" for run in self.translation for kind in ("models", "scores", "probes")]
        return [*own, *(f"{root}/pretrained/{run}" for run in self.pretraining)]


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


def tables_of(config: Config, targets: Iterable[str]) -> list[str]:
    names = []
    for target in targets:
        if target not in TARGETS:
            raise DocmtError(f"unknown target {target!r}. {suggest(target, TARGETS)}")
        if target in TABLES and not tasks_for(target, config.tables, config.tasks):
            raise DocmtError(f"{target}: no task has what this table needs (`bert` or `suites`).")
        names += {"all": [], "tables": tables_for(config.tables, config.tasks)}.get(target, [target])
    return list(dict.fromkeys(names))


def runs_for(config: Config, targets: Iterable[str]) -> Runs:
    targets = list(targets)
    wanted = [(list(config.tasks), list(config.systems))] if "all" in targets else []
    pretraining = []
    for name in tables_of(config, targets):
        tasks = tasks_for(name, config.tables, config.tasks)
        wanted.append((tasks, systems_for(name, config.tables, list(config.systems))))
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
    return runs_for(config, ["all", *(name for name in TABLES if tasks_for(name, config.tables, config.tasks))])


def runs_to_collect(config: Config, targets: Iterable[str]) -> Runs:
    """Those that the targets need, and those already scored, which scores.csv must not lose."""
    root = Path(config.data_layout.root)
    needed = runs_for(config, targets)
    possible = all_runs(config)
    runs = [run for run in possible.translation if run in needed.translation or _is_complete(root, run)]
    pretrained = [
        run for run in possible.pretraining if run in needed.pretraining or (root / f"pretrained/{run}").is_dir()
    ]
    return _with_origins(config, runs, pretrained)


def _is_complete(root: Path, run: TranslationRun) -> bool:
    return all(Path(folder).is_dir() for folder in Runs([run], []).folders(str(root)))
