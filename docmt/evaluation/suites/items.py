"""A suite and its items, whatever format they came in."""

import json
import math
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import numpy as np

from docmt.corpus.lines import clean_sentence
from docmt.evaluation.metrics.statistics import Statistics

ContextSide = Literal["source", "target"]


@dataclass(frozen=True)
class Item:
    """Candidate translations of `source[index]`, of which `candidates[correct]` is right."""

    source: list[str]  # the whole document
    index: int
    target_context: list[str]  # the translations of source[:index]; ctxpro has none
    candidates: list[str]
    correct: int
    cue_side: ContextSide | None = None
    distance: int | None = None  # where the cue stands, in sentences; negative is earlier
    type: str | None = None
    # The rest serve only to judge a system's own translation.
    expected: str | None = field(default=None, compare=False)  # the word that makes it right, in place of rivals
    antecedent: str | None = field(default=None, compare=False)  # the reference's noun, with which the answer agrees
    earlier_source: list[str] = field(default_factory=list, compare=False)  # more context, with no reference

    @property
    def document(self) -> list[str]:
        """What a system translates when it is given no reference."""
        return self.earlier_source + self.source

    @property
    def position(self) -> int:
        """Of the tested sentence in `document`."""
        return len(self.earlier_source) + self.index

    def as_ranked(self) -> dict[str, Any]:
        """The fields that matter to a ranking of the candidates."""
        return {one.name: getattr(self, one.name) for one in fields(self) if one.compare}


@dataclass(frozen=True)
class Suite:
    name: str
    items: list[Item]
    tokenized: bool = False

    @property
    def is_contrastive(self) -> bool:
        return self.items[0].expected is None

    def sample(self, size: int) -> list[int]:
        """The places of up to `size` evenly spaced items. 0 stands for all."""
        return list(range(0, len(self.items), math.ceil(len(self.items) / size) if size else 1))


def tidy(sentence: str) -> str:
    return " ".join(clean_sentence(sentence).split())


def item_statistics(metric: str, items: Sequence[Item], verdicts: Sequence[bool], method: str = "") -> Statistics:
    """A row for each source, since a suite may ask about one several times, and those answers are not independent."""
    by_source: dict[tuple[str, ...], list[bool]] = defaultdict(list)
    for item, verdict in zip(items, verdicts, strict=True):
        by_source[tuple(item.source)].append(verdict)
    rows = np.array([(100 * sum(found), len(found)) for found in by_source.values()], float)
    asked = json.dumps([(one.source, one.index, one.target_context, one.candidates, one.correct) for one in items])
    return Statistics(metric, "", rows, f"{method}items:{len(items)}|set:{zlib.crc32(asked.encode()):08x}")
