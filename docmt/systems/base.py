"""The interface of a system: documents of sentences in, and one translation of each sentence out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from docmt.errors import DocmtError

Progress = Callable[[int], object]  # called with the number of sentences just finished


@dataclass(frozen=True)
class Translation:
    """What a system wrote for one sentence."""

    text: str
    ids: Sequence[int] | None = None  # with these, a model reads back exactly what it wrote as context
    truncated: bool = False  # it reached the system's length limit
    doubt: str = ""  # why the system itself thinks that this is no translation


@dataclass(frozen=True)
class Request:
    """A document, or a stretch of one. Its first sentences may have translations already, and are then context."""

    sentences: Sequence[str]
    translations: Sequence[Translation] = ()
    instructions: Sequence[tuple[str, ...]] = ()  # in English, for each sentence or for none. A chat model reads them

    def instructions_of(self, index: int) -> tuple[str, ...]:
        return self.instructions[index] if self.instructions else ()


class System(ABC):
    """A translator of plain sentences, none of them blank. Markup, splitting and checks are not its concern."""

    source_language: str
    target_language: str
    context_sentences: int = 0  # how many earlier sentences a request should hold, if the document has them
    # In a test set it reads what it lacks as an unknown symbol, as the papers' models do, and needs no placeholder.
    reads_unknown: bool = False

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """Differs between systems, or settings of one, that may translate differently."""

    @abstractmethod
    def translate(
        self, requests: Sequence[Request], progress: Progress = int, *, retry: bool = False
    ) -> list[list[Translation]]:
        """For each request, the translations that it does not have yet.

        With `retry`, a first translation failed a check, so the system should allow itself more room.
        """

    def score(self, documents: Sequence[Sequence[str]], translations: Sequence[Sequence[str]]) -> list[list[float]]:
        """The log-probability, in nats, of each sentence's translation in its context."""
        raise DocmtError("this system translates, but gives no scores.")

    def lacks(self, text: str) -> bool:
        """Whether the system's vocabulary cannot spell this character or word."""
        return False

    def fits(self, sentence: str) -> bool:
        """Whether the system can read all of this sentence at once."""
        return True

    def ready(self, request: Request) -> int:
        """Of a document that is still arriving, how many sentences no later one can affect."""
        return len(request.sentences)
