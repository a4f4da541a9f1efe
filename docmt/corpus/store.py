"""Token ids of one side of a corpus: one flat array, and offsets for sentences and documents."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from docmt.errors import DocmtError
from docmt.files import read_record

MARKER = "store.json"
DTYPES = {"tokens": "<i4", "sentence_offsets": "<i8", "document_offsets": "<i8"}


def offsets_of(lengths: Iterable[int] | np.ndarray) -> np.ndarray:
    """[a, b] -> [0, a, a + b]"""
    values = lengths if isinstance(lengths, np.ndarray) else np.fromiter(lengths, np.int64)
    return np.concatenate([[0], np.cumsum(values, dtype=np.int64)])


@dataclass(frozen=True)
class TokenStore:
    """A corpus's token ids. Sentences have no BOS or EOS."""

    tokens: np.ndarray  # [tokens]
    sentence_offsets: np.ndarray  # [sentences + 1], into tokens
    document_offsets: np.ndarray  # [documents + 1], into sentences
    digest: str = ""  # SHA-256 of a stored corpus, by which a resumed run recognises its data

    @classmethod
    def open(cls, folder: Path) -> "TokenStore":
        """Memory-map a stored corpus."""
        record = read_record(folder / MARKER, "store")
        arrays = {}
        for name, dtype in DTYPES.items():
            path, length = folder / f"{name}.bin", record["lengths"][name]
            if path.stat().st_size != length * np.dtype(dtype).itemsize:
                raise DocmtError(f"{path}: damaged, its size is not that of {length} entries.")
            arrays[name] = np.asarray(np.memmap(path, dtype, "r")) if length else np.zeros(0, dtype)
        return cls(**arrays, digest=record["digest"])

    @classmethod
    def of(cls, documents: Sequence[Sequence[Sequence[int]]]) -> "TokenStore":
        """A store in memory."""
        sentences = [sentence for document in documents for sentence in document]
        tokens = np.fromiter((token for sentence in sentences for token in sentence), np.int32)
        return cls(tokens, offsets_of(map(len, sentences)), offsets_of(map(len, documents)))

    def __len__(self) -> int:
        return len(self.sentence_offsets) - 1

    def sentence(self, index: int) -> np.ndarray:
        return self.tokens[self.sentence_offsets[index] : self.sentence_offsets[index + 1]]

    def document_start(self, index: int) -> int:
        """The first sentence of the document that holds sentence `index`."""
        return int(self.document_offsets[np.searchsorted(self.document_offsets, index, "right") - 1])

    def pieces(self, max_sentences: int) -> np.ndarray:
        """Cut each document into sub-documents. Returns [sub-documents, 2], their start and end sentences."""
        counts = -(-np.diff(self.document_offsets) // max_sentences)
        document = np.repeat(np.arange(len(counts)), counts)
        rank = np.arange(len(document)) - offsets_of(counts)[document]
        first = self.document_offsets[document] + rank * max_sentences
        return np.stack([first, np.minimum(first + max_sentences, self.document_offsets[document + 1])], 1)
