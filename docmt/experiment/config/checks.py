"""Loading a config, with every check that can be made before a job starts."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from docmt.errors import DocmtError, suggest
from docmt.evaluation.metrics.statistics import STANDARD_METRICS
from docmt.experiment.config.baselines import baseline_for
from docmt.experiment.config.criteria import criterion_of
from docmt.experiment.config.own_corpora import check_own_corpora
from docmt.experiment.config.schema import Config
from docmt.experiment.config.sweeps import training_values
from docmt.experiment.freshness.presets import as_begun
from docmt.experiment.jobs.given_systems import given_files, missing_translator
from docmt.experiment.jobs.runs import Runs
from docmt.models import options_class
from docmt.models.options import PublishedEncoderOptions
from docmt.nn.size import TRANSFERRED, Size
from docmt.reporting.quantities import QUANTITIES, UNSHOWN
from docmt.reporting.tables.catalogue import PAPER_TASKS, TABLES, systems_for, tasks_for
from docmt.settings import validate
from docmt.text.languages import distance, normalise_language, without_tag
from docmt.training.settings import BY_LOSS, Schedule


def load_config(content: Any, where: str = "config") -> Config:
    """Validate a config. Its files are checked separately, by `missing_inputs`, since `docmt plan` needs none."""
    config = as_begun(validate(Config, content, where))
    if problems := _failures(_checks(config)):
        raise DocmtError("\n".join(f"{where}: {problem}" for problem in problems))
    return config


def check_runs(config: Config, runs: Runs) -> list[str]:
    """Check the runs of the chosen targets, which may include systems that only a table names. Returns warnings."""
    present = list(dict.fromkeys((run.system, run.task) for run in runs.translation))
    for name, task in present:
        _check_on_task(config, name, task)
        check_own_corpora(config, name, task)

    def updates(name: str, task: str) -> int:
        system = config.system(name, task)
        return system.run.schedule.updates + (updates(system.start_from, task) if system.start_from else 0)

    warnings = (
        f"{name} gets {updates(name, task):,} updates in all, but is tested against {baseline}, which gets "
        f"{updates(baseline, task):,}. For a fair test, give the baseline the same `start_from` and schedule."
        for name, task in present
        if config.system(name, task).start_from and (baseline := baseline_for(config, name, task), task) in present
        if updates(name, task) != updates(baseline, task)
    )
    chosen_on_test = (
        f"tasks.{task}: its dev set is also a test set, so what `select_by` or a sweep chooses has no fair test score."
        for name, task in present
        if set(config.tasks[task].dev) & set(config.tasks[task].test)
        if config.sweeps or criterion_of(config, name, task)
    )
    return list(dict.fromkeys([*warnings, *chosen_on_test]))


def missing_inputs(config: Config) -> list[str]:
    """A message for each file, folder or optional library that the config needs and cannot find."""
    problems = config.missing_files()
    for key, name in config.backbones().items():
        problems += [] if key.startswith("tasks.") else config.missing_checkpoint(key, name)
    for task in config.tasks:
        problems += [f"tasks.{task}.suites: {problem}" for problem in _failures([partial(config.suites, task)])]
    for name, system in config.systems.items():
        finds = [
            partial(f.spec.local_files, config.data_root, config.downloads)
            for f in (system.translations or {}).values()
        ]
        problems += [f"systems.{name}.translations: {problem}" for problem in _failures(finds)]
        problems += missing_translator(config, name)
    for name in config.scoring.added_names:
        problems += [f"scoring.metrics.{name}: {problem}" for problem in _failures([config.scoring.added(name).files])]
    engines = {config.system(name).search.engine for name in config.system_names}
    if "ctranslate2" in engines and not find_spec("ctranslate2"):
        problems.append("decoding.engine: ctranslate2 is not installed. Run: pip install ctranslate2")
    home, words = config.scoring.meteor_home, config.scoring.function_words
    if home and not home.is_dir():
        problems.append(f"scoring.meteor_home: {home}: no such folder.")
    if words not in (None, "english", "target", "frequent") and not Path(str(words)).is_file():
        problems.append(f"scoring.function_words: {words}: not english, target, frequent or a file.")
    return problems


def _failures(checks: Iterable[Callable[[], object]]) -> list[str]:
    """Run every check, and return the distinct error messages."""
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
        yield partial(_check_pretraining, config, name)
    for name in config.scoring.metrics:
        yield partial(_check_metric, config, name)
    for name in (*config.systems, *config.tables.systems):
        yield partial(_check_system, config, name)
    for name in TABLES:
        yield partial(_check_table, config, name)
    for pair in config.tables.pairs:
        yield from (partial(_check_configured, config, name, "tables.pairs") for name in pair)
    for name, task in config.tasks.items():
        yield partial(_check_choice, task.paper, PAPER_TASKS, f"tasks.{name}.paper")
    yield partial(_check_casing, config)
    for name in config.schedules.keys() - {"default", "pretraining"}:
        yield partial(_check_used, config, "schedule", name)
    for name in config.sizes.keys() - {"default"}:
        yield partial(_check_used, config, "size", name)


def _check_choice(value: str | None, choices: Any, key: str) -> None:
    if value is not None and value not in choices:
        raise DocmtError(f"{key}: unknown name {value!r}. {suggest(value, choices)}")


def _check_configured(config: Config, name: str, key: str) -> None:
    _check_choice(name, {*config.systems, *config.system_names}, key)


def _check_metric(config: Config, name: str) -> None:
    key = f"scoring.metrics.{name}"
    if name in STANDARD_METRICS:
        if config.scoring.metrics[name].model_dump(exclude_defaults=True):
            raise DocmtError(f"{key}: a standard metric takes no settings here.")
    elif name in (*QUANTITIES, *UNSHOWN, BY_LOSS):
        raise DocmtError(f"{key}: docmt has a number of this name already. Choose another.")
    else:
        for problem in _failures([partial(config.scoring.added, name)]):
            raise DocmtError(f"{key}: {problem}")


def _check_pretraining(config: Config, name: str) -> None:
    if config.pretraining_run(name)[0].schedule.select_by != BY_LOSS:
        raise DocmtError(f"pretraining.{name}: it translates nothing, so its `select_by` can only be {BY_LOSS}.")


def _check_casing(config: Config) -> None:
    groups: dict[str, dict[str, Any]] = {"languages": config.languages, "tasks": config.tasks}
    for group, owners in groups.items():
        for name, owner in owners.items():
            if owner.casing == "lowercase" and config.text_kind == "exact":
                raise DocmtError(
                    f"{group}.{name}.casing: exact text keeps its case. For `lowercase`, set `text: moses`."
                )


def _check_keys(kind: Any, changes: dict[str, Any], key: str) -> None:
    for name in changes:
        _check_choice(name, kind.model_fields, key)


def _check_used(config: Config, field: str, name: str) -> None:
    """A group that nothing names is most likely a misspelt `default`, and would be ignored in silence."""
    users = [*config.layers().values(), *config.pretraining.values()]
    if all(getattr(user, field) != name for user in users):
        automatic = ["default", "pretraining"] if field == "schedule" else ["default"]
        raise DocmtError(f"{field}s.{name}: no system has `{field}: {name}`. {suggest(name, automatic)}")


def _check_model(config: Config, name: str) -> None:
    try:
        kind = options_class(name)
    except DocmtError as error:
        raise DocmtError(f"models.{name}: {error}") from None
    for key in sorted({"sweep", "translations", "translator"} & config.models[name].model_fields_set):
        raise DocmtError(f"models.{name}.{key}: set it on a system.")
    _check_keys(kind, config.models[name].options, f"models.{name}.options")


def _check_table(config: Config, name: str) -> None:
    if tasks_for(name, config.tables, config.tasks):
        for system in systems_for(name, config.tables, config.system_names):
            config.system(system)


def _check_system(config: Config, name: str) -> None:
    for point in config.sweep(name) or [name]:
        if point != name and (point in config.systems or point.partition("+")[0] in config.systems):
            raise DocmtError(f"systems.{name}.sweep: it gives {point}, which is the name of another system.")
        for task in config.system(point).tasks:
            _check_choice(task, config.tasks, f"systems.{name}.tasks")
            _check_on_task(config, point, task)
            check_own_corpora(config, point, task)


def _check_on_task(config: Config, name: str, task: str, descendants: tuple[str, ...] = ()) -> None:
    system, key = config.system(name, task), f"systems.{name}"
    run = system.run
    if system.baseline and system.baseline != name:
        _check_configured(config, system.baseline, f"{key}.baseline")
    if system.is_given:
        given_files(config, name, task)
        return
    if not config.tasks[task].train:
        raise DocmtError(f"{key}: docmt trains it, so tasks.{task} needs `train`. Or list only outside systems.")
    criterion_of(config, name, task)
    options = options_class(run.model)(**run.options)
    if isinstance(options, PublishedEncoderOptions):
        if system.pretraining or system.start_from or system.backbone:
            raise DocmtError(f"{key}: its model has a published encoder, so it cannot load another model's.")
        _check_depth(Path(config.encoder_location(task)), options, key)
    elif not (run.schedule.updates or system.backbone or system.start_from):
        raise DocmtError(f"{key}: `updates: 0` would score random weights. Give it a `backbone` or `start_from`.")
    if config.text_kind == "moses" and not system.backbone and _is_traditional(config.tasks[task].target_variety):
        raise DocmtError(f"tasks.{task}.target: Moses text writes Chinese in Simplified script. Set `text: exact`.")
    if system.search.context and run.model != "transformer":
        raise DocmtError(f"{key}: `decoding.context` is for sentence models. Set it on those systems alone.")
    plain = run.model == "transformer" and not system.search.context and (system.backbone or not run.size.rotary)
    if system.search.engine == "ctranslate2" and not plain:
        raise DocmtError(f"{key}: `decoding.engine: ctranslate2` needs a `transformer` without context or `rotary`.")
    if system.search.engine == "ctranslate2" and system.search.precision == "bf16":
        raise DocmtError(f"{key}: `decoding.engine: ctranslate2` runs in fp32 or int8.")
    if system.pretraining:
        origin, place = config.pretraining_run(system.pretraining)[0], f"pretraining.{name.partition('+')[2]}"
        if not origin.schedule.updates:
            raise DocmtError(f"{place}: its schedule has no updates.")
        if system.backbone and run.schedule.load_decoder:
            raise DocmtError(f"{key}: `load_decoder` would replace the backbone's decoder.")
        for field in ("context_layers", "context_input", *["decoder_layers"] * run.schedule.load_decoder):
            _check_sizes(run.size, origin.size, field, key, place)
    if system.start_from:
        if system.start_from in (name, *descendants):
            raise DocmtError(f"{key}.start_from: {system.start_from!r} would in turn start from this system.")
        _check_on_task(config, system.start_from, task, (name, *descendants))
        start = config.system(system.start_from, task)
        if start.is_given:
            raise DocmtError(f"{key}.start_from: docmt does not train {system.start_from}, so it has no weights.")
        if swept := [
            other for other, point in config.sweep(system.start_from).items() if training_values(point.values)
        ]:
            raise DocmtError(
                f"{key}.start_from: {system.start_from} is a sweep. Name one of its runs, such as {swept[0]}."
            )
        if start.backbone != system.backbone:
            raise DocmtError(f"{key}.backbone: must be that of {system.start_from}, which has {start.backbone}.")
        _check_sizes(run.size, start.run.size, "decoder_layers", key, system.start_from)


def _is_traditional(code: str) -> bool:
    return normalise_language(code) == "zh" and distance(without_tag(code), "zh-Hans") is None


def _check_depth(folder: Path, options: PublishedEncoderOptions, key: str) -> None:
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
