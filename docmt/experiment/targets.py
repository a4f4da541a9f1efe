"""The workflow as a whole: its checked config, the files of each target, and the runs that are collected."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from docmt.errors import DocmtError
from docmt.experiment.checks import check_runs, load_config, missing_inputs
from docmt.experiment.config import Config
from docmt.experiment.data_jobs import Wildcards
from docmt.experiment.runs import TARGETS, Runs, runs_for, runs_to_collect, tables_of
from docmt.reporting.catalogue import TABLES, table_files, tasks_for
from docmt.settings import read_yaml


@contextmanager
def plain_errors() -> Iterator[None]:
    """Snakemake would bury the message under a traceback of its own."""
    try:
        yield
    except DocmtError as error:
        print(f"docmt: error: {error}", file=sys.stderr)
        sys.exit(1)


def checked_config(content: Any, files: Sequence[str | Path]) -> Config:
    with plain_errors():
        for path in files:
            read_yaml(Path(path))  # Snakemake lets a repeated key pass
        config = load_config(content, os.path.relpath(files[-1]))
        if problems := missing_inputs(config):
            raise DocmtError("\n".join([*problems, f"Relative paths start at data_root, now {config.data_root}"]))
        return config


def target_names(given: Sequence[str]) -> list[str]:
    """A file of a table stands for that table, and any other file for the default target."""
    names = ["tables" if Path(target).name == "report.html" else Path(target).stem for target in given]
    return [name if name in TARGETS else "all" for name in names] or ["all"]


class Targets:
    def __init__(self, config: Config, workflow: Any) -> None:
        self.config, self.root, self._workflow, self._started = config, config.data_layout.root, workflow, time.time()

    @cached_property
    def _collected(self) -> Runs:
        """For input functions only: while Snakemake reads the rules, it does not yet know the targets."""
        settings = self._workflow.dag_settings
        with plain_errors():
            runs = runs_to_collect(self.config, target_names(settings.targets if settings else []))
            for warning in check_runs(self.config, runs):
                print(f"docmt: warning: {warning}", file=sys.stderr)
            return runs

    def files_of(self, target: str) -> list[str] | Callable[[Wildcards], list[str]]:
        """Model folders are listed too, since Snakemake does not remake a missing file that nothing asks for."""
        if target in TABLES and not tasks_for(target, self.config.tables, self.config.tasks):
            return self.collected_folders  # which refuses this target, but only if it is asked for
        runs = runs_for(self.config, [target])
        own = [
            *(f"samples/{run}.txt" for run in runs.pretraining),
            *(f"tables/{file}" for name in tables_of(self.config, [target]) for file in table_files(name)),
            *(["report.html"] if target == "tables" else []),
            "summary.md",
        ]
        return [*runs.folders(self.root), *(f"{self.root}/{file}" for file in own)]

    def results_folder(self, wildcards: Wildcards) -> str:
        return self.root

    def resolved_config(self, wildcards: Wildcards) -> str:
        return json.dumps(self.config.resolved())

    def collected_folders(self, wildcards: Wildcards) -> list[str]:
        return self._collected.folders(self.root)

    def collecting_arguments(self, wildcards: Wildcards) -> list[str]:
        runs, pretrained = (map(str, kind) for kind in self._collected)
        return ["--runs", *runs, "--pretrained", *pretrained, f"--resamples={self.config.scoring.resamples}"]

    def print_summary(self) -> None:
        log = Path(self.config.data_layout.log("summary"))
        if self._workflow.is_main_process and log.exists() and log.stat().st_mtime > self._started:
            print(f"\n{log.read_text(encoding='utf-8')}")
