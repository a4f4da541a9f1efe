"""The table of formats, and telling them apart by a file's opening."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from docmt.corpus.formats import gigaword, plain, records, sgml, wmt_xml
from docmt.corpus.formats.base import Passage, Text
from docmt.errors import DocmtError

READERS: dict[str, Callable[[Text], Iterator[Passage]]] = {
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
}
BILINGUAL = {"tsv", "tsv-sentences", "jsonl", "wmt-xml"}  # the first column is the source
BLANKS_KEPT = {"d-marker", "iwslt-tags", "europarl", "folder"}  # a blank line may be a missing sentence

_JSON_DOCUMENT = re.compile(r'\{.*"source"\s*:')
_OPENING_LINES = 5000
_OPENING_CHARACTERS = 1_000_000


def _opening(text: Text) -> list[str]:
    lines, size = [], 0
    for line in islice(filter(None, text.lines()), _OPENING_LINES):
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


def _markup(text: Text, lines: list[str]) -> str | None:
    first, opening = lines[0], "\n".join(lines)
    if first.startswith("<FILE id="):
        raise DocmtError(f"{text.name}: this is Annotated Gigaword. docmt reads the plain edition.")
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
    if re.match(r"<(\?xml|!doctype|html|tmx)", first, re.IGNORECASE):
        raise DocmtError(
            f"{text.name}: XML or HTML of a kind that docmt does not read. "
            "If it is plain text after all, set `format: blank-line`."
        )
    return None


def detect_format(text: Text, alone: bool = True) -> str:
    """`alone` says that no other file holds the translation, so tabs may separate the two sides."""
    lines = _opening(text)
    if not lines:
        return "blank-line"
    if lines[0].startswith("<") and (name := _markup(text, lines)):
        return name
    if lines[0] in ("{", "[") or re.match(r'\[\s*\{\s*"', lines[0]):
        raise DocmtError(
            f"{text.name}: JSON, but not JSON Lines. Put each document's object on a line of its own. "
            "If it is plain text after all, set `format: blank-line`."
        )
    if re.match(r'\{\s*"[^"]*"\s*:', lines[0]) or any(map(_JSON_DOCUMENT.match, lines[:3])):
        return "jsonl"
    if any(map(_is_news_crawl, lines[:3])):
        return "news-crawl"
    if plain.D_MARKERS[0] in lines:
        return "d-marker"
    if alone and 2 * sum("\t" in line for line in lines) > len(lines):
        return "tsv"
    if any("_eos" in line and records.EOS.search(line) for line in lines):
        return "eos"
    if alone and text.name.lower().endswith((".csv", ".tsv")):
        raise DocmtError(
            f"{text.name}: expected source, tab, target on each line. Save it with tabs between two "
            "columns. If it is plain text after all, set `format: blank-line`."
        )
    return "blank-line"
