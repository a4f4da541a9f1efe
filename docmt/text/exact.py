"""A lossless tokenizer: BPE over the raw text, with bytes for characters that it has not seen.

A word keeps the space before it, so no marker is needed, and none can be mistaken for text.
"""

import hashlib
import heapq
import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import regex

from docmt.errors import DocmtError
from docmt.files import atomic_folder, read_record, write_record
from docmt.text.base import Tokenizer
from docmt.text.bpe import MAX_LEARNING_WORDS
from docmt.text.symbols import SPECIAL_COUNT, SPECIAL_NAMES
from docmt.text.words import WordTokenizer

MARKER = "exact-text.json"
CACHED_WORDS = 1 << 17
LEARNING_TOKENS = 2_000_000  # the library counts the words itself, so larger counts are scaled down to this total
BYTES = [f"<0x{value:02X}>" for value in range(256)]  # no word mixes letters, digits and signs, so none spells these
SPACE_SIGN = "▁"

_WORD = regex.compile(r" ?(?:[\p{L}\p{M}]{1,32}+['’]?|\p{N}{1,4}+|[^\s\p{L}\p{M}\p{N}]{1,8}+)|\s")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_ONLY_AS_BYTES = regex.compile(rf"[^\S ]|[\p{{Cc}}{SPACE_SIGN}]")  # so that every subword can be shown on a line
_AFTER_JOINER = regex.compile(r"""['’\-"(\[„“¿¡](?<=\p{L}['’-]|(?:^| )["(\[„“¿¡])\K ?(?=\p{L})""")
_FIRST_LETTER = regex.compile(r"\P{L}*+\K\p{L}(?!\p{Lu})")


def _other_case(letter: str) -> str:
    other = letter.swapcase()
    return other if len(other) == 1 and other.isalpha() and other.swapcase() == letter else letter


def _swapped(line: str) -> str:
    """Respell a line so that more words get their usual subwords. Applying this twice gives the line back.

    The first letter changes case, unless a capital follows. After l', pre- or an opening bracket, a space is put
    before a letter if there is none, and removed if there is one.
    """
    if first := _FIRST_LETTER.match(line):
        line = line[: first.start()] + _other_case(first[0]) + line[first.end() :]
    return _AFTER_JOINER.sub(lambda space: "" if space[0] else " ", line)


class ExactWordTokenizer(WordTokenizer):
    """Cuts text into runs of letters, digits or signs, each with the space before it."""

    def tokenize(self, raw: str, tokenized: bool = False) -> list[str]:
        if tokenized:
            raw = super().detokenize(super().tokenize(raw, tokenized))
        if not raw.isascii():  # a lone surrogate cannot be encoded
            raw = unicodedata.normalize("NFC", raw.encode(errors="replace").decode())
        return _WORD.findall(f" {_swapped(text)}") if (text := raw.strip()) else []

    def detokenize(self, words: list[str]) -> str:
        return _swapped("".join(words).strip())

    def marked(self, words: Sequence[str]) -> Sequence[str]:
        return words

    def for_cleaning(self, words: Sequence[str]) -> Sequence[str]:
        """Where a script has no spaces, three characters count as a word."""
        text = "".join(words)
        if text.isascii() or not _UNSPACED.search(text):
            return words
        steps = ((word, 3 if _UNSPACED.search(word) else len(word)) for word in words)
        return [word[start : start + step] for word, step in steps for start in range(0, len(word), step)]


def _repeated(counts: Mapping[str, int]) -> Iterator[str]:
    """Training text for the library, in which each word occurs in proportion to its count."""
    usable = (word for word in counts if not _ONLY_AS_BYTES.search(word))
    frequent = heapq.nsmallest(MAX_LEARNING_WORDS, usable, key=lambda word: (-counts[word], word))
    share = min(1.0, LEARNING_TOKENS / sum(counts.values()))
    return (f"{word}\n" * max(1, round(share * counts[word])) for word in frequent)


class ExactTokenizer(Tokenizer):
    def __init__(self, language: str, vocabulary: Sequence[str], merges: Sequence[Sequence[str]]) -> None:
        from tokenizers.models import BPE

        self.tokenizer, self.vocabulary = ExactWordTokenizer(language), list(vocabulary)
        self.language, self.merges = self.tokenizer.language, [(left, right) for left, right in merges]
        self._names = [*SPECIAL_NAMES, *BYTES, *vocabulary]
        ids = {piece: index for index, piece in enumerate([*BYTES, *vocabulary], SPECIAL_COUNT)}
        self._bpe = BPE(ids, self.merges, byte_fallback=True, cache_capacity=0)
        self._bytes = [*[b""] * SPECIAL_COUNT, *(bytes([value]) for value in range(256)), *map(str.encode, vocabulary)]
        self._encode_cached = lru_cache(CACHED_WORDS)(self.encode_marked)

    @classmethod
    def learn(cls, language: str, counts: Mapping[str, int], merges: int) -> "ExactTokenizer":
        import tokenizers

        if not counts:
            raise DocmtError("There are no words to learn a vocabulary from.")
        alphabet = {character for character in set("".join(counts)) if not _ONLY_AS_BYTES.match(character)}
        learner = tokenizers.Tokenizer(tokenizers.models.BPE())
        learner.pre_tokenizer = tokenizers.pre_tokenizers.CharDelimiterSplit("\n")
        options: dict[str, Any] = {"initial_alphabet": sorted(alphabet), "min_frequency": 2, "show_progress": False}
        trainer = tokenizers.trainers.BpeTrainer(vocab_size=len(alphabet) + merges, **options)
        learner.train_from_iterator(_repeated(counts), trainer)
        model = json.loads(learner.to_str())["model"]
        return cls(language, sorted(model["vocab"], key=model["vocab"].get), model["merges"])

    @classmethod
    def load(cls, folder: Path) -> "ExactTokenizer":
        record = read_record(folder / MARKER, "exact-text")
        content = {key: record.get(key) for key in ("language", "vocabulary", "merges")}
        if _checksum(content) != record.get("digest"):
            raise DocmtError(f"{folder / MARKER}: damaged, its content is not what was saved.")
        return cls(record["language"], record["vocabulary"], record["merges"])

    def save(self, folder: Path) -> None:
        with atomic_folder(folder, MARKER) as partial:
            write_record(partial / MARKER, "exact-text", {"digest": self.digest, **self._content()})

    def _content(self) -> dict[str, Any]:
        return {"language": self.language, "vocabulary": self.vocabulary, "merges": self.merges}

    def _digest(self) -> str:
        return _checksum(self._content())

    def __len__(self) -> int:
        return len(self._names)

    def encode_marked(self, word: str) -> list[int]:
        return [token.id for token in self._bpe.tokenize(word)]

    def encode(self, raw: str, tokenized: bool = False) -> list[int]:
        return [index for word in self.tokenizer.tokenize(raw, tokenized) for index in self._encode_cached(word)]

    def decode(self, ids: Iterable[int]) -> str:
        """Bytes that are not valid UTF-8, which a model may write, are left out."""
        return self.tokenizer.detokenize([b"".join(self._bytes[index] for index in ids).decode(errors="ignore")])

    def pieces(self, ids: Iterable[int]) -> list[str]:
        return [self._names[index].replace(" ", SPACE_SIGN) for index in ids]


def _checksum(content: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
