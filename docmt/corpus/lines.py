"""Reading a text file's lines, the same whatever its line ends, byte order mark and compression."""

import codecs
import unicodedata
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from docmt.corpus.containers import MEMBER_MARK, File, disk_file
from docmt.errors import DocmtError

MAX_LINE_CHARACTERS = 10_000_000  # some formats hold a whole document on a line
_CR_EVIDENCE = 1_000_000  # this many characters with CRs and no LF: the file's lines end in CR

_SEPARATORS = "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_compose = partial(unicodedata.normalize, "NFC")
_MARKS = {  # UTF-32's begins with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def read_lines(path: Path | str, encoding: str | None = None) -> Iterator[str]:
    """The stripped, NFC lines of a plain or compressed file; "-" is standard input."""
    return map(str.strip, file_lines(disk_file(path), encoding))


def file_lines(file: File, encoding: str | None = None) -> Iterator[str]:
    """Like `read_lines`, but not stripped, since a tab at either end can mark an empty column."""
    return chain.from_iterable(_line_batches(file, encoding))


def file_text(file: File, encoding: str | None = None) -> Iterator[str]:
    """The text in blocks, for formats in which lines mean nothing and may be of any length."""
    line = 1
    try:
        for text in decoded_blocks(file, encoding):
            line += text.count("\n")
            yield text.replace("\ufeff", "").removesuffix("\x1a")
    except UnreadableError as error:
        raise DocmtError(f"{file.name}, line {line}: {error}") from None


def opening_text(file: File, encoding: str | None = None) -> str:
    """The start of a file, for detecting its format. Invalid bytes are replaced here and reported by its reader."""
    head = file.head()
    return head.decode(_encoding(head, encoding), "replace").lstrip("\ufeff \t\r\n")


def clean_sentence(text: str) -> str:
    """Make a table's cell or an XML element's text one stripped NFC line, as `read_lines` gives."""
    return _compose(_without_separators(text.replace("\r\n", " ").replace("\n", " "))).strip()


def check_encoding(name: str) -> str:
    try:
        b"\n\0\0\0".decode(name, "ignore")
    except (LookupError, ValueError):
        raise ValueError(f"{name!r} is not an encoding. Examples: cp1252, gb18030, utf-16-le") from None
    return name


def _without_separators(text: str) -> str:
    for separator in _SEPARATORS:
        text = text.replace(separator, " ")
    return text.replace("\ufeff", "")


class UnreadableError(Exception):
    """Bytes that are not text. It is raised after the text before them, so that the caller can count the lines."""


def _line_batches(file: File, encoding: str | None) -> Iterator[list[str]]:
    # Whole blocks are decoded and cleaned at once, which is much faster than line by line.
    count, pending, newline = 0, "", ""
    try:
        for text in decoded_blocks(file, encoding):
            pending += text
            if not newline and "\n" in text:
                newline = "\n"
            elif not newline and len(pending) > _CR_EVIDENCE and "\r" in pending:
                newline = "\r"
            end = pending.find(newline or "\n")
            if (len(pending) if end < 0 else end) > MAX_LINE_CHARACTERS:
                raise DocmtError(
                    f"{file.name}, line {count + 1}: longer than the limit of "
                    f"{MAX_LINE_CHARACTERS:,} characters. Put a sentence on each line."
                )
            if newline and end >= 0:
                complete, _, pending = pending.rpartition(newline)
                lines = _split(complete, newline)
                count += len(lines)
                yield lines
    except UnreadableError as error:
        line = count + 1 + (0 if newline else pending.count("\r"))
        raise DocmtError(f"{file.name}, line {line}: {error}") from None
    pending = pending.removesuffix("\x1a")  # the end-of-file mark of DOS
    if pending.lstrip("\ufeff"):
        yield _split(pending.removesuffix("\r"), newline or "\r")


def _split(text: str, newline: str) -> list[str]:
    if newline == "\r":
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return list(map(_compose, _without_separators(text).split("\n")))


def _encoding(head: bytes, given: str | None) -> str:
    return next((name for mark, name in _MARKS.items() if head.startswith(mark)), given or "utf-8")


def decoded_blocks(file: File, encoding: str | None) -> Iterator[str]:
    blocks = file.blocks()
    head = next(blocks, b"")
    if head.startswith(b"PK\x03\x04") or head[257:263] in (b"ustar\0", b"ustar "):
        raise DocmtError(
            f"{file.name}: an archive (or an office document), not text. "
            f"Name the file inside it: {file.name}{MEMBER_MARK}path/inside"
        )
    name = _encoding(head, encoding)
    try:
        decoder = codecs.getincrementaldecoder(check_encoding(name))()
    except ValueError as error:
        raise DocmtError(f"{file.name}: {error}") from None
    for block in chain([head], blocks, [b""]):
        fault = None
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            text = error.object[: error.start].decode(name, "replace")
            fault = (
                f"byte 0x{error.object[error.start]:02x} is not valid {name.upper()}. Set `encoding` "
                "(--encoding) to the file's own, such as cp1252 (Western), cp1251 (Russian) or gb18030."
            )
        except UnicodeError as error:
            text, fault = "", f"{error}. Set `encoding` (--encoding) to utf-16-le or utf-16-be."
        if "\0" in text:
            text = text.partition("\0")[0]
            fault = (
                "holds a NUL byte, so it is not text, or it is UTF-16 without a byte order mark. "
                "In that case set `encoding` (--encoding) to utf-16-le or utf-16-be."
            )
        yield text
        if fault:
            raise UnreadableError(fault)
