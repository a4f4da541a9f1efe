"""The jobs that prepare data. A method that returns a job takes its rule's wildcards."""

import json
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from docmt.corpus.containers import folder_files
from docmt.corpus.download import is_url
from docmt.corpus.spec import CorpusSpec, entries
from docmt.evaluation.suites.catalogue import SuiteLocation
from docmt.experiment.config.schema import Config
from docmt.experiment.data_layout import MONO, backbone_key, mono_corpus
from docmt.experiment.jobs.job import Job, remembered
from docmt.experiment.stamps import STAMP
from docmt.preparation.settings import Selection


def any_of(names: Iterable[str]) -> str:
    return "|".join(re.escape(name) for name in names) or "(?!)"


def _wherever(spec: CorpusSpec) -> dict[str, Any]:
    """A corpus's settings without the places of its files, so that moving them changes nothing."""
    settings = spec.model_dump(mode="json", exclude_defaults=True, exclude={"licensed"})
    for key in {"source", "target", "documents"} & settings.keys():
        settings[key] = [[place if is_url(place) else "", member] for place, member in entries(settings[key])]
    return settings


class DataJobs:
    def __init__(self, config: Config) -> None:
        self.config, self.layout = config, config.data_layout
        self.backbones = {backbone_key(name): config.checkpoint_location(name) for name in config.backbones().values()}
        self.task_pattern = any_of(config.tasks)
        self.language_pattern = any_of({task.source: None for task in config.tasks.values()})
        self.corpus_pattern = f"{self.task_pattern}|{MONO}/(?:{self.language_pattern})"

    @cached_property
    def suites(self) -> dict[str, list[SuiteLocation]]:
        return {task: self.config.suites(task) for task in self.config.tasks}

    @cached_property
    def downloads(self) -> dict[str, list[str]]:
        """The arguments that fetch each file, by its place in the cache."""
        return {
            str(one.path(Path())): [one.url, *(["--checksum", one.checksum] if one.checksum else [])]
            for one in self.config.wanted_downloads()
        }

    def download_arguments(self, wildcards: Any) -> list[str]:
        return self.downloads[wildcards.file]

    @remembered
    def testbed(self) -> Job:
        sizes = self.config.testbed.model_dump(exclude_none=True)
        options = [f"--{name.replace('_', '-')}={size}" for name, size in sizes.items()]
        return Job(self.layout.testbed_files(), ["testbed", *options, f"--output={self.layout.testbed()}"], sizes)

    def _fetch(self, output: str, command: list[str], location: str, settings: dict[str, str]) -> Job:
        """A folder is known by its content, and a hub model by its name."""
        folder = Path(location)
        files = [file for file in folder_files(folder).values() if file.name != STAMP] if folder.is_dir() else []
        name = {} if folder.is_dir() else {"name": location}
        return Job([output], [*command, f"--output={output}", "--", location], settings | name, files=files)

    @remembered
    def fetch_bert(self, task: str) -> Job:
        return self._fetch(self.layout.bert(task), ["fetch-bert"], self.config.bert_location(task), {})

    @remembered
    def fetch_backbone(self, task: str, backbone: str) -> Job:
        languages = {side: getattr(self.config.tasks[task], side) for side in ("source", "target")}
        command = ["fetch", *(f"--{side}-language={code}" for side, code in languages.items())]
        return self._fetch(self.layout.backbone(task, backbone), command, self.backbones[backbone], languages)

    def _prepare(
        self, output: str, arguments: list[str], settings: dict[str, Any], needs: Iterable[Job], **more: Any
    ) -> Job:
        return Job([output], ["prepare", *arguments, f"--output={output}"], settings, list(needs), **more)

    def _read(self, output: str, step: list[str], selection: Selection, **more: Any) -> Job:
        config, specs = self.config, list(selection.corpora.values())
        settings = selection.model_dump(mode="json", exclude_defaults=True) | {"corpora": list(map(_wherever, specs))}
        downloads = [str(download.path(config.downloads)) for spec in specs for download in spec.downloads()]
        files = [file for spec in specs for file in spec.local_files(config.data_root, config.downloads)]
        folders = {"data-root": config.data_root, "downloads": config.downloads, "testbed": self.layout.testbed()}
        arguments = [
            *step,
            selection.model_dump_json(exclude_defaults=True),
            *(f"--{k}={v}" for k, v in folders.items()),
        ]
        needs = [self.testbed()] if any(spec.generated for spec in specs) else []
        own = [file for file in files if str(file) not in downloads]
        return self._prepare(output, arguments, settings, needs, files=own, downloads=downloads, **more)

    @remembered
    def documents(self, task: str, split: str) -> Job:
        return self._read(self.layout.documents(task, split), ["documents"], self.config.selection(task, split))

    def _owner(self, corpus: str) -> Any:
        return self.config.tasks.get(corpus) or self.config.languages[corpus.removeprefix(f"{MONO}/")]

    def selection(self, corpus: str) -> Selection:
        if corpus in self.config.tasks:
            return self.config.selection(corpus, "train")
        return self.config.mono_selection(corpus.removeprefix(f"{MONO}/"))

    @remembered
    def shard(self, corpus: str) -> Job:
        step, layout = ["shard", f"--shards={self.config.shards}"], {"shards": self.config.shards}
        return self._read(self.layout.raw_shards(corpus), step, self.selection(corpus), layout=layout)

    @remembered
    def tokenize(self, corpus: str, shard: str) -> Job:
        raw, text = self.shard(corpus), self.config.text_kind
        cleaning = self._owner(corpus).cleaning.model_dump(mode="json", exclude_defaults=True)
        arguments = ["tokenize", raw.path, f"--shard={shard}", f"--text={text}", f"--cleaning={json.dumps(cleaning)}"]
        settings = {"text": text, "cleaning": cleaning}
        return self._prepare(self.layout.word_shard(corpus, shard), arguments, settings, [raw], layout=raw.layout)

    def _words(self, *corpora: str) -> list[Job]:
        return [self.tokenize(corpus, str(shard)) for corpus in corpora for shard in range(self.config.shards)]

    def _pretraining_words(self, language: str) -> list[Job]:
        return self._words(*self.config.pretraining_corpora(language))

    def _learn(self, output: str, words: list[Job], side: str, owner: Any) -> Job:
        settings = {"side": side, "merges": owner.merges, "casing": owner.casing}
        arguments = ["learn", *(job.path for job in words), *(f"--{key}={value}" for key, value in settings.items())]
        return self._prepare(output, arguments, settings, words)

    @remembered
    def source_text(self, language: str) -> Job:
        output, owner = self.layout.source_text_model(language), self.config.source_language(language)
        return self._learn(output, self._pretraining_words(language), "source", owner)

    @remembered
    def target_text(self, task: str) -> Job:
        return self._learn(self.layout.target_text_model(task), self._words(task), "target", self.config.tasks[task])

    @remembered
    def wordpiece_text(self, task: str) -> Job:
        bert, language = self.fetch_bert(task), self.config.tasks[task].source
        arguments = ["wordpieces", bert.path, f"--language={language}"]
        return self._prepare(self.layout.wordpiece_text_model(task), arguments, {"language": language}, [bert])

    def text_model(self, task: str, side: str, backbone: str | None = None) -> Job:
        if backbone:
            return self.fetch_backbone(task, backbone)
        if side == "source":
            return self.source_text(self.config.tasks[task].source)
        return self.target_text(task) if side == "target" else self.wordpiece_text(task)

    def _encode(self, output: str, corpora: list[str], model: Job, side: str, reads_raw: bool) -> Job:
        words, raw = self._words(*corpora), [self.shard(corpus) for corpus in corpora if reads_raw]
        arguments = ["encode", *(job.path for job in words), f"--text-model={model.path}", f"--side={side}"]
        return self._prepare(
            output, [*arguments, *(f"--raw={job.path}" for job in raw)], {"side": side}, [*words, *raw, model]
        )

    @remembered
    def encode_mono(self, language: str) -> Job:
        corpora = self.config.pretraining_corpora(language)
        return self._encode(self.layout.mono_ids(language), corpora, self.source_text(language), "source", False)

    @remembered
    def encode_mono_on(self, task: str, backbone: str) -> Job:
        """Without monolingual text, a backbone is pre-trained on its task's source."""
        language, output = self.config.tasks[task].source, f"{self.layout.task_ids(task, backbone)}/{MONO}"
        corpus = mono_corpus(language) if self.config.source_language(language).monolingual else task
        return self._encode(output, [corpus], self.fetch_backbone(task, backbone), "source", True)

    @remembered
    def encode(self, task: str, split: str, side: str, backbone: str | None = None) -> Job:
        """`split` is train or dev; `side` is source, target or wordpiece."""
        output, model = f"{self.layout.task_ids(task, backbone)}/{split}/{side}", self.text_model(task, side, backbone)
        column = "target" if side == "target" else "source"
        if split == "train":
            return self._encode(output, [task], model, column, bool(backbone) or side == "wordpiece")
        documents = self.documents(task, split)
        arguments = ["encode-documents", documents.path, f"--text-model={model.path}", f"--side={column}"]
        tokenized = ["--tokenized"] * (split in self.config.pretokenized_splits(task))
        return self._prepare(output, [*arguments, *tokenized], {"side": column}, [documents, model])

    def splits(self, task: str, only: Iterable[str] = ()) -> tuple[list[str], list[Job]]:
        """The arguments that name a task's dev and test sets, and their jobs."""
        jobs = {split: self.documents(task, split) for split in only or ["dev", *self.config.test_splits(task)]}
        tokenized = [split for split in self.config.pretokenized_splits(task) if split in jobs]
        pairs = [f"{split}={job.path}" for split, job in jobs.items()]
        return ["--splits", *pairs, "--pretokenized", *tokenized], list(jobs.values())

    @remembered
    def statistics(self, task: str) -> Job:
        train, pretraining = self._words(task), self._pretraining_words(self.config.tasks[task].source)
        splits, documents = self.splits(task)
        arguments = ["statistics", *(job.path for job in train), "--pretraining", *(job.path for job in pretraining)]
        arguments += [*splits, *["--generated"] * self.config.is_generated(task)]
        settings = {"splits": self.config.test_splits(task)}
        return self._prepare(self.layout.statistics(task), arguments, settings, [*train, *pretraining, *documents])
