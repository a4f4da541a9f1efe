"""What an adapter says about its family of translators, and the helpers that adapters share."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import langcodes

from docmt.errors import DocmtError
from docmt.models.folder import Weights
from docmt.nn.size import Activation, Size
from docmt.text.languages import normalise_language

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
    """ours = theirs[skip:] × scale. Of several tied names, a checkpoint need hold only one."""

    ours: str
    theirs: tuple[str, ...]
    scale: float = 1.0
    skip: int = 0


@dataclass(frozen=True)
class LanguageTokens:
    """One language's tokens. The frame is given in pieces."""

    vocabulary: Mapping[str, int]
    splitter: Path | None = None  # a SentencePiece model; None means the tokeniser's own definition
    tags: Collection[str] = ()  # of all languages
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)  # what follows a source's EOS
    start: str | None = None


class Family(Protocol):
    """An adapter is a module with these names."""

    def size(self, config: CheckpointConfig, weights: Weights) -> Size: ...

    def links(self, config: CheckpointConfig, size: Size) -> Iterator[WeightMapping]: ...

    def sides(
        self, folder: Path, config: CheckpointConfig, source: str, target: str
    ) -> tuple[Any, LanguageTokens, LanguageTokens]:
        """The library's tokeniser, and both sides of this language pair."""


def activation(name: str) -> Activation:
    if name not in ACTIVATIONS:
        raise ValueError(f"docmt has no activation {name!r}")
    return ACTIVATIONS[name]


def has_own_output(weights: Weights, *embeddings: str) -> bool:
    """By the weights, since the library's versions write the config's flag differently."""
    table = next((weights[name] for name in embeddings if name in weights), None)
    return "lm_head.weight" in weights and table is not None and not weights["lm_head.weight"].equal(table)


def language_of(code: str) -> str | None:
    try:
        return normalise_language(code)
    except DocmtError:
        return None


def closest_code(wanted: str, codes: Collection[str]) -> str | None:
    """`zh` and `zh-TW` choose `zho_Hans` and `zho_Hant`. mBART writes XX where it names no country."""
    language = normalise_language(wanted)
    names = {"no", "nb"} if language in ("no", "nb") else {language}  # checkpoints use either for Norwegian
    same = [code for code in sorted(codes) if language_of(code) in names]
    if wanted in same:
        return wanted
    return min(same, key=lambda code: langcodes.tag_distance(wanted, code.removesuffix("_XX")), default=None)


def choose_tag(wanted: str, tags: Mapping[str, str]) -> str:
    """`tags` maps the checkpoint's language codes to their pieces."""
    if code := closest_code(wanted, tags):
        return tags[code]
    raise DocmtError(f"has no language {wanted!r}. It has {', '.join(sorted(tags))}.")
