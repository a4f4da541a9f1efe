"""Formats with a record on each line: a sentence pair, or a whole document."""

import base64
import json
import re
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from docmt.corpus.formats.base import Passage, Text, check_length
from docmt.corpus.lines import clean_sentence

EOS = re.compile(r"(?<!\S)_eos(?!\S)")
_HEADERS = (["source", "target"], ["src", "tgt"], ["src", "trg"], ["source", "reference"])
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_SURROGATE = re.compile("[\ud800-\udfff]")


def _filled_lines(text: Text) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(text.lines(), 1) if line)


def read_eos(text: Text) -> Iterator[Passage]:
    for number, line in _filled_lines(text):
        sentences = [sentence.strip() for sentence in EOS.split(line)]
        yield Passage(text.name, None, [sentences], [number] * len(sentences))


def _quotes_every_cell(text: Text) -> bool:
    rows = list(islice(filter(None, text.lines()), 50))
    return len(rows) >= 3 and all(row.startswith('"') and row.endswith('"') and '"\t"' in row for row in rows)


def _cell(cell: str, always_quoted: bool) -> str:
    # Corpora leave quotes raw. Doubled quotes inside a quoted cell are the work of a spreadsheet.
    quoted = (always_quoted or '""' in cell) and _QUOTED_CELL.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _rows(text: Text) -> Iterator[tuple[int, list[str]]]:
    """Each line's two cells; none for a blank line."""
    started, always_quoted = False, _quotes_every_cell(text)
    for number, line in enumerate(text.raw_lines(), 1):
        cells = [_cell(cell.strip(), always_quoted) for cell in line.split("\t")]
        if not any(cells):
            yield number, []
            continue
        if len(cells) < 2 or any(cells[2:]):
            raise text.error(
                number,
                f"expected source, tab, target, but found {len(cells)} column(s). "
                "If the file is not TSV, set `format`.",
            )
        if started or [cell.lower() for cell in cells[:2]] not in _HEADERS:
            yield number, cells[:2]
        started = True


def read_tsv(text: Text) -> Iterator[Passage]:
    for filled, rows in groupby(_rows(text), lambda row: bool(row[1])):
        if filled:
            sources, targets, lines = [], [], []
            for number, (source, target) in rows:
                sources.append(source)
                targets.append(target)
                lines.append(number)
                check_length(text, len(lines), number)
            yield Passage(text.name, None, [sources, targets], lines)


def read_tsv_sentences(text: Text) -> Iterator[Passage]:
    for number, cells in _rows(text):
        if cells:
            yield Passage(text.name, None, [[cell] for cell in cells], [number])


def _json_columns(record: Any) -> list[list[str]]:
    if not isinstance(record, dict) or "source" not in record:
        raise ValueError('expected an object with "source", a list of sentences')
    references = record.get("references") or []
    if not isinstance(references, list):
        raise ValueError('"references" must be a list of lists of sentences')
    columns = [record["source"], *([record["target"]] if "target" in record else []), *references]
    if all(isinstance(column, str) for column in columns):
        columns = [[column] for column in columns]
    for column in columns:
        if not isinstance(column, list) or not all(isinstance(sentence, str) for sentence in column):
            raise ValueError('"source", "target" and each of "references" must be a list of sentences')
        if len(column) != len(columns[0]):
            raise ValueError(f"the source has {len(columns[0])} sentences and a reference has {len(column)}")
    if _SURROGATE.search("".join([str(record.get("id")), *map("".join, columns)])):
        raise ValueError("a \\u escape stands for half a character")
    return [[clean_sentence(sentence) for sentence in column] for column in columns]


def read_jsonl(text: Text) -> Iterator[Passage]:
    for number, line in _filled_lines(text):
        try:
            record = json.loads(line, strict=False)
            columns = _json_columns(record)
        except json.JSONDecodeError as error:
            raise text.error(number, f"not JSON ({error.msg}). Each line holds one document.") from None
        except (ValueError, RecursionError) as error:
            raise text.error(number, f"{error}.") from None
        name = None if record.get("id") is None else str(record["id"])
        yield Passage(text.name, name, columns, [number] * len(columns[0]))


def news_crawl_sentences(line: str) -> list[str]:
    date, encoded, *_ = line.split("\t")
    if not re.fullmatch(r"[0-9][0-9./-]{3,}", date):
        raise ValueError("no date")
    sentences = map(clean_sentence, base64.b64decode(encoded, validate=True).decode().split("\n"))
    return [sentence for sentence in sentences if sentence]


def read_news_crawl(text: Text) -> Iterator[Passage]:
    for number, line in _filled_lines(text):
        try:
            sentences = news_crawl_sentences(line + "\t")
        except ValueError:
            raise text.error(number, "expected a date, a tab, and UTF-8 text in base64.") from None
        yield Passage(text.name, None, [sentences], [number] * len(sentences))
