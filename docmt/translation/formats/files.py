"""Reading a document of any kind, and translating it."""

from collections.abc import Callable
from pathlib import Path

from docmt.corpus.containers import disk_file
from docmt.corpus.lines import UnreadableError, decoded_blocks
from docmt.errors import DocmtError
from docmt.translation.formats import markdown, subrip, webvtt, wrapped
from docmt.translation.formats.cells import ParsedFile
from docmt.translation.formats.passages import Translate, translate_passages

PARSERS: dict[str, Callable[[str, str], ParsedFile]] = {
    "srt": subrip.parse,
    "vtt": webvtt.parse,
    "markdown": markdown.parse,
    "wrapped": wrapped.parse,
}


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def read_document(path: Path | str, kind: str, encoding: str | None = None) -> ParsedFile:
    """Unlike `read_lines`, this cleans nothing: spaces and accents matter in code. CRLF is written back as CRLF."""
    file, text = disk_file(path), ""
    try:
        for block in decoded_blocks(file, encoding):
            text += block
    except UnreadableError as error:
        line = _with_line_feeds(text).count("\n") + 1
        raise DocmtError(f"{file.name}, line {line}: {error}") from None
    newline = "\r\n" if text.partition("\n")[0].endswith("\r") and "\n" in text else "\n"
    document = PARSERS[kind](_with_line_feeds(text).lstrip("\ufeff").removesuffix("\x1a"), file.name)
    return document._replace(write=lambda passages: document.write(passages).replace("\n", newline))


def translate_document(document: ParsedFile, translate: Translate, source: str | None, target: str | None) -> str:
    """`translate` is called once. Its first document is the file's sentences, and each other one a styled phrase."""
    return document.write(translate_passages(document.passages, translate, source, target, document.breaks_show))
