"""Inputs and parameters of the rules in rules/train.smk."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from docmt.errors import DocmtError
from docmt.evaluation.suites.catalogue import SuiteLocation
from docmt.experiment.config.criteria import Criterion, criterion_of
from docmt.experiment.config.schema import ON, Config, ResolvedSystem
from docmt.experiment.data_layout import backbone_key
from docmt.experiment.freshness.user_code import source_files
from docmt.experiment.jobs.common import Wildcards, as_inputs, documents_paths
from docmt.experiment.jobs.metrics import MetricInputs
from docmt.experiment.jobs.runs import TranslationRun, model_of
from docmt.models import MODELS, model_class
from docmt.training.settings import Run


def training_settings(run: Run, seed: int) -> dict[str, Any]:
    """What decides a model's weights. How the work is spread over GPUs and passes does not."""
    return {**run.essentials(), "seed": seed}


def model_path(config: Config, task: str, system: str, seed: str) -> str:
    """The model that a system decodes with. The points of a sweep over `decoding` share one."""
    return f"<results>/models/{model_of(config, TranslationRun(task, system, int(seed)))}"


def _as_json(run: Run) -> str:
    return json.dumps(run.model_dump(mode="json", exclude_defaults=True))


def _model_code(run: Run) -> list[str]:
    """Looking up a built-in model's class would import torch."""
    return [] if run.model in MODELS else as_inputs(source_files(model_class(run.model)))


class TrainingJobs:
    def __init__(self, config: Config) -> None:
        self.config = config

    def beside_model(self, folder: str) -> Callable[[Wildcards, Any], str]:
        """A parameter that holds the model's own path under another folder, such as resume/models/en-de/han/seed1."""
        root = self.config.data_layout.root
        return lambda wildcards, output: f"{root}/{folder}/{Path(output[0]).relative_to(root)}"

    # Pre-training. The wildcard `variant` is a name such as pgc, or VARIANT@TASK@BACKBONE.

    def pretrains_on_backbone(self, wildcards: Wildcards) -> bool:
        return ON in wildcards.variant

    def pretraining_text_model(self, wildcards: Wildcards) -> str:
        if self.pretrains_on_backbone(wildcards):
            _, task, backbone = wildcards.variant.split(ON)
            return f"<results>/backbones/{task}/{backbone}"
        return f"<results>/text/source/{wildcards.language}"

    def pretraining_ids(self, wildcards: Wildcards) -> str:
        if self.pretrains_on_backbone(wildcards):
            _, task, backbone = wildcards.variant.split(ON)
            return f"<results>/ids/{task}/on/{backbone}/mono"
        return f"<results>/ids/mono/{wildcards.language}"

    def pretraining_code(self, wildcards: Wildcards) -> list[str]:
        return _model_code(self.config.pretraining_run(wildcards.variant)[0])

    def pretraining_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        return training_settings(*self.config.pretraining_run(wildcards.variant))

    def pretraining_json(self, wildcards: Wildcards) -> str:
        return _as_json(self.config.pretraining_run(wildcards.variant)[0])

    # Training: what a system starts from, and what it learns from

    def _system(self, wildcards: Wildcards) -> ResolvedSystem:
        system = self.config.system(wildcards.system, wildcards.task)
        if system.is_given:
            raise DocmtError(f"systems.{wildcards.system}: docmt does not train it, so it has no model.")
        return system

    def backbone(self, wildcards: Wildcards) -> list[str]:
        name = self._system(wildcards).backbone
        return [f"<results>/backbones/{wildcards.task}/{backbone_key(name)}"] if name else []

    def has_encoder(self, wildcards: Wildcards) -> bool:
        return self._system(wildcards).has_encoder

    def source_text(self, wildcards: Wildcards) -> list[str]:
        if self.backbone(wildcards):
            return []
        if self.has_encoder(wildcards):
            return [f"<results>/text/wordpiece/{wildcards.task}"]
        return [f"<results>/text/source/{self.config.tasks[wildcards.task].source}"]

    def target_text(self, wildcards: Wildcards) -> list[str]:
        return [] if self.backbone(wildcards) else [f"<results>/text/target/{wildcards.task}"]

    def pretrained(self, wildcards: Wildcards) -> list[str]:
        variant, language = self._system(wildcards).pretraining, self.config.tasks[wildcards.task].source
        return [f"<results>/pretrained/{language}/{variant}"] if variant else []

    def start_from(self, wildcards: Wildcards) -> list[str]:
        origin = self._system(wildcards).start_from
        return [model_path(self.config, wildcards.task, origin, wildcards.seed)] if origin else []

    def ids_folder(self, wildcards: Wildcards) -> str:
        folder, backbone = f"{self.config.data_layout.root}/ids/{wildcards.task}", self._system(wildcards).backbone
        return f"{folder}/on/{backbone_key(backbone)}" if backbone else folder

    def corpora(self, wildcards: Wildcards) -> list[str]:
        """The folders of its training corpora, under the ids folder."""
        names = self._system(wildcards).corpora
        return [self.config.training_part(wildcards.task, name) for name in names] if names else ["train"]

    def ids(self, wildcards: Wildcards) -> list[str]:
        sides = ("wordpiece" if self.has_encoder(wildcards) else "source", "target")
        parts = [*self.corpora(wildcards), "dev"]
        return [f"{self.ids_folder(wildcards)}/{part}/{side}" for part in parts for side in sides]

    def code(self, wildcards: Wildcards) -> list[str]:
        metric = self._validation_metric(wildcards)
        return [*_model_code(self._system(wildcards).run), *(metric.code() if metric else [])]

    def settings(self, wildcards: Wildcards) -> dict[str, Any]:
        settings = training_settings(self._system(wildcards).run, int(wildcards.seed))
        if self._criterion(wildcards):
            metric = self._validation_metric(wildcards)
            settings["scoring"] = metric.settings() if metric else {}
        return settings

    def run_json(self, wildcards: Wildcards) -> str:
        return _as_json(self._system(wildcards).run)

    # Choosing the checkpoint by a metric on dev or by a suite (`select_by`), and not by the loss

    def _criterion(self, wildcards: Wildcards) -> Criterion | None:
        return criterion_of(self.config, wildcards.system, wildcards.task)

    def _validation_metric(self, wildcards: Wildcards) -> MetricInputs | None:
        criterion = self._criterion(wildcards)
        return MetricInputs(self.config.scoring, criterion.metric) if criterion and not criterion.suite else None

    def _validation_suite(self, wildcards: Wildcards) -> SuiteLocation | None:
        if (criterion := self._criterion(wildcards)) and criterion.suite:
            return next(suite for suite in self.config.suites(wildcards.task) if suite.name == criterion.suite)
        return None

    def validation_files(self, wildcards: Wildcards) -> list[str]:
        if metric := self._validation_metric(wildcards):
            return [*documents_paths(wildcards.task, ["dev"]), *metric.files()]
        suite = self._validation_suite(wildcards)
        return as_inputs(suite.files) if suite else []

    def validation_metric_fetched(self, wildcards: Wildcards) -> list[str]:
        metric = self._validation_metric(wildcards)
        return metric.fetched() if metric else []

    def validation_json(self, wildcards: Wildcards, input: Any) -> str:
        tokenized = "dev" in self.config.pretokenized_splits(wildcards.task)
        if metric := self._validation_metric(wildcards):
            return json.dumps({"dev": input.validation[0], "scoring": metric.settings(), "tokenized": tokenized})
        suite = self._validation_suite(wildcards)
        return json.dumps({"suite": str(suite.path), "tokenized": tokenized} if suite else {})
