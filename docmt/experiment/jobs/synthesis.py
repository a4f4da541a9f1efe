"""Inputs and parameters of the rules in rules/synthetic.smk."""

import json
from pathlib import Path
from typing import Any

from docmt.corpus.spec import CorpusSpec
from docmt.experiment.config.own_corpora import SystemOnTask, direction, is_backward, search_for, translating_system
from docmt.experiment.config.schema import Config
from docmt.experiment.freshness.selections import selection_settings
from docmt.experiment.jobs.common import Wildcards, as_inputs, language_flags
from docmt.experiment.jobs.data import checkpoint_files, checkpoint_settings
from docmt.experiment.jobs.given_systems import translator_files, translator_identity, translator_json
from docmt.experiment.jobs.training import model_path
from docmt.models import MODELS
from docmt.preparation.settings import Selection
from docmt.synthesis.settings import DOCUMENTS
from docmt.text.languages import without_tag


class SynthesisJobs:
    def __init__(self, config: Config) -> None:
        self.config = config

    def _direction(self, wildcards: Wildcards) -> tuple[str, str]:
        return direction(self.config, wildcards.synthetic, wildcards.task)

    # The task's dev, test and suite text, which is left out

    def suite_files(self, wildcards: Wildcards) -> list[str]:
        return as_inputs(file for suite in self.config.suites(wildcards.task) for file in suite.files)

    def task_options(self, wildcards: Wildcards) -> list[str]:
        task = self.config.tasks[wildcards.task]
        suites = [f"{suite.name}={suite.path}" for suite in self.config.suites(wildcards.task)]
        side = "target" if is_backward(self.config, wildcards.synthetic, wildcards.task) else "source"
        return ["--languages", task.source, task.target, "--side", side, "--suites", *suites]

    # Choosing the text

    def _selection(self, wildcards: Wildcards) -> Selection:
        name = self.config.synthetic[wildcards.synthetic].corpus
        return Selection(source=without_tag(self._direction(wildcards)[0]), corpora={name: self.config.corpora[name]})

    def corpus_files(self, wildcards: Wildcards) -> list[str]:
        return as_inputs(map(Path, self.config.selection_files(self._selection(wildcards))))

    def selection_json(self, wildcards: Wildcards) -> str:
        return self._selection(wildcards).model_dump_json(exclude_defaults=True)

    def sampling_json(self, wildcards: Wildcards) -> str:
        return json.dumps(self.config.synthetic[wildcards.synthetic].sampling)

    def selecting_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        suites = [suite.name for suite in self.config.suites(wildcards.task)]
        sampling = self.config.synthetic[wildcards.synthetic].sampling
        return selection_settings(self._selection(wildcards)) | sampling | {"suites": suites}

    # A published translator, or a model folder

    def translator_location(self, wildcards: Wildcards) -> str:
        return self.config.checkpoint_location(self.config.synthetic[wildcards.synthetic].translator or "")

    def translator_files(self, wildcards: Wildcards) -> list[str]:
        return checkpoint_files(self.translator_location(wildcards))

    def translator_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        (source, target), prompt = self._direction(wildcards), self.config.synthetic[wildcards.synthetic].prompt
        checkpoint = checkpoint_settings(self.translator_location(wildcards))
        return {"source": source, "target": target, "prompt": prompt, **checkpoint}

    def fetching_options(self, wildcards: Wildcards) -> list[str]:
        prompt = self.config.synthetic[wildcards.synthetic].prompt
        return self.language_options(wildcards) + ([f"--prompt={prompt}"] if prompt else [])

    # Translating

    def _outside_system(self, wildcards: Wildcards) -> SystemOnTask | None:
        """The system that translates, if it is one that docmt does not train, such as a chat model."""
        system = translating_system(self.config, wildcards.synthetic, wildcards.task)
        return system if system and self.config.system(*system).translator else None

    def model_files(self, wildcards: Wildcards) -> list[str]:
        """A system with several seeds translates with its first."""
        if system := self._outside_system(wildcards):
            return translator_files(self.config, *system)
        if system := translating_system(self.config, wildcards.synthetic, wildcards.task):
            return [model_path(self.config, system.task, system.name, str(self.config.system(*system).seeds[0]))]
        return [f"<results>/synthetic/{wildcards.task}/{wildcards.synthetic}/translator"]

    def translator_json(self, wildcards: Wildcards, input: Any) -> str:
        system = self._outside_system(wildcards)
        return translator_json(self.config, *system) if system else json.dumps({"model": input.model[0]})

    def language_options(self, wildcards: Wildcards) -> list[str]:
        return language_flags(*self._direction(wildcards))

    def model_class_option(self, wildcards: Wildcards) -> list[str]:
        system = translating_system(self.config, wildcards.synthetic, wildcards.task)
        model = self.config.system(*system).run.model if system else None
        return [f"--model-class={model}"] if model and model not in MODELS else []

    def translating_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        search = search_for(self.config, wildcards.synthetic, wildcards.task)
        settings: dict[str, Any] = {"decoding": search.identity(reads_context=True)}
        if system := self._outside_system(wildcards):
            settings |= {
                "translator": translator_identity(self.config, *system),
                "languages": self._direction(wildcards),
            }
        return settings

    def search_json(self, wildcards: Wildcards) -> str:
        return search_for(self.config, wildcards.synthetic, wildcards.task).model_dump_json(exclude_defaults=True)

    def cache_file(self, wildcards: Wildcards) -> str:
        folder = f"{self.config.data_layout.root}/resume/synthetic/{wildcards.task}/{wildcards.synthetic}"
        return f"{folder}/{wildcards.shard}.jsonl"

    # The finished corpus

    def translated_shards(self, wildcards: Wildcards) -> list[str]:
        folder = f"<results>/synthetic/{wildcards.task}/{wildcards.synthetic}/translated"
        return [f"{folder}/{shard}.jsonl" for shard in range(self.config.shards)]

    def pairs_json(self, wildcards: Wildcards) -> str:
        """Selects the whole corpus. Its path is relative to the folder of the pairs."""
        task, spec = self.config.tasks[wildcards.task], CorpusSpec(source=DOCUMENTS, format="jsonl")
        selection = Selection(source=task.source, target=task.target, corpora={wildcards.synthetic: spec})
        return selection.model_dump_json(exclude_defaults=True)
