"""The table of models. Reading it imports no torch."""

import importlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from docmt.errors import DocmtError, suggest
from docmt.models import options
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
    module, _, attribute = MODELS.get(name, name).rpartition(".")
    if name not in MODELS and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # a file in the working folder needs no installing
    try:
        found = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, ValueError) as error:
        raise DocmtError(f"cannot import the model {name!r}: {error}") from None
    if not (isinstance(found, type) and issubclass(found, Model)):
        raise DocmtError(f"{name!r} is not a subclass of docmt.models.base.Model.")
    return found


def options_class(name: str) -> type[Settings]:
    return options.WITHOUT_TORCH.get(name) or model_class(name).Options
