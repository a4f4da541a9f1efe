"""The reader of each format, and detecting a file's format from its first lines."""

import logging
import re
from collections.abc import Callable, Iterator
from itertools import dropwhile, islice

from docmt.corpus.formats import (
    binary_tables,
    delimited,
    foreign,
    gigaword,
    memories,
    plain,
    records,
    sgml,
    subtitles,
    wmt_xml,
)
from docmt.corpus.formats.base import InputFile, Passage
from docmt.errors import DocmtError

log = logging.getLogger(__name__)

READERS: dict[str, Callable[[InputFile], Iterator[Passage]]] = {
    "blank-line": plain.read_blank_line,
    "sentences": plain.read_sentences,
    "d-marker": plain.read_d_marker,
    "eos": records.read_eos,
    "tsv": records.read_tsv,
    "tsv-sentences": records.read_tsv_sentences,
    "jsonl": records.read_jsonl,
    "iwslt-tags": plain.read_iwslt_tags,
    "europarl": plain.read_europarl,
    "sgml": sgml.read_sgml,
    "wmt-xml": wmt_xml.read_wmt_xml,
    "gigaword": gigaword.read_gigaword,
    "news-crawl": records.read_news_crawl,
    "folder": plain.read_whole_file,
    "csv": delimited.read_csv,
    "excel": binary_tables.read_excel,
    "parquet": binary_tables.read_parquet,
    "json": records.read_json,
    "tmx": memories.read_tmx,
    "xliff": memories.read_xliff,
    "po": memories.read_po,
    "subtitles": subtitles.read_subtitles,
}
BLANKS_KEPT = {"d-marker", "iwslt-tags", "europarl", "folder", "windows"}  # a blank line may be a missing sentence

_JSON_DOCUMENT = re.compile(r'\{.*"source"\s*:')
_XML_PROLOGUE = r"(?s:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>\s*)*+"
_COMMENTS = r"(?:#[^\r\n]*\s+)*+"
# These are detected before the file is cut into lines, since they may name their own encoding or be one long line.
_OPENINGS = {
    "tmx": re.compile(_XML_PROLOGUE + r"<(\w+:)?tmx[\s>]"),
    "xliff": re.compile(_XML_PROLOGUE + r"<(\w+:)?xliff[\s>]"),
    "po": re.compile(_COMMENTS + r'msg(id|ctxt)\s+"'),
    "subtitles": re.compile(r"WEBVTT\b|(\d+\s+)?\d+:\d+:\d+([,.:]\d+)?\s*-->"),
    "json": re.compile(r'\[\s*(\{\s*"|\[\s*["{]|\]\s*$)|\[\s*[\r\n]\s*"|\{\s*[\r\n]\s*"'),
}
_SUFFIXES = {".tmx": "tmx", ".xlf": "xliff", ".xliff": "xliff", ".srt": "subtitles", ".vtt": "subtitles"}
_OPENING_LINES = 5000
_OPENING_CHARACTERS = 1_000_000


def _opening(file: InputFile) -> list[str]:
    lines, size = [], 0
    for line in islice(filter(None, file.lines()), _OPENING_LINES):
        lines.append(line)
        size += len(line)
        if size > _OPENING_CHARACTERS:
            break
    return lines


def _is_news_crawl(line: str) -> bool:
    try:
        return line.count("\t") == 2 and bool(records.news_crawl_sentences(line))
    except ValueError:
        return False


def _markup(file: InputFile, lines: list[str]) -> str | None:
    first, opening = lines[0], "\n".join(lines)
    if first.startswith("<FILE id="):
        raise DocmtError(f"{file.name}: this is Annotated Gigaword. docmt reads the plain edition.")
    if first.startswith(("<CHAPTER", "<SPEAKER")):
        return "europarl"
    if first.startswith(("<DOC ", "<DOC>")) and "<TEXT>" in lines and "<seg" not in opening:
        return "gigaword"
    if re.match(r"<([?!]|dataset)", first) and re.search(r"<dataset[\s>]", opening):
        return "wmt-xml"
    if re.match(r"<([?!]|mteval|(src|ref|tst)set|doc\b|seg\b)", first, re.IGNORECASE) and re.search(
        r"<(mteval|(src|ref|tst)set|seg\s+id)\b|<doc\b[^<>]*>\s*(<p>\s*)?<seg\b", opening, re.IGNORECASE
    ):
        return "sgml"
    if first.startswith(("<doc ", "<doc>", "<url>")):
        return "iwslt-tags"
    return None


def _is_eos(file: InputFile, lines: list[str]) -> bool:
    """Whether `_eos` or `<eos>` is common enough to separate sentences, and is not a word that a sentence mentions."""
    marked = sum("eos" in line and bool(records.EOS.search(line)) for line in lines)
    if not marked:
        return False
    unbroken = all(islice(dropwhile(lambda line: not line, file.lines()), len(lines)))
    is_common = marked > 1 and (10 if unbroken else 2) * marked >= len(lines)
    if is_common or (unbroken and len(lines) <= 2):
        return True
    log.warning(
        "%s: `_eos` or `<eos>` is on only %d line(s), so it is read as a word. If not, set `format: eos`.",
        file.name,
        marked,
    )
    return False


def _json(file: InputFile, lines: list[str]) -> str | None:
    if re.match(r'\{\s*"[^"]*"\s*:', lines[0]):
        return "jsonl" if lines[0].endswith("}") or file.suffix != ".json" else "json"
    if any(map(_JSON_DOCUMENT.match, lines[:3])) or file.suffix in (".jsonl", ".ndjson"):
        return "jsonl"
    return "json" if file.suffix == ".json" or lines[0] in ("{", "[") else None


def detect_format(file: InputFile, alone: bool = True) -> str:
    """The name of a file's format. `alone` says that no other file holds the translation, so this may hold both."""
    if name := binary_tables.recognise(file):
        return name
    foreign.refuse_binary(file)
    opening = file.opening()
    if name := next((name for name, pattern in _OPENINGS.items() if pattern.match(opening)), None):
        return name
    if file.suffix == ".json" and re.fullmatch(r"\{[^\r\n]*\s*", opening) and _is_one_line(file):
        return "json"
    lines = _opening(file)
    if not lines:
        return "blank-line"
    if name := (lines[0].startswith("<") and _markup(file, lines)) or _json(file, lines):
        return name
    if any(map(_is_news_crawl, lines[:3])):
        return "news-crawl"
    if plain.D_MARKERS[0] in lines:
        return "d-marker"
    if name := _SUFFIXES.get(file.suffix):
        return name  # the content does not match, and the reader will say where
    foreign.refuse_text(file, lines)
    if name := delimited.recognise(file, alone):
        return name
    if alone and 2 * sum("\t" in line for line in lines) > len(lines):
        return "tsv"
    if _is_eos(file, lines):
        return "eos"
    return "csv" if alone and file.suffix in (".csv", ".tsv") else "blank-line"


def _is_one_line(file: InputFile) -> bool:
    filled = (block.strip() for block in file.blocks())
    return not any("\n" in block or "\r" in block for block in filled)
