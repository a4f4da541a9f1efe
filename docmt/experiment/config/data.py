"""The part of the config that describes data: corpora, languages and tasks."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from docmt.checkpoints.names import names_a_path
from docmt.corpus.cleaning import Cleaning
from docmt.corpus.download import Download
from docmt.corpus.spec import BILINGUAL_FORMATS, CorpusSpec
from docmt.errors import DocmtError, suggest
from docmt.experiment.config.synthetic import Synthetic
from docmt.experiment.data_layout import MONO, WITH, DataLayout, mono_corpus, split_own_corpus
from docmt.preparation.settings import TESTBED_CORPORA, Holdout, Selection
from docmt.settings import Name, Settings
from docmt.text.casing import CasingMode
from docmt.text.languages import Language, Variety, normalise_language, without_tag

RESERVED_SPLITS = ("train", "dev", "test", MONO)


def _as_list(value: Any) -> Any:
    return [] if value is None else value if isinstance(value, list | tuple) else [value]


Names = Annotated[list[str], BeforeValidator(_as_list)]


class SourceLanguage(Settings):
    monolingual: Names = Field(default_factory=list)
    merges: PositiveInt = 30000
    casing: CasingMode = "truecase"
    cleaning: Cleaning = Cleaning()


class Task(Settings):
    source_variety: Variety = Field(alias="source")
    target_variety: Variety = Field(alias="target")
    train: Names = Field(default_factory=list)  # none if the task only scores outside systems
    dev: Names = Field(default_factory=list)
    test: Names = Field(default_factory=list)
    holdout: Holdout = Holdout()
    keep_overlap: bool = False  # leave copies of its given dev and test sets in the training text
    merges: PositiveInt = 25000
    casing: CasingMode = "truecase"
    cleaning: Cleaning = Cleaning()
    suites: Names = Field(default_factory=list)
    bert: str | None = Field(default=None, min_length=1)
    backbone: str | None = Field(default=None, min_length=1)
    paper: str | None = None

    @property
    def source(self) -> str:
        """The bare language, which names folders and chooses the rules for tokenising and scoring."""
        return normalise_language(self.source_variety)

    @property
    def target(self) -> str:
        return normalise_language(self.target_variety)


class TestbedSizes(Settings):
    """Options of `docmt testbed`; one that is not set keeps that command's default."""

    seed: int | None = None
    documents: PositiveInt | None = None
    mono_documents: PositiveInt | None = None
    test_documents: PositiveInt | None = None
    items: PositiveInt | None = None


class DataConfig(Settings):
    name: Name
    data_root: Path = Path()
    suites_root: Path | None = None
    downloads: Path = Path("downloads")
    shards: int = Field(default=1, ge=1, le=500)  # each is an open file while a corpus is cut
    testbed: TestbedSizes = TestbedSizes()
    corpora: dict[Name, CorpusSpec]
    synthetic: dict[Name, Synthetic] = Field(default_factory=dict)
    languages: dict[Language, SourceLanguage] = Field(default_factory=dict)
    tasks: dict[Name, Task] = Field(min_length=1)

    @model_validator(mode="after")
    def _cross_check_data(self) -> Self:
        if problems := list(self._data_problems()):
            raise ValueError("\n".join(problems))
        return self

    def _data_problems(self) -> Iterator[str]:
        sources = {task.source for task in self.tasks.values()}
        for code, language in self.languages.items():
            if code not in sources:
                yield f"languages.{code}: no task has this source language. {suggest(code, sources)}"
            yield from self.corpus_problems(f"languages.{code}.monolingual", language.monolingual, [code])
        for name, synthetic in self.synthetic.items():
            yield from self._synthetic_problems(name, synthetic)
        for name, task in self.tasks.items():
            if name == MONO:
                yield f"tasks.{name}: this name is kept for monolingual data. Rename the task."
            if not task.train and not task.test:
                yield f"tasks.{name}: needs `train`, or `test` if it only scores outside systems."
            for split, names in {"train": task.train, "dev": task.dev, "test": task.test}.items():
                yield from self.corpus_problems(f"tasks.{name}.{split}", names, [task.source, task.target])
            if len({self.corpora[corpus].tokenized for corpus in task.dev if corpus in self.corpora}) > 1:
                yield f"tasks.{name}.dev: its corpora are joined, so all or none must be `tokenized`."
            for corpus in task.test:
                if len(task.test) > 1 and corpus in RESERVED_SPLITS:
                    yield f"tasks.{name}.test: each of several test sets names a split. Rename {corpus!r}."

    def _synthetic_problems(self, name: str, synthetic: Synthetic) -> Iterator[str]:
        key, spec = f"synthetic.{name}", self.corpora.get(synthetic.corpus)
        if name in self.corpora:
            yield f"{key}: a corpus has this name too. Rename one of them."
        yield from self.corpus_problems(f"{key}.corpus", [synthetic.corpus], [synthetic.language])
        if spec and (spec.target or spec.tokenized):
            yield f"{key}.corpus: it must be raw text in one language, with no `target` or `tokenized`."

    def corpus_problems(self, key: str, names: list[str], languages: list[str]) -> Iterator[str]:
        for name in dict.fromkeys(names):
            spec = self.corpora.get(name)
            if spec is None and name in self.synthetic:
                yield f"{key}: {name!r} is synthetic, so it belongs under a system's `train`."
            elif spec is None:
                yield f"{key}: unknown corpus {name!r}. {suggest(name, [*self.corpora, *self.synthetic])}"
            elif names.count(name) > 1:
                yield f"{key}: {name!r} is listed twice."
            elif spec.generated and languages != ["en", "de"][: len(languages)]:
                yield f"{key}: {name!r} is generated from en to de, not {' to '.join(languages)}."
            elif len(languages) == 2 and _has_no_target(spec):
                yield f"{key}: {name!r} has no target side. Set corpora.{name}.target."

    @property
    def data_layout(self) -> DataLayout:
        return DataLayout(f"results/{self.name}")

    def source_language(self, code: str) -> SourceLanguage:
        return self.languages.get(code, SourceLanguage())

    def test_splits(self, task: str) -> list[str]:
        """The names of a task's test sets: `test` if it has one, and otherwise those of their corpora."""
        names = self.tasks[task].test
        return list(names) if len(names) > 1 else ["test"]

    def evaluation_splits(self, task: str) -> list[str]:
        """Dev and the test sets. Without training data, there is none to hold a dev set out from."""
        settings = self.tasks[task]
        return ["dev"] * bool(settings.dev or settings.train) + self.test_splits(task)

    def pretokenized_splits(self, task: str) -> list[str]:
        splits = self.evaluation_splits(task)
        return [split for split in splits if self.corpora[self._split_corpora(task, split)[0]].tokenized]

    def is_generated(self, task: str) -> bool:
        settings = self.tasks[task]
        return any(self.corpora[name].generated for name in (*settings.train, *settings.dev, *settings.test))

    def _split_corpora(self, task: str, split: str) -> list[str]:
        settings = self.tasks[task]
        given = {"train": settings.train, "dev": settings.dev, "test": settings.test}.get(split, [split])
        return given or settings.train

    def selection(self, task: str, split: str) -> Selection:
        """The corpora of train, dev or a test split, and how it is held out from them."""
        settings = self.tasks[task]
        absent: list[Literal["dev", "test"]] = [name for name in ("dev", "test") if not getattr(settings, name)]
        values: dict[str, Any] = {
            "source": without_tag(settings.source_variety),
            "target": without_tag(settings.target_variety),
        }
        if absent and split in ("train", *absent):
            values |= {
                "held_out": absent,
                "holdout": settings.holdout,
                "part": split.replace("train", "rest"),
            }
        return Selection(corpora=self._specs(self._split_corpora(task, split)), **values)

    def mono_selection(self, language: str) -> Selection:
        varieties = {without_tag(task.source_variety) for task in self.tasks.values() if task.source == language}
        source = varieties.pop() if len(varieties) == 1 else language
        return Selection(source=source, corpora=self._specs(self.languages[language].monolingual))

    def own_selection(self, task: str, name: str) -> Selection:
        """A corpus that a system names in its own `train`."""
        whole = self.selection(task, "train")
        return Selection(source=whole.source, target=whole.target, corpora=self._specs([name]))

    def training_part(self, task: str, name: str) -> str:
        """Where such a corpus's ids are, among the task's. The task's own training data is prepared only once."""
        return "train" if self.tasks[task].train == [name] else f"{WITH}/{name}"

    def tasks_kept_out_of(self, corpus: str) -> list[str]:
        """The tasks whose dev and test text must not be in a task's training data, or in a language's monolingual."""
        if own := split_own_corpus(corpus):
            return [own[0]]
        language = self.tasks[corpus].source if corpus in self.tasks else corpus.removeprefix(f"{MONO}/")
        is_pretrained_on = corpus not in self.tasks or not self.source_language(language).monolingual
        return [name for name, task in self.tasks.items() if task.source == language] if is_pretrained_on else [corpus]

    def pretraining_corpora(self, language: str) -> list[str]:
        """The corpora to pre-train on: the language's monolingual text, or else its tasks' training data."""
        if self.source_language(language).monolingual:
            return [mono_corpus(language)]
        distinct: dict[str, str] = {}
        for name, task in self.tasks.items():
            if task.source == language and task.train:
                distinct.setdefault(self.selection(name, "train").in_bare_languages().model_dump_json(), name)
        return list(distinct.values())

    def _specs(self, names: Iterable[str]) -> dict[str, CorpusSpec]:
        return {name: self.corpora[name] for name in names}

    def selection_files(self, selection: Selection) -> list[str]:
        files: list[str | Path] = []
        for spec in selection.corpora.values():
            if spec.generated:
                files += [f"{self.data_layout.testbed()}/{name}" for name in TESTBED_CORPORA[spec.generated]]
            else:
                files += spec.local_files(self.data_root, self.downloads)
        return [str(file) for file in files]

    def own_corpora(self) -> list[str]:
        """The corpora, synthetic ones among them, that systems name in their own `train`."""
        return []

    def used_corpora(self) -> dict[str, CorpusSpec]:
        names = [name for task in self.tasks.values() for name in (*task.train, *task.dev, *task.test)]
        names += [name for language in self.languages.values() for name in language.monolingual]
        names += [self.synthetic[name].corpus if name in self.synthetic else name for name in self.own_corpora()]
        return self._specs(names)

    def corpus_downloads(self) -> list[Download]:
        return [download for spec in self.used_corpora().values() for download in spec.downloads()]

    def checkpoint_location(self, name: str) -> str:
        """The folder of this name under `data_root` if there is one, and otherwise the name unchanged."""
        folder = self.data_root / Path(name).expanduser()
        return str(folder) if folder.is_dir() else name

    def missing_checkpoint(self, key: str, name: str | None) -> list[str]:
        location = self.checkpoint_location(name) if name else None
        absent = location and names_a_path(location) and not Path(location).is_dir()
        return [f"{key}: {name}: no such folder."] if absent else []

    def encoder_location(self, task: str) -> str:
        name = self.tasks[task].bert
        if name is None:
            raise DocmtError(f"tasks.{task}.bert: a BERT system needs it. Give a hub name or a folder.")
        return self.checkpoint_location(name)

    def missing_files(self) -> list[str]:
        """One message for each corpus or checkpoint folder that the tasks need and cannot use."""
        problems = []
        for name, spec in self.used_corpora().items():
            try:
                spec.local_files(self.data_root, self.downloads)
            except DocmtError as error:
                problems.append(f"corpora.{name}: {error}")
        for name, task in self.tasks.items():
            for key in ("bert", "backbone"):
                problems += self.missing_checkpoint(f"tasks.{name}.{key}", getattr(task, key))
        for name in self.synthetic.keys() & self.own_corpora():
            problems += self.missing_checkpoint(f"synthetic.{name}.translator", self.synthetic[name].translator)
        return problems


def _has_no_target(spec: CorpusSpec) -> bool:
    """Whether the settings alone show that a corpus is monolingual. One file may hold both sides."""
    if spec.generated:
        return spec.generated == MONO
    return not spec.target and spec.format not in (None, *BILINGUAL_FORMATS)
