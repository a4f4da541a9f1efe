"""Which documents make up a split. The workflow passes these to `docmt prepare` as JSON."""

from typing import Literal

from pydantic import Field

from docmt.corpus.spec import CorpusSpec
from docmt.settings import Settings
from docmt.text.languages import Variety, normalise_language

TESTBED_CORPORA = {
    "train": ("train.en", "train.de"),
    "dev": ("dev.en", "dev.de"),
    "test": ("test.en", "test.de"),
    "mono": ("mono.en",),
}


class Holdout(Settings):
    """A held-out split takes whole documents until it has `sentences`, or `fraction` of the corpus."""

    sentences: int = Field(default=2000, ge=1)
    fraction: float = Field(default=0.05, gt=0, le=0.25)
    seed: int = 1


class Selection(Settings):
    """One part of some corpora: a held-out split, or the rest."""

    source: Variety
    target: Variety | None = None
    corpora: dict[str, CorpusSpec] = Field(min_length=1)
    held_out: list[Literal["dev", "test"]] = Field(default_factory=list)  # taken out of the corpora
    holdout: Holdout = Holdout()
    part: Literal["rest", "dev", "test"] = "rest"
    without: list["Selection"] = Field(default_factory=list)  # dev and test sets, whose text is left out
    version: Literal[1, 2] = 2  # 1 holds out by position and keeps the copies, to repeat what stored results used

    def in_bare_languages(self) -> "Selection":
        target = self.target and normalise_language(self.target)
        return self.model_copy(update={"source": normalise_language(self.source), "target": target})
