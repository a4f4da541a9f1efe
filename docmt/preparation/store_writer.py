"""Writing a `TokenStore` block by block."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from docmt.corpus.store import DTYPES, MARKER
from docmt.files import atomic_folder, write_record


class TokenBlock(NamedTuple):
    """The ids of some whole documents."""

    tokens: np.ndarray  # [tokens]
    sentence_lengths: np.ndarray  # [sentences], in tokens
    document_lengths: np.ndarray  # [documents], in sentences

    @classmethod
    def of(cls, sentences: Sequence[Sequence[int]], document_lengths: Iterable[int]) -> "TokenBlock":
        columns = (chain.from_iterable(sentences), map(len, sentences), document_lengths)
        return cls(*(np.fromiter(column, np.int32) for column in columns))


def write_store(folder: Path, blocks: Iterable[TokenBlock]) -> dict[str, int]:
    """Write a store, and return the length of each array. The result does not depend on where blocks end."""
    lengths = dict.fromkeys(DTYPES, 0)
    hashes = {name: hashlib.sha256() for name in DTYPES}
    with atomic_folder(folder, MARKER) as partial, ExitStack() as stack:
        files = {name: stack.enter_context((partial / f"{name}.bin").open("wb")) for name in DTYPES}

        def append(name: str, values: np.ndarray) -> None:
            data = values.astype(DTYPES[name]).tobytes()
            files[name].write(data)
            hashes[name].update(data)
            lengths[name] += len(values)

        append("sentence_offsets", np.zeros(1))
        append("document_offsets", np.zeros(1))
        for block in blocks:
            tokens, sentences = lengths["tokens"], lengths["sentence_offsets"] - 1
            append("tokens", block.tokens)
            append("sentence_offsets", tokens + np.cumsum(block.sentence_lengths, dtype=np.int64))
            append("document_offsets", sentences + np.cumsum(block.document_lengths, dtype=np.int64))
        digest = hashlib.sha256(b"".join(part.digest() for part in hashes.values())).hexdigest()
        write_record(partial / MARKER, "store", {"lengths": lengths, "digest": digest})
    return lengths
