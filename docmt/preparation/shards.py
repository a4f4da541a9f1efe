"""Raw training text, cut into blocks of whole documents that are dealt out to shards in turn.

Blocks do not depend on the number of shards, and reading the shards in turn restores their order.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeVar

from docmt.corpus.documents import Document
from docmt.errors import DocmtError
from docmt.files import atomic_folder, read_record, write_record
from docmt.preparation.selection import Finder, Folders, select
from docmt.preparation.settings import Selection
from docmt.text.languages import normalise_language

MARKER = "shards.json"
BLOCK_SENTENCES = 1000

T = TypeVar("T")


@dataclass
class Block:
    """Consecutive whole documents, of about BLOCK_SENTENCES sentences in all."""

    tokenized: bool
    document_lengths: list[int]
    sides: list[list[str]]  # source sentences and, in a parallel corpus, target sentences


def to_blocks(documents: Iterable[tuple[Document, bool]], sides: int) -> Iterator[Block]:
    block = None
    for document, tokenized in documents:
        if block and (block.tokenized != tokenized or len(block.sides[0]) >= BLOCK_SENTENCES):
            yield block
            block = None
        block = block or Block(tokenized, [], [[] for _ in range(sides)])
        block.document_lengths.append(len(document.source))
        for side, sentences in zip(block.sides, [document.source, *document.references], strict=False):
            side += sentences
    if block:
        yield block


def write_shards(
    folder: Path, selection: Selection, folders: Folders, count: int, in_suites: Finder | None = None
) -> Counter[str]:
    """Returns how many documents and sentences had copies of dev or test text left out."""
    languages = [normalise_language(code) for code in (selection.source, selection.target) if code]
    left_out: Counter[str] = Counter()
    with atomic_folder(folder, MARKER) as partial, ExitStack() as stack:
        files = [stack.enter_context((partial / f"{index}.jsonl").open("wb")) for index in range(count)]
        for number, block in enumerate(to_blocks(select(selection, folders, left_out, in_suites), len(languages))):
            files[number % count].write(json.dumps(vars(block), ensure_ascii=False).encode() + b"\n")
        write_record(partial / MARKER, "shards", {"languages": languages, "shards": count, "left_out": left_out})
    return left_out


def describe_shards(folder: Path) -> dict[str, Any]:
    return read_record(folder / MARKER, "shards")


def read_shard(folder: Path, index: int) -> Iterator[Block]:
    path = folder / f"{index}.jsonl"
    with path.open("rb") as stream:
        for number, line in enumerate(stream, 1):
            try:
                yield Block(**json.loads(line))
            except (ValueError, TypeError):
                raise DocmtError(f"{path}, line {number}: damaged. Delete {folder} and run again.") from None


def in_turn(shards: Iterable[Iterator[T]]) -> Iterator[T]:
    """Merge the shards' blocks back into the corpus's order."""
    return (block for blocks in zip_longest(*shards) for block in blocks if block is not None)
