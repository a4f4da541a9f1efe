"""The document, as every stage passes it on."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Document:
    """Source sentences, and any number of translations that each have as many sentences."""

    id: str
    source: list[str]
    references: list[list[str]] = field(default_factory=list)
