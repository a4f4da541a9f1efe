"""Sentence pairs, as tables and translation memories hold them, gathered into documents."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from docmt.corpus.formats.base import InputFile, Passage, check_length

log = logging.getLogger(__name__)


class Pair(NamedTuple):
    line: int
    sentences: list[str]  # the source, then its translations
    document: str | None = None
    part: int = 0  # a new number starts a new document, whatever its id
    id: str | None = None  # of the sentence
    turned: bool = False


def gather(file: InputFile, pairs: Iterable[Pair]) -> Iterator[Passage]:
    """Make a passage of each run of pairs with the same document and part."""
    if file.ungrouped:
        pairs = (pair._replace(document=None, part=number) for number, pair in enumerate(pairs))
    for (name, _), group in groupby(pairs, lambda pair: (pair.document, pair.part)):
        rows: list[list[str]] = []
        lines: list[int] = []
        ids: list[str] = []
        turned: list[int] = []
        for line, sentences, _, _, sentence_id, is_turned in group:
            if rows and len(sentences) != len(rows[0]):
                raise file.error(
                    line, f"has {len(sentences) - 1} translation(s), and the sentence before has {len(rows[0]) - 1}."
                )
            if is_turned:
                turned.append(len(rows))
            rows.append(sentences)
            lines.append(line)
            if sentence_id is not None:
                ids.append(sentence_id)
            check_length(file, len(lines), line)
        yield Passage(file.name, name, [list(column) for column in zip(*rows, strict=True)], lines, (), ids, turned)


def report(file: InputFile, counts: Counter[str]) -> None:
    """Say how many entries were left out or changed, and why."""
    if counts:
        log.warning("%s: %s.", file.name, "; ".join(f"{count:,} {fate}" for fate, count in counts.items()))
