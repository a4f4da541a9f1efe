"""One call of Snakemake on an experiment: choosing its jobs, and what happens before and after them."""

import json
import os
import shlex
import sys
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from docmt.errors import WARNING, DocmtError, plain_errors
from docmt.experiment import locks
from docmt.experiment.adapter import Snakemake
from docmt.experiment.config.checks import check_runs, load_config, missing_inputs
from docmt.experiment.config.schema import Config
from docmt.experiment.freshness import previous
from docmt.experiment.freshness.fingerprints import Freshness
from docmt.experiment.freshness.job import Job, in_order
from docmt.experiment.freshness.migration import migrate
from docmt.experiment.freshness.presets import note_presets
from docmt.experiment.freshness.stamps import STAMPS, write_stamp
from docmt.experiment.freshness.user_code import discard_state_of_other_code
from docmt.experiment.jobs.given_systems import check_alignment
from docmt.experiment.jobs.runs import runs_to_collect, target_names
from docmt.experiment.workflow_files import python_command
from docmt.files import remove, write_text
from docmt.reporting.tables.catalogue import TABLES, table_files
from docmt.settings import read_yaml

SESSIONS = Path(".snakemake/docmt/sessions")
VIEWS = [
    *("scores.csv", "runs.csv", "comparisons.csv", "summary.md", "report.html"),
    *(f"tables/{file}" for table in TABLES for file in table_files(table)),
]


def checked_config(content: Any, files: Sequence[Path]) -> Config:
    with plain_errors():
        for path in files:
            read_yaml(path)  # Snakemake lets a repeated key pass
        config = load_config(content, os.path.relpath(files[-1]))
        if problems := missing_inputs(config):
            raise DocmtError("\n".join([*problems, f"Relative paths start at data_root, now {config.data_root}"]))
        if content.get("preset", config.preset) != config.preset:
            print(
                f"{WARNING}{config.data_layout.root} keeps the settings that it was begun with, which are now called "
                f"`preset: {config.preset}`. Write that in your config, or choose a new `name` for today's preset.",
                file=sys.stderr,
            )
        return config


def open_results(config: Config) -> bool:
    """Tidy up after an earlier release or a killed run. Returns False, and does nothing, if another run is alive."""
    if not locks.join(config.name):
        return False
    migrate(config)
    previous.settle_all(Path(config.data_layout.root))
    return True


class Session:
    def __init__(self, config: Config, snakemake: Snakemake) -> None:
        self.config, self._snakemake, self._root = config, snakemake, Path(config.data_layout.root)
        # This folder holds what the jobs need from the session. A cluster's job is given its config from there.
        self._folder = snakemake.config_files[-1].parent if snakemake.on_node else SESSIONS / uuid.uuid4().hex
        self._freshness = Freshness(config.data_layout.root)
        self._jobs: list[Job] = []
        self._to_run: list[Job] = []
        self._is_alone, self._started = False, time.time()
        snakemake.choose_jobs_with(self._choose, before=self._open)

    def shell_prefix(self) -> str:
        """Defines `docmt` for the rules. With `exec`, a scheduler's signal reaches the job, which saves its state."""
        command = f"{python_command(self._snakemake.uses_conda)} -m docmt.cli.job {shlex.quote(str(self._folder))}"
        function = f'docmt() {{ exec {command} "$@"; }}; '
        return function.replace("{", "{{").replace("}", "}}")  # Snakemake formats it

    def _open(self) -> None:
        if locks.join(locks.ANY_EXPERIMENT) and not self._snakemake.uses_cluster():
            self._snakemake.clear_locks()  # those of a run that was killed
        self._is_alone = open_results(self.config)
        runs = runs_to_collect(self.config, target_names(self._snakemake.targets()))
        for warning in check_runs(self.config, runs):
            print(f"{WARNING}{warning}", file=sys.stderr)

    def _choose(self, targets: list[Job]) -> list[Job]:
        self._jobs = list(in_order(targets))
        self._freshness.complete_stamps(self._jobs)
        self._bring_back_models()
        self._to_run = self._freshness.to_run(targets)
        for job in self._to_run:
            if job.rule == "import_translations":
                check_alignment(self.config, job, self._freshness)
        return self._to_run

    def _bring_back_models(self) -> None:
        """Restore the kept models whose settings have returned. A dry run only fills places that are empty."""
        freshness, runs_jobs = self._freshness, self._snakemake.runs_jobs()
        kept = {job: folder for job in self._jobs if (folder := freshness.kept(job))}
        kept = {job: folder for job, folder in kept.items() if runs_jobs or not Path(job.path).exists()}
        if not kept:
            return
        if not self._is_alone:
            raise DocmtError(f"{self._root}: another run is using it. Wait until that ends, or use --unlock if it has.")
        if runs_jobs:
            self._remove_views(self._stale_jobs())
        for job, folder in kept.items():
            previous.bring_back(self._root, freshness.place(job), folder)
        self._freshness = Freshness(self.config.data_layout.root)

    def _stale_jobs(self) -> list[Job]:
        return [job for job in self._jobs if not self._freshness.is_current(job)]

    def _remove_views(self, even_of: list[Job]) -> None:
        """Remove the tables and reports that this session does not cover, and those of these jobs."""
        covered = {Path(output) for job in self._jobs if job not in even_of for output in job.outputs}
        for file in {self._root / name for name in VIEWS} - covered:
            file.unlink(missing_ok=True)

    def _models_to_train(self) -> dict[str, Job]:
        return {self._freshness.place(job): job for job in self._to_run if self._freshness.kind(job) == "model"}

    @plain_errors()
    def start(self) -> None:
        """Runs once Snakemake holds its lock, and only if there is something to do."""
        freshness, uses_cluster = self._freshness, self._snakemake.uses_cluster()
        (self._root / STAMPS).mkdir(parents=True, exist_ok=True)
        note_presets(self._root)
        if self._snakemake.only_touches():  # the user's word that what exists is current
            for job in self._jobs:
                exists = all(Path(output).exists() for output in job.outputs)
                if exists and freshness.kind(job) != "view" and not freshness.kept(job):
                    write_stamp(self._root, job.path, freshness.stamp(job))
            return
        locks.claim(self.config.name, uses_cluster)
        jobs = {job.log: {"output": job.path, "stamp": freshness.stamp(job)} for job in self._to_run}
        write_text(self._folder / "jobs.json", json.dumps({"root": str(self._root), "jobs": jobs}))
        if uses_cluster:
            self._snakemake.prepare_cluster(self._folder / "config.json")

        if any(freshness.kind(job) in ("model", "measure") and Path(job.path).exists() for job in self._to_run):
            self._remove_views(self._stale_jobs())  # they show scores that are about to be replaced
        elif any(job.rule == "collect" for job in self._to_run):
            self._remove_views([])
        for place, job in self._models_to_train().items():
            previous.set_aside(self._root, place)
            discard_state_of_other_code(self._root, place, freshness.stamp(job)["code"])

    @plain_errors()
    def stop(self) -> None:
        remove(self._folder)
        previous.settle(self._root, self._models_to_train())

    def print_summary(self) -> None:
        log = self._root / "logs/summary.log"
        if log.exists() and log.stat().st_mtime > self._started:
            places = {"Table": "summary.md", "Report": "report.html", "Models": "models"}
            paths = {f"{label}:": self._root / name for label, name in places.items()}
            lines = [f"{label:<8}{path}" for label, path in paths.items() if path.exists()]
            print(f"\n{log.read_text(encoding='utf-8')}", *lines, sep="\n")
