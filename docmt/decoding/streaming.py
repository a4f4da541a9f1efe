"""Translating input as it arrives, with the same result as translating it all at once."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from docmt.corpus.sentences import sentence_separator
from docmt.decoding.documents import Ids, translate_ids, windows
from docmt.decoding.guided import with_context
from docmt.decoding.settings import Search
from docmt.decoding.translator import CARRIED, Encoded, encode_document, warn_of_cuts
from docmt.models.folder import TrainedModel
from docmt.text.carrying import Lacking

T = TypeVar("T")

BATCH_SENTENCES = 1000
CONTEXT_ROWS = 512  # no model reads further back
PAUSE_SECONDS = 0.05


def available_batches(items: Iterable[T], size: int = BATCH_SENTENCES) -> Iterator[list[T]]:
    """Full batches while input flows, and whatever there is when it pauses.

    If reading fails, what came before the failure is still given out first.
    """
    waiting: queue.Queue[tuple[T] | Exception | None] = queue.Queue(2 * size)

    def read() -> None:
        try:
            for item in items:
                waiting.put((item,))
            waiting.put(None)
        except Exception as error:
            waiting.put(error)

    threading.Thread(target=read, daemon=True).start()
    batch: list[T] = []
    while True:
        try:
            entry = waiting.get(timeout=PAUSE_SECONDS if batch else None)
        except queue.Empty:
            entry = ()  # type: ignore[assignment]
        if isinstance(entry, tuple):
            batch.extend(entry)
        if batch and (not isinstance(entry, tuple) or not entry or len(batch) == size):
            yield batch
            batch = []
        if isinstance(entry, Exception):
            raise entry
        if entry is None:
            return


@dataclass
class _OpenDocument:
    rows: list[Ids] = field(default_factory=list)
    translations: list[Ids] = field(default_factory=list)  # of the first rows
    given_out: int = 0  # rows
    lines: deque[Encoded] = field(default_factory=deque)  # that are waiting
    ended: bool = False


class LineStream:
    """One line out for each line in. A blank line ends a document, and stays blank."""

    def __init__(
        self,
        trained: TrainedModel,
        search: Search,
        split: Callable[[str], list[str]] | None = None,
        report: Callable[[int], object] = int,
    ) -> None:
        (self._trained, self._search), self._split, self._report = with_context(trained, search), split, report
        self._documents, self._lacking = [_OpenDocument()], Lacking(trained.source_text)

    def translate(self, lines: Iterable[str]) -> Iterator[list[str]]:
        for batch in available_batches(lines):
            for line in batch:
                self._add(line)
                if not line.strip():
                    self._end_document()
            yield self._translate_ready()
        self._end_document()
        yield self._translate_ready()

    def warn_of_lacking(self, name: str) -> None:
        self._lacking.warn(name, CARRIED)

    def translate_documents(self, documents: list[list[str]]) -> list[list[str]]:
        """Whole documents, in which a blank line is just an empty sentence."""
        for document in documents:
            for line in document:
                self._add(line)
            self._end_document()
        lines = iter(self._translate_ready())
        return [[next(lines) for _ in document] for document in documents]

    def _add(self, line: str) -> None:
        sentences = self._split(line) if self._split else [line]
        self._lacking.count(sentences)
        encoded = encode_document(self._trained, sentences)
        self._documents[-1].rows += encoded.rows
        self._documents[-1].lines.append(encoded)

    def _end_document(self) -> None:
        self._documents[-1].ended = True
        self._documents.append(_OpenDocument())

    def _ready_rows(self, document: _OpenDocument) -> int:
        """Of an unfinished document, only whole windows: later sentences may still be context."""
        model, length = self._trained.model, len(document.rows)
        if document.ended or model.rows_stand_alone:
            return length
        size, done = model.size.max_sentences, len(document.translations)
        whole = [end for first, _, end in windows(done, length, size, self._search.overlap) if end - first == size]
        return max(whole, default=done)

    def _translate_ready(self) -> list[str]:
        ready = [document.rows[: self._ready_rows(document)] for document in self._documents]
        known = [document.translations for document in self._documents]
        new_rows = [row for rows, done in zip(ready, known, strict=True) for row in rows[len(done) :]]
        warn_of_cuts(self._trained, new_rows)
        results = translate_ids(self._trained.model, ready, self._search, known, self._report)
        output = []
        for document, translations in zip(self._documents, results, strict=True):
            document.translations = translations
            output += self._finished_lines(document)
        del self._documents[:-1]
        return output

    def _finished_lines(self, document: _OpenDocument) -> list[str]:
        lines, text = [], self._trained.target_text
        while document.lines and document.given_out + len(document.lines[0].rows) <= len(document.translations):
            line = document.lines.popleft()
            sentences = line.written(line.join(document.translations[document.given_out :][: len(line.rows)]), text)
            lines.append(sentence_separator(text.language).join(sentences))
            document.given_out += len(line.rows)
        forget = max(0, document.given_out - max(CONTEXT_ROWS, self._trained.model.size.max_sentences))
        del document.rows[:forget], document.translations[:forget]
        document.given_out -= forget
        return lines
