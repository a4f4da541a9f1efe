"""Writes a table as plain text, Markdown or CSV. Text in a cell never becomes markup."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from docmt.reporting.tables.latex import to_latex
from docmt.reporting.tables.table import Table, TableCell, one_line
from docmt.spreadsheets import csv_text


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _aligned(rows: list[list[str]], label_columns: int) -> list[list[str]]:
    widths = [max(3, *map(_width, column)) for column in zip(*rows, strict=True)]

    def pad(index: int, text: str) -> str:
        space = " " * (widths[index] - _width(text))
        return text + space if index < label_columns else space + text

    return [[pad(index, text) for index, text in enumerate(row)] for row in rows]


def _deviation(cell: TableCell) -> str:
    return f" ± {cell.deviation}" if cell.deviation else ""


def _remark(cell: TableCell) -> str:
    return f" ({cell.remark})" if cell.remark else ""


def to_text(table: Table) -> str:
    """For a terminal. Marks hang to the right, so that digits stay in line."""
    hang = [max(len(cell.mark) for cell in column) for column in zip(*table.rows, strict=True)]
    rows = [[one_line(heading) + " " * hang[index] for index, heading in enumerate(table.headings)]]
    for row in table.rows:
        cells = zip(row, hang, strict=True)
        rows.append([one_line(c.text + _deviation(c) + _remark(c)) + c.mark.ljust(n) for c, n in cells])
    header, *body = _aligned(rows, table.label_columns)
    rule = ["-" * _width(heading) for heading in header]
    lines = ["  ".join(row).rstrip() for row in (header, rule, *body)]
    return "\n".join([one_line(table.title), "", *lines, "", *map(one_line, table.notes)]) + "\n"


def escape_markdown(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>|&~$#]|:(?=//)|^[-+](?= )", r"\\\g<0>", one_line(text))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)


def _markdown_cell(cell: TableCell) -> str:
    text = escape_markdown(cell.text)
    text = f"**{text}**" if cell.best else f"*{text}*" if cell.published else text
    mark = f" {escape_markdown(cell.mark)}" if cell.mark else ""
    return text + _deviation(cell) + mark + _remark(cell)


def to_markdown(table: Table) -> str:
    rows = [list(map(escape_markdown, table.headings)), *(list(map(_markdown_cell, r)) for r in table.rows)]
    header, *body = _aligned(rows, table.label_columns)
    dashes = ["-" * (_width(heading) - 1) for heading in header]
    rule = [f":{dash}" if index < table.label_columns else f"{dash}:" for index, dash in enumerate(dashes)]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *body)]
    notes = [f"- {escape_markdown(note)}" for note in table.notes]
    return "\n".join([f"## {escape_markdown(table.title)}", "", *lines, "", *notes]).rstrip() + "\n"


def to_csv(records: Sequence[Mapping[str, Any]]) -> str:
    columns = list(dict.fromkeys(column for record in records for column in record))
    return csv_text(columns, (map(record.get, columns) for record in records))


def table_texts(table: Table, label: str) -> dict[str, str]:
    """The table's files, by suffix. One that has no records gives its cells as CSV."""
    cells = csv_text(table.headings, ([cell.text for cell in row] for row in table.rows))
    return {
        "md": to_markdown(table),
        "csv": to_csv(table.records) if table.records else cells,
        "tex": to_latex(table, label),
    }
