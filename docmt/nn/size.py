"""The shape of a network. Imports no torch, since the config holds these."""

from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from docmt.settings import Settings

# What two models must have in common for one to load the other's encoder.
TRANSFERRED = ("width", "heads", "ffn", "context_ffn", "encoder_layers", "norm", "rotary")


class Size(Settings):
    """The defaults are the PGC paper's."""

    width: PositiveInt = 512
    heads: PositiveInt = 8
    ffn: PositiveInt = 2048
    context_ffn: PositiveInt | None = None  # of the context encoder; None means `ffn`
    encoder_layers: PositiveInt = 6
    decoder_layers: PositiveInt = 6
    context_layers: PositiveInt = 4
    norm: Literal["post", "pre"] = "post"
    rotary: bool = False
    dropout: float = Field(default=0.1, ge=0, lt=1)
    max_sentences: PositiveInt = 30  # a longer document is cut into pieces

    @property
    def head_width(self) -> int:
        return self.width // self.heads

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError(f"width ({self.width}) must be a multiple of twice the heads ({self.heads})")
        return self
