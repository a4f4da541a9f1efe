"""How to search. Imports no torch, since the config holds these."""

from typing import Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from docmt.settings import Settings


class Search(Settings):
    beam: PositiveInt = 5
    length_penalty: NonNegativeFloat = 0.6  # α in log p / ((5 + length) / 6)^α
    overlap: NonNegativeInt = 0  # sentences before a cut that the next piece is given as context
    context: NonNegativeInt = 0  # earlier sentences that guide a sentence model
    batch_sentences: PositiveInt = 96  # searched at once
    precision: Literal["auto", "bf16", "fp32", "int8"] = "auto"
    engine: Literal["docmt", "ctranslate2"] = "docmt"

    @property
    def needs_cpu(self) -> bool:
        return self.precision == "int8" or self.engine == "ctranslate2"
