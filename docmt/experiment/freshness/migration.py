"""Gives fingerprints to a results folder of the first release, which had none, so that nothing is trained again.

Each result is stamped as the config of its last run describes it. A model's own run.json, and a comparison of the
corpora with the text that was prepared from them, correct that where the config or a corpus has changed since.
"""

import json
import logging
import subprocess
import sys
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

from docmt.corpus.jsonl import read_documents
from docmt.errors import ERROR, DocmtError
from docmt.experiment.adapter import read_jobs
from docmt.experiment.config.checks import missing_inputs
from docmt.experiment.config.schema import Config
from docmt.experiment.freshness.fingerprints import Freshness
from docmt.experiment.freshness.job import Job, in_order
from docmt.experiment.freshness.previous import model_places
from docmt.experiment.freshness.selections import Selections
from docmt.experiment.freshness.stamps import STAMPS, write_stamp
from docmt.experiment.jobs.training import training_settings
from docmt.files import read_record
from docmt.preparation.selection import Folders, evaluation_documents, select
from docmt.preparation.shards import describe_shards, in_turn, read_shard, to_blocks
from docmt.settings import read_yaml, validate
from docmt.training.settings import Run

log = logging.getLogger(__name__)


def migrate(config: Config) -> None:
    """The work is done in another process, because it reads the Snakefile, and this one may be doing so already."""
    root = Path(config.data_layout.root)
    if not root.is_dir() or (root / STAMPS).is_dir():
        return
    log.info("%s has no fingerprints yet, so its corpora are compared with what was prepared from them.", root)
    command, then = [sys.executable, "-P", "-m", __name__], json.dumps(_last_config(config).resolved())
    done = subprocess.run(command, input=then, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise DocmtError(f"{root}: could not be given fingerprints: {done.stderr.strip().removeprefix(ERROR)}")


def _last_config(now: Config) -> Config:
    """The config of the last run, if its files can still be found. It may name no class that `now` does not name."""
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


def _stored_results(config: Config) -> list[str]:
    """The last results of each chain of jobs, for the models that this config can describe."""
    root = Path(config.data_layout.root)
    places = [f"statistics/{task}.json" for task in config.tasks]
    places += [f"ids/mono/{task.source}" for task in config.tasks.values()]
    for place in model_places(root):
        folder, run = place.split("/", 1)
        with suppress(DocmtError, KeyError):
            if folder == "models":
                task, system, _ = run.split("/")
                if config.system(system, task).has_encoder:
                    config.encoder_location(task)
                places += [place, f"scores/{run}", f"probes/{run}"]
            elif (variant := run.split("/")[1]) in config.variants and f"ids/mono/{run.split('/')[0]}" in places:
                config.pretraining_run(variant)
                places += [place, f"samples/{run}.txt"]
    return [str(root / place) for place in places]


def _has_other_text(config: Config, job: Job) -> bool:
    """Whether a job of the rule `shard` or `documents` stored other text than its corpus holds now."""
    folders = Folders(config.data_root, config.downloads, Path(config.data_layout.testbed()))
    selection, path = Selections(config).of(job.wildcards)[0], Path(job.path)
    if job.rule == "documents":
        then, now = read_documents(path), evaluation_documents(selection, folders)
        return [(d.source, d.references) for d in then] != [(d.source, d.references) for d in now]
    record = describe_shards(path)
    stored = in_turn(read_shard(path, index) for index in range(record["shards"]))
    blocks = to_blocks(select(selection, folders), len(record["languages"]))
    return any(old != new for old, new in zip_longest(stored, blocks))


def _stamp_results(config: Config) -> None:
    root = Path(config.data_layout.root)
    jobs = list(in_order(read_jobs(config.resolved(), _stored_results(config))))
    jobs = [job for job in jobs if all(Path(output).exists() for output in job.outputs)]
    true_settings: dict[Job, dict[str, Any]] = {}
    for job in jobs:
        if job.rule in ("shard", "documents") and job.files:
            with suppress(DocmtError):  # a corpus that the readers now refuse must not lock its results away
                if _has_other_text(config, job):
                    true_settings[job] = {**job.settings, "corpus": "other"}
        elif job.rule in ("train", "pretrain"):
            record = read_record(Path(job.path, "run.json"), "run")
            true_settings[job] = training_settings(validate(Run, record["settings"], job.path), record["seed"])
        elif job.settings.get("decoding", {}).get("overlap") == "auto":  # the first release had no such search
            search = {key: value for key, value in job.settings["decoding"].items() if key != "overlap"}
            true_settings[job] = {**job.settings, "decoding": search}
    freshness = Freshness(str(root), true_settings)
    for job in jobs:
        if not freshness.stored(job):
            files = Path(job.path).iterdir() if Path(job.path).is_dir() else [Path(job.path)]
            finished = max((file.stat().st_mtime for file in files), default=None)
            write_stamp(root, job.path, freshness.stamp(job), finished)
    (root / STAMPS).mkdir(exist_ok=True)


if __name__ == "__main__":
    try:
        _stamp_results(validate(Config, json.load(sys.stdin), "resolved-config.yaml"))
    except (DocmtError, OSError) as error:
        sys.exit(str(error))
