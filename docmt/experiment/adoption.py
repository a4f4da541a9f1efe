"""Giving fingerprints, once, to results from before there were any. Nothing is trained for that."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

from docmt.corpus.jsonl import read_documents
from docmt.errors import DocmtError
from docmt.experiment.config.checks import missing_inputs
from docmt.experiment.config.schema import Config
from docmt.experiment.data_layout import mono_corpus
from docmt.experiment.jobs.data import DataJobs
from docmt.experiment.jobs.job import Job
from docmt.experiment.jobs.models import ModelJobs, training_settings
from docmt.experiment.ledger import Ledger, with_needs
from docmt.experiment.previous import model_places
from docmt.experiment.stamps import STAMPS, write_stamp
from docmt.files import read_record
from docmt.preparation.selection import Folders, evaluation_documents, select
from docmt.preparation.shards import describe_shards, in_turn, read_shard, to_blocks
from docmt.settings import read_yaml, validate
from docmt.training.settings import Run

log = logging.getLogger(__name__)


def _config_then(now: Config) -> Config:
    """That of the last run, as far as it can still be used. It never makes us import a class."""
    with suppress(DocmtError, OSError):
        then = validate(Config, read_yaml(Path(now.data_layout.root, "resolved-config.yaml")), "")
        classes = [
            {system.model for system in c.systems.values()} | {variant.model for variant in c.pretraining.values()}
            for c in (then, now)
        ]
        foreign = {name for name in classes[0] - classes[1] if name and "." in name}
        systems = {name: system for name, system in then.systems.items() if system.model not in foreign}
        variants = {name: variant for name, variant in then.pretraining.items() if variant.model not in foreign}
        then = then.model_copy(update={"name": now.name, "systems": systems, "pretraining": variants})
        places = {key: getattr(now, key) for key in ("data_root", "suites_root", "downloads")}
        for changes in ({}, places, places | {"corpora": then.corpora | now.corpora}):
            if not missing_inputs(moved := then.model_copy(update=changes)):
                return moved
    return now


def _outdated_data(data: DataJobs) -> Iterator[Job]:
    """What was prepared from other text than the corpus now holds."""
    config = data.config
    folders = Folders(config.data_root, config.downloads, Path(data.layout.testbed()))
    mono = [mono_corpus(code) for code, language in config.languages.items() if language.monolingual]
    for corpus in (*config.tasks, *mono):
        if (job := data.shard(corpus)).files and Path(job.path).is_dir():
            record = describe_shards(Path(job.path))
            stored = in_turn(read_shard(Path(job.path), index) for index in range(record["shards"]))
            blocks = to_blocks(select(data.selection(corpus), folders), len(record["languages"]))
            if any(then != now for then, now in zip_longest(stored, blocks)):
                yield job
    for task in config.tasks:
        for split in ("dev", *config.test_splits(task)):
            if (job := data.documents(task, split)).files and Path(job.path).is_file():
                then, now = read_documents(job.path), evaluation_documents(config.selection(task, split), folders)
                if [(d.source, d.references) for d in then] != [(d.source, d.references) for d in now]:
                    yield job


def adopt(config: Config) -> None:
    root = Path(config.data_layout.root)
    if not root.is_dir() or (root / STAMPS).is_dir():
        return
    log.info("%s has no fingerprints yet, so its corpora are compared with what was prepared from them.", root)
    models = ModelJobs(DataJobs(_config_then(config)))
    settings: dict[str, Any] = {job.path: {**job.settings, "corpus": "other"} for job in _outdated_data(models.data)}
    jobs = [models.data.statistics(task) for task in models.config.tasks]
    for code in {task.source for task in models.config.tasks.values()}:
        jobs += [models.data.encode_mono(code)]
    for place in model_places(root):
        with suppress(DocmtError, KeyError):  # no config that we have describes it
            model, record = models.at(place), read_record(root / place / "run.json", "run")
            settings[model.path] = training_settings(validate(Run, record["settings"], place), record["seed"])
            kind, *names = Path(place).parts
            run = (*names[:-1], names[-1].removeprefix("seed")) if kind == "models" else names
            stages: Any = (models.evaluate, models.probe) if kind == "models" else (models.sample,)
            jobs += [model, *(stage(*run) for stage in stages)]
    ledger = Ledger(str(root), settings)
    for job in with_needs(jobs):
        if all(Path(output).exists() for output in job.outputs) and not ledger.stored(job):
            files = Path(job.path).iterdir() if Path(job.path).is_dir() else [Path(job.path)]
            finished = max((file.stat().st_mtime for file in files), default=None)
            write_stamp(str(root), job.path, ledger.stamp(job), finished)
    (root / STAMPS).mkdir(exist_ok=True)
