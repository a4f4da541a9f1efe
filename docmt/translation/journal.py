"""The translations that a job has finished, kept on disk so that a stopped job can go on."""

import fcntl
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO

from docmt.errors import DocmtError
from docmt.systems.base import Translation

SUFFIX = ".docmt-resume"


class Journal:
    """Translations by key, as JSON Lines. A key names the system, the sentence and all that came before it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.earlier: dict[str, Translation] = {}
        stream.seek(0)
        whole = 0
        with suppress(ValueError, TypeError):  # a job that was killed may have left half a line
            for line in stream:
                key, fields = json.loads(line if line.endswith(b"\n") else b"")
                self.earlier[key], whole = Translation(**fields), whole + len(line)
        stream.truncate(whole)

    def record(self, translations: Mapping[str, Translation]) -> None:
        self._stream.writelines(json.dumps([key, asdict(one)]).encode() + b"\n" for key, one in translations.items())
        self._stream.flush()


def journal_path(output: Path) -> Path:
    return output.with_name(output.name + SUFFIX)


@contextmanager
def open_journal(output: Path) -> Iterator[Journal]:
    """The journal beside `output`. It is also the lock on that file, and is deleted if the block succeeds."""
    path, busy = journal_path(output), DocmtError(f"{output}: another docmt is writing this file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    # Private, since it holds the text of an output that may be.
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise busy from None
        if not os.fstat(stream.fileno()).st_nlink:  # the other job ended just now, and a third could start
            raise busy
        is_finished = False
        try:
            yield Journal(stream)
            is_finished = True
        finally:
            if is_finished or not os.fstat(stream.fileno()).st_size:
                path.unlink(missing_ok=True)
