"""The lines of a file, with a mark wherever a pipe or a terminal makes us wait."""

import queue
import threading
from collections.abc import Iterator

from docmt.corpus.containers import File
from docmt.corpus.lines import file_lines
from docmt.errors import DocmtError

PAUSE_SECONDS = 0.05
READ_AHEAD = 2000  # lines


def _with_pauses(lines: Iterator[str]) -> Iterator[str | None]:
    waiting: queue.Queue[str | Exception] = queue.Queue(READ_AHEAD)

    def read() -> None:
        try:
            for line in lines:
                waiting.put(line)
            waiting.put(StopIteration())
        except Exception as error:
            waiting.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            entry = waiting.get(timeout=PAUSE_SECONDS)
        except queue.Empty:
            yield None
            entry = waiting.get()
        if isinstance(entry, StopIteration):
            return
        if isinstance(entry, Exception):
            raise entry
        yield entry


def lines_and_pauses(file: File, encoding: str | None) -> Iterator[str | None]:
    """None is a pause. One also comes before a fault in the file, so that the lines before it are translated."""
    lines = file_lines(file, encoding)
    try:
        yield from lines if file.size is not None else _with_pauses(lines)
    except DocmtError:
        yield None
        raise
