"""Where prepared data lies under a results folder. Arguments may be Snakemake wildcards in braces."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import PurePath

from docmt.preparation.settings import TESTBED_CORPORA

TESTBED_OTHERS = ("pronoun.jsonl", "sense.jsonl", "formality.jsonl", "README.txt")
MONO = "mono"


def mono_corpus(language: str) -> str:
    """Shards belong to a task, by its name, or to a language's monolingual data, by this one."""
    return f"{MONO}/{language}"


def backbone_key(name: str) -> str:
    """A folder name for a hub name or a path."""
    readable = re.sub(r"[^A-Za-z0-9_.-]", "", PurePath(name).name).lstrip("_.-")[:40] or "model"
    return f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


@dataclass(frozen=True)
class DataLayout:
    root: str

    def testbed(self) -> str:
        return f"{self.root}/testbed"

    def testbed_files(self) -> list[str]:
        corpora = (name for names in TESTBED_CORPORA.values() for name in names)
        return [f"{self.testbed()}/{name}" for name in (*corpora, *TESTBED_OTHERS)]

    def bert(self, task: str) -> str:
        return f"{self.root}/bert/{task}"

    def backbone(self, task: str, key: str) -> str:
        return f"{self.root}/backbones/{task}/{key}"

    def task_ids(self, task: str, key: str | None = None) -> str:
        """Ids belong to a text model: the task's own, or that of the backbone with this key."""
        return f"{self.root}/ids/{task}" + (f"/on/{key}" if key else "")

    def raw_shards(self, corpus: str) -> str:
        return f"{self.root}/shards/{corpus}/raw"

    def word_shard(self, corpus: str, shard: int | str) -> str:
        return f"{self.root}/shards/{corpus}/words/{shard}"

    def source_text_model(self, language: str) -> str:
        return f"{self.root}/text/source/{language}"

    def target_text_model(self, task: str) -> str:
        return f"{self.root}/text/target/{task}"

    def wordpiece_text_model(self, task: str) -> str:
        return f"{self.root}/text/wordpiece/{task}"

    def mono_ids(self, language: str) -> str:
        return f"{self.root}/ids/{MONO}/{language}"

    def ids(self, task: str, split: str, side: str) -> str:
        """`split` is train or dev; `side` is source, target or wordpiece."""
        return f"{self.task_ids(task)}/{split}/{side}"

    def documents(self, task: str, split: str) -> str:
        return f"{self.root}/documents/{task}/{split}.jsonl"

    def statistics(self, task: str) -> str:
        return f"{self.root}/statistics/{task}.json"

    def curves(self, place: str) -> str:
        """`place` is a model's folder under the results."""
        return f"{self.root}/curves/{place}"

    def log(self, job: str) -> str:
        return f"{self.root}/logs/{job}.log"
