"""Structured files that docmt does not read. Each is refused by name, so that none passes for sentences."""

import re

from docmt.corpus.containers import File
from docmt.corpus.formats.base import InputFile
from docmt.errors import DocmtError

_BINARY = {
    rb"%PDF-\d": "a PDF",
    rb"\xd0\xcf\x11\xe0": "a Word or PowerPoint document",
    rb"\xde\x12\x04\x95|\x95\x04\x12\xde": "a compiled gettext catalogue (.mo)",
    rb"SQLite format 3\0": "an SQLite database, such as a Trados memory",
    rb"ARROW1\0|\xff\xff\xff\xff": "an Arrow file",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive",
}
_ZIPPED = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint document",
    "mimetype": "an OpenDocument or EPUB file",
}
_OPENINGS = {
    r"\{\\rtf": "RTF",
    r"\[Script Info\]": "SubStation Alpha subtitles",
    r"\{\d+\}\{\d+\}": "MicroDVD subtitles",
    r"\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+$": "SubViewer subtitles",
    r"\\documentclass": "LaTeX",
    r"%YAML ": "YAML",
    r"# (sent_id|newdoc|global\.columns)\b": "CoNLL-U",
    r"version https://git-lfs": "a Git LFS pointer, not the file itself",
    r'\["[^"]*"\s*[,\]]': "JSON arrays without keys",
    r"(?i)<(!doctype html|html)\b": "HTML",
    r"(?i)<(\?xml|!doctype)": "XML of an unknown kind",
}
_SUFFIXES = {
    ".yaml": "YAML", ".yml": "YAML", ".toml": "TOML", ".ini": "an INI file", ".md": "Markdown", ".markdown": "Markdown",
    ".rst": "reStructuredText", ".tex": "LaTeX", ".properties": "Java properties", ".strings": "Apple strings",
    ".ftl": "Fluent", ".arb": "ARB", ".conllu": "CoNLL-U", ".html": "HTML", ".htm": "HTML",
}  # fmt: skip
_ELEMENT = re.compile(r"<(?!(?:[ibusap]|em|font|unk)\b)([A-Za-z][\w:.-]*)[^<>]*>")


def _refusal(file: InputFile, kind: str, advice: str) -> DocmtError:
    return DocmtError(f"{file.name}: this is {kind}, which docmt does not read. {advice}")


def binary_kind(file: File) -> str | None:
    """What a binary file is, in words such as "a PDF", if its first bytes tell."""
    head = file.head()
    if head.startswith(b"PK\x03\x04"):
        return next((_ZIPPED[name] for name in file.zipped_names() if name in _ZIPPED), None)
    return next((kind for magic, kind in _BINARY.items() if re.match(magic, head)), None)


def text_kind(suffix: str, lines: list[str]) -> str | None:
    """What a structured text file is, by its suffix and its opening lines, which are stripped and not blank."""
    kinds = [kind for pattern, kind in _OPENINGS.items() if re.match(pattern, lines[0])]
    if suffix in _SUFFIXES:
        kinds.append(_SUFFIXES[suffix])
    if (root := _ELEMENT.match(lines[0])) and (root[0] == lines[0] or len(lines) == 1):  # else a tag in a sentence
        is_closed = lines[-1].endswith(f"</{root[1]}>") or 2 * sum("</" in line for line in lines) > len(lines)
        kinds += [f"XML with the root <{root[1]}>"] if is_closed else []
    return kinds[0] if kinds else None


def refuse_binary(file: InputFile) -> None:
    if kind := binary_kind(file.data):
        raise _refusal(file, kind, "Unpack it, or export it as text, a table or TMX.")


def refuse_text(file: InputFile, lines: list[str]) -> None:
    if kind := text_kind(file.suffix, lines):
        raise _refusal(file, kind, "If it is plain text after all, set `format: blank-line`.")
