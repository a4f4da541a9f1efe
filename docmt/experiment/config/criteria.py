"""Resolving `select_by`, the score that chooses a checkpoint or a sweep's best run. It may not be a test score."""

from typing import NamedTuple

from docmt.errors import DocmtError, suggest
from docmt.evaluation.metrics.statistics import STANDARD_METRICS
from docmt.evaluation.suites.catalogue import is_published, suite_name
from docmt.experiment.config.schema import Config
from docmt.training.settings import BY_LOSS


class Criterion(NamedTuple):
    """A score, by its split and metric in scores.csv."""

    split: str  # dev, or a suite
    metric: str

    @property
    def suite(self) -> str | None:
        return None if self.split == "dev" else self.split


def criterion_of(config: Config, name: str, task: str) -> Criterion | None:
    """The score that `select_by` names, or None for the dev loss."""
    given, settings = config.system(name, task).run.schedule.select_by, config.tasks[task]
    metrics, suites = [*STANDARD_METRICS, *config.scoring.metrics], [suite_name(one) for one in settings.suites]
    key = f"systems.{name}.schedule.select_by"
    if given == BY_LOSS:
        return None
    if given in metrics:
        return Criterion("dev", given)
    if is_published(given):
        raise DocmtError(f"{key}: {given} is a published test set. Choose on a suite file of other items.")
    if given in (*suites, *settings.suites):
        return Criterion(given if given in suites else suite_name(given), "accuracy")
    choices = [BY_LOSS, *metrics, *(suite for suite in suites if not is_published(suite))]
    if given in settings.test or given.lower().startswith("test"):
        raise DocmtError(f"{key}: a test set never chooses a checkpoint. A metric's name means that metric on dev.")
    raise DocmtError(
        f"{key}: {given!r} is neither a metric of `scoring` nor a suite of tasks.{task}. {suggest(given, choices)}"
    )
