"""Writing a translation so that it appears whole or not at all, and so that a stopped job can go on."""

import bz2
import gzip
import lzma
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from docmt.errors import DocmtError
from docmt.files import atomic_file
from docmt.translation.journal import Journal, open_journal

COMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": lambda stream, mode: gzip.GzipFile("", mode, fileobj=stream, mtime=0),  # the same text, the same bytes
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def uncompressed(path: Path) -> Path:
    """The name without the suffix of its compression."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSORS else path


def check_output(output: Path, source: Path) -> None:
    if output.is_file() and source.is_file() and output.samefile(source):
        raise DocmtError(f"{output}: the translation would replace its source. Choose another output.")


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


@contextmanager
def writing(path: Path) -> Iterator[tuple[Callable[[str | bytes], object], Journal | None]]:
    """A function that adds text or bytes to the file, and the job's journal."""
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as device:

            def send(content: str | bytes) -> None:
                device.write(_encoded(content))
                device.flush()

            yield send, None
        return
    compressor, path = COMPRESSORS.get(path.suffix.lower(), lambda stream, _: stream), path.resolve()
    # The text gathers in a file without a name, of which no kind of death leaves a trace.
    with open_journal(path) as journal, tempfile.TemporaryFile(dir=path.parent) as gathered:
        yield lambda text: gathered.write(_encoded(text)), journal
        gathered.seek(0)
        with atomic_file(path) as scratch, scratch.open("wb") as stored, compressor(stored, "wb") as stream:
            shutil.copyfileobj(gathered, stream)
