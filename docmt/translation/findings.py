"""What the checks report."""

from dataclasses import dataclass
from typing import Literal

Problem = Literal[
    "empty", "short", "long", "repeating", "truncated", "untranslated", "number", "placeholder", "character", "layout"
]


@dataclass(frozen=True)
class Finding:
    """Something that may be wrong with the translation of a line. Lines are those of the source, counted from 1."""

    line: int
    problem: Problem
    message: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"
