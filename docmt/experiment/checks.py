"""Loading a config, with every check that can be made before a job starts."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from docmt.errors import DocmtError, suggest
from docmt.experiment.config import Config
from docmt.experiment.runs import Runs
from docmt.models import options_class
from docmt.models.options import BertOptions
from docmt.nn.size import TRANSFERRED, Size
from docmt.reporting.catalogue import PAPER_TASKS, TABLES, baseline_of, systems_for, tasks_for
from docmt.settings import validate
from docmt.training.settings import Schedule


def load_config(content: Any, where: str = "config") -> Config:
    """Files are checked apart, by `missing_inputs`, so that `docmt plan` can go on without them."""
    config = validate(Config, content, where)
    if problems := _failures(_checks(config)):
        raise DocmtError("\n".join(f"{where}: {problem}" for problem in problems))
    return config


def check_runs(config: Config, runs: Runs) -> list[str]:
    """Check the systems that only a table asks for, too. Returns warnings."""
    names = list(dict.fromkeys(run.system for run in runs.translation))
    for name in names:
        _check_system(config, name, tasks=[run.task for run in runs.translation if run.system == name])

    def updates(name: str) -> int:
        system = config.system(name)
        return system.run.schedule.updates + (updates(system.start_from) if system.start_from else 0)

    return [
        f"{name} gets {updates(name):,} updates in all, but is tested against {baseline}, which gets "
        f"{updates(baseline):,}. For a fair test, give the baseline the same `start_from` and schedule."
        for name in names
        if config.system(name).start_from and (baseline := baseline_of(name)) in names
        if updates(name) != updates(baseline)
    ]


def missing_inputs(config: Config) -> list[str]:
    problems = config.missing_files()
    for task in config.tasks:
        problems += [f"tasks.{task}.suites: {problem}" for problem in _failures([partial(config.suites, task)])]
    home, words = config.scoring.meteor_home, config.scoring.function_words
    if home and not home.is_dir():
        problems.append(f"scoring.meteor_home: {home}: no such folder.")
    if words not in (None, "english", "target", "frequent") and not Path(str(words)).is_file():
        problems.append(f"scoring.function_words: {words}: not english, target, frequent or a file.")
    return problems


def _failures(checks: Iterator[Callable[[], object]] | list[Any]) -> list[str]:
    problems = []
    for check in checks:
        try:
            check()
        except DocmtError as error:
            problems.append(str(error))
    return list(dict.fromkeys(problems))


def _checks(config: Config) -> Iterator[Callable[[], object]]:
    for name, changes in config.sizes.items():
        yield partial(_check_keys, Size, changes, f"sizes.{name}")
    for name, changes in config.schedules.items():
        yield partial(_check_keys, Schedule, changes, f"schedules.{name}")
    for name in config.models:
        yield partial(_check_model, config, name)
    for name in config.variants:
        yield partial(config.pretraining_run, name)
    for name in config.systems:
        yield partial(_check_system, config, name)
    for name in TABLES:
        yield partial(_check_table, config, name)
    for pair in config.tables.pairs:
        yield from (partial(_check_choice, name, config.systems, "tables.pairs") for name in pair)
    for name, task in config.tasks.items():
        yield partial(_check_choice, task.paper, PAPER_TASKS, f"tasks.{name}.paper")
    for name in config.schedules.keys() - {"default", "pretraining"}:
        yield partial(_check_used, config, "schedule", name)
    for name in config.sizes.keys() - {"default"}:
        yield partial(_check_used, config, "size", name)


def _check_choice(value: str | None, choices: Any, key: str) -> None:
    if value is not None and value not in choices:
        raise DocmtError(f"{key}: unknown name {value!r}. {suggest(value, choices)}")


def _check_keys(kind: Any, changes: dict[str, Any], key: str) -> None:
    for name in changes:
        _check_choice(name, kind.model_fields, key)


def _check_used(config: Config, field: str, name: str) -> None:
    """A group that nothing names is most likely a misspelt `default`, and would be ignored in silence."""
    users = [*config.systems.values(), *config.models.values(), *config.pretraining.values()]
    if all(getattr(user, field) != name for user in users):
        automatic = ["default", "pretraining"] if field == "schedule" else ["default"]
        raise DocmtError(f"{field}s.{name}: no system has `{field}: {name}`. {suggest(name, automatic)}")


def _check_model(config: Config, name: str) -> None:
    try:
        kind = options_class(name)
    except DocmtError as error:
        raise DocmtError(f"models.{name}: {error}") from None
    _check_keys(kind, config.models[name].options, f"models.{name}.options")


def _check_table(config: Config, name: str) -> None:
    if tasks_for(name, config.tables, config.tasks):
        for system in systems_for(name, config.tables, list(config.systems)):
            config.system(system)


def _check_system(config: Config, name: str, tasks: list[str] | None = None, descendants: tuple[str, ...] = ()) -> None:
    system, key = config.system(name), f"systems.{name}"
    for task in system.tasks:
        _check_choice(task, config.tasks, f"{key}.tasks")
    if system.run.model == "bert":
        if system.pretraining or system.start_from:
            raise DocmtError(f"{key}: a BERT system has its own encoder, so it cannot load another model's.")
        for task in tasks or system.tasks:
            _check_depth(Path(config.bert_location(task)), BertOptions(**system.run.options), key)
    if system.pretraining:
        origin = config.pretraining_run(system.pretraining)[0].size
        _check_sizes(system.run.size, origin, "context_layers", key, f"pretraining.{system.pretraining}")
        if system.run.schedule.load_decoder:
            _check_sizes(system.run.size, origin, "decoder_layers", key, f"pretraining.{system.pretraining}")
    if system.start_from:
        if system.start_from in (name, *descendants):
            raise DocmtError(f"{key}.start_from: {system.start_from!r} would in turn start from this system.")
        _check_system(config, system.start_from, tasks, (name, *descendants))
        _check_sizes(
            system.run.size,
            config.system(system.start_from).run.size,
            "decoder_layers",
            key,
            system.start_from,
        )


def _check_depth(folder: Path, options: BertOptions, key: str) -> None:
    """A hub model's depth is only known once it is fetched; then the training job checks it first thing."""
    try:
        options.depth(int(json.loads((folder / "config.json").read_bytes())["num_hidden_layers"]))
    except (OSError, ValueError, KeyError, TypeError):
        return
    except DocmtError as error:
        raise DocmtError(f"{key}: {error}") from None


def _check_sizes(size: Size, origin: Size, depth: str, key: str, origin_name: str) -> None:
    for field in (*TRANSFERRED, depth):
        if (own := getattr(size, field)) != (other := getattr(origin, field)):
            raise DocmtError(f"{key}.size: {field} is {own}, but it loads {origin_name}, where it is {other}.")
