"""The shape of a network. Imports no torch, since the config holds these."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from docmt.settings import Settings

# What two models must have in common for one to load the other's encoder.
TRANSFERRED = ("width", "heads", "ffn", "context_ffn", "encoder_layers", "norm", "rotary", "blocks")
# A sentence model has no parts that these keys describe, so a system that starts from one may choose them.
CONTEXT_KEYS = ("context_layers", "context_ffn", "context_merge", "context_input")
OPEN_KEYS = ("dropout", "max_sentences", *CONTEXT_KEYS)

Activation = Literal["relu", "gelu", "gelu_tanh", "silu"]


class Blocks(Settings):
    """Where published networks differ from the papers' Transformer, which the defaults describe."""

    rms_norm: bool = False
    norm_epsilon: PositiveFloat = 1e-5
    activation: Activation = "relu"
    gated: bool = False
    biases: bool = True
    head_width: PositiveInt | None = None  # None means width / heads
    # `fairseq` is sinusoidal too, with other frequencies and counted from 2.
    positions: Literal["sinusoidal", "fairseq", "learned", "relative"] = "sinusoidal"
    position_rows: PositiveInt = 32  # of a learned table, or buckets of relative distances
    farthest: PositiveInt = 128  # relative distances beyond this share a bucket
    embedding_scale: bool = True  # by √width
    embedding_norm: bool = False
    shared_embeddings: bool = False  # between source and target
    tied_output: bool = True
    output_bias: bool = False  # which is never trained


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
    max_sentences: PositiveInt = 30  # a longer document is cut into sub-documents
    # add: context is added to the sentence model's states, through a projection that starts at zero.
    # widen: that, and the sentence model's own heads may learn to look one sentence back.
    context_merge: Literal["gate", "add", "widen"] = "gate"
    context_input: Literal["embeddings", "encoder"] = "embeddings"  # what the context encoder starts from
    blocks: Blocks = Blocks()

    @property
    def head_width(self) -> int:
        return self.blocks.head_width or self.width // self.heads

    @property
    def attention_width(self) -> int:
        return self.heads * self.head_width

    @property
    def adds_context(self) -> bool:
        return self.context_merge != "gate"

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if not self.blocks.head_width and self.width % (2 * self.heads):
            raise ValueError(f"width ({self.width}) must be a multiple of twice the heads ({self.heads})")
        return self
