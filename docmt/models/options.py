"""Options of the published models, apart from them so that a config is checked without torch.

A new model can simply define `Options` in its own file.
"""

from typing import Literal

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


class GTransformerOptions(Settings):
    global_layers: PositiveInt = 2
    max_tokens: PositiveInt = 512
    word_dropout: float = Field(default=0.0, ge=0, lt=1)


class BertOptions(Settings):
    pretrained: bool = True
    layers: PositiveInt | Literal["half", "all"] = "half"
    context: Literal["none", "previous", "document"] = "none"
    max_pieces: int = Field(default=512, ge=8)
    segments: bool = False
    reversed_positions: bool = False
    context_mask: bool = False
    mlm: bool = False

    def depth(self, available: int) -> int:
        """How many of a checkpoint's layers, from the bottom, the encoder has."""
        if isinstance(self.layers, str):
            return available if self.layers == "all" else max(1, available // 2)
        if self.layers > available:
            raise DocmtError(f"options.layers is {self.layers}, but the BERT checkpoint has only {available}.")
        return self.layers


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
