"""Cutting a file of sentences into documents, where an index or the other side says that they end."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from docmt.corpus.formats.base import InputFile, Passage, check_length
from docmt.errors import DocmtError

Outline = Iterable[tuple[str | None, int]]  # each document's id and number of sentences

EMPTY_SENTENCES_HINT = "If blank lines stand for missing sentences, set `empty_sentences: true`."


class LineCounts(NamedTuple):
    total: int
    filled: int  # lines that are not blank
    last_filled: int  # the number of the last such line

    def can_be(self, sentences: int) -> bool:
        """Whether the file can hold this many sentences, if some of the blank lines at its end are left out."""
        return self.last_filled <= sentences <= self.total


def count_lines(file: InputFile) -> LineCounts:
    total = filled = last_filled = 0
    for is_filled, group in groupby(file.lines(), bool):
        length = sum(1 for _ in group)
        if is_filled:
            filled, last_filled = filled + length, total + length
        total += length
    return LineCounts(total, filled, last_filled)


def has_breaks(file: InputFile) -> bool:
    runs = (filled for filled, _ in groupby(file.lines(), bool) if filled)
    return len(list(islice(runs, 2))) == 2


def cut(file: InputFile, outline: Outline, keep_blanks: bool) -> Iterator[Passage]:
    rows = (row for row in enumerate(file.lines(), 1) if keep_blanks or row[1])
    line = 1
    for name, length in outline:
        check_length(file, length, line)
        taken = list(islice(rows, length))
        line += length
        yield Passage(file.name, name, [[sentence for _, sentence in taken]], [number for number, _ in taken])


def count_mismatch(file: InputFile, counts: LineCounts, other: str, expected: int) -> DocmtError:
    return DocmtError(
        f"{file.name} has {counts.filled:,} sentences and {other} has {expected:,}, "
        f"so they part at line {min(counts.filled, expected) + 1} or before it."
    )


def cut_by_index(file: InputFile, index: InputFile, empty_sentences: bool) -> Iterator[Passage]:
    """The index lists each document's first line, or gives each line its document's id."""
    counts = count_lines(file)
    entries = count_lines(index).filled
    starts = _start_lines(index)
    if starts and entries != (counts.last_filled if empty_sentences else counts.filled):
        return _cut_at_starts(file, counts, index, starts, empty_sentences)
    if entries != counts.filled and not counts.can_be(entries):
        raise count_mismatch(file, counts, index.name, entries)
    ids = map(_document_id, filter(None, index.lines()))
    outline = ((name, sum(1 for _ in group)) for name, group in groupby(ids))
    return cut(file, outline, keep_blanks=entries != counts.filled)


def _document_id(line: str) -> str:
    """OPUS adds sentence numbers after the two files' names. Any other line is an id as a whole."""
    fields = line.split("\t")
    if len(fields) >= 3:
        return next((field for field in fields if ".xml" in field), fields[0])
    return " ".join(fields)


def _start_lines(index: InputFile) -> list[int]:
    """The numbers in an index of start lines, or an empty list if it is an index of another kind."""
    starts: list[int] = []
    for line in filter(None, index.lines()):
        if not line.isdecimal() or len(line) > 18 or (starts and int(line) <= starts[-1]):
            return []
        starts.append(int(line))
    return starts


def _cut_at_starts(
    file: InputFile, counts: LineCounts, index: InputFile, starts: list[int], empty_sentences: bool
) -> Iterator[Passage]:
    if starts[0] > 1:
        raise index.error(1, f"start lines begin with 0 or 1, not {starts[0]}.")
    offsets = [start - starts[0] for start in starts]
    total = counts.total if empty_sentences else counts.filled
    if not empty_sentences and counts.filled != counts.last_filled:
        _refuse_blank_inside_document(file, index, set(offsets))
    if offsets[-1] > total:
        raise index.error(len(starts), f"a document starts at {starts[-1]}, past the end of {file.name}.")
    outline = ((None, end - start) for start, end in pairwise([*offsets, total]) if end > start)
    return cut(file, outline, empty_sentences)


def _refuse_blank_inside_document(file: InputFile, index: InputFile, offsets: set[int]) -> None:
    sentences, blank = 0, 0
    for number, line in enumerate(file.lines(), 1):
        if line and blank and sentences not in offsets:
            raise file.error(
                blank,
                f"blank, and it is ambiguous whether the start lines in {index.name} count it. "
                f"{EMPTY_SENTENCES_HINT} Otherwise remove it.",
            )
        sentences, blank = (sentences + 1, 0) if line else (sentences, blank or number)
