"""The interface of a chat model: conversations in, and one reply to each out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from docmt.decoding.settings import Search
from docmt.errors import DocmtError

Messages = list[dict[str, str]]  # each has a `role` and a `content`


class ChatRequest(NamedTuple):
    messages: Messages
    max_tokens: int  # of the reply


class Reply(NamedTuple):
    text: str
    truncated: bool = False
    refused: bool = False  # the server says so


class ChatModel(ABC):
    @abstractmethod
    def identity(self, search: Search) -> object:
        """What tells this model's replies from another's, as JSON."""

    @abstractmethod
    def reply(self, questions: Sequence[ChatRequest], search: Search) -> list[Reply]:
        """The likeliest reply to each question, token by token."""

    def fits(self, question: ChatRequest) -> bool:
        """Whether the model has room for the question and its reply."""
        return True

    def score(self, messages: Messages, replies: Sequence[str]) -> list[float]:
        """The log-probability, in nats, of each of these replies."""
        raise DocmtError("a served model translates, but gives no scores.")
