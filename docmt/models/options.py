"""Options of the built-in models. They are kept here so that a config can be checked without importing torch.

A new model can simply define `Options` in its own file.
"""

from typing import ClassVar, Literal

from pydantic import Field, PositiveInt

from docmt.errors import DocmtError
from docmt.settings import Settings


class NoOptions(Settings):
    pass


class FormOptions(Settings):
    # two-encoder: with the PGC paper's context encoder. original: as the model's authors built it.
    form: Literal["two-encoder", "original"] = "two-encoder"


class ContextEncoderOptions(FormOptions):
    keep_global: bool = False  # keep PGC's global sub-layer in the context encoder


class DocTOptions(ContextEncoderOptions):
    sentences: PositiveInt = 2


class HANOptions(ContextEncoderOptions):
    variant: Literal["encoder", "decoder", "joint"] = "joint"
    sentences: PositiveInt | Literal["all"] | None = None  # None: all, or 3 in the original form


class SANOptions(ContextEncoderOptions):
    context: Literal["offline", "online"] = "offline"
    words: Literal["softmax", "sparsemax"] = "softmax"


class ConcatOptions(Settings):
    sentences: PositiveInt = 3
    context_loss: float = Field(default=0.1, ge=0)
    join: Literal["symbols", "text"] | None = None  # None: text on a published translator, else symbols
    max_tokens: PositiveInt | None = None  # of a window's source. Earlier sentences that do not fit are left out


class GTransformerOptions(Settings):
    global_layers: PositiveInt = 2
    max_tokens: PositiveInt = 512
    word_dropout: float = Field(default=0.0, ge=0, lt=1)


class PublishedEncoderOptions(Settings):
    """Options of a model whose encoder and source tokenizer come from a published checkpoint."""

    baseline_system: ClassVar[str]  # the built-in system that such models are tested against
    pretrained: bool = True  # false keeps the checkpoint's shape and tokenizer, and starts from random weights

    @property
    def is_baseline(self) -> bool:
        """Whether the model reads one sentence and starts from random weights."""
        return not self.pretrained

    def depth(self, available: int) -> int:
        """How many of a checkpoint's layers, from the bottom, the encoder has."""
        return available


class BertOptions(PublishedEncoderOptions):
    baseline_system = "nobert"

    layers: PositiveInt | Literal["half", "all"] = "half"
    context: Literal["none", "previous", "document"] = "none"
    max_pieces: int = Field(default=512, ge=8)
    segments: bool = False
    reversed_positions: bool = False
    context_mask: bool = False
    mlm: bool = False

    @property
    def is_baseline(self) -> bool:
        return super().is_baseline and self.context == "none"

    def depth(self, available: int) -> int:
        if isinstance(self.layers, str):
            return available if self.layers == "all" else max(1, available // 2)
        if self.layers > available:
            raise DocmtError(f"options.layers is {self.layers}, but the BERT checkpoint has only {available}.")
        return self.layers


# Only a short cut: a model that is not listed is imported to get its `Options`.
WITHOUT_TORCH: dict[str, type[Settings]] = {
    "transformer": NoOptions,
    "doct": DocTOptions,
    "han": HANOptions,
    "san": SANOptions,
    "mcn": FormOptions,
    "pgc4nmt": NoOptions,
    "concat": ConcatOptions,
    "gtransformer": GTransformerOptions,
    "bert": BertOptions,
}
