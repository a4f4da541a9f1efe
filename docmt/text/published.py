"""A published translator's tokeniser, with its rows renumbered so that the special ids are docmt's."""

import hashlib
import json
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Literal

from docmt.errors import DocmtError
from docmt.files import atomic_folder, read_record, write_record
from docmt.settings import Settings, validate
from docmt.text.base import Frame, Tokenizer
from docmt.text.spelling import GAP, Speller
from docmt.text.symbols import SPECIAL_COUNT, SPECIAL_NAMES, UNK
from docmt.text.words import WordTokenizer, normalise

MARKER, SPLITTER = "published-text.json", "splitter"
NO_ROW = -1


class Vocabulary(Settings):
    """A checkpoint's vocabulary as it is stored. Every number is a row of its embedding, and not a docmt id."""

    language: str
    library: Literal["tokenizers", "sentencepiece"]  # reads the splitter, which is the library's own subword model
    pieces: list[str]  # the subword of each row
    pad: int
    unk: int
    eos: int
    reserved: list[int]  # tags, sentinels and spare rows, which no text can spell
    before: list[int]
    after: list[int]
    start: int


class _Tokenizers:
    def __init__(self, definition: bytes) -> None:
        import tokenizers

        self._tokenizer = tokenizers.Tokenizer.from_buffer(definition)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True

    def split(self, text: str) -> list[str]:
        found = self._tokenizer.encode(text, add_special_tokens=False)
        # An unknown subword is returned as its text, as SentencePiece does.
        return [
            text[start:end] if piece == "<unk>" else piece
            for piece, (start, end) in zip(found.tokens, found.offsets, strict=True)
        ]

    def join(self, pieces: list[str]) -> str:
        return self._tokenizer.decoder.decode(pieces)


class _SentencePiece:
    def __init__(self, definition: bytes) -> None:
        import sentencepiece

        self._processor = sentencepiece.SentencePieceProcessor(model_proto=definition)

    def split(self, text: str) -> list[str]:
        return self._processor.encode(text, out_type=str)

    def join(self, pieces: list[str]) -> str:
        # A subword that this model does not have is returned with its word mark.
        return self._processor.decode_pieces(pieces).replace("▁", " ") if pieces else ""


@lru_cache(1)  # a model's two sides usually have the same one
def _splitter(library: str, definition: bytes) -> _Tokenizers | _SentencePiece:
    return _Tokenizers(definition) if library == "tokenizers" else _SentencePiece(definition)


class PublishedTokenizer(Tokenizer):
    def __init__(self, vocabulary: Vocabulary, splitter: bytes) -> None:
        self.vocabulary, self._definition, self.language = vocabulary, splitter, vocabulary.language
        self._splitter = _splitter(vocabulary.library, splitter)
        special = [vocabulary.pad, vocabulary.unk, NO_ROW, vocabulary.eos, NO_ROW, NO_ROW]
        self.rows = [
            *special,
            *(row for row in range(len(vocabulary.pieces)) if row not in special),
        ]  # the checkpoint's row for each id
        id_of, reserved = {row: index for index, row in enumerate(self.rows)}, {*special, *vocabulary.reserved}
        self._ids = {piece: id_of[row] for row, piece in enumerate(vocabulary.pieces) if row not in reserved}
        self._pieces = {index: piece for piece, index in self._ids.items()} | {UNK: GAP}
        self._reserved = {vocabulary.pieces[row] for row in reserved - {NO_ROW}}
        before, after = (tuple(id_of[row] for row in rows) for rows in (vocabulary.before, vocabulary.after))
        self.frame = Frame(before, after, id_of[vocabulary.start], writes_unknown=True)
        self._speller = Speller(self.language, self.lacks)

    @classmethod
    def load(cls, folder: Path) -> "PublishedTokenizer":
        record = read_record(folder / MARKER, "published-text")
        vocabulary = validate(Vocabulary, record.get("vocabulary"), str(folder / MARKER))
        splitter = (folder / SPLITTER).read_bytes()
        if _checksum(vocabulary, splitter) != record.get("digest"):
            raise DocmtError(f"{folder}: damaged, its content is not what was saved.")
        return cls(vocabulary, splitter)

    def save(self, folder: Path) -> None:
        with atomic_folder(folder, MARKER) as partial:
            (partial / SPLITTER).write_bytes(self._definition)
            content = {"digest": self.digest, "vocabulary": self.vocabulary.model_dump()}
            write_record(partial / MARKER, "published-text", content)

    def _digest(self) -> str:
        return _checksum(self.vocabulary, self._definition)

    def __len__(self) -> int:
        return len(self.rows)

    def split(self, raw: str, tokenized: bool = False) -> list[str]:
        """Cut a sentence into subwords. Text that looks like a special token is cut into characters."""
        if tokenized:
            moses = WordTokenizer(self.language)
            raw = moses.detokenize(moses.tokenize(raw, tokenized=True))
        text = " ".join(normalise(raw).split())
        pieces = self._splitter.split(text) if text else []
        return [part for piece in pieces for part in (piece if piece in self._reserved else [piece])]

    def encode(self, raw: str, tokenized: bool = False) -> list[int]:
        return [self._ids.get(piece, UNK) for piece in self.split(raw, tokenized)]

    def decode(self, ids: Iterable[int]) -> str:
        pieces = [self._pieces[index] for index in ids if index in self._pieces]
        return self._speller.fill(" ".join(self._splitter.join(pieces).split()))

    def pieces(self, ids: Iterable[int]) -> list[str]:
        return [SPECIAL_NAMES[i] if i < SPECIAL_COUNT else self.vocabulary.pieces[self.rows[i]] for i in ids]


def read_vocabulary(folder: Path) -> Vocabulary | None:
    """The vocabulary of a saved tokenizer, or None if it is not a published one."""
    if not (folder / MARKER).exists():
        return None
    return validate(Vocabulary, read_record(folder / MARKER, "published-text").get("vocabulary"), str(folder / MARKER))


def _checksum(vocabulary: Vocabulary, splitter: bytes) -> str:
    return hashlib.sha256(json.dumps(vocabulary.model_dump()).encode() + splitter).hexdigest()
