"""Inputs and parameters of the rules in rules/evaluate.smk."""

import json
from functools import cache
from typing import Any

from docmt.evaluation.metrics.base import metric_class
from docmt.experiment.config.schema import Config
from docmt.experiment.jobs.common import Wildcards, as_inputs, documents_paths
from docmt.experiment.jobs.given_systems import given_files
from docmt.experiment.jobs.metrics import MetricInputs
from docmt.experiment.jobs.training import model_path
from docmt.models import MODELS


class EvaluationJobs:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._suites = cache(config.suites)

    # The sets that a run is scored on

    def _splits(self, wildcards: Wildcards) -> list[str]:
        """Another tool need not have translated the dev set."""
        given = given_files(self.config, wildcards.system, wildcards.task)
        return list(given) or ["dev", *self.config.test_splits(wildcards.task)]

    def documents(self, wildcards: Wildcards) -> list[str]:
        return documents_paths(wildcards.task, self._splits(wildcards))

    def pretokenized(self, wildcards: Wildcards) -> list[str]:
        return [split for split in self.config.pretokenized_splits(wildcards.task) if split in self._splits(wildcards)]

    def _settings(self, wildcards: Wildcards, **own: Any) -> dict[str, Any]:
        return {**own, "splits": self.config.test_splits(wildcards.task)}

    # Another tool's translations

    def _described_files(self, wildcards: Wildcards) -> dict[str, dict[str, Any]]:
        given = given_files(self.config, wildcards.system, wildcards.task)
        return {split: file.model_dump(mode="json", exclude_defaults=True) for split, file in given.items()}

    def given_translations(self, wildcards: Wildcards) -> list[str]:
        config, files = self.config, given_files(self.config, wildcards.system, wildcards.task).values()
        return as_inputs(path for file in files for path in file.spec.local_files(config.data_root, config.downloads))

    def import_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        """A file is known by its content, so of its path only the member of an archive counts."""
        files = self._described_files(wildcards).items()
        members = {split: file | {"file": file["file"].partition("::")[2]} for split, file in files}
        return self._settings(wildcards, translations=members, revision=2)  # 1 paired tables by position

    def translations_json(self, wildcards: Wildcards) -> str:
        return json.dumps(self._described_files(wildcards), ensure_ascii=False)

    def target_language(self, wildcards: Wildcards) -> str:
        return self.config.tasks[wildcards.task].target_variety

    def data_root_option(self, wildcards: Wildcards) -> str:
        return f"--data-root={self.config.data_root}"

    # Decoding and probing a model

    def model(self, wildcards: Wildcards) -> str:
        return model_path(self.config, wildcards.task, wildcards.system, wildcards.seed)

    def model_class_option(self, wildcards: Wildcards) -> list[str]:
        """A model folder never makes docmt import a class, so the user's own has to be named again."""
        model = self.config.system(wildcards.system, wildcards.task).run.model
        return [] if model in MODELS else [f"--model-class={model}"]

    def search_json(self, wildcards: Wildcards) -> str:
        search = self.config.system(wildcards.system, wildcards.task).search
        return json.dumps(search.model_dump(mode="json", exclude_defaults=True))

    def _search(self, wildcards: Wildcards) -> dict[str, Any]:
        system = self.config.system(wildcards.system, wildcards.task)
        return system.search.identity(reads_context=system.run.model != "transformer" and not system.has_encoder)

    def decode_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        return self._settings(wildcards, decoding=self._search(wildcards))

    def suite_files(self, wildcards: Wildcards) -> list[str]:
        return as_inputs(file for suite in self._suites(wildcards.task) for file in suite.files)

    def named_suites(self, wildcards: Wildcards) -> list[str]:
        return [f"{suite.name}={suite.path}" for suite in self._suites(wildcards.task)]

    def generated_items(self, wildcards: Wildcards) -> int:
        return self.config.items_to_generate if self._suites(wildcards.task) else 0

    def probe_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        suites = [[suite.name, *(file.checksum for file in suite.downloads)] for suite in self._suites(wildcards.task)]
        settings = self._settings(wildcards, gain_sentences=self.config.gain_sentences, suites=suites)
        if items := self.generated_items(wildcards):  # only these are searched for
            settings |= {"generated_items": items, "decoding": self._search(wildcards)}
        return settings

    # Scoring, with the standard metrics or with the added one that the wildcard `metric` names

    def added_metrics(self, uses_device: bool) -> list[str]:
        scoring = self.config.scoring
        return [name for name in scoring.added_names if scoring.added(name).kind.uses_device == uses_device]

    def _metric(self, wildcards: Wildcards) -> MetricInputs:
        return MetricInputs(self.config.scoring, wildcards.get("metric"))

    def scoring_files(self, wildcards: Wildcards) -> list[str]:
        return self._metric(wildcards).files()

    def metric_code(self, wildcards: Wildcards) -> list[str]:
        return self._metric(wildcards).code()

    def metric_fetched(self, wildcards: Wildcards) -> list[str]:
        return self._metric(wildcards).fetched()

    def scoring_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        settings = self._settings(wildcards, scoring=self._metric(wildcards).settings())
        if (name := wildcards.get("metric")) and self.config.scoring.added(name).kind is metric_class("ter"):
            settings["revision"] = 2  # 1 did not split the scripts that are written without spaces
        return settings

    def scoring_json(self, wildcards: Wildcards) -> str:
        return json.dumps(self._metric(wildcards).settings())
