"""What the checks report."""

from dataclasses import dataclass
from typing import Literal

QUOTED = 40  # characters of the source, in a message

Problem = Literal[
    "empty",
    "short",
    "long",
    "repeating",
    "truncated",
    "untranslated",
    "number",
    "placeholder",
    "character",
    "layout",
    "reply",
    "term",
    "formality",
]


@dataclass(frozen=True)
class Finding:
    """Something that may be wrong with the translation of a line. Lines are those of the source, counted from 1."""

    line: int
    problem: Problem
    message: str
    source: str = ""  # the sentence, since a line may have many

    def __str__(self) -> str:
        opening = self.source if len(self.source) <= QUOTED else f"{self.source[:QUOTED].rstrip()}…"
        return f"line {self.line}: {self.message}" + f" (“{opening}”)" * bool(opening)
