"""Writing files so that a killed job leaves nothing that looks finished, and versioning them."""

import errno
import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from docmt.errors import DocmtError


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as stream:
                os.fsync(stream.fileno())


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path, with the same suffix, that becomes `path` if the block succeeds. A file keeps its mode."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{path.name}")
    remove(partial)
    try:
        yield partial
        _flush(partial)
        if partial.is_dir():
            remove(path)
        elif path.is_file():
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:  # a failed write names no file, or only the scratch one
        is_short_write = error.errno is None and "requested and" in str(error)  # how NumPy reports a full disk
        if is_short_write or error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS):
            raise OSError(error.errno, error.strerror or os.strerror(errno.ENOSPC), str(path)) from None
        raise
    finally:
        remove(partial)


@contextmanager
def atomic_folder(path: Path, marker: str) -> Iterator[Path]:
    """Like `atomic_file`, for a folder.

    An existing folder is replaced only if it is empty or holds `marker`, the file by which we
    know our own output: a mistyped path must not delete the user's files.
    """
    check_replaceable(path, marker)
    with atomic_file(path) as partial:
        partial.mkdir()
        yield partial


def check_replaceable(path: Path, marker: str) -> None:
    """Refuse an output folder that holds the user's files, or a model that the command does not write."""
    if not path.exists():
        return
    is_other_model = (path / "model.json").exists() and marker != "run.json"
    if is_other_model or (path.parent / "model.json").exists() or any(path.glob("*/**/model.json")):
        raise DocmtError(f"{path}: writing here would destroy a model. Choose another folder.")
    if (path / marker).exists():
        return
    if not path.is_dir() or any(file.name != ".snakemake_timestamp" for file in path.iterdir()):
        raise DocmtError(f"{path}: exists and is not this command's output. Choose another folder.")


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def content_digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_record(path: Path, kind: str, content: Mapping[str, Any], version: int = 1) -> None:
    """Write JSON that says what it is and in which version of its format."""
    record = {"format": f"docmt-{kind}", "format_version": version, **content}
    write_text(path, json.dumps(record, indent=2, ensure_ascii=False) + "\n")


def read_record(path: Path, kind: str, version: int = 1) -> dict[str, Any]:
    """Read what `write_record` wrote, in `version` of the format or an earlier one."""
    try:
        record = json.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        raise DocmtError(f"{path}: not found, so {path.parent} holds no docmt {kind}.") from None
    except ValueError as error:
        raise DocmtError(f"{path}: damaged ({error}).") from None
    if not isinstance(record, dict) or record.get("format") != f"docmt-{kind}":
        raise DocmtError(f"{path}: not a docmt {kind} file.")
    found = record.get("format_version")
    if not isinstance(found, int) or found > version:
        raise DocmtError(f"{path}: format version {found}, but this docmt reads up to {version}. Upgrade it.")
    return record
