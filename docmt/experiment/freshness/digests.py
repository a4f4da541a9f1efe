"""Checksums of the user's files, cached so that a large corpus is not read on every run."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from docmt.files import file_digest

CACHE = Path(".snakemake/docmt/digests.json")


class FileDigests:
    """A file is read again if its size, times or inode changed. Every edit moves ctime, which cannot be set back."""

    def __init__(self) -> None:
        self._known: dict[str, list[Any]] = {}
        with suppress(OSError, ValueError):
            self._known = dict(json.loads(CACHE.read_bytes()))

    def of(self, files: Iterable[Path]) -> list[str]:
        digests, changed = [], False
        for file in files:
            status, key = file.stat(), str(file.absolute())
            state = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
            if self._known.get(key, [None])[0] != state:
                self._known[key], changed = [state, file_digest(file)], True
            digests.append(self._known[key][1])
        if changed:
            with suppress(OSError):  # the cache only saves time
                CACHE.parent.mkdir(parents=True, exist_ok=True)
                CACHE.write_text(json.dumps(self._known))
        return digests
