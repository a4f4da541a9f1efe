"""The jobs that gather an experiment's results, and all that each target asks for."""

import json
from collections.abc import Callable
from functools import cached_property

from docmt import __version__
from docmt.experiment.jobs.job import Job, remembered
from docmt.experiment.jobs.models import ModelJobs
from docmt.experiment.jobs.runs import Runs, runs_for, tables_of
from docmt.reporting.tables.catalogue import table_files

TIDY = ("scores.csv", "runs.csv", "comparisons.csv")


class ViewJobs:
    def __init__(self, models: ModelJobs, collected: Callable[[], Runs]) -> None:
        self.models, self.config, self.root, self._collected = models, models.config, models.root, collected

    def _view(self, files: list[str], command: list[str], needs: list[Job]) -> Job:
        settings = {"command": command, "docmt": __version__}
        return Job([f"{self.root}/{file}" for file in files], command, settings, needs, kind="view")

    @cached_property
    def _runs(self) -> Runs:
        return self._collected()

    @remembered
    def record(self) -> Job:
        command = ["record", json.dumps(self.config.resolved()), f"--output={self.root}"]
        return self._view(["resolved-config.yaml", "manifest.json"], command, [])

    @remembered
    def collect(self) -> Job:
        command = ["collect", self.root, f"--resamples={self.config.scoring.resamples}"]
        command += ["--runs", *map(str, self._runs.translation), "--pretrained", *map(str, self._runs.pretraining)]
        statistics = map(self.models.data.statistics, self.config.tasks)
        return self._view(
            [*TIDY, "summary.md"], command, [self.record(), *self.models.of_runs(self._runs), *statistics]
        )

    @remembered
    def table(self, name: str) -> Job:
        return self._view(
            [f"tables/{file}" for file in table_files(name)], ["table", self.root, name], [self.collect()]
        )

    @remembered
    def report(self) -> Job:
        return self._view(["report.html"], ["report", self.root], [self.collect()])

    def of_target(self, target: str) -> list[Job]:
        """Models are listed too, since Snakemake does not remake a missing file that nothing asks for."""
        runs, tables = runs_for(self.config, [target]), map(self.table, tables_of(self.config, [target]))
        samples = [self.models.sample(*run) for run in runs.pretraining]
        report = [self.report()] if target in ("all", "tables") else []
        return [*self.models.of_runs(runs), *samples, *tables, self.collect(), *report]
