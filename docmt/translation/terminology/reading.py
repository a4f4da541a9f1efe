"""Reading a glossary with the corpus readers, so that it may be saved in any way that a corpus may."""

import logging
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import regex

from docmt.corpus.containers import disk_file
from docmt.corpus.formats.base import InputFile
from docmt.corpus.formats.detection import READERS, detect_format
from docmt.corpus.spec import BILINGUAL_FORMATS, Columns
from docmt.errors import DocmtError
from docmt.files import file_digest
from docmt.translation.terminology.glossary import Glossary, Term

log = logging.getLogger(__name__)

_HEADING = regex.compile(r"(?i)(?:(?:source|target)[ _])?(?:terms?|words?|phrases?|translations?)")


def _rows(file: InputFile, kind: str) -> list[tuple[int, Term]]:
    return [
        (line, Term(*cells[:2]))
        for passage in READERS[kind](file)
        for line, *cells in zip(passage.lines, *passage.columns, strict=True)
    ]


def _table(file: InputFile) -> list[tuple[int, Term]]:
    """A header names the two columns. Without one, they are the first two."""
    kind = detect_format(file)
    kind = kind if kind in BILINGUAL_FORMATS else "csv"
    try:
        return _rows(file, kind)
    except DocmtError as error:
        with suppress(DocmtError):
            rows = _rows(replace(file, columns=Columns(source=1, target=[2])), kind)
            if rows and rows[0][0] == 1:  # else there is a header, and it names other languages
                return rows[1:] if _HEADING.fullmatch(rows[0][1].source) else rows
        advice = f"Give it a header that names the languages, such as {file.language},{file.target_language}."
        raise DocmtError(regex.sub(r"Name the columns in .*", advice, str(error))) from None


def read_glossary(path: Path, source_language: str, target_language: str) -> Glossary:
    return _read(path, glossary_digest(path), source_language, target_language)


def glossary_digest(path: Path) -> str:
    if not path.is_file():
        raise DocmtError(f"{path}: no such file. A glossary is a CSV, TSV or Excel table.")
    return file_digest(path)


@lru_cache(4)  # a folder's files share one glossary
def _read(path: Path, digest: str, source_language: str, target_language: str) -> Glossary:
    rows = _table(InputFile(disk_file(path), None, source_language, target_language))
    terms: dict[str, Term] = {}
    for line, term in rows:
        if not term.source or not term.target:
            log.warning("%s, line %d: left out, since the term or its translation is missing.", path, line)
        elif (first := terms.setdefault(term.source, term)) != term:
            log.warning("%s, line %d: “%s” is already “%s”, which is kept.", path, line, *first)
    if not terms:
        raise DocmtError(f"{path}: this glossary has no terms. It needs a column of terms and one of translations.")
    return Glossary(terms.values(), source_language)
