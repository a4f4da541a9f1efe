"""A tokenised, cleaned shard: its distinct words with their counts, and its text as their numbers.

Each sentence is tokenised once, here. Later stages work on distinct words and on arrays.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, compress, count
from pathlib import Path
from typing import BinaryIO

import numpy as np

from docmt.corpus.cleaning import REASONS, Cleaning
from docmt.errors import DocmtError
from docmt.files import atomic_folder, read_record, write_record
from docmt.preparation.shards import describe_shards, read_shard
from docmt.text.base import TextKind
from docmt.text.exact import ExactWordTokenizer
from docmt.text.words import WordTokenizer

MARKER = "words.json"
SIDES = ("source", "target")
TOKENIZERS = {"moses": WordTokenizer, "exact": ExactWordTokenizer}


def fingerprints(sentences: Sequence[Sequence[str]]) -> np.ndarray:
    """A 64-bit hash of each tokenised sentence, which ignores case and spacing."""
    digests = (hashlib.blake2b("".join(words).lower().encode(), digest_size=8).digest() for words in sentences)
    return np.frombuffer(b"".join(digests), "<u8")


class _Columns(ExitStack):
    """Writes a word shard's files. Each holds one kind of array, such as sentence lengths, once for each block."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._files: dict[str, BinaryIO] = {}

    def add(self, name: str, values: np.ndarray) -> None:
        if name not in self._files:
            self._files[name] = self.enter_context((self._folder / f"{name}.arrays").open("wb"))
        np.save(self._files[name], values, allow_pickle=False)


class _Side:
    """Numbers and counts the distinct words of one language."""

    def __init__(self, name: str, tokenizer: WordTokenizer) -> None:
        self.name, self.tokenizer = name, tokenizer
        self.numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self.counts = np.zeros(0, np.int64)

    def add(self, sentences: Sequence[Sequence[str]], columns: _Columns) -> None:
        marked = chain.from_iterable(map(self.tokenizer.marked, sentences))
        numbers = np.fromiter(map(self.numbers.__getitem__, marked), np.int32)
        if len(self.counts) < len(self.numbers):
            self.counts = np.concatenate([self.counts, np.zeros(len(self.numbers), np.int64)])
        np.add.at(self.counts, numbers, 1)
        columns.add(f"{self.name}_words", numbers)
        columns.add(f"{self.name}_lengths", np.fromiter(map(len, sentences), np.int32))

    def save_counts(self, folder: Path) -> None:
        counts = dict(zip(self.numbers, self.counts.tolist(), strict=False))
        (folder / f"{self.name}_counts.json").write_text(json.dumps(counts), encoding="utf-8")


def tokenize_shard(raw: Path, index: int, cleaning: Cleaning, output: Path, text: TextKind = "moses") -> None:
    record = describe_shards(raw)
    tokenizers = [TOKENIZERS[text](language) for language in record["languages"]]
    sides = [_Side(*side) for side in zip(SIDES, tokenizers, strict=False)]
    totals, dropped = Counter(blocks=0, documents=0, sentences=0), Counter(dict.fromkeys(REASONS, 0))
    with atomic_folder(output, MARKER) as partial, _Columns(partial) as columns:
        for block in read_shard(raw, index):
            words = [
                [tokenizer.tokenize(sentence, block.tokenized) for sentence in sentences]
                for tokenizer, sentences in zip(tokenizers, block.sides, strict=True)
            ]
            counted = (map(side.tokenizer.for_cleaning, each) for side, each in zip(sides, words, strict=True))
            reasons = [cleaning.reason_to_drop(pair) for pair in zip(*counted, strict=True)]
            kept = [reason is None for reason in reasons]
            words = [list(compress(sentences, kept)) for sentences in words]
            document_of = np.repeat(np.arange(len(block.document_lengths)), block.document_lengths)
            document_lengths = np.unique(document_of[kept], return_counts=True)[1]
            columns.add("kept", np.array(kept))
            columns.add("document_lengths", document_lengths)
            columns.add("fingerprints", fingerprints(words[0]))
            for side, sentences in zip(sides, words, strict=True):
                side.add(sentences, columns)
            dropped.update(filter(None, reasons))
            totals.update(blocks=1, documents=len(document_lengths), sentences=sum(kept))
        for side in sides:
            side.save_counts(partial)
            totals[f"{side.name}_words"] = int(side.counts.sum())
        left_out = record.get("left_out", {})  # of the whole corpus
        place = {"languages": record["languages"], "shard": index, "shards": record["shards"], "text": text}
        write_record(partial / MARKER, "words", {**place, "totals": totals, "dropped": dropped, "left_out": left_out})


class WordShard:
    """Reads the folder that `tokenize_shard` wrote."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.record = folder, read_record(folder / MARKER, "words")

    def language(self, side: str) -> str:
        if SIDES.index(side) >= len(self.record["languages"]):
            raise DocmtError(f"{self.folder}: monolingual text has no {side} side.")
        return self.record["languages"][SIDES.index(side)]

    def tokenizer(self, side: str) -> WordTokenizer:
        return TOKENIZERS[self.record.get("text", "moses")](self.language(side))

    def counts(self, side: str) -> dict[str, int]:
        """Marked words (see `WordTokenizer.marked`) with their counts, in the order of their numbers."""
        return json.loads((self.folder / f"{side}_counts.json").read_bytes())

    def column(self, name: str) -> Iterator[np.ndarray]:
        """One array of this kind for each block."""
        path, position = self.folder / f"{name}.arrays", 0
        for _ in range(self.record["totals"]["blocks"]):
            with path.open("rb") as stream:  # not held open: hundreds of shards are read in turn
                stream.seek(position)
                try:
                    values, position = np.load(stream, allow_pickle=False), stream.tell()
                except (ValueError, EOFError):
                    raise DocmtError(f"{path}: damaged. Delete {self.folder} and run again.") from None
            yield values


def add_up(shards: Sequence[WordShard], key: str) -> dict[str, int]:
    """The sum of the shards' `totals` or `dropped`."""
    return {name: sum(shard.record[key][name] for shard in shards) for name in shards[0].record[key]}


def open_corpora(folders: Sequence[Path]) -> list[list[WordShard]]:
    """Group shards by corpus. Each corpus's shards share a parent folder, and all must be given."""
    corpora: dict[Path, list[WordShard]] = {}
    for folder in folders:
        corpora.setdefault(folder.parent, []).append(WordShard(folder))
    for parent, shards in corpora.items():
        shards.sort(key=lambda shard: shard.record["shard"])
        found = [(shard.record["shard"], shard.record["shards"]) for shard in shards]
        if found != [(index, len(shards)) for index in range(len(shards))]:
            raise DocmtError(f"{parent}: give each of the corpus's {found[0][1]} shards once.")
        if not add_up(shards, "totals")["sentences"]:
            reasons = ", ".join(f"{number} {reason}" for reason, number in add_up(shards, "dropped").items())
            raise DocmtError(f"{parent}: cleaning dropped every sentence ({reasons}). See the key `cleaning`.")
    return list(corpora.values())
