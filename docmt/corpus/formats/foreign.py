"""Structured files that docmt does not read. Each is refused by name, so that none passes for sentences."""

import re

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


def _refusal(text: InputFile, kind: str, advice: str) -> DocmtError:
    return DocmtError(f"{text.name}: this is {kind}, which docmt does not read. {advice}")


def refuse_binary(text: InputFile) -> None:
    head = text.file.head()
    kinds = [kind for magic, kind in _BINARY.items() if re.match(magic, head)]
    if head.startswith(b"PK\x03\x04"):
        kinds = [_ZIPPED[name] for name in text.file.zipped_names() if name in _ZIPPED]
    if kinds:
        raise _refusal(text, kinds[0], "Unpack it, or export it as text, a table or TMX.")


def refuse_text(text: InputFile, lines: list[str]) -> None:
    kinds = [kind for pattern, kind in _OPENINGS.items() if re.match(pattern, lines[0])]
    if text.suffix in _SUFFIXES:
        kinds.append(_SUFFIXES[text.suffix])
    if (root := _ELEMENT.match(lines[0])) and (root[0] == lines[0] or len(lines) == 1):  # else a tag in a sentence
        is_closed = lines[-1].endswith(f"</{root[1]}>") or 2 * sum("</" in line for line in lines) > len(lines)
        kinds += [f"XML with the root <{root[1]}>"] if is_closed else []
    if kinds:
        raise _refusal(text, kinds[0], "If it is plain text after all, set `format: blank-line`.")
