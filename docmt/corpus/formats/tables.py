"""Reading sentence pairs from a table. Each table format only has to supply rows of cells, or records."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, islice
from typing import Any

from docmt.corpus.formats.base import InputFile, Passage
from docmt.corpus.formats.columns import ColumnRoles, choose_columns, document_column, known_columns
from docmt.corpus.formats.languages import direction, language_code, other_languages
from docmt.corpus.formats.pairs import Pair, gather, report
from docmt.corpus.lines import clean_sentence
from docmt.text.identification import is_in_language

HEADER_ROWS = 30  # titles and notes may stand above the header
_RECENT = 1000  # ids and layouts to remember
_SURROGATE = re.compile("[\ud800-\udfff]")

NumberedRow = tuple[int, list[str]]


def find_header(file: InputFile, rows: Sequence[NumberedRow], least: int = 2) -> int | None:
    """The index of the first row that names at least `least` known columns."""
    widest = 0
    for place, (_, cells) in enumerate(rows[:HEADER_ROWS]):
        width = sum(map(bool, cells))
        if width > min(widest, 2) and known_columns(file, cells) >= least:  # a row of data above it rules it out
            below = rows[place + 1][1] if place + 1 < len(rows) else []
            repeated = [cell for cell, other in zip(cells, below, strict=False) if cell == other]
            names_languages = (
                below != cells and known_columns(file, repeated) >= least
            )  # then it is data that names its languages
            return None if names_languages else place
        widest = max(widest, width)
    return None


class TableReader:
    """Reads one table, and counts the rows that it turns round or leaves out."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.counts: Counter[str] = Counter()
        self.first_languages: list[str] = []
        self.parts = count(1)
        self.layouts: dict[tuple[str, ...], ColumnRoles] = {}

    def passages(self, pairs: Iterable[Pair]) -> Iterator[Passage]:
        found = False
        for passage in gather(self.file, self._count_returning_ids(pairs)):
            found = True
            yield passage
        if self.first_languages and not found:
            raise other_languages(self.file, " to ".join(self.first_languages), 1)
        report(self.file, self.counts)

    def _count_returning_ids(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        recent: set[str] = set()
        previous = None
        for pair in pairs:
            if pair.document != previous and pair.document and not pair.part:
                if pair.document in recent:
                    self.counts["time(s) an earlier document's id comes back, and starts a new document"] += 1
                recent = recent if len(recent) < _RECENT else set()
                recent.add(previous := pair.document)
            yield pair

    def _oriented(self, pair: Pair, languages: list[str]) -> Iterator[Pair]:
        """Turn a row to the task's direction, or leave it out if it is in other languages, as in a two-way chat."""
        self.first_languages = self.first_languages or languages
        file = self.file
        unguided = not (file.language or file.target_language)
        if unguided and list(map(language_code, languages)) != list(map(language_code, self.first_languages)):
            raise file.error(pair.line, "the languages change here. Give --source-language and --target-language.")
        way = direction(file, *languages)
        if way == 1:
            yield pair
        elif way == -1 and len(pair.sentences) > 1:
            self.counts["row(s) in the other direction were turned round"] += 1
            sentences = [pair.sentences[1], *[pair.sentences[0]] * (len(pair.sentences) - 1)]
            yield pair._replace(sentences=sentences, turned=True)
        else:
            self.counts["row(s) in other languages were left out"] += 1

    def _checked(self, pair: Pair, layout: ColumnRoles) -> Pair:
        """In a chat that names its speakers but not their languages, each may have written their own."""
        source, target = language_code(self.file.language), language_code(self.file.target_language)
        if layout.has_speakers and source and target and len(pair.sentences) > 1:
            text, translation = pair.sentences[:2]
            if is_in_language(text, target, source) and is_in_language(translation, source, target):
                raise self.file.error(
                    pair.line,
                    f"{text[:40]!r} is in {target}, so this conversation goes both ways, and its turns do not say "
                    "which. Give each a `source_language` and a `target_language`.",
                )
        return pair

    def grid_pairs(self, rows: Iterator[NumberedRow]) -> Iterator[Pair]:
        """Read rows under a header. Without a column of document ids, a blank row starts a new document."""
        file = self.file
        opening = list(islice(rows, HEADER_ROWS))
        filled = [place for place, (_, cells) in enumerate(opening) if any(cells)]
        if not filled:
            return
        by_number = any(isinstance(name, int) for name in file.columns.given())
        start = find_header(file, opening)
        if start is None and not by_number:
            start = find_header(file, opening, least=1)
        # With no header in sight, the message lists the first of the widest rows.
        widest = max(filled, key=lambda place: sum(map(bool, opening[place][1])))
        line, header = opening[widest if start is None else start]
        layout = choose_columns(file, header, line)
        needed = max(*layout.sentences, *layout.languages, layout.document or 0, layout.sentence_id or 0) + 1
        document, part = None, next(self.parts) if layout.document is None else 0
        for line, cells in chain(opening[0 if start is None else start + 1 :], rows):
            if not any(cells):
                part = part and next(self.parts)
                continue
            if len(cells) < needed or any(cells[len(header) :]):
                raise file.error(
                    line,
                    f"has {len(cells)} column(s), where the table has {len(header)}. "
                    "A cell that holds the separator or a line break must be in double quotes.",
                )
            if start is not None and cells == header and len(cells) > 2:  # files joined end to end
                continue
            if layout.document is not None:
                document = cells[layout.document] or document  # merged cells give the id once
            sentence_id = None if layout.sentence_id is None else cells[layout.sentence_id]
            pair = Pair(line, [cells[place] for place in layout.sentences], document, part, sentence_id)
            if layout.languages:
                yield from self._oriented(pair, [cells[place] for place in layout.languages])
            elif any(pair.sentences) or file.role != "both":
                yield self._checked(pair, layout)

    def record_pairs(self, records: Iterable[tuple[int, Any]]) -> Iterator[Pair]:
        """A record is a sentence, a document as lists of sentences, or a document with turns inside it."""
        for line, record in records:
            try:
                yield from self._record(line, record, None)
            except ValueError as error:
                raise self.file.error(line, f"{error}.") from None
            except RecursionError:
                raise self.file.error(line, "nested too deeply.") from None

    def _record(self, line: int, record: Any, outer: tuple[str | None, int] | None) -> Iterator[Pair]:
        if not isinstance(record, dict):
            raise ValueError('expected an object, with keys such as "source" and "target"')
        cells = dict(_flatten(record))
        turns = {key: value for key, value in cells.items() if _is_records(value) and self._has_text(value[0])}
        if turns and not (isinstance(cells.get("source"), list) or {"source", "target"} <= cells.keys()):
            yield from self._turns(line, cells, turns)
            return
        names, values = tuple(cells), list(cells.values())
        if names not in self.layouts:
            self.layouts = self.layouts if len(self.layouts) < _RECENT else {}
            file = self.file
            if outer and str(file.columns.document).casefold() not in map(str.casefold, names):
                file = replace(file, columns=file.columns.model_copy(update={"document": None}))
            self.layouts[names] = choose_columns(file, names, line, lone_source=True)
        layout = self.layouts[names]
        columns = [values[place] for place in layout.sentences]
        name = _cell(values[layout.document]) if layout.document is not None else ""
        if any(isinstance(column, list) for column in columns):
            document = _cell(cells.get("id")) or name or None, next(self.parts)
            rows, sentence_id = _parallel(columns), None
        else:
            document = (name, 0) if name else outer or (_cell(cells.get("id")) or None, next(self.parts))
            rows, sentence_id = [columns], None if layout.sentence_id is None else str(values[layout.sentence_id])
        for row in rows:
            pair = Pair(line, list(map(_cell, row)), *document, sentence_id)
            if layout.languages:
                yield from self._oriented(pair, [_cell(values[place]) for place in layout.languages])
            else:
                yield self._checked(pair, layout)

    def _has_text(self, record: dict[str, Any]) -> bool:
        cells = dict(_flatten(record))
        inner = (value[0] for value in cells.values() if _is_records(value))
        return bool(known_columns(self.file, list(cells))) or any(map(self._has_text, inner))

    def _turns(self, line: int, cells: dict[str, Any], turns: dict[str, list[Any]]) -> Iterator[Pair]:
        labels = {key: value for key, value in cells.items() if not isinstance(value, list)}
        given = self.file.columns.document
        is_here = given is None or str(given).casefold() in map(str.casefold, labels)
        place = document_column(self.file, list(labels), line) if is_here else None
        name = _cell(labels.get("id") if place is None else list(labels.values())[place])
        if name and len(turns) > 1:
            raise ValueError(f"it is ambiguous which list holds the sentences: {', '.join(turns)}. Keep one")
        for key, records in turns.items():
            outer = key if len(turns) > 1 else name or None, next(self.parts)
            for record in records:
                yield from self._record(line, record, outer)


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if key == "references" and (value is None or isinstance(value, list)):
            value = {str(number): one for number, one in enumerate(value or [], 1)}
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}".strip(), value


def _parallel(columns: list[Any]) -> list[Any]:
    for column in columns:
        if not isinstance(column, list):
            raise ValueError("if one side is a list of sentences, the source and every reference must be one")
        if len(column) != len(columns[0]):
            raise ValueError(f"the source has {len(columns[0])} sentences and a reference has {len(column)}")
    return list(zip(*columns, strict=True))


def _cell(value: Any) -> str:
    if isinstance(value, list | dict):
        raise ValueError("expected text or a list of sentences, but found a deeper structure")
    sentence = "" if value is None else value.decode() if isinstance(value, bytes) else str(value)
    if _SURROGATE.search(sentence):
        raise ValueError("a \\u escape stands for half a character")
    return clean_sentence(sentence)


def read_grid(file: InputFile, rows: Iterator[NumberedRow]) -> Iterator[Passage]:
    table = TableReader(file)
    return table.passages(table.grid_pairs(rows))


def read_records(file: InputFile, records: Iterable[tuple[int, Any]]) -> Iterator[Passage]:
    table = TableReader(file)
    return table.passages(table.record_pairs(records))
