"""A corpus's counts, lengths and problems, gathered in one pass."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from docmt.corpus.documents import Document
from docmt.corpus.reader import CorpusReader
from docmt.errors import DocmtError

LONG_SENTENCE_CHARACTERS = 2000
_MAX_WARNINGS = 20


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if len(self.messages) < _MAX_WARNINGS:
            self.messages.append(record.getMessage())


@contextmanager
def _collected_warnings() -> Iterator[list[str]]:
    logger, handler = logging.getLogger("docmt.corpus"), _Warnings()
    propagate, logger.propagate = logger.propagate, False
    logger.addHandler(handler)
    try:
        yield handler.messages
    finally:
        logger.removeHandler(handler)
        logger.propagate = propagate


def _distribution(histogram: Counter[int]) -> dict[str, float]:
    count, below = histogram.total(), 0
    for median in sorted(histogram):
        below += histogram[median]
        if 2 * below >= count:
            break
    mean = sum(value * times for value, times in histogram.items()) / count
    return {"min": min(histogram), "median": median, "mean": round(mean, 1), "max": max(histogram)}


def _suspect_sentences(document: Document) -> Iterator[tuple[str, int]]:
    """Yield what is wrong with each suspect sentence, and its number in the document."""
    for number, row in enumerate(zip(document.source, *document.references, strict=True), 1):
        if not all(row):
            yield "empty on some side", number
        elif row[0] in row[1:]:
            yield "the same in source and target", number
        if max(map(len, row)) > LONG_SENTENCE_CHARACTERS:
            yield f"longer than {LONG_SENTENCE_CHARACTERS:,} characters", number
        if "\ufffd" in "".join(row):
            yield "damaged by an earlier change of encoding (U+FFFD)", number


def summarise(reader: CorpusReader) -> dict[str, Any]:
    """What `docmt inspect` shows. If reading fails, "error" has the message and the counts cover what came before."""
    lengths: dict[str, Counter[int]] = {
        name: Counter() for name in ("document_sentences", "source_words", "target_words")
    }
    references: Counter[int] = Counter()
    suspects: Counter[str] = Counter()
    first: dict[str, str] = {}
    error = None
    with _collected_warnings() as problems:
        try:
            for document in reader.documents():
                references[len(document.references)] += 1
                lengths["document_sentences"][len(document.source)] += 1
                lengths["source_words"].update(map(len, map(str.split, document.source)))
                for reference in document.references:
                    lengths["target_words"].update(map(len, map(str.split, reference)))
                for kind, number in _suspect_sentences(document):
                    suspects[kind] += 1
                    first.setdefault(kind, f"sentence {number} of document {document.id}")
        except DocmtError as stop:
            error = str(stop)
    problems += [f"{count:,} sentence(s) {kind}, first {first[kind]}" for kind, count in suspects.items()]
    if len(references) > 1:
        problems.append(f"documents have from {min(references)} to {max(references)} references")
    return {
        "format": " + ".join(reader.formats) or None,
        "documents": references.total(),
        "sentences": lengths["source_words"].total(),
        "references": max(references, default=0),
        "lengths": {name: _distribution(histogram) for name, histogram in lengths.items() if histogram},
        "problems": [*problems, error] if error else problems,
        "error": error,
    }
