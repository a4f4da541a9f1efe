"""Decides what the jobs that read corpora and fetch backbones are given, so that nothing is trained without need.

Three things may change a job's data without changing what a stored model learned from:

- A variety such as pt-BR matters only if the corpus or the backbone has more than one.
- Results of selection version 1 go on under that version for as long as their corpus is the same.
- Dev and test text is left out of training, but a new set matters only if it was in the training data.

A fingerprint cannot tell these cases apart without reading the data. So they are decided here, once, and the
decisions are kept in the results folder.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

from docmt.checkpoints.tags import check_stored_tag
from docmt.corpus.download import is_url
from docmt.corpus.jsonl import read_documents
from docmt.corpus.reader import CorpusReader
from docmt.corpus.spec import BILINGUAL_FORMATS, PATH_KEYS, CorpusSpec, entries
from docmt.errors import DocmtError
from docmt.evaluation.suites.catalogue import SuiteLocation
from docmt.evaluation.suites.readers import TESTBED
from docmt.experiment.config.schema import Config
from docmt.experiment.data_layout import MONO, mono_corpus, own_corpus, split_own_corpus
from docmt.experiment.freshness.digests import FileDigests
from docmt.experiment.freshness.stamps import STAMP, read_stamp, stamp_path
from docmt.files import content_digest, read_record, write_record
from docmt.preparation.overlap import DISTINCTIVE, HeldOutText, sentence_keys, size
from docmt.preparation.selection import Folders, select
from docmt.preparation.settings import Selection
from docmt.text.published import read_vocabulary

RECORD = "selections.json"
TOLERATED = 0.01  # the share of a new dev or test set that trained models may have seen


def selection_settings(selection: Selection) -> dict[str, Any]:
    """The settings that decide which documents are read. Paths are left out, so that a corpus can be moved."""

    def without_paths(spec: CorpusSpec) -> dict[str, Any]:
        settings = spec.model_dump(mode="json", exclude_defaults=True, exclude={"licensed"})
        for key in settings.keys() & PATH_KEYS:
            settings[key] = [[place if is_url(place) else "", member] for place, member in entries(settings[key])]
        return settings

    corpora = [without_paths(spec) for spec in selection.corpora.values()]
    settings = selection.model_dump(mode="json", exclude_defaults=True, exclude={"without", "version"})
    if selection.held_out and selection.version > 1:
        settings["version"] = selection.version
    return settings | {"corpora": corpora}


def _as_version_1(selection: Selection) -> Selection:
    return selection.in_bare_languages().model_copy(update={"version": 1})


class Selections:
    """A `corpus` is a task's training data, under the task's name, a language's monolingual data, or a system's own."""

    def __init__(self, config: Config) -> None:
        self._config, self._root, self._digests = config, Path(config.data_layout.root), FileDigests()
        self._folders = Folders(config.data_root, config.downloads, Path(config.data_layout.testbed()))
        self._training, self._as_stored = cache(self._find_training), cache(self._find_as_stored)

    @cached_property
    def _record(self) -> dict[str, Any]:
        """The decisions so far, each under a hash of everything that it depends on."""
        path = self._root / RECORD
        return read_record(path, "selections")["decisions"] if path.exists() else {}

    def _content(self, selection: Selection) -> str:
        """The hash of the user's files, as a stamp has it."""
        config, specs = self._config, [spec for spec in selection.corpora.values() if not spec.generated]
        downloads = {download.path(config.downloads) for spec in specs for download in spec.downloads()}
        files = [file for spec in specs for file in spec.local_files(config.data_root, config.downloads)]
        return content_digest(self._digests.of(file for file in files if file not in downloads))[:16]

    def _key(self, *parts: object, selection: Selection) -> str:
        return content_digest([*parts, selection_settings(selection), self._content(selection)])[:16]

    def _wanted(self, corpus: str, split: str) -> Selection:
        if corpus in self._config.tasks:
            return self._config.selection(corpus, split)
        if own := split_own_corpus(corpus):
            return self._config.own_selection(*own)
        return self._config.mono_selection(corpus.removeprefix(f"{MONO}/"))

    # Results that were stored without a variety, or under version 1

    def _output(self, corpus: str, split: str) -> Path:
        return self._root / (f"shards/{corpus}/raw" if split == "train" else f"documents/{corpus}/{split}.jsonl")

    def _was_stored(self, corpus: str, split: str) -> bool:
        """Whether results were made from the bare languages and version 1 of these very corpora."""
        splits = [split, *self._wanted(corpus, split).held_out]
        stamps = {name: read_stamp(stamp_path(self._root, self._output(corpus, name))) for name in splits}
        if found := {name: stamp for name, stamp in stamps.items() if stamp}:
            bare = {name: _as_version_1(self._wanted(corpus, name)) for name in found}
            then = [(stamp.get("settings"), stamp.get("content")) for stamp in found.values()]
            return then == [(selection_settings(selection), self._content(selection)) for selection in bare.values()]
        # The first release left no stamps, and shards may have been deleted with theirs.
        if (self._root / RECORD).exists():
            return False
        if split != "train" or self._output(corpus, split).exists():
            return self._output(corpus, split).exists()
        if corpus in self._config.tasks:
            return (self._root / "models" / corpus).exists()
        files = (self._root / "statistics" / f"{task}.json" for task in self._config.tasks_kept_out_of(corpus))
        return any(MONO in read_record(file, "statistics")["splits"] for file in files if file.exists())

    def _names_languages(self, spec: CorpusSpec, selection: Selection) -> bool:
        """Whether a corpus is in a format that can hold several varieties. Only its first document is read."""
        reader = CorpusReader(spec, self._config.data_root, self._config.downloads, selection.source, selection.target)
        next(reader.documents())
        return not BILINGUAL_FORMATS.isdisjoint(reader.formats)

    def _varieties_matter(self, selection: Selection) -> bool:
        whole = selection.model_copy(update={"held_out": [], "part": "rest"})
        if (bare := whole.in_bare_languages()) == whole:
            return False
        try:
            if not any(self._names_languages(spec, bare) for spec in whole.corpora.values() if not spec.generated):
                return False
            pairs = zip_longest(select(whole, self._folders), select(bare, self._folders))
            return any(one != other for one, other in pairs)
        except DocmtError:  # the job will report it
            return True

    def _find_as_stored(self, corpus: str, split: str) -> bool:
        if split_own_corpus(corpus):  # version 1 had none
            return False
        wanted = self._wanted(corpus, split)
        stored = self._key("stored", corpus, split, selection=wanted.in_bare_languages())
        if stored not in self._record:
            self._record[stored] = self._was_stored(corpus, split)
        if self._record[stored] and (key := self._key("varieties", selection=wanted)) not in self._record:
            self._record[key] = self._varieties_matter(wanted)
        return self._record[stored] and not self._record[self._key("varieties", selection=wanted)]

    # Leaving dev and test text out

    def _sets_to_leave_out(self, corpus: str) -> Iterator[tuple[str, str]]:
        """By task and split. A task's own held-out sets are part of its selection, and the testbed has no copies."""
        config = self._config
        for task in config.tasks_kept_out_of(corpus):
            for split in config.evaluation_splits(task):
                selection = config.selection(task, split)
                is_own = task == corpus and selection.held_out
                is_generated = any(spec.generated for spec in selection.corpora.values())
                may_be_drawn_from_it = selection.held_out and split_own_corpus(corpus)
                if may_be_drawn_from_it or not (is_own or is_generated or config.tasks[task].keep_overlap):
                    yield task, split

    def _was_trained_on(self, training: Selection, task: str, split: str) -> bool:
        """Whether the training data holds a document or a share of a new set. Earlier sets were left out already."""
        selection = self._evaluation(task, split)
        files = (self._root / "documents" / task).glob("*.jsonl")
        earlier = {tuple(document.source) for file in files for document in read_documents(file)}
        documents = list(select(selection, self._folders))
        new = [sentence_keys(*item) for item in documents if tuple(item[0].source) not in earlier]
        held_out, seen = HeldOutText(new), set[str]()
        for item in select(training, self._folders) if new else ():
            keys = sentence_keys(*item)
            if size(copies := [keys[place] for place in held_out.copies(keys)]) >= DISTINCTIVE:
                seen.update(copies)
        if any(2 * size(key for key in keys if key in seen) > size(keys) for keys in new):
            return True
        sentences = [key for item in documents for key in sentence_keys(*item)]
        return size(key for key in sentences if key in seen) > TOLERATED * size(sentences)

    def _leaked_sets(self, corpus: str, training: Selection, sets: list[tuple[str, str]]) -> list[str]:
        """The keys of the sets that were added after the corpus was first read, and turned out to be in it."""
        keys = {self._key(selection=self._evaluation(*one)): one for one in sets}
        history = self._record.setdefault(self._key("sets", corpus, selection=training), [])
        state = next((state for state in history if state["sets"] == sorted(keys)), None)
        later = history[history.index(state) + 1 :] if state else []
        if state:
            history.remove(state)
        # Meanwhile the data may have been read again under the same fingerprint, without leaving these sets out.
        if not state or any(one["leaked"] == state["leaked"] and not keys.keys() <= set(one["sets"]) for one in later):
            last = history[-1] if history else {"sets": keys, "leaked": []}
            new = [key for key in keys if key not in last["sets"] and self._was_trained_on(training, *keys[key])]
            state = {"sets": sorted(keys), "leaked": [*last["leaked"], *new]}
        history.append(state)
        return state["leaked"]

    # What the jobs are given

    def _find_training(self, corpus: str) -> tuple[Selection, dict[str, Any]]:
        config, wanted, sets = self._config, self._wanted(corpus, "train"), list(self._sets_to_leave_out(corpus))
        as_stored = self._as_stored(corpus, "train")
        drawn = _as_version_1(wanted) if as_stored else wanted
        leaked = self._leaked_sets(corpus, drawn, sets)
        kept = [task for task in config.tasks_kept_out_of(corpus) if config.tasks[task].keep_overlap]
        settings = selection_settings(drawn) | {
            name: value for name, value in {"without": leaked, "keep_overlap": kept}.items() if value
        }
        without = [] if as_stored and not leaked else [self._evaluation(*one) for one in sets]
        return drawn.model_copy(update={"without": without}), settings

    def _evaluation(self, task: str, split: str) -> Selection:
        wanted = self._wanted(task, split)
        return _as_version_1(wanted) if self._as_stored(task, "train" if wanted.held_out else split) else wanted

    def of(self, wildcards: Mapping[str, str]) -> tuple[Selection, dict[str, Any]]:
        """The selection for a job of the rule `documents` or `shard`, and the settings for its fingerprint."""
        if "split" not in wildcards:
            return self._training(wildcards["corpus"])
        selection = self._evaluation(wildcards["task"], wildcards["split"])
        return selection, selection_settings(selection)

    def suites_to_leave_out(self, corpus: str) -> list[tuple[SuiteLocation, str]]:
        """Those whose source text is left out of monolingual data, each with its target language."""
        config = self._config
        if not corpus.startswith(f"{MONO}/") or self._as_stored(corpus, "train"):
            return []
        tasks = [name for name in config.tasks_kept_out_of(corpus) if not config.tasks[name].keep_overlap]
        suites = [(suite, config.tasks[task].target) for task in tasks for suite in config.suites(task)]
        return [(suite, target) for suite, target in suites if suite.name not in TESTBED]

    def backbone_languages(self, task: str, key: str) -> dict[str, str]:
        """The languages for a `fetch_backbone` job's fingerprint: bare, if a stored backbone has the right tags."""
        settings, folder = self._config.tasks[task], self._root / "backbones" / task / key
        wanted = {"source": settings.source_variety, "target": settings.target_variety}
        bare = {"source": settings.source, "target": settings.target}
        if (decision := content_digest(["backbone", task, key, wanted])[:16]) not in self._record:
            stored = (read_stamp(folder / STAMP) or {}).get("settings", {})
            self._record[decision] = bare.items() <= stored.items() and _has_tags_for(folder, wanted)
        return bare if self._record[decision] else wanted

    def save(self) -> None:
        """Decide for the whole config, and keep that before any job replaces what the decisions rest on."""
        config = self._config
        monolingual = [mono_corpus(code) for code, language in config.languages.items() if language.monolingual]
        trained = [name for name, task in config.tasks.items() if task.train]
        own = [own_corpus(task, name) for task in trained for name in config.corpora.keys() & config.own_corpora()]
        for corpus in (*trained, *monolingual, *own):
            with suppress(DocmtError):  # the job that reads it will report this
                self._training(corpus)
        for task in config.tasks:
            for split in config.evaluation_splits(task):
                self._evaluation(task, split)
            for folder in (self._root / "backbones" / task).glob("*"):
                self.backbone_languages(task, folder.name)
        write_record(self._root / RECORD, "selections", {"decisions": self._record})


def _has_tags_for(folder: Path, languages: dict[str, str]) -> bool:
    source, target = (read_vocabulary(folder / f"{side}-text") for side in ("source", "target"))
    try:
        for side, code in languages.items():
            if source and target:
                check_stored_tag(source, target, side, code)
    except DocmtError:
        return False
    return True
