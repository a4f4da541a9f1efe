"""Learning a tokenizer from word shards, and turning text into ids with it."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from docmt.corpus.documents import Document
from docmt.corpus.store import offsets_of
from docmt.errors import DocmtError
from docmt.preparation.shards import in_turn, read_shard
from docmt.preparation.store_writer import TokenBlock
from docmt.preparation.words import SIDES, WordShard
from docmt.text.base import Tokenizer
from docmt.text.casing import CasingMode
from docmt.text.exact import ExactTokenizer, ExactWordTokenizer
from docmt.text.moses_bpe import MosesBpeTokenizer
from docmt.text.oov import OovCount


def _check_language(shards: Sequence[WordShard], side: str, language: str) -> None:
    for shard in shards:
        if shard.language(side) != language:
            raise DocmtError(f"{shard.folder}: its {side} side is {shard.language(side)}, not {language}.")


def learn_text_model(
    shards: Sequence[WordShard], side: str, merges: int, casing: CasingMode
) -> MosesBpeTokenizer | ExactTokenizer:
    language = shards[0].language(side)
    _check_language(shards, side, language)
    counts: Counter[str] = Counter()
    for shard in shards:
        counts.update(shard.counts(side))
    if isinstance(shards[0].tokenizer(side), ExactWordTokenizer):
        return ExactTokenizer.learn(language, counts, merges)
    return MosesBpeTokenizer.learn(language, counts, merges, casing)


def encode_shards(
    shards: Sequence[WordShard], side: str, model: MosesBpeTokenizer | ExactTokenizer
) -> Iterator[TokenBlock]:
    """Encode one corpus. Each distinct word is encoded once, and the running text is then looked up in that table."""
    _check_language(shards, side, model.language)
    if type(shards[0].tokenizer(side)) is not type(model.tokenizer):
        raise DocmtError(f"{shards[0].folder}: was tokenised for another kind of tokenizer. Give --raw.")
    rows: dict[str, int] = {}
    shard_rows = [
        np.fromiter((rows.setdefault(word, len(rows)) for word in shard.counts(side)), np.int32) for shard in shards
    ]
    flat, sizes = array("i"), array("i")
    for ids in map(model.encode_marked, rows):
        flat.extend(ids)
        sizes.append(len(ids))
    table, widths = np.asarray(flat), np.asarray(sizes)
    starts = offsets_of(widths)

    def blocks(shard: WordShard, row_of: np.ndarray) -> Iterator[TokenBlock]:
        columns = map(shard.column, [f"{side}_words", f"{side}_lengths", "document_lengths"])
        for numbers, sentence_lengths, document_lengths in zip(*columns, strict=True):
            words = row_of[numbers]
            offsets = offsets_of(widths[words])
            places = np.repeat(starts[words] - offsets[:-1], widths[words]) + np.arange(offsets[-1])
            yield TokenBlock(table[places], np.diff(offsets[offsets_of(sentence_lengths)]), document_lengths)

    return in_turn(map(blocks, shards, shard_rows))


def encode_raw_shards(
    raw: Path, shards: Sequence[WordShard], model: Tokenizer, side: str = "source"
) -> Iterator[TokenBlock]:
    """Encode the sentences that cleaning kept from their raw text, for a published tokenizer."""
    _check_language(shards, side, model.language)

    def blocks(index: int, shard: WordShard) -> Iterator[TokenBlock]:
        columns = shard.column("kept"), shard.column("document_lengths")
        for block, kept, document_lengths in zip(read_shard(raw, index), *columns, strict=True):
            sentences = list(compress(block.sides[SIDES.index(side)], kept))
            lacking.count(sentences)
            yield TokenBlock.of(model.encode_many(sentences, block.tokenized), document_lengths)

    lacking = OovCount(model.lacks)
    yield from in_turn(blocks(index, shard) for index, shard in enumerate(shards))
    lacking.warn(f"The {side} text", "The model is trained on them as unknown.")


def encode_documents(
    documents: Iterator[Document], side: str, model: Tokenizer, tokenized: bool
) -> Iterator[TokenBlock]:
    """Encode a dev or test set. A sentence without words is kept, with no ids."""
    for document in documents:
        if side == "target" and not document.references:
            raise DocmtError(f"Document {document.id} has no translation.")
        sentences = document.references[0] if side == "target" else document.source
        yield TokenBlock.of([model.encode(sentence, tokenized) for sentence in sentences], [len(sentences)])
