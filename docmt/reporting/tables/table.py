"""A table as it is displayed, whatever the format."""

import math
import unicodedata
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

MISSING = "–"


@dataclass(frozen=True)
class TableCell:
    text: str
    deviation: str = ""
    mark: str = ""  # of significance
    remark: str = ""
    best: bool = False
    published: bool = False


@dataclass
class Table:
    title: str
    columns: list[tuple[str, str]]  # (group, heading); the group is usually a task, and may be empty
    blocks: list[list[list[TableCell]]]  # rows, in blocks that are set apart
    label_columns: int = 1  # the leading columns, which hold words
    notes: list[str] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)  # the numbers behind the cells, for CSV

    @property
    def rows(self) -> list[list[TableCell]]:
        return [row for block in self.blocks for row in block]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """The upper header row as (text, width), or nothing if no column has a group."""
        spans = [(group, len(list(run))) for group, run in groupby(group for group, _ in self.columns)]
        return spans if any(group for group, _ in spans) else []

    @property
    def headings(self) -> list[str]:
        """Both header rows in one, for formats that have no spanning cells."""
        return [f"{group}: {heading}" if group else heading for group, heading in self.columns]


def one_line(text: str) -> str:
    """With a space for each control character and line break."""
    return "".join(" " if unicodedata.category(c) in ("Cc", "Zl", "Zp") else c for c in text)


def number(value: float, digits: int = 2, sign: str = "") -> str:
    return f"{value:{sign}z,.{digits}f}" if math.isfinite(value) else MISSING


def duration(seconds: float) -> str:
    if not math.isfinite(seconds):
        return MISSING
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def millions(count: float) -> str:
    return f"{count / 1e6:.{2 if count < 1e7 else 1}f}M" if math.isfinite(count) else MISSING
