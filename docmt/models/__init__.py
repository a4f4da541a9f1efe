"""The table of models. Reading it imports no torch."""

from typing import TYPE_CHECKING

from docmt.errors import DocmtError, suggest
from docmt.models import options
from docmt.plugins import import_class
from docmt.settings import Settings

if TYPE_CHECKING:
    from docmt.models.base import Model

MODELS = {
    "transformer": "docmt.models.transformer.Transformer",
    "doct": "docmt.models.doct.DocT",
    "han": "docmt.models.han.HAN",
    "san": "docmt.models.san.SAN",
    "mcn": "docmt.models.mcn.MCN",
    "pgc4nmt": "docmt.models.pgc4nmt.PGC4NMT",
    "concat": "docmt.models.concat.Concat",
    "gtransformer": "docmt.models.gtransformer.GTransformer",
    "bert": "docmt.models.bert.BertTranslator",
}


def model_class(name: str) -> "type[Model]":
    """A model by its name in the table, or by the dotted path of a class in the user's package."""
    from docmt.models.base import Model

    if name not in MODELS and "." not in name:
        raise DocmtError(f"unknown model {name!r}. {suggest(name, MODELS)} Or name a class: package.module.Class.")
    return import_class(MODELS.get(name, name), Model, "model")  # type: ignore[type-abstract]


def options_class(name: str) -> type[Settings]:
    return options.WITHOUT_TORCH.get(name) or model_class(name).Options


def has_published_encoder(name: str) -> bool:
    """Whether the model reads its source with the tokenizer and encoder of a checkpoint that the task names."""
    return issubclass(options_class(name), options.PublishedEncoderOptions)
