"""How text is prepared for a system and checked afterwards."""

from pathlib import Path
from typing import Literal

from docmt.settings import Settings

Formality = Literal["formal", "informal"]


class Handling(Settings):
    split_sentences: bool = True
    # As for a test set, whose scores should be the model's own: each segment reaches the system as it stands, and is
    # translated once. Only what the system cannot read at all is protected or split.
    as_given: bool = False
    glossary: Path | None = None
    consistent: bool = False  # a term that recurs in a document keeps one translation
    formality: Formality | None = None


AS_GIVEN = Handling(as_given=True)
