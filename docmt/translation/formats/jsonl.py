"""JSON Lines, with a document in each record. The record comes back whole, with its `translation` added."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from docmt.errors import DocmtError
from docmt.translation.formats.base import Paragraph, Section
from docmt.translation.markup.inline import Inlines, literal, render


def _write(record: dict[str, Any], translations: list[Inlines]) -> str:
    return json.dumps({**record, "translation": list(map(render, translations))}, ensure_ascii=False) + "\n"


def _section(line: str, number: int, name: str) -> Section:
    if not line.strip():
        return Section([], lambda _: "\n")
    try:
        record = json.loads(line)
    except ValueError as error:
        raise DocmtError(f"{name}, line {number}: not JSON ({error}).") from None
    source = record.get("source") if isinstance(record, dict) else None
    if not (isinstance(source, list) and all(isinstance(text, str) for text in source)):
        raise DocmtError(f'{name}, line {number}: expected {{"source": ["A sentence.", ...]}}.')
    return Section([Paragraph(literal(text), number) for text in source], partial(_write, record))


def read(lines: Iterable[str | None], name: str) -> Iterator[Section | None]:
    number = 0
    for line in lines:
        number += line is not None
        try:
            yield None if line is None else _section(line, number, name)
        except DocmtError:
            yield None  # the records before the fault are still translated
            raise
