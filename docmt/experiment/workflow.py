"""What the Snakefile calls. Snakemake orders and runs the jobs, and the ledger says which of them are needed."""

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
from docmt.experiment import locks
from docmt.experiment.adoption import adopt
from docmt.experiment.cluster import Cluster
from docmt.experiment.config.checks import check_runs, load_config, missing_inputs
from docmt.experiment.config.schema import Config
from docmt.experiment.jobs.data import DataJobs
from docmt.experiment.jobs.job import Job
from docmt.experiment.jobs.models import ModelJobs
from docmt.experiment.jobs.reports import ViewJobs
from docmt.experiment.jobs.runs import TARGETS, Runs, runs_to_collect
from docmt.experiment.ledger import Ledger, with_needs
from docmt.experiment.previous import set_aside, settle
from docmt.experiment.stamps import STAMPS, write_stamp
from docmt.settings import read_yaml

RuleFunction = Callable[[Any], list[str]]  # of a rule's wildcards


@contextmanager
def plain_errors() -> Iterator[None]:
    """Snakemake would bury the message under a traceback of its own."""
    try:
        yield
    except (DocmtError, OSError) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else error
        print(f"docmt: error: {cause}", file=sys.stderr)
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
    return [name if (name := Path(target).stem) in TARGETS else "all" for target in given] or ["all"]


def open_ledger(models: ModelJobs) -> Ledger:
    """First puts in order what an earlier release, or a killed run, left."""
    if locks.join(models.config.name):
        adopt(models.config)
        settle(models)
    return Ledger(models.root)


class Workflow:
    def __init__(self, config: Config, snakemake: Any) -> None:
        self.config, self.root, self._snakemake = config, config.data_layout.root, snakemake
        self.data = DataJobs(config)
        self.models = ModelJobs(self.data)
        self.views = ViewJobs(self.models, self._collected)
        self.cluster = Cluster(snakemake)
        self._started, self._set_aside = time.time(), list[str]()

    def _collected(self) -> Runs:
        runs = runs_to_collect(self.config, target_names(self._snakemake.dag_settings.targets))
        for warning in check_runs(self.config, runs):
            print(f"docmt: warning: {warning}", file=sys.stderr)
        return runs

    @cached_property
    def _ledger(self) -> Ledger:
        """For input functions only: while Snakemake reads the rules, it has neither its targets nor its DAG."""
        snakemake = self._snakemake
        # A current job has no inputs, so dates cannot make it run. Neither may Snakemake's own records.
        snakemake.dag_settings.rerun_triggers = frozenset()
        snakemake.dag.ignore_incomplete = True
        if not snakemake.is_main_process:
            return Ledger(self.root)
        if locks.join(locks.ANY_EXPERIMENT) and not snakemake.non_local_exec:
            snakemake.persistence.cleanup_locks()
            Path(snakemake.persistence.path, "locks").mkdir(exist_ok=True)  # which that removes
        return open_ledger(self.models)

    def _inputs(self, job: Job) -> list[str]:
        ledger, settings = self._ledger, self._snakemake.dag_settings
        if not ledger.is_current(job):
            job.check(ledger)
            self._snakemake.dag.forcefiles.update(job.outputs)
        elif not (settings.forceall or settings.forcerun or settings.forcetargets):
            return []  # so that it is not made again when a deleted input is
        return [*(output for need in job.needs for output in need.outputs), *job.downloads]

    def inputs(self, find: Callable[..., Job], **fixed: str) -> RuleFunction:
        def of(wildcards: Any) -> list[str]:
            if self.cluster.on_node:  # the run has seen to them
                return []
            with plain_errors():
                _ = self._ledger
                return self._inputs(find(**dict(wildcards.items()), **fixed))

        return of

    def command(self, find: Callable[..., Job], **fixed: str) -> RuleFunction:
        def of(wildcards: Any) -> list[str]:
            job = find(**dict(wildcards.items()), **fixed)
            if self.cluster.on_node:
                return self.cluster.take_command(job.path)
            result = {"root": self.root, "output": job.path, "stamp": self._ledger.stamp(job)}
            return [f"--result={json.dumps(result)}", *job.command]

        return of

    def target(self, name: str) -> RuleFunction:
        def of(wildcards: Any) -> list[str]:
            with plain_errors():
                _ = self._ledger
                return [output for job in self.views.of_target(name) for output in job.outputs]

        return of

    def start(self) -> None:
        root = Path(self.root)
        (root / STAMPS).mkdir(parents=True, exist_ok=True)
        if self._snakemake.touch:  # the user's word that what exists is current
            targets = target_names(self._snakemake.dag_settings.targets)
            for job in with_needs(job for name in targets for job in self.views.of_target(name)):
                if job.kind != "view" and all(Path(output).exists() for output in job.outputs):
                    write_stamp(self.root, job.path, self._ledger.stamp(job))
            return
        locks.claim(self.config.name, self.cluster.is_used())
        if self.cluster.is_used():
            self.cluster.open()
        training = [job for job in self._snakemake.dag.needrun_jobs() if job.rule.name in ("train", "pretrain")]
        self._set_aside = [place for job in training if (place := set_aside(root, Path(job.output[0])))]

    def stop(self) -> None:
        settle(self.models, self._set_aside)
        self.cluster.close()

    def finish(self) -> None:
        self.stop()
        log = Path(self.config.data_layout.log("summary"))
        if self._snakemake.is_main_process and log.exists() and log.stat().st_mtime > self._started:
            places = {"Table": "summary.md", "Report": "report.html", "Models": "models"}
            found = [
                f"{name + ':':<8}{path}" for name, file in places.items() if (path := Path(self.root, file)).exists()
            ]
            print(f"\n{log.read_text(encoding='utf-8')}", *found, sep="\n")
