"""Marian, as Opus-MT publishes it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docmt.checkpoints import bart_layout
from docmt.checkpoints.family import (
    CheckpointConfig,
    LanguageTokens,
    WeightMapping,
    choose_tag,
    closest_code,
    language_of,
)
from docmt.checkpoints.files import load_tokenizer
from docmt.errors import DocmtError
from docmt.models.folder import Weights
from docmt.nn.size import Size

DEFAULTS = {"activation_function": "gelu", "scale_embedding": False}


def size(config: CheckpointConfig, weights: Weights) -> Size:
    shared = config.get("share_encoder_decoder_embeddings", True)
    return bart_layout.size({**DEFAULTS, **config}, weights, "post", shared_embeddings=shared)


def links(config: CheckpointConfig, size: Size) -> Iterator[WeightMapping]:
    yield from bart_layout.links(config, size)
    yield WeightMapping("output_bias", ("final_logits_bias",))


def _check_language(wanted: str, declared: str | None, side: str) -> None:
    """A model for a group of languages, such as `roa` or `ROMANCE`, does not say which they are."""
    codes = (declared or "").split("+")
    if all(len(language_of(code) or "") == 2 for code in codes) and not closest_code(wanted, codes):
        raise DocmtError(f"its {side} language is {declared}, not {wanted}.")


def sides(
    folder: Path, config: CheckpointConfig, source: str, target: str
) -> tuple[Any, LanguageTokens, LanguageTokens]:
    tokenizer = load_tokenizer(folder, "MarianTokenizer")
    tags = {match[1]: match[0] for match in map(re.compile(r">>(.+)<<").fullmatch, tokenizer.encoder) if match}
    _check_language(source, tokenizer.source_lang, "source")
    if not tags:
        _check_language(target, tokenizer.target_lang, "target")
    reading = LanguageTokens(
        tokenizer.encoder, folder / "source.spm", tags.values(), before=[choose_tag(target, tags)] if tags else []
    )
    vocabulary = tokenizer.target_encoder if tokenizer.separate_vocabs else tokenizer.encoder
    return (
        tokenizer,
        reading,
        LanguageTokens(vocabulary, folder / "target.spm", tags.values(), start=tokenizer.pad_token),
    )
