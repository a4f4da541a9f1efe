"""The papers' tokenizer, and loading a saved tokenizer of any kind."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from docmt.errors import DocmtError
from docmt.files import atomic_folder, read_record, write_record
from docmt.text import exact, published, wordpiece
from docmt.text.base import Tokenizer
from docmt.text.bpe import Subwords
from docmt.text.casing import Casing, CasingMode, mark_starts
from docmt.text.words import WordTokenizer

MARKER = "text-model.json"
CACHED_WORDS = 1 << 17


class MosesBpeTokenizer(Tokenizer):
    """Moses or Jieba, then casing, then subword-nmt's BPE."""

    def __init__(self, language: str, casing: Casing, subwords: Subwords) -> None:
        self.tokenizer, self.casing, self.subwords = WordTokenizer(language), casing, subwords
        self.language, self.merges = self.tokenizer.language, subwords.merges
        self.lowercase = casing.mode == "lowercase"
        self._encode_cached = lru_cache(CACHED_WORDS)(self.encode_marked)

    @classmethod
    def learn(
        cls, language: str, marked_counts: Mapping[str, int], merges: int, casing: CasingMode = "truecase"
    ) -> "MosesBpeTokenizer":
        """Learn from the counts of words that `mark_starts` has marked."""
        learned = Casing.learn(casing, marked_counts)
        counts: Counter[str] = Counter()
        for marked, count in marked_counts.items():
            counts[learned.apply(marked)] += count
        return cls(language, learned, Subwords.learn(counts, merges))

    @classmethod
    def from_sentences(
        cls, language: str, sentences: Iterable[str], merges: int, casing: CasingMode = "truecase"
    ) -> "MosesBpeTokenizer":
        tokenizer = WordTokenizer(language)
        counts = Counter(word for raw in sentences for word in mark_starts(tokenizer.tokenize(raw)))
        return cls.learn(language, counts, merges, casing)

    @classmethod
    def load(cls, folder: Path) -> "MosesBpeTokenizer":
        record = read_record(folder / MARKER, "text-model")
        try:
            casing = Casing(record["casing"], record["forms"], record["capital_after_colon"])
            merges = [(left, right) for left, right in map(str.split, record["merges"])]
            model = cls(record["language"], casing, Subwords(merges, record["vocabulary"]))
            if model.digest == record["digest"]:
                return model
        except (KeyError, TypeError, ValueError, AttributeError):
            pass
        raise DocmtError(f"{folder / MARKER}: damaged, its content is not what was saved.")

    def save(self, folder: Path) -> None:
        with atomic_folder(folder, MARKER) as partial:
            write_record(partial / MARKER, "text-model", {"digest": self.digest, **self._content()})

    def _content(self) -> dict[str, Any]:
        return {
            "language": self.language,
            "casing": self.casing.mode,
            "capital_after_colon": self.casing.capital_after_colon,
            "merges": [" ".join(pair) for pair in self.subwords.merges],
            "vocabulary": self.subwords.vocabulary,
            "forms": self.casing.forms,
        }

    def _digest(self) -> str:
        return hashlib.sha256(json.dumps(self._content()).encode()).hexdigest()

    def __len__(self) -> int:
        return len(self.subwords)

    def words(self, raw: str, tokenized: bool = False) -> list[str]:
        """A sentence normalised, tokenised and cased, as the papers' BLEU counts it."""
        return [self.casing.apply(marked) for marked in mark_starts(self.tokenizer.tokenize(raw, tokenized))]

    def encode_marked(self, marked: str) -> list[int]:
        return self.subwords.encode(self.casing.apply(marked))

    def encode(self, raw: str, tokenized: bool = False) -> list[int]:
        """Ids without BOS or EOS. A character that training never saw is UNK."""
        marked = mark_starts(self.tokenizer.tokenize(raw, tokenized))
        return [index for word in marked for index in self._encode_cached(word)]

    def decode_words(self, ids: Iterable[int]) -> list[str]:
        return self.subwords.decode(ids)

    def decode(self, ids: Iterable[int]) -> str:
        return self.tokenizer.detokenize(self.casing.restore(self.decode_words(ids)))

    def pieces(self, ids: Iterable[int]) -> list[str]:
        return [self.subwords.name(index) for index in ids]


_KINDS: dict[str, Callable[[Path], Tokenizer]] = {
    exact.MARKER: exact.ExactTokenizer.load,
    published.MARKER: published.PublishedTokenizer.load,
    wordpiece.MARKER: wordpiece.WordPieceTokenizer.load,
}


def load_text_model(folder: Path, side: str = "source") -> Tokenizer:
    """Load the tokenizer that was saved in `folder`, or one side's tokenizer if it is a model folder."""
    folder = inner if (inner := Path(folder, f"{side}-text")).is_dir() else Path(folder)
    return next((load for marker, load in _KINDS.items() if (folder / marker).exists()), MosesBpeTokenizer.load)(folder)
