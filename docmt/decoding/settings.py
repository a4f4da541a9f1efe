"""How to search. Imports no torch, since the config holds these."""

from typing import Any, Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from docmt.settings import Settings


class Search(Settings):
    beam: PositiveInt = 5
    length_penalty: NonNegativeFloat = 0.6  # α in log p / ((5 + length) / 6)^α
    # Sentences before a cut that the next sub-document gets as context. `auto` is as many as the model reads.
    overlap: NonNegativeInt | Literal["auto"] = "auto"
    context: NonNegativeInt = 0  # earlier sentences that guide a sentence model
    batch_sentences: PositiveInt = 96  # searched at once
    precision: Literal["auto", "bf16", "fp32", "int8"] = "auto"
    engine: Literal["docmt", "ctranslate2"] = "docmt"
    fast: bool = False  # prune the beam, shortlist the output layer, and let `auto` be int8 where it can

    @property
    def needs_cpu(self) -> bool:
        return self.precision == "int8" or self.engine == "ctranslate2"

    def identity(self, reads_context: bool) -> dict[str, Any]:
        """The settings that tell one search's results from another's. The plain cut is the unmarked case."""
        settings = self.model_dump(mode="json", exclude_defaults=True, exclude={"overlap"})
        is_plain = self.overlap == 0 or (self.overlap == "auto" and not reads_context)
        return settings if is_plain else settings | {"overlap": self.overlap}


def usual_precision(fast: bool) -> Literal["auto", "fp32"]:
    """For a user's own text. Only in fp32 is a translation the same whatever else is in its batch."""
    return "auto" if fast else "fp32"
