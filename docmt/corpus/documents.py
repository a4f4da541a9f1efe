"""A document: the unit that corpus readers yield and later stages take."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import Any

from docmt.errors import DocmtError


@dataclass(frozen=True)
class Document:
    """Source sentences, and any number of translations that each have as many sentences."""

    id: str
    source: list[str]
    references: list[list[str]] = field(default_factory=list)


def as_lists(documents: Iterable[Iterable[str]], name: str) -> list[list[str]]:
    """Check that a caller's argument is documents of sentences, and copy it into lists."""

    def items(value: Any) -> list[Any]:
        # A string would be translated letter by letter, a mapping by its keys, and a set in any order.
        try:
            found = None if isinstance(value, str | bytes | Mapping | Set) else iter(value)
        except TypeError:
            found = None
        if found is None:
            raise DocmtError(f"{name} must be a list of documents, each a list of sentences: [['One.', 'Two.']].")
        return list(found)

    lists = [items(document) for document in items(documents)]
    for number, document in enumerate(lists, 1):
        for place, sentence in enumerate(document, 1):
            if not isinstance(sentence, str):
                found = type(sentence).__name__
                raise DocmtError(f"{name} must be a list of documents of text: item {place} of {number} is {found}.")
    return lists
