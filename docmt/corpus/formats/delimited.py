"""Tables saved as text: finding the separator, and cutting lines into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice

from docmt.corpus.formats.base import InputFile, Passage
from docmt.corpus.formats.tables import HEADER_ROWS, NumberedRow, find_header, read_grid
from docmt.errors import DocmtError

_SEPARATORS = "\t,;|"
_SAMPLE_LINES = 200
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')


def _quoted_rows(file: InputFile, lines: Iterable[str], separator: str) -> Iterator[NumberedRow]:
    # pandas would pad a short row in silence, and knows no line numbers.
    ended = (line.rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.replace("\n", " ").strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise file.error(
            line, f"a quoted cell does not end properly ({error}). Quotes inside a quoted cell must be doubled."
        ) from None


def _unquoted(cell: str, always_quoted: bool) -> str:
    # Corpora leave quotes raw. Doubled quotes inside a quoted cell are the work of a spreadsheet.
    quoted = (always_quoted or '""' in cell) and _QUOTED_CELL.fullmatch(cell)
    return quoted[1].replace('""', '"').strip() if quoted else cell


def _tab_rows(file: InputFile) -> Iterator[NumberedRow]:
    rows = list(islice(filter(None, file.lines()), 50))
    always_quoted = len(rows) >= 3 and all(row.startswith('"') and row.endswith('"') and '"\t"' in row for row in rows)
    for number, line in enumerate(file.raw_lines(), 1):
        yield number, [_unquoted(cell.strip(), always_quoted) for cell in line.split("\t")]


def _sample(file: InputFile, lines: list[str], separator: str) -> list[NumberedRow]:
    """The rows that are not blank, up to the first one that cannot be parsed."""
    rows = []
    try:
        for row in _quoted_rows(file, lines, separator):
            rows += [row] if any(row[1]) else []
    except DocmtError:
        pass
    return rows


def _opening(file: InputFile) -> list[str]:
    return list(islice(dropwhile(lambda line: not line.strip(), file.raw_lines()), _SAMPLE_LINES))


def split_rows(file: InputFile, separator: str) -> Iterator[NumberedRow]:
    """Cut a file into rows. In TSV, quotes are plain text unless the header is quoted or the rows need them."""
    if separator == "\t":
        lines = _opening(file)
        rows = _sample(file, lines, separator)
        start = find_header(file, rows)
        if start is None:
            return _tab_rows(file)
        line, header = rows[start]
        ragged = any(one.strip() and one.count("\t") + 1 != len(header) for one in lines[line:])
        lines_up_as_csv = (
            ragged and len(rows) > start + 1 and all(len(cells) == len(header) for _, cells in rows[start:])
        )
        if not lines_up_as_csv and '"' not in lines[line - 1]:
            return _tab_rows(file)
    return _quoted_rows(file, file.raw_lines(), separator)


def _regularity(rows: list[NumberedRow]) -> float:
    """The share of rows that have the commonest number of columns, if that is two or more."""
    width, count = max(Counter(len(cells) for _, cells in rows).items(), key=lambda item: item[::-1], default=(0, 0))
    return count / len(rows) if width > 1 else 0


def _find_separator(file: InputFile, lines: list[str]) -> tuple[str, list[NumberedRow]] | None:
    """The separator under which a header appears, and the rows from there on."""
    for separator in _SEPARATORS:
        rows = _sample(file, lines, separator) if any(separator in line for line in lines[:HEADER_ROWS]) else []
        if (start := find_header(file, rows)) is not None:
            return separator, rows[start:]
    return None


def recognise(file: InputFile, alone: bool) -> str | None:
    """Return "csv" or "tsv" if the file is a table. `alone` says that no other file holds the translation."""
    lines = _opening(file)
    if headed := _find_separator(file, lines):
        separator, rows = headed
        regular = 2 * sum(len(cells) == len(rows[0][1]) for _, cells in rows[1:]) >= len(rows)
        if regular or file.suffix in (".csv", ".tsv") or (alone and separator == "\t"):
            return "tsv" if separator == "\t" else "csv"
    if alone and file.columns.given():
        return "csv"
    if file.suffix != ".csv" or any("\t" in line for line in lines):
        return None
    # When another file holds its translation, a .csv may be plain text with a sentence a line.
    samples = [_sample(file, lines, separator) for separator in ",;"]
    has_header = find_header(file, samples[0][:1], least=1) is not None
    is_quoted = any(line.startswith('"') for line in lines)
    return "csv" if alone or has_header or is_quoted or max(map(_regularity, samples)) == 1 else None


def is_bare_tsv(file: InputFile) -> bool:
    """Whether the file is source, tab, target, with no header."""
    return not file.columns.given() and find_header(file, _sample(file, _opening(file), "\t")) is None


def read_delimited(file: InputFile, separator: str) -> Iterator[Passage]:
    return read_grid(file, split_rows(file, separator))


def read_csv(file: InputFile) -> Iterator[Passage]:
    lines = _opening(file)
    if headed := _find_separator(file, lines):
        return read_delimited(file, headed[0])
    if 2 * sum("\t" in line for line in lines) > sum(map(bool, lines)):
        return read_delimited(file, "\t")
    return read_delimited(
        file, max(_SEPARATORS[1:], key=lambda separator: _regularity(_sample(file, lines, separator)))
    )
