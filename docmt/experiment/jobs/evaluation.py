"""Inputs and parameters of the rules in rules/evaluate.smk."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

from docmt.evaluation.metrics.base import metric_class
from docmt.evaluation.settings import OutputFile
from docmt.evaluation.suites import ctxpro
from docmt.evaluation.suites.catalogue import SuiteLocation
from docmt.experiment.config.schema import Config
from docmt.experiment.jobs.common import Wildcards, as_inputs, documents_paths, language_flags
from docmt.experiment.jobs.given_systems import (
    given_files,
    given_suite_files,
    translator_files,
    translator_identity,
    translator_json,
)
from docmt.experiment.jobs.metrics import MetricInputs
from docmt.experiment.jobs.training import model_path
from docmt.models import MODELS


def _described(files: dict[str, OutputFile]) -> dict[str, dict[str, Any]]:
    return {name: file.model_dump(mode="json", exclude_defaults=True) for name, file in files.items()}


def _without_paths(files: dict[str, OutputFile]) -> dict[str, dict[str, Any]]:
    """A file is known by its content, so of its path only the member of an archive counts."""
    return {name: file | {"file": file["file"].partition("::")[2]} for name, file in _described(files).items()}


class EvaluationJobs:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._suites = cache(config.suites)

    # The sets that a run is scored on

    def _splits(self, wildcards: Wildcards) -> list[str]:
        """Another tool need not have translated the dev set, and a `translator`, which may cost money, is spared it."""
        if self.config.system(wildcards.system, wildcards.task).translator:
            return self.config.test_splits(wildcards.task)
        given = given_files(self.config, wildcards.system, wildcards.task)
        return list(given) or self.config.evaluation_splits(wildcards.task)

    def documents(self, wildcards: Wildcards) -> list[str]:
        return documents_paths(wildcards.task, self._splits(wildcards))

    def pretokenized(self, wildcards: Wildcards) -> list[str]:
        return [split for split in self.config.pretokenized_splits(wildcards.task) if split in self._splits(wildcards)]

    def _settings(self, wildcards: Wildcards, **own: Any) -> dict[str, Any]:
        return {**own, "splits": self.config.test_splits(wildcards.task)}

    # Another tool's translations

    def outside_systems(self, with_translator: bool) -> list[str]:
        config = self.config
        return [name for name in config.given_names if bool(config.system(name).translator) == with_translator]

    def _paths(self, files: dict[str, OutputFile]) -> list[str]:
        root, downloads = self.config.data_root, self.config.downloads
        return as_inputs(path for file in files.values() for path in file.spec.local_files(root, downloads))

    def given_translations(self, wildcards: Wildcards) -> list[str]:
        return self._paths(given_files(self.config, wildcards.system, wildcards.task))

    def import_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        members = _without_paths(given_files(self.config, wildcards.system, wildcards.task))
        return self._settings(wildcards, translations=members, revision=2)  # 1 paired tables by position

    def translations_json(self, wildcards: Wildcards) -> str:
        return json.dumps(_described(given_files(self.config, wildcards.system, wildcards.task)), ensure_ascii=False)

    def target_language(self, wildcards: Wildcards) -> str:
        return self.config.tasks[wildcards.task].target_variety

    def data_root_option(self, wildcards: Wildcards) -> str:
        return f"--data-root={self.config.data_root}"

    # Decoding with a translator that docmt does not train, and any outside system's suites

    def translator_files(self, wildcards: Wildcards) -> list[str]:
        return translator_files(self.config, wildcards.system, wildcards.task)

    def translator_option(self, wildcards: Wildcards) -> list[str]:
        settings = translator_json(self.config, wildcards.system, wildcards.task)
        return [f"--translator={settings}"] if settings else []

    def language_options(self, wildcards: Wildcards) -> list[str]:
        task = self.config.tasks[wildcards.task]
        return language_flags(task.source_variety, task.target_variety)

    def translator_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        identity = translator_identity(self.config, wildcards.system, wildcards.task)
        return self._settings(wildcards, translator=identity, languages=self.language_options(wildcards))

    def if_model_runs(self, resource: Callable[[Wildcards], Any], otherwise: Any) -> Callable[[Wildcards], Any]:
        """Files and served models need no GPU."""

        def of(wildcards: Wildcards) -> Any:
            translator = self.config.system(wildcards.system, wildcards.task).translator
            return resource(wildcards) if translator and not translator.endpoint else otherwise

        return of

    def _suite_answers(self, wildcards: Wildcards) -> dict[str, OutputFile]:
        return given_suite_files(self.config, wildcards.system, wildcards.task)

    def suite_translations(self, wildcards: Wildcards) -> list[str]:
        return self._paths(self._suite_answers(wildcards))

    def suite_translations_json(self, wildcards: Wildcards) -> str:
        return json.dumps(_described(self._suite_answers(wildcards)), ensure_ascii=False)

    def outside_probe_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        return self.translator_settings(wildcards) | {
            "translations": _without_paths(self._suite_answers(wildcards)),
            "suites": self._suite_identities(wildcards),
            "generated_items": self.generated_items(wildcards),
        }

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

    def _system_suites(self, wildcards: Wildcards) -> list[SuiteLocation]:
        """Another tool need not have translated them all."""
        given = self._suite_answers(wildcards)
        return [suite for suite in self._suites(wildcards.task) if suite.name in given or not given]

    def _suite_identities(self, wildcards: Wildcards) -> list[list[str | None]]:
        suites = self._system_suites(wildcards)
        return [[suite.name, *(file.checksum or file.url for file in suite.downloads)] for suite in suites]

    def suite_files(self, wildcards: Wildcards) -> list[str]:
        return as_inputs(file for suite in self._system_suites(wildcards) for file in suite.files)

    def named_suites(self, wildcards: Wildcards) -> list[str]:
        return [f"{suite.name}={suite.path}" for suite in self._system_suites(wildcards)]

    def generated_items(self, wildcards: Wildcards) -> int:
        return self.config.items_to_generate if self._suites(wildcards.task) else 0

    def probe_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        suites = self._suite_identities(wildcards)
        settings = self._settings(wildcards, gain_sentences=self.config.gain_sentences, suites=suites)
        items = self.generated_items(wildcards)
        if items or any(ctxpro.languages_of(suite.path) for suite in self._suites(wildcards.task)):
            # Only then is anything searched for. Revision 1 gave a model no context of its own.
            settings |= {"generated_items": items, "decoding": self._search(wildcards), "revision": 2}
        return settings

    # Scoring, with the standard metrics or with the added one that the wildcard `metric` names

    def text_model(self, wildcards: Wildcards) -> list[str]:
        """A task without training data has none."""
        return [f"<results>/text/target/{wildcards.task}"] if self.config.tasks[wildcards.task].train else []

    def target_option(self, wildcards: Wildcards, input: Any) -> str:
        language = self.config.tasks[wildcards.task].target
        return f"--text-model={input.text_model}" if input.text_model else f"--target-language={language}"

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
