"""The interface of an adapter for one family of published translators, and the helpers that adapters share."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from docmt.models.folder import Weights
from docmt.nn.size import Activation, Size

CheckpointConfig = Mapping[str, Any]

ACTIVATIONS: dict[str, Activation] = {
    "relu": "relu",
    "gelu": "gelu",
    "gelu_new": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
    "silu": "silu",
    "swish": "silu",
}


class WeightMapping(NamedTuple):
    """How one of docmt's tensors is made from a checkpoint's: ours = theirs[skip:] × scale.

    `theirs` lists the names of tied tensors, of which a checkpoint need hold only one.
    """

    ours: str
    theirs: tuple[str, ...]
    scale: float = 1.0
    skip: int = 0


@dataclass(frozen=True)
class LanguageTokens:
    """One side's vocabulary, and the special tokens that the family puts around a sentence."""

    vocabulary: Mapping[str, int]
    splitter: Path | None = None  # a SentencePiece model; None means the tokeniser's own definition
    tags: Collection[str] = ()  # of every language that the model has
    before: list[str] = field(default_factory=list)  # a prompt or a tag
    after: list[str] = field(default_factory=list)  # what follows a source's EOS
    start: str | None = None  # the decoder's first input; None means padding


class Family(Protocol):
    """An adapter is a module with these functions."""

    def size(self, config: CheckpointConfig, weights: Weights) -> Size:
        """The architecture of the checkpoint, in docmt's terms."""

    def mappings(self, config: CheckpointConfig, size: Size) -> Iterator[WeightMapping]:
        """Where each of docmt's tensors is in the checkpoint. Export runs these backwards."""

    def tokens(
        self, folder: Path, config: CheckpointConfig, source: str, target: str
    ) -> tuple[Any, LanguageTokens, LanguageTokens]:
        """transformers' tokeniser, and the source's and target's tokens for this language pair."""


def activation(name: str) -> Activation:
    if name not in ACTIVATIONS:
        raise ValueError(f"docmt has no activation {name!r}")
    return ACTIVATIONS[name]


def has_own_output(weights: Weights, *embeddings: str) -> bool:
    """Whether the checkpoint holds an output layer that differs from its embedding."""
    table = next((weights[name] for name in embeddings if name in weights), None)
    return "lm_head.weight" in weights and table is not None and not weights["lm_head.weight"].equal(table)
