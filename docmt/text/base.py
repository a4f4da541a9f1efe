"""The interface that every kind of tokenizer has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from docmt.text.symbols import BOS, EOS, UNK

TextKind = Literal["moses", "exact"]  # the two tokenizers that docmt learns from a corpus


@dataclass(frozen=True)
class Frame:
    """The special ids around a sentence, such as a prompt or a language's tag."""

    before: tuple[int, ...] = ()
    after: tuple[int, ...] = (EOS,)  # ends a source; a target always ends with EOS
    start: int = BOS  # the decoder's first input
    writes_unknown: bool = False  # whether UNK was among the training targets, so that the search must allow it


class Tokenizer(ABC):
    """Turns one language's raw sentences into token ids and back. The model adds the frame to the ids."""

    language: str
    frame = Frame()
    unk_id = UNK

    @cached_property
    def digest(self) -> str:
        """A checksum that two tokenizers share only if their ids mean the same."""
        return self._digest()

    @abstractmethod
    def _digest(self) -> str: ...

    @abstractmethod
    def __len__(self) -> int:
        """The number of ids, special symbols included."""

    @abstractmethod
    def encode(self, raw: str, tokenized: bool = False) -> list[int]:
        """A sentence's ids. `tokenized` says that the corpus was already split into words."""

    def encode_many(self, sentences: Sequence[str], tokenized: bool = False) -> list[list[int]]:
        return [self.encode(raw, tokenized) for raw in sentences]

    @abstractmethod
    def decode(self, ids: Iterable[int]) -> str: ...

    def decode_words(self, ids: Iterable[int]) -> list[str] | None:
        """The Moses words that the papers' BLEU counts, or None if the ids do not spell such words."""
        return None

    @cached_property
    def lacks(self) -> Callable[[str], bool]:
        """`lacks(character)` tells whether the vocabulary has no token for a character."""
        return cache(lambda character: self.unk_id in self.encode(character))

    @abstractmethod
    def pieces(self, ids: Iterable[int]) -> list[str]:
        """Each id's subword, for people to read."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...
