"""Structured files that docmt cannot translate. Each is refused by name, so that none is taken for prose."""

import re

from docmt.corpus.containers import File
from docmt.corpus.formats.foreign import binary_kind, text_kind
from docmt.errors import DocmtError

# Beyond those that the corpus readers refuse too
_SUFFIXES = {
    ".json": "JSON", ".ipynb": "a Jupyter notebook", ".rtf": "RTF", ".pdf": "a PDF", ".xml": "XML", ".sgm": "SGML",
    ".csv": "a CSV table", ".tsv": "a TSV table", ".xlsx": "an Excel workbook", ".tmx": "TMX", ".adoc": "AsciiDoc",
    ".ass": "SubStation Alpha subtitles", ".ssa": "SubStation Alpha subtitles", ".eml": "an e-mail with its headers",
}  # fmt: skip
_OPENINGS = {
    r'\{\s*"(cells|nbformat)"': "a Jupyter notebook",
    r'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*("[^"\n]*"\s*[,\]]|\[\s*["\[{])|[\[{]\s*\Z': "JSON",
    # A dialogue has the shape of YAML too, but each of its lines ends a sentence.
    r"---\n[\w.-]+:\s|(?!(\S.*[.?!](\n|\Z))+\Z)"
    r"(#.*\n)*[a-z_][\w.-]*:( .*)?(\n( +.*|- .*|#.*|[a-z_][\w.-]*:( .*)?))+\Z": "YAML",
    r"\[[\w. -]+\]\n[\w.-]+ ?= ?": "a TOML or INI file",
    r"%PDF-\d": "a PDF",
}
# What docmt does translate, if it is told
_FORMATS = {
    r"WEBVTT\b": ("WebVTT", "vtt"),
    r"\d+\s*\n\d+:\d+:\d+[,.]\d+ *-->": ("SubRip", "srt"),
    r'\{.*"source"\s*:\s*\[.*\}\s*$': ("JSON Lines", "jsonl"),
    r'(#.*\n)*msg(id|ctxt) "': ("a gettext catalogue", "po"),
    r"(?i)<(!doctype html|html)\b": ("HTML", "html"),
    r"(<\?xml.*\s*)?<xliff\b": ("XLIFF", "xliff"),
}


def _refusal(name: str, kind: str, may_be_text: bool = True) -> DocmtError:
    advice = " If it is plain text after all, use --format lines." * may_be_text
    return DocmtError(f"{name}: this is {kind}, which docmt cannot translate.{advice}")


def refuse_binary(file: File) -> None:
    if file.size is not None and (kind := binary_kind(file)):  # a pipe can be read only once
        if kind == "a Word document":
            raise DocmtError(f"{file.name}: this is {kind}. Use --format docx.")
        raise _refusal(file.name, kind, may_be_text=False)


def refuse_suffix(name: str, suffix: str) -> None:
    if kind := _SUFFIXES.get(suffix) or text_kind(suffix, [""]):
        raise _refusal(name, kind)


def refuse_opening(name: str, lines: list[str]) -> None:
    """By the file's first paragraph."""
    opening = "\n".join(line[:1000].rstrip() for line in lines).lstrip()
    for pattern, (kind, flag) in _FORMATS.items():
        if re.match(pattern, opening, re.MULTILINE):
            raise DocmtError(f"{name}: this is {kind}, not plain text. Use --format {flag}.")
    kinds = (kind for pattern, kind in _OPENINGS.items() if re.match(pattern, opening))
    if found := next(kinds, None) or text_kind("", [line.strip() for line in lines]):
        raise _refusal(name, found)
