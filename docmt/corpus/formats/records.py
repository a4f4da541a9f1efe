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

# Voita et al.'s separator, and ctxpro's. An <eos> that ends a line separates nothing.
EOS = re.compile(r"(?<!\S)_eos(?!\S)|<eos>(?!$)")


def _filled_lines(file: InputFile) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(file.lines(), 1) if line)


def read_eos(file: InputFile) -> Iterator[Passage]:
    for number, line in _filled_lines(file):
        sentences = [sentence.strip() for sentence in EOS.split(line.removesuffix("<eos>"))]
        yield Passage(file.name, None, [sentences], [number] * len(sentences))


def read_tsv(file: InputFile) -> Iterator[Passage]:
    return gather(file, _bare_pairs(file)) if is_bare_tsv(file) else read_delimited(file, "\t")


def read_tsv_sentences(file: InputFile) -> Iterator[Passage]:
    return read_tsv(replace(file, ungrouped=True))


def _bare_pairs(file: InputFile) -> Iterator[Pair]:
    part = 0
    for number, cells in split_rows(file, "\t"):
        if not any(cells):
            part += 1
        elif len(cells) < 2 or any(cells[2:]):
            raise file.error(
                number,
                f"expected source, tab, target, but found {len(cells)} column(s). "
                "Name the columns in `columns`, or if the file is not TSV, set `format`.",
            )
        else:
            yield Pair(number, cells[:2], None, part)


def _parse_json(file: InputFile, content: str, line: int, hint: str = "") -> Any:
    try:  # numbers keep their spelling, and NaN is how pandas writes an empty cell
        return json.loads(content, strict=False, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        raise file.error(line + error.lineno - 1, f"not JSON ({error.msg}).{hint}") from None
    except RecursionError:
        raise file.error(line, "nested too deeply.") from None


def read_jsonl(file: InputFile) -> Iterator[Passage]:
    hint = " Each line holds one record."
    return read_records(file, ((number, _parse_json(file, line, number, hint)) for number, line in _filled_lines(file)))


def read_json(file: InputFile) -> Iterator[Passage]:
    content = _parse_json(file, "".join(file.blocks()), 1)
    return read_records(replace(file, unit="record"), enumerate(content if isinstance(content, list) else [content], 1))


def news_crawl_sentences(line: str) -> list[str]:
    date, encoded, *_ = line.split("\t")
    if not re.fullmatch(r"[0-9][0-9./-]{3,}", date):
        raise ValueError("no date")
    sentences = map(clean_sentence, base64.b64decode(encoded, validate=True).decode().split("\n"))
    return [sentence for sentence in sentences if sentence]


def read_news_crawl(file: InputFile) -> Iterator[Passage]:
    for number, line in _filled_lines(file):
        try:
            sentences = news_crawl_sentences(line + "\t")
        except ValueError:
            raise file.error(number, "expected a date, a tab, and UTF-8 text in base64.") from None
        yield Passage(file.name, None, [sentences], [number] * len(sentences))
