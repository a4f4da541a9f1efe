"""Workbooks and Parquet files."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from typing import Any

from docmt.corpus.formats.base import InputFile, Passage
from docmt.corpus.formats.tables import HEADER_ROWS, NumberedRow, find_header, read_grid, read_records
from docmt.corpus.lines import clean_sentence
from docmt.errors import DocmtError

log = logging.getLogger(__name__)

OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_BATCH_ROWS = 1024


def recognise(file: InputFile) -> str | None:
    head = file.data.head()
    if head.startswith(b"PAR1") and b"\x15" in head[4:8]:
        return "parquet"
    if head.startswith(b"PK\x03\x04"):
        is_workbook = b"opendocument.spreadsheet" in head[:100]
        if is_workbook or any(name.startswith("xl/workbook.") for name in file.data.zipped_names()):
            return "excel"
    return "excel" if head.startswith(OLD_OFFICE) and file.suffix not in (".doc", ".ppt", ".msg") else None


def _cell(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return str(value).upper() if isinstance(value, bool) else clean_sentence(str(value))


def _sheets(file: InputFile) -> dict[str, list[NumberedRow]]:
    import pandas as pd
    from python_calamine import CalamineError

    if file.data.head().startswith(b"PK"):
        file.data.zipped_names()  # checks how far it expands
    try:
        with file.data.seekable() as stream:
            frames = pd.read_excel(stream, None, header=None, dtype=object, na_filter=False, engine="calamine")
    except (CalamineError, ValueError) as error:
        raise DocmtError(f"{file.name}: not a workbook, or a damaged or locked one ({error}).") from None
    return {
        name: [(number, list(map(_cell, row))) for number, row in enumerate(frame.to_numpy(), 1)]
        for name, frame in frames.items()
        if not frame.empty
    }


def read_excel(file: InputFile) -> Iterator[Passage]:
    """Read the sheets that have a known header, or all of them if none has."""
    sheets = _sheets(file)
    headed = [name for name, rows in sheets.items() if find_header(file, rows[:HEADER_ROWS]) is not None]
    for name, rows in sheets.items():
        if name in headed or not headed:
            yield from read_grid(replace(file, unit=f"sheet {name!r}, row"), iter(rows))
        else:
            log.warning("%s: sheet %r has no known columns, and was left out.", file.name, name)


def _parquet_records(file: InputFile) -> Iterator[dict[str, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with file.data.seekable() as stream:  # pandas would load the whole file
            table = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
                yield from batch.to_pylist(maps_as_pydicts="strict")
    except (pa.ArrowException, OSError, KeyError, UnicodeError) as error:
        raise DocmtError(f"{file.name}: not Parquet, or damaged or cut short ({error}).") from None


def read_parquet(file: InputFile) -> Iterator[Passage]:
    return read_records(replace(file, unit="row"), enumerate(_parquet_records(file), 1))
