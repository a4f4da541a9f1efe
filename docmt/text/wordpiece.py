"""A published encoder's WordPiece tokenizer, which keeps the checkpoint's own ids."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from docmt.errors import DocmtError
from docmt.files import atomic_folder, read_record, write_record
from docmt.text.base import Tokenizer
from docmt.text.chinese import simplify
from docmt.text.languages import normalise_language
from docmt.text.words import normalise, unescape

MARKER = "wordpiece.json"
TOKENIZER = "tokenizer.json"
SPECIALS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")


class WordPieceTokenizer(Tokenizer):
    def __init__(self, language: str, path: Path) -> None:
        """`path` is a `tokenizer.json` of the `tokenizers` library."""
        import tokenizers

        self.language = normalise_language(language)
        self._definition = path.read_bytes()
        try:
            self._tokenizer = tokenizers.Tokenizer.from_buffer(self._definition)
        except Exception as error:  # the library has no exception class of its own
            raise DocmtError(f"{path}: not a tokenizer ({error}).") from None
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # `[SEP]` in a sentence is split like any text
        found = map(self._tokenizer.token_to_id, SPECIALS)
        self.special_ids = [index for index in found if index is not None]
        if len(self.special_ids) < len(SPECIALS):
            raise DocmtError(f"{path}: not a WordPiece vocabulary with {', '.join(SPECIALS)}.")
        _, self.unk_id, self.cls_id, self.sep_id, self.mask_id = self.special_ids

    def _digest(self) -> str:
        return hashlib.sha256(json.dumps(self.language).encode() + self._definition).hexdigest()

    @classmethod
    def load(cls, folder: Path) -> "WordPieceTokenizer":
        record = read_record(folder / MARKER, "wordpiece")
        model = cls(record["language"], folder / TOKENIZER)
        if model.digest != record["digest"]:
            raise DocmtError(f"{folder / TOKENIZER}: damaged, its content is not what was saved.")
        return model

    def save(self, folder: Path) -> None:
        with atomic_folder(folder, MARKER) as partial:
            (partial / TOKENIZER).write_bytes(self._definition)
            write_record(partial / MARKER, "wordpiece", {"language": self.language, "digest": self.digest})

    def __len__(self) -> int:
        return self._tokenizer.get_vocab_size()

    def _text(self, raw: str, tokenized: bool) -> str:
        text = unescape(normalise(raw)) if tokenized else normalise(raw)
        return simplify(text) if self.language == "zh" else text

    def encode(self, raw: str, tokenized: bool = False) -> list[int]:
        """Ids without [CLS] or [SEP]."""
        return self._tokenizer.encode(self._text(raw, tokenized), add_special_tokens=False).ids

    def encode_many(self, sentences: Sequence[str], tokenized: bool = False) -> list[list[int]]:
        texts = [self._text(raw, tokenized) for raw in sentences]
        return [encoding.ids for encoding in self._tokenizer.encode_batch(texts, add_special_tokens=False)]

    def decode(self, ids: Iterable[int]) -> str:
        return self._tokenizer.decode(list(ids))

    def pieces(self, ids: Iterable[int]) -> list[str]:
        return [self._tokenizer.id_to_token(index) or "[UNK]" for index in ids]
