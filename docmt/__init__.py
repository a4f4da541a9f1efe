"""Document-level neural machine translation."""

from typing import TYPE_CHECKING, Any

from docmt.errors import DocmtError

if TYPE_CHECKING:
    from docmt.decoding.translator import Translator

__all__ = ["DocmtError", "Translator", "__version__"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # Imported on demand, so that building the DAG and `docmt --help` do not pay for torch.
    if name == "Translator":
        from docmt.decoding.translator import Translator

        return Translator
    raise AttributeError(f"module 'docmt' has no attribute {name!r}")
