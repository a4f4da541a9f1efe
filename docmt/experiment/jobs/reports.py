"""Inputs and parameters of the rules in rules/report.smk, and the files that each target asks for."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from docmt import __version__
from docmt.errors import DocmtError
from docmt.experiment.config.own_corpora import corpora_beside_task
from docmt.experiment.config.schema import Config
from docmt.experiment.data_layout import own_corpus
from docmt.experiment.jobs.common import Wildcards
from docmt.experiment.jobs.given_systems import is_probed
from docmt.experiment.jobs.metrics import MetricInputs
from docmt.experiment.jobs.runs import Runs, model_of, runs_for, runs_to_collect, tables_of, target_names
from docmt.reporting.tables.catalogue import TABLES, table_files


class ReportJobs:
    def __init__(self, config: Config, targets: Callable[[], list[str]]) -> None:
        """Snakemake knows its targets only after it has read the rules, so `targets` is a function."""
        self.config, self._targets = config, targets

    def folder(self, wildcards: Wildcards) -> str:
        return self.config.data_layout.root

    def metric_code(self, wildcards: Wildcards) -> list[str]:
        """The manifest records each metric's heading, and which way is better."""
        scoring = self.config.scoring
        return [file for name in scoring.added_names for file in MetricInputs(scoring, name).code()]

    def record_settings(self, wildcards: Wildcards) -> dict[str, str]:
        return {"config": json.dumps(self.config.resolved()), "docmt": __version__}

    @cached_property
    def _collected(self) -> Runs:
        return runs_to_collect(self.config, target_names(self._targets()))

    def collected_files(self, wildcards: Wildcards) -> list[str]:
        return self._files_of(self._collected)

    def statistics_files(self, wildcards: Wildcards) -> list[str]:
        corpora = [name for name, task in self.config.tasks.items() if task.train]
        for task, system, _ in self._collected.translation:
            corpora += [own_corpus(task, name) for name in corpora_beside_task(self.config, system, task)]
        return [f"<results>/statistics/{corpus}.json" for corpus in dict.fromkeys(corpora)]

    def collect_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        return {
            "runs": [str(run) for run in self._collected.translation],
            "pretrained": [str(run) for run in self._collected.pretraining],
            "resamples": self.config.scoring.resamples,
        }

    def _files_of(self, runs: Runs) -> list[str]:
        """The models of these runs, and their scores."""
        folders = [f"pretrained/{run}" for run in runs.pretraining]
        for run in runs.translation:
            model = model_of(self.config, run)
            folders += [f"models/{model}"] if model else []
            folders += [f"probes/{run}"] if is_probed(self.config, run.system, run.task) else []
            folders += [f"translations/{run}", f"scores/{run}"]
            folders += [f"metrics/{metric}/{run}" for metric in self.config.scoring.added_names]
        return [f"<results>/{folder}" for folder in folders]

    def _written_tables(self) -> list[str]:
        """The tables that an earlier run wrote, and that still have a run to show."""
        names, collected = [], {*self._collected.translation, *self._collected.pretraining}
        for name in TABLES:
            if any(Path(self.config.data_layout.root, "tables", file).exists() for file in table_files(name)):
                with suppress(DocmtError):  # the config may no longer have what this table needs
                    runs = runs_for(self.config, [name])
                    if collected & {*runs.translation, *runs.pretraining}:
                        names += tables_of(self.config, [name])
        return names

    def target(self, name: str) -> Callable[[Wildcards], list[str]]:
        """The inputs of a target. They include the tables and the report on disk, so that none keeps old scores."""

        def files(wildcards: Wildcards) -> list[str]:
            runs, tables = runs_for(self.config, [name]), [*tables_of(self.config, [name]), *self._written_tables()]
            wanted = [f"samples/{run}.txt" for run in runs.pretraining]
            wanted += ["scores.csv", *(f"tables/{file}" for table in tables for file in table_files(table))]
            if name in ("all", "tables") or Path(self.config.data_layout.root, "report.html").exists():
                wanted.append("report.html")
            return [*self._files_of(runs), *(f"<results>/{file}" for file in dict.fromkeys(wanted))]

        return files
