"""Document-level neural machine translation."""

import importlib
from typing import TYPE_CHECKING, Any

from docmt.errors import DocmtError

if TYPE_CHECKING:
    from docmt.api import compare, load_scores, read_corpus, score
    from docmt.corpus.documents import Document
    from docmt.evaluation.metrics.base import Metric
    from docmt.translation.translator import Translator

__all__ = [
    "DocmtError",
    "Document",
    "Metric",
    "Translator",
    "__version__",
    "compare",
    "load_scores",
    "read_corpus",
    "score",
]
__version__ = "0.1.0"

_MODULES = {"Document": "corpus.documents", "Metric": "evaluation.metrics.base", "Translator": "translation.translator"}


def __getattr__(name: str) -> Any:
    # Imported on demand, so that building the DAG and `docmt --help` do not pay for torch.
    if name in __all__:
        return getattr(importlib.import_module(f"docmt.{_MODULES.get(name, 'api')}"), name)
    raise AttributeError(f"module 'docmt' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
