"""Inputs and parameters of the rules in rules/data.smk and rules/published.smk."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from docmt.corpus.containers import folder_files
from docmt.corpus.spec import Download
from docmt.experiment.config.schema import Config
from docmt.experiment.data_layout import MONO, WITH, backbone_key, mono_corpus, own_corpus
from docmt.experiment.freshness.selections import Selections
from docmt.experiment.freshness.stamps import STAMP
from docmt.experiment.jobs.common import Wildcards, as_inputs, documents_paths, language_flags
from docmt.preparation.settings import Selection


def checkpoint_files(location: str) -> list[str]:
    files = folder_files(Path(location)).values() if Path(location).is_dir() else []
    return as_inputs(file for file in files if file.name != STAMP)


def checkpoint_settings(location: str) -> dict[str, str]:
    """A model on the hub is known by its name, and a folder by its files alone."""
    return {} if Path(location).is_dir() else {"name": location}


class DataJobs:
    def __init__(self, config: Config) -> None:
        self.config, self.selections = config, Selections(config)
        self.languages = list(dict.fromkeys(task.source for task in config.tasks.values()))
        own = [own_corpus(task, name) for task in config.tasks for name in config.own_corpora()]
        self.corpora = [*config.tasks, *map(mono_corpus, self.languages), *own]
        synthetic = [own_corpus(task, name) for task in config.tasks for name in config.synthetic]
        self.corpora_in_files = [corpus for corpus in self.corpora if corpus not in synthetic]
        self.parts = ["train", *(f"{WITH}/{name}" for name in config.own_corpora())]
        self.backbones = {backbone_key(name): config.checkpoint_location(name) for name in config.backbones().values()}

    # Downloads and the testbed

    @cached_property
    def downloads(self) -> dict[str, Download]:
        """By their path inside the cache."""
        return {str(download.path(Path())): download for download in self.config.wanted_downloads()}

    def url(self, wildcards: Wildcards) -> str:
        return self.downloads[wildcards.file].url

    def checksum_option(self, wildcards: Wildcards) -> list[str]:
        checksum = self.downloads[wildcards.file].checksum
        return [f"--checksum={checksum}"] if checksum else []

    def testbed_sizes(self, wildcards: Wildcards) -> dict[str, int]:
        return self.config.testbed.model_dump(exclude_none=True)

    def testbed_options(self, wildcards: Wildcards) -> list[str]:
        return [f"--{name.replace('_', '-')}={size}" for name, size in self.testbed_sizes(wildcards).items()]

    # Reading corpora

    def _selection(self, wildcards: Wildcards) -> Selection:
        return self.selections.of(dict(wildcards.items()))[0]

    def corpus_files(self, wildcards: Wildcards) -> list[str]:
        """The user's files, the downloads and the testbed's files."""
        return as_inputs(map(Path, self.config.selection_files(self._selection(wildcards))))

    def held_out_files(self, wildcards: Wildcards) -> list[str]:
        """The files of the dev sets, test sets and suites whose text is left out of a corpus."""
        files = (file for other in self._selection(wildcards).without for file in self.config.selection_files(other))
        suites = (file for suite, _ in self.selections.suites_to_leave_out(wildcards.corpus) for file in suite.files)
        return as_inputs(dict.fromkeys([*map(Path, files), *suites]))

    def suite_options(self, wildcards: Wildcards) -> list[str]:
        suites = self.selections.suites_to_leave_out(wildcards.corpus)
        return [word for suite, target in suites for word in ("--without-suite", suite.name, str(suite.path), target)]

    def reading_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        return self.selections.of(dict(wildcards.items()))[1]

    def selection_json(self, wildcards: Wildcards) -> str:
        return self._selection(wildcards).model_dump_json(exclude_defaults=True)

    def folder_options(self, wildcards: Wildcards) -> list[str]:
        config = self.config
        return [
            f"--data-root={config.data_root}",
            f"--downloads={config.downloads}",
            f"--testbed={config.data_layout.testbed()}",
        ]

    # Tokenising, learning and encoding

    def tokenizing_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        config, corpus = self.config, wildcards.corpus
        owner = config.tasks.get(corpus.partition("/")[0]) or config.source_language(corpus.removeprefix(f"{MONO}/"))
        return {"text": config.text_kind, "cleaning": owner.cleaning.model_dump(mode="json", exclude_defaults=True)}

    def cleaning_json(self, wildcards: Wildcards) -> str:
        return json.dumps(self.tokenizing_settings(wildcards)["cleaning"])

    def _words(self, *corpora: str) -> list[str]:
        return [f"<results>/shards/{corpus}/words/{shard}" for corpus in corpora for shard in range(self.config.shards)]

    def _training_corpus(self, wildcards: Wildcards) -> str:
        part = wildcards.get("part", "train")
        return wildcards.task if part == "train" else f"{wildcards.task}/{part}"

    def training_words(self, wildcards: Wildcards) -> list[str]:
        return self._words(self._training_corpus(wildcards))

    def training_raw(self, wildcards: Wildcards) -> str:
        return f"<results>/shards/{self._training_corpus(wildcards)}/raw"

    def pretraining_words(self, wildcards: Wildcards) -> list[str]:
        """The monolingual text of a language, or of a task's source language."""
        language = wildcards.get("language") or self.config.tasks[wildcards.task].source
        return self._words(*self.config.pretraining_corpora(language))

    def source_text_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        language = self.config.source_language(wildcards.language)
        return {"side": "source", "merges": language.merges, "casing": language.casing}

    def target_text_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        task = self.config.tasks[wildcards.task]
        return {"side": "target", "merges": task.merges, "casing": task.casing}

    def text_model(self, wildcards: Wildcards) -> str:
        owner = self.config.tasks[wildcards.task].source if wildcards.side == "source" else wildcards.task
        return f"<results>/text/{wildcards.side}/{owner}"

    def side_settings(self, wildcards: Wildcards) -> dict[str, str]:
        return {"side": wildcards.side}

    def dev_tokenized_option(self, wildcards: Wildcards) -> str:
        return "--tokenized" if "dev" in self.pretokenized(wildcards) else ""

    # Statistics

    def dev_and_test(self, wildcards: Wildcards) -> list[str]:
        return documents_paths(wildcards.task, ["dev", *self.config.test_splits(wildcards.task)])

    def pretokenized(self, wildcards: Wildcards) -> list[str]:
        return self.config.pretokenized_splits(wildcards.task)

    def statistics_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        return {"splits": self.config.test_splits(wildcards.task)}

    def generated_option(self, wildcards: Wildcards) -> str:
        return "--generated" if self.config.is_generated(wildcards.task) else ""

    # Published checkpoints

    def backbone_location(self, wildcards: Wildcards) -> str:
        return self.backbones[wildcards.backbone]

    def backbone_files(self, wildcards: Wildcards) -> list[str]:
        return checkpoint_files(self.backbone_location(wildcards))

    def backbone_settings(self, wildcards: Wildcards) -> dict[str, str]:
        languages = self.selections.backbone_languages(wildcards.task, wildcards.backbone)
        return languages | checkpoint_settings(self.backbone_location(wildcards))

    def language_options(self, wildcards: Wildcards) -> list[str]:
        task = self.config.tasks[wildcards.task]
        return language_flags(task.source_variety, task.target_variety)

    def backbone_pretraining_text(self, wildcards: Wildcards) -> dict[str, Any]:
        """Without monolingual text, a backbone is pre-trained on its task's source side."""
        language = self.config.tasks[wildcards.task].source
        corpus = mono_corpus(language) if self.config.source_language(language).monolingual else wildcards.task
        return {"words": self._words(corpus), "raw": f"<results>/shards/{corpus}/raw"}

    def encoder_location(self, wildcards: Wildcards) -> str:
        return self.config.encoder_location(wildcards.task)

    def encoder_files(self, wildcards: Wildcards) -> list[str]:
        return checkpoint_files(self.encoder_location(wildcards))

    def encoder_settings(self, wildcards: Wildcards) -> dict[str, str]:
        return checkpoint_settings(self.encoder_location(wildcards))

    def wordpiece_settings(self, wildcards: Wildcards) -> dict[str, str]:
        return {"language": self.config.tasks[wildcards.task].source}
