"""What the rest of docmt needs from any kind of text model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from docmt.text.symbols import BOS, EOS

TextKind = Literal["moses", "exact"]  # of the text models that docmt learns


@dataclass(frozen=True)
class Frame:
    """The ids around a sentence, such as a prompt or a language's tag."""

    before: tuple[int, ...] = ()
    after: tuple[int, ...] = (EOS,)  # of a source; a target always ends with EOS
    start: int = BOS  # what a decoder reads first
    writes_unknown: bool = False  # whether UNK was among the training targets, so that the search must allow it


class Tokenizer(Protocol):
    """One language's raw sentences to ids and back. Ids are bare: the model adds the frame."""

    language: str
    frame: Frame

    @property
    def digest(self) -> str:
        """Equal for two text models only if their ids mean the same."""

    def __len__(self) -> int: ...

    def encode(self, raw: str, tokenized: bool = False) -> list[int]: ...

    def encode_many(self, sentences: Sequence[str], tokenized: bool = False) -> list[list[int]]:
        return [self.encode(raw, tokenized) for raw in sentences]

    def decode(self, ids: Iterable[int]) -> str: ...

    def decode_words(self, ids: Iterable[int]) -> list[str] | None:
        """The words as the papers' BLEU counts them, if those are what the ids spell."""
        return None

    def lacks(self, character: str) -> bool:
        """Whether a translation has to carry this character over, since the model cannot read or write it."""
        return False

    def pieces(self, ids: Iterable[int]) -> list[str]:
        """For people to read."""

    def save(self, folder: Path) -> None: ...
