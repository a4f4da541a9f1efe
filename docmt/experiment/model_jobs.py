"""Inputs, arguments and resources of the rules that train and run models."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from docmt.experiment.config import ON, ResolvedSystem
from docmt.experiment.data_jobs import DataJobs, Wildcards
from docmt.experiment.data_layout import MONO, backbone_key
from docmt.experiment.runs import TranslationRun
from docmt.models import MODELS
from docmt.training.settings import Schedule


class ModelJobs:
    def __init__(self, data: DataJobs, on_cluster: Callable[[], bool] = bool) -> None:
        """Snakemake knows whether it is `on_cluster` only once it has read the rules."""
        self.data, self.config, self.layout = data, data.config, data.layout
        self._on_cluster = on_cluster

    def training_gpus(self, wildcards: Wildcards) -> int:
        return self.config.gpus * self.one_gpu(wildcards)

    def one_gpu(self, wildcards: Wildcards) -> int:
        return int(self.config.device == "cuda" or (self.config.device == "auto" and self._on_cluster()))

    def _system(self, wildcards: Wildcards) -> ResolvedSystem:
        return self.config.system(wildcards["system"], wildcards["task"])

    def _schedule(self, wildcards: Wildcards) -> Schedule:
        variant = wildcards.get("variant")
        return (self.config.pretraining_run(variant)[0] if variant else self._system(wildcards).run).schedule

    def passes(self, wildcards: Wildcards) -> int:
        return self._schedule(wildcards).accumulate

    def save_minutes(self, wildcards: Wildcards) -> str:
        return str(self._schedule(wildcards).save_minutes)

    def resume_folder(self, wildcards: Wildcards, output: Sequence[str]) -> str:
        return f"{self.layout.root}/resume/{Path(output[0]).relative_to(self.layout.root)}"

    def pretraining_inputs(self, wildcards: Wildcards) -> dict[str, str]:
        if on := wildcards["variant"].split(ON)[1:]:
            return {"ids": f"{self.layout.task_ids(*on)}/{MONO}", "text": self.layout.backbone(*on)}
        language = wildcards["language"]
        return {"ids": self.layout.mono_ids(language), "text": self.layout.source_text_model(language)}

    def sampling_arguments(self, wildcards: Wildcards) -> list[str]:
        run, seed = self.config.pretraining_run(wildcards["variant"])
        return [f"--settings={json.dumps(run.essentials())}", f"--seed={seed}"]

    def pretraining_arguments(self, wildcards: Wildcards) -> list[str]:
        backbone = [f"--backbone={self.pretraining_inputs(wildcards)['text']}"] if ON in wildcards["variant"] else []
        return [*self.sampling_arguments(wildcards), *backbone]

    def _materials(self, wildcards: Wildcards) -> tuple[dict[str, str], str]:
        """Each folder that `docmt train` is given, by its flag; and which side's ids are the source."""
        task, system, layout = wildcards["task"], self._system(wildcards), self.layout
        language, key = self.config.tasks[task].source, system.backbone and backbone_key(system.backbone)
        folders, side = {"target_text": layout.target_text_model(task)}, "source"
        if key:
            folders = {"backbone": layout.backbone(task, key)}
        elif system.run.model == "bert":
            folders |= {"bert": layout.bert(task), "source_text": layout.wordpiece_text_model(task)}
            side = "wordpiece"
        else:
            folders["source_text"] = layout.source_text_model(language)
        if system.pretraining:
            folders["pretrained"] = f"{layout.root}/pretrained/{language}/{system.pretraining}"
        if system.start_from:
            run = TranslationRun(task, system.start_from, int(wildcards["seed"]))
            folders["start_from"] = f"{layout.root}/models/{run}"
        return folders | {"ids": layout.task_ids(task, key)}, side

    def training_inputs(self, wildcards: Wildcards) -> dict[str, Any]:
        folders, source = self._materials(wildcards)
        ids = [f"{folders['ids']}/{split}/{side}" for split in ("train", "dev") for side in (source, "target")]
        return {**folders, "ids": ids}

    def training_arguments(self, wildcards: Wildcards) -> list[str]:
        flags = [f"--{name.replace('_', '-')}={path}" for name, path in self._materials(wildcards)[0].items()]
        settings = json.dumps(self._system(wildcards).run.essentials())
        return [*flags, f"--settings={settings}", f"--seed={wildcards['seed']}"]

    def _splits(self, flag: str, wildcards: Wildcards) -> list[str]:
        tokenized = self.config.pretokenized_splits(wildcards["task"])
        return [flag, *self.data.split_pairs(wildcards), *(["--pretokenized", *tokenized] if tokenized else [])]

    def _model_and_splits(self, wildcards: Wildcards) -> list[str]:
        model = self._system(wildcards).run.model
        return [*self._splits("--documents", wildcards), *([] if model in MODELS else [f"--model-class={model}"])]

    def _search(self, wildcards: Wildcards) -> str:
        return f"--settings={self._system(wildcards).search.model_dump_json(exclude_defaults=True)}"

    def decoding_arguments(self, wildcards: Wildcards) -> list[str]:
        return [*self._model_and_splits(wildcards), self._search(wildcards)]

    def suite_files(self, wildcards: Wildcards) -> list[str]:
        return [str(file) for suite in self.data.suites[wildcards["task"]] for file in suite.files]

    def probing_arguments(self, wildcards: Wildcards) -> list[str]:
        suites = [f"{suite.name}={suite.path}" for suite in self.data.suites[wildcards["task"]]]
        sample, items = f"--gain-sentences={self.config.gain_sentences}", self.config.generated_items
        generating = [f"--generated-items={items}", self._search(wildcards)] if items and suites else []
        return [*self._model_and_splits(wildcards), sample, *generating, "--suites", *suites]

    def scoring_arguments(self, wildcards: Wildcards) -> list[str]:
        settings = self.config.scoring.model_dump_json(exclude={"resamples"}, exclude_defaults=True)
        return [*self._splits("--references", wildcards), f"--settings={settings}"]
