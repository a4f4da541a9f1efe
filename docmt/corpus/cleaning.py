"""The filter that drops unusable training sentences. Dev and test sets are never filtered."""

from collections.abc import Sequence

from pydantic import Field

from docmt.settings import Settings

REASONS = ("empty", "overlong", "length_ratio")


class Cleaning(Settings):
    max_words: int = Field(default=200, ge=1)
    max_characters: int = Field(default=2000, ge=1)  # a single very long word would pass `max_words`
    max_ratio: float = Field(default=9.0, ge=1)

    def reason_to_drop(self, sides: Sequence[Sequence[str]]) -> str | None:
        """`sides` holds the words of a sentence and, if there is one, of its translation."""
        shorter, longer = min(map(len, sides)), max(map(len, sides))
        if shorter == 0:
            return "empty"
        if longer > self.max_words or max(map(len, map("".join, sides))) > self.max_characters:
            return "overlong"
        return "length_ratio" if longer > self.max_ratio * shorter else None
