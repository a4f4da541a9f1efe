"""Inputs and arguments of the rules that prepare data. A method that takes wildcards is called by Snakemake."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from docmt.evaluation.suite_catalogue import SuiteLocation
from docmt.experiment.config import Config
from docmt.experiment.data_layout import MONO, backbone_key, mono_corpus
from docmt.preparation.settings import Selection

Wildcards = Mapping[str, str]


def any_of(names: Iterable[str]) -> str:
    return "|".join(re.escape(name) for name in names) or "(?!)"


def _files_in(folder: str) -> list[str]:
    """None, for a hub name."""
    return sorted(str(path) for path in Path(folder).glob("*") if path.is_file())


class DataJobs:
    def __init__(self, config: Config) -> None:
        self.config, self.layout = config, config.data_layout
        self.suites: dict[str, list[SuiteLocation]] = {task: config.suites(task) for task in config.tasks}
        wanted = [*config.corpus_downloads(), *(d for ss in self.suites.values() for s in ss for d in s.downloads)]
        self.downloads = {str(d.path(config.downloads).relative_to(config.downloads)): d for d in wanted}
        self.backbones = {backbone_key(name): config.checkpoint_location(name) for name in config.backbones().values()}
        self.task_pattern = any_of(config.tasks)
        self.language_pattern = any_of({task.source: None for task in config.tasks.values()})
        self.corpus_pattern = f"{self.task_pattern}|{MONO}/(?:{self.language_pattern})"

    def download_arguments(self, wildcards: Wildcards) -> list[str]:
        download = self.downloads[wildcards["file"]]
        return [download.url, *(["--checksum", download.checksum] if download.checksum else [])]

    def testbed_arguments(self, wildcards: Wildcards) -> list[str]:
        sizes = self.config.testbed.model_dump(exclude_none=True)
        options = [f"--{name.replace('_', '-')}={size}" for name, size in sizes.items()]
        return [*options, f"--output={self.layout.testbed()}"]

    def bert_location(self, wildcards: Wildcards) -> str:
        return self.config.bert_location(wildcards["task"])

    def bert_files(self, wildcards: Wildcards) -> list[str]:
        return _files_in(self.bert_location(wildcards))

    def backbone_arguments(self, wildcards: Wildcards) -> list[str]:
        task = self.config.tasks[wildcards["task"]]
        languages = [f"--source-language={task.source}", f"--target-language={task.target}"]
        return [*languages, "--", self.backbones[wildcards["backbone"]]]

    def backbone_files(self, wildcards: Wildcards) -> list[str]:
        return [
            file for file in _files_in(self.backbones[wildcards["backbone"]]) if not Path(file).name.startswith(".")
        ]

    def _selection(self, wildcards: Wildcards) -> Selection:
        if split := wildcards.get("split"):
            return self.config.selection(wildcards["task"], split)
        if (corpus := wildcards["corpus"]) in self.config.tasks:
            return self.config.selection(corpus, "train")
        return self.config.mono_selection(corpus.removeprefix(f"{MONO}/"))

    def selection_files(self, wildcards: Wildcards) -> list[str]:
        return self.config.selection_files(self._selection(wildcards))

    def selection_settings(self, wildcards: Wildcards) -> str:
        return self._selection(wildcards).model_dump_json(exclude_defaults=True)

    def selection_folders(self, wildcards: Wildcards) -> list[str]:
        options = [f"--data-root={self.config.data_root}", f"--testbed={self.layout.testbed()}"]
        if any(spec.downloads() for spec in self._selection(wildcards).corpora.values()):
            options.append(f"--downloads={self.config.downloads}")
        return options

    def cleaning_settings(self, wildcards: Wildcards) -> str:
        corpus = wildcards["corpus"]
        owner = self.config.tasks.get(corpus) or self.config.languages[corpus.removeprefix(f"{MONO}/")]
        return owner.cleaning.model_dump_json(exclude_defaults=True)

    def _word_shards(self, corpora: Iterable[str]) -> list[str]:
        return [self.layout.word_shard(corpus, shard) for corpus in corpora for shard in range(self.config.shards)]

    def training_words(self, wildcards: Wildcards) -> list[str]:
        return self._word_shards([wildcards["task"]])

    def source_language(self, wildcards: Wildcards) -> str:
        return wildcards.get("language") or self.config.tasks[wildcards["task"]].source

    def pretraining_words(self, wildcards: Wildcards) -> list[str]:
        return self._word_shards(self.config.pretraining_corpora(self.source_language(wildcards)))

    def learning_options(self, wildcards: Wildcards) -> list[str]:
        language = wildcards.get("language")
        settings = self.config.source_language(language) if language else self.config.tasks[wildcards["task"]]
        return [f"--merges={settings.merges}", f"--casing={settings.casing}"]

    def side_text_model(self, wildcards: Wildcards) -> str:
        task = wildcards["task"]
        if key := wildcards.get("backbone"):
            return self.layout.backbone(task, key)
        return {
            "source": self.layout.source_text_model(self.source_language(wildcards)),
            "target": self.layout.target_text_model(task),
            "wordpiece": self.layout.wordpiece_text_model(task),
        }[wildcards["side"]]

    def backbone_text_inputs(self, wildcards: Wildcards) -> dict[str, str | list[str]]:
        """Without monolingual text, a backbone is pre-trained on its task's source."""
        corpus, language = wildcards["task"], self.source_language(wildcards)
        if wildcards["part"] == MONO and self.config.source_language(language).monolingual:
            corpus = mono_corpus(language)
        model = self.side_text_model(wildcards)
        return {"raw": self.layout.raw_shards(corpus), "words": self._word_shards([corpus]), "model": model}

    def side_of_part(self, wildcards: Wildcards) -> str:
        return "target" if wildcards["part"].endswith("target") else "source"

    def dev_options(self, wildcards: Wildcards) -> list[str]:
        side = "--side=target" if wildcards["side"] == "target" else "--side=source"
        return [side, "--tokenized"] if "dev" in self.config.pretokenized_splits(wildcards["task"]) else [side]

    def split_documents(self, wildcards: Wildcards) -> list[str]:
        task = wildcards["task"]
        return [self.layout.documents(task, split) for split in ["dev", *self.config.test_splits(task)]]

    def split_pairs(self, wildcards: Wildcards) -> list[str]:
        return [f"{Path(path).stem}={path}" for path in self.split_documents(wildcards)]

    def statistics_options(self, wildcards: Wildcards) -> list[str]:
        pretokenized = self.config.pretokenized_splits(wildcards["task"])
        generated = ["--generated"] if self.config.is_generated(wildcards["task"]) else []
        return ["--splits", *self.split_pairs(wildcards), "--pretokenized", *pretokenized, *generated]
