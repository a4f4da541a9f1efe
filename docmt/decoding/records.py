"""Translating JSON Lines: each record comes back whole, with its `translation` added."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from docmt.decoding.streaming import LineStream, available_batches
from docmt.errors import DocmtError

BATCH_DOCUMENTS = 100


def _parse(lines: Iterable[str], name: str) -> Iterator[dict[str, Any] | None]:
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line) if line else None
        except ValueError as error:
            raise DocmtError(f"{name}, line {number}: not JSON ({error}).") from None
        source = record.get("source") if isinstance(record, dict) else None
        if line and not (isinstance(source, list) and all(isinstance(text, str) for text in source)):
            raise DocmtError(f'{name}, line {number}: expected {{"source": ["A sentence.", ...]}}.')
        yield record


def translate_records(stream: LineStream, lines: Iterable[str], name: str) -> Iterator[list[str]]:
    for batch in available_batches(_parse(lines, name), BATCH_DOCUMENTS):
        translations = iter(stream.translate_documents([record["source"] for record in batch if record]))
        yield [
            json.dumps({**record, "translation": next(translations)}, ensure_ascii=False) if record else ""
            for record in batch
        ]
