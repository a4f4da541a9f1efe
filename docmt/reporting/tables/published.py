"""The figures that the papers print, kept apart from anything that we measure."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib import resources

import yaml

from docmt.reporting.tables.table import MISSING, TableCell


@dataclass(frozen=True)
class Published:
    source: str = ""
    note: str = ""
    values: dict[str, dict[str, dict[str, float | str]]] = field(default_factory=dict)

    def figures(self, paper_task: str | None, quantity: str) -> dict[str, float | str]:
        """System -> figure. Empty unless the task was declared to be one of this paper's."""
        return self.values.get(paper_task or "", {}).get(quantity, {})

    @property
    def notes(self) -> list[str]:
        origin = f"Figures in [brackets] are quoted from {self.source}. They were not measured here."
        return [origin, self.note] if self.note else [origin]


@cache
def published(table: str) -> Published:
    text = resources.files("docmt.reporting.tables").joinpath("published.yaml").read_text(encoding="utf-8")
    return Published(**yaml.safe_load(text).get(table, {}))


def published_cell(figure: float | str | None, show: Callable[[float], str]) -> TableCell:
    if figure is None:
        return TableCell(MISSING)
    return TableCell(f"[{figure if isinstance(figure, str) else show(figure)}]", published=True)
