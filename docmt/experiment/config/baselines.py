"""Which system each one is tested against. It follows from what the systems are, and not from their names."""

from docmt.experiment.config.schema import COPY, Config
from docmt.experiment.config.systems import ResolvedSystem
from docmt.experiment.jobs.runs import all_runs
from docmt.models import options_class
from docmt.models.options import PublishedEncoderOptions


def _encoder_options(system: ResolvedSystem) -> PublishedEncoderOptions | None:
    options = None if system.is_given else options_class(system.run.model)(**system.run.options)
    return options if isinstance(options, PublishedEncoderOptions) else None


def _is_plain(system: ResolvedSystem) -> bool:
    """Whether it reads one sentence, with nothing pre-trained but a backbone."""
    if options := _encoder_options(system):
        return options.is_baseline
    return system.run.model == "transformer" and not system.pretraining and not system.search.context


def _typical(config: Config, name: str, task: str) -> ResolvedSystem:
    """A system's settings, or those of its first run if it is a sweep."""
    return config.system(next(iter(config.sweep(name)), name), task)


def baseline_for(config: Config, name: str, task: str) -> str:
    """The one that the config names; else the same without PGC; else the plain system most like it.

    A sweep's name stands for whichever of its runs turns out best on dev.
    """
    system = _typical(config, name, task)
    if system.baseline:
        return system.baseline
    if system.pretraining:
        base = name.partition("+")[0]
        swept = [point.parent for points in config.sweeps.values() for key, point in points.items() if key == name]
        return swept[0] if swept and base not in config.system_names else base
    others = {other: _typical(config, other, task) for other in config.systems}
    plain = {other: found for other, found in others.items() if _is_plain(found) and task in found.tasks}
    origins = {found.start_from for found in others.values()}

    def first(model: str, same_backbone: bool, built_in: str = "transformer") -> str | None:
        """The best plain system of a model: the built-in one, else a trained one that no other starts from."""
        fitting = [
            other
            for other, found in plain.items()
            if found.run.model == model and (found.backbone == system.backbone or not same_backbone)
        ]
        order = {
            other: (other != built_in, not plain[other].run.schedule.updates, other in origins) for other in fitting
        }
        return min(fitting, key=order.__getitem__, default=None)

    if system.is_given:
        rivals = [other for other, found in others.items() if task in found.tasks and other != COPY]
        return first("transformer", False) or next(iter(rivals), name)
    nearest = first("transformer", True)
    if options := _encoder_options(system):
        nearest = first(system.run.model, False, options.baseline_system) or options.baseline_system
    return nearest if nearest and nearest != name else first("transformer", False) or "transformer"


def all_baselines(config: Config) -> dict[str, dict[str, str]]:
    """By task and system, for every run that any target can ask for."""
    found: dict[str, dict[str, str]] = {task: {} for task in config.tasks}
    for task, name in dict.fromkeys((run.task, run.system) for run in all_runs(config).translation):
        while name not in found[task]:
            found[task][name] = baseline_for(config, name, task)
            name = found[task][name]
    return found
