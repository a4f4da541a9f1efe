"""Choosing a file's format, and reading it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from docmt.corpus.containers import File
from docmt.corpus.formats.base import InputFile
from docmt.corpus.lines import UnreadableError, decoded_blocks
from docmt.errors import DocmtError
from docmt.translation.formats import FileFormat, docx, html, jsonl, plain, po, xliff
from docmt.translation.formats.base import FileJob, Section, Sections
from docmt.translation.formats.markdown import blocks as markdown
from docmt.translation.formats.refusal import refuse_binary, refuse_suffix
from docmt.translation.formats.stream import lines_and_pauses
from docmt.translation.formats.subtitles import subrip, webvtt
from docmt.translation.output import uncompressed
from docmt.translation.settings import Handling

# The text formats that are read whole
PARSERS: dict[FileFormat, Callable[[str, FileJob], Section]] = {
    "srt": subrip.parse,
    "vtt": webvtt.parse,
    "markdown": markdown.parse,
    "mdx": partial(markdown.parse, is_mdx=True),
    "html": html.parse,
    "po": po.parse,
    "xliff": xliff.parse,
    "wrapped": plain.parse_wrapped,
}
SUFFIXES: dict[str, FileFormat] = {
    ".srt": "srt", ".vtt": "vtt", ".md": "markdown", ".markdown": "markdown", ".mdx": "mdx", ".html": "html",
    ".htm": "html", ".xhtml": "html", ".docx": "docx", ".po": "po", ".pot": "po", ".xlf": "xliff", ".xliff": "xliff",
    ".jsonl": "jsonl",
}  # fmt: skip
# Where a file names its own encoding
_DECLARATIONS = {
    "html": r"""(?i)<meta\s[^>]*charset\s*=\s*["']?([\w-]+)""",
    "po": r"Content-Type:.*charset=([\w-]+)",
    "xliff": r"""\A<\?xml[^>]*encoding\s*=\s*["']([\w-]+)""",
}


def _format_of(name: str) -> FileFormat:
    suffix = uncompressed(Path(name)).suffix.lower()
    if suffix in SUFFIXES:
        return SUFFIXES[suffix]
    if ".jsonl" in Path(name).suffixes:
        return "jsonl"
    refuse_suffix(name, suffix)
    return "text"


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _parse(file: File, kind: FileFormat, encoding: str | None, job: FileJob) -> Section:
    """Unlike the line reader, this cleans nothing: spaces and accents matter in code. CRLF is written back as CRLF."""
    if kind in _DECLARATIONS and file.size is not None:
        encoding = InputFile(file, encoding).as_declared(_DECLARATIONS[kind]).encoding
    text = ""
    try:
        for block in decoded_blocks(file, encoding):
            text += block
    except UnreadableError as error:
        line = _with_line_feeds(text).count("\n") + 1
        raise DocmtError(f"{file.name}, line {line}: {error}") from None
    newline = "\r\n" if text.partition("\n")[0].endswith("\r") and "\n" in text else "\n"
    section = PARSERS[kind](_with_line_feeds(text).lstrip("\ufeff").removesuffix("\x1a"), job)
    return replace(section, write=lambda translations: section.write(translations).replace("\n", newline))


def read_sections(
    file: File,
    handling: Handling,
    kind: FileFormat | None = None,
    encoding: str | None = None,
    job: FileJob | None = None,
) -> Sections:
    """A list for the formats that are read whole, and an iterator for those that are translated as they arrive.

    A file on disk that cannot be translated is refused now, before any model is loaded.
    """
    if (kind or SUFFIXES.get(uncompressed(Path(file.name)).suffix.lower())) == "docx":
        return [docx.parse(file)]
    refuse_binary(file)
    is_guess, kind = kind is None, kind or _format_of(file.name)
    if kind in PARSERS:
        return [_parse(file, kind, encoding, job or FileJob(file.name))]
    lines = lines_and_pauses(file, encoding)
    if kind == "jsonl":
        return jsonl.read(lines, file.name)
    if is_guess and file.size is not None:
        next(filter(None, plain.refusing(lines_and_pauses(file, encoding), file.name)), None)
    elif is_guess:
        lines = plain.refusing(lines, file.name)
    if handling.as_given:
        return plain.read_segments(lines)
    return plain.read_text(lines, may_be_wrapped=kind == "text" and handling.split_sentences)
