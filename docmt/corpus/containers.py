"""Finding files, on disk or inside archives, and opening them whatever their compression."""

import bz2
import glob
import gzip
import io
import lzma
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from docmt.errors import DocmtError

MEMBER_MARK = "::"
BLOCK_BYTES = 1 << 18
HEAD_BYTES = 1 << 16
MAX_EXPANSION = 500  # text shrinks 3 to 10 times
FREE_EXPANSION_BYTES = 64 << 20

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, OSError)


@dataclass(frozen=True)
class File:
    """A file on disk or in an archive, which can be read many times. `size` is its own or its archive's, in bytes."""

    name: str
    size: int | None
    open: Callable[[], Any]

    def blocks(self) -> Iterator[bytes]:
        """Yield the decompressed content in blocks, without waiting for a block to fill."""
        with _read_errors(self.name), self.open() as stored:
            stream = stored
            on_disk = isinstance(getattr(stored, "raw", None), io.FileIO) and stored.seekable()
            for magic, decompressor in _DECOMPRESSORS.items():
                if re.match(magic, stream.peek(10)):
                    stream = decompressor(stream)
                    break
            total = 0
            while block := stream.read1(BLOCK_BYTES):
                total += len(block)
                _check_expansion(self.name, total, stored.tell() if on_disk else self.size)
                yield block

    def head(self) -> bytes:
        head = b""
        for block in self.blocks():
            head += block
            if len(head) >= HEAD_BYTES:
                break
        return head[:HEAD_BYTES]

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The decompressed content, for formats that are not read from start to end."""
        with ExitStack() as stack:
            stream = stack.enter_context(self.open())
            if not stream.seekable() or any(re.match(magic, stream.peek(10)) for magic in _DECOMPRESSORS):
                stream = stack.enter_context(tempfile.TemporaryFile())
                stream.writelines(self.blocks())
                stream.seek(0)
            yield stream

    def zipped_names(self) -> list[str]:
        """The names inside a zip file, such as an office document."""
        with _read_errors(self.name), self.seekable() as stream, zipfile.ZipFile(stream) as archive:
            _check_expansion(self.name, sum(item.file_size for item in archive.infolist()), self.size)
            return archive.namelist()


@dataclass(frozen=True)
class Folder:
    """The files under a folder, by their path inside it, in natural order."""

    name: str
    files: dict[str, File]


@contextmanager
def _read_errors(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.strerror:
            raise DocmtError(f"{name}: {error.strerror}.") from None
        raise DocmtError(f"{name}: damaged or cut short ({error}). Fetch or copy it again.") from None


def _check_expansion(name: str, expanded: int, size: int | None) -> None:
    if size is not None and expanded > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * size):
        raise DocmtError(
            f"{name}: expands to over {MAX_EXPANSION} times its size, which real text does not. "
            "If you trust it, unpack it yourself."
        )


@contextmanager
def _standard_input() -> Iterator[Any]:
    if sys.stdin is not sys.__stdin__:  # replaced by a caller, so it may have no file descriptor
        given: Any = sys.stdin.buffer
        yield given if hasattr(given, "peek") else io.BufferedReader(io.BytesIO(given.read()))
        return
    # Python aborts at exit if a thread is still reading sys.stdin, so the descriptor is opened again.
    with open(0, "rb", closefd=False) as stream:
        yield stream


def disk_file(path: Path | str) -> File:
    if str(path) == "-":
        return File("standard input", None, _standard_input)
    path = Path(path)
    return File(str(path), path.stat().st_size if path.is_file() else None, partial(path.open, "rb"))


def natural_order(name: object) -> list[Any]:
    """A sort key that puts part2 before part10."""
    parts = re.split(r"([0-9]+)", str(name))
    return [[int(part) if index % 2 else part for index, part in enumerate(parts)], str(name)]


def expand(pattern: str, root: Path) -> list[Path]:
    """The paths that exist for a path or glob. A name that exists is never taken for a glob."""
    path = Path(pattern).expanduser()
    if (root / path).exists():
        return [root / path]
    found = glob.glob(str(path), root_dir=root, recursive=True)  # noqa: PTH207 (absolute patterns too)
    return sorted((root / name for name in found), key=natural_order)


def _is_litter(name: str) -> bool:
    """Whether this is a hidden file, a backup or an operating system's own file."""
    parts = PurePosixPath(name).parts
    hidden = any(part.startswith(".") and part != ".." for part in parts)
    return hidden or "__MACOSX" in parts or name.endswith(("Thumbs.db", "desktop.ini", "~"))


def folder_files(path: Path) -> dict[str, Path]:
    names = (file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
    return {name: path / name for name in sorted(names, key=natural_order) if not _is_litter(name)}


def locate(path: Path, member: str | None, stack: ExitStack) -> list[File | Folder]:
    """The files or folders at a path, or those in an archive that match `member`. `stack` owns temporary copies."""
    if member is not None:
        return _archive_members(path, member, stack)
    if str(path) != "-" and path.is_dir():
        return [Folder(str(path), {name: disk_file(file) for name, file in folder_files(path).items()})]
    file = disk_file(path)
    if file.size is None:  # a pipe can be read only once
        spool = _Spool(stack)
        with _read_errors(file.name), file.open() as stream:
            return [spool.add(file.name, stream, None)]
    return [file]


class _Slice(io.RawIOBase):
    """A range of bytes of a shared stream, read as a file of its own."""

    def __init__(self, stream: IO[bytes], start: int, end: int) -> None:
        self.stream, self.position, self.end = stream, start, end

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.stream.seek(self.position)
        data = self.stream.read(min(len(buffer), self.end - self.position))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


class _Spool:
    """One temporary file that holds copies of many, so that a name from an archive is never used as a path."""

    def __init__(self, stack: ExitStack) -> None:
        self.stream = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115

    def add(self, name: str, content: IO[bytes], size: int | None) -> File:
        start = self.stream.tell()
        shutil.copyfileobj(content, self.stream)
        end = self.stream.tell()
        return File(name, size or end - start, lambda: io.BufferedReader(_Slice(self.stream, start, end)))


def _matching_part(name: str, pattern: PurePosixPath) -> str | None:
    """The member itself, or the folder above it, that the pattern names."""
    head = PurePosixPath(name).parts[: len(pattern.parts)]
    if len(head) < len(pattern.parts) or _is_litter(name):
        return None
    matches = head == pattern.parts or all(map(fnmatchcase, head, pattern.parts))
    return "/".join(head) if matches else None


def _members(path: Path, stack: ExitStack) -> Iterator[tuple[str, Callable[[str], File]]]:
    """Yield each member's name and a function that makes it a `File`, which must be called before the next."""
    size = path.stat().st_size
    if tarfile.is_tarfile(path):
        # A compressed tar cannot be read out of order, so the wanted members are copied in one pass.
        spool = _Spool(stack)
        with tarfile.open(path) as tar:
            for entry in tar:
                _check_expansion(str(path), entry.offset_data + entry.size, size)
                if entry.isfile() and (content := tar.extractfile(entry)):
                    yield entry.name, partial(spool.add, content=content, size=size)
    elif zipfile.is_zipfile(path):
        archive = stack.enter_context(zipfile.ZipFile(path))
        _check_expansion(str(path), sum(item.file_size for item in archive.infolist()), size)
        for item in archive.infolist():
            if not item.is_dir():
                yield item.filename, partial(File, size=size, open=partial(_open_zipped, archive, item))
    else:
        raise DocmtError(f"{path}: not a tar or zip archive, or one that is cut short.")


def _open_zipped(archive: zipfile.ZipFile, item: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(item)
    except RuntimeError as error:  # a password, or a rare method of compression
        raise DocmtError(f"{archive.filename}: {error}. Unpack it yourself.") from None


def _archive_members(path: Path, member: str, stack: ExitStack) -> list[File | Folder]:
    pattern = PurePosixPath(member)
    names: list[str] = []
    groups: dict[str, dict[str, File]] = {}
    with _read_errors(str(path)):
        for stored_name, keep in _members(path, stack):
            name = str(PurePosixPath(stored_name.replace("\\", "/").lstrip("/")))
            names.append(name)
            if (part := _matching_part(name, pattern)) is not None:
                inner = name.removeprefix(part).lstrip("/")
                groups.setdefault(part, {})[inner] = keep(f"{path}{MEMBER_MARK}{name}")
    if not groups:
        listing = ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
        raise DocmtError(f"{path}: no member matches {member!r}. It holds: {listing or 'nothing'}")
    found: list[File | Folder] = []
    for part in sorted(groups, key=natural_order):
        files = {name: groups[part][name] for name in sorted(groups[part], key=natural_order)}
        found.append(files.get("") or Folder(f"{path}{MEMBER_MARK}{part}", files))
    return found
