"""Formats with a record on each line: a sentence pair, or a whole document."""

import base64
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from docmt.corpus.formats.base import InputFile, Passage
from docmt.corpus.formats.delimited import is_bare_tsv, read_delimited, split_rows
from docmt.corpus.formats.pairs import Pair, gather
from docmt.corpus.formats.tables import read_records
from docmt.corpus.lines import clean_sentence

EOS = re.compile(r"(?<!\S)_eos(?!\S)")


def _filled_lines(text: InputFile) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(text.lines(), 1) if line)


def read_eos(text: InputFile) -> Iterator[Passage]:
    for number, line in _filled_lines(text):
        sentences = [sentence.strip() for sentence in EOS.split(line)]
        yield Passage(text.name, None, [sentences], [number] * len(sentences))


def read_tsv(text: InputFile) -> Iterator[Passage]:
    return gather(text, _bare_pairs(text)) if is_bare_tsv(text) else read_delimited(text, "\t")


def read_tsv_sentences(text: InputFile) -> Iterator[Passage]:
    return read_tsv(replace(text, ungrouped=True))


def _bare_pairs(text: InputFile) -> Iterator[Pair]:
    part = 0
    for number, cells in split_rows(text, "\t"):
        if not any(cells):
            part += 1
        elif len(cells) < 2 or any(cells[2:]):
            raise text.error(
                number,
                f"expected source, tab, target, but found {len(cells)} column(s). "
                "Name the columns in `columns`, or if the file is not TSV, set `format`.",
            )
        else:
            yield Pair(number, cells[:2], None, part)


def _parse_json(text: InputFile, content: str, line: int, hint: str = "") -> Any:
    try:  # numbers keep their spelling, and NaN is how pandas writes an empty cell
        return json.loads(content, strict=False, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        raise text.error(line + error.lineno - 1, f"not JSON ({error.msg}).{hint}") from None
    except RecursionError:
        raise text.error(line, "nested too deeply.") from None


def read_jsonl(text: InputFile) -> Iterator[Passage]:
    hint = " Each line holds one record."
    return read_records(text, ((number, _parse_json(text, line, number, hint)) for number, line in _filled_lines(text)))


def read_json(text: InputFile) -> Iterator[Passage]:
    content = _parse_json(text, "".join(text.blocks()), 1)
    return read_records(replace(text, unit="record"), enumerate(content if isinstance(content, list) else [content], 1))


def news_crawl_sentences(line: str) -> list[str]:
    date, encoded, *_ = line.split("\t")
    if not re.fullmatch(r"[0-9][0-9./-]{3,}", date):
        raise ValueError("no date")
    sentences = map(clean_sentence, base64.b64decode(encoded, validate=True).decode().split("\n"))
    return [sentence for sentence in sentences if sentence]


def read_news_crawl(text: InputFile) -> Iterator[Passage]:
    for number, line in _filled_lines(text):
        try:
            sentences = news_crawl_sentences(line + "\t")
        except ValueError:
            raise text.error(number, "expected a date, a tab, and UTF-8 text in base64.") from None
        yield Passage(text.name, None, [sentences], [number] * len(sentences))
