"""The names and paths that both the config and the rules use. The rules spell out all other paths."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import PurePath

from docmt.preparation.settings import TESTBED_CORPORA

TESTBED_OTHERS = ("pronoun.jsonl", "sense.jsonl", "formality.jsonl", "README.txt")
MONO = "mono"
WITH = "with"


def mono_corpus(language: str) -> str:
    """The name under which a language's monolingual text is prepared. A task's text has the task's name."""
    return f"{MONO}/{language}"


def own_corpus(task: str, name: str) -> str:
    """The name under which a corpus is prepared for the systems of a task that have it in their own `train`."""
    return f"{task}/{WITH}/{name}"


def split_own_corpus(corpus: str) -> tuple[str, str] | None:
    """The task and the name, if `own_corpus` gave this."""
    task, found, name = corpus.partition(f"/{WITH}/")
    return (task, name) if found else None


def backbone_key(name: str) -> str:
    """A folder name for a hub name or a path."""
    readable = re.sub(r"[^A-Za-z0-9_.-]", "", PurePath(name).name).lstrip("_.-")[:40] or "model"
    return f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


@dataclass(frozen=True)
class DataLayout:
    root: str  # results/<name>

    def testbed(self) -> str:
        return f"{self.root}/testbed"

    def testbed_files(self) -> list[str]:
        corpora = (name for names in TESTBED_CORPORA.values() for name in names)
        return [f"{self.testbed()}/{name}" for name in (*corpora, *TESTBED_OTHERS)]
