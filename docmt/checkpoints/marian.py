"""Marian, as Opus-MT publishes it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from langcodes.registry_parser import parse_registry

from docmt.checkpoints import bart_layout
from docmt.checkpoints.family import CheckpointConfig, LanguageTokens, WeightMapping
from docmt.checkpoints.files import load_tokenizer
from docmt.checkpoints.tags import choose_code, choose_tag
from docmt.errors import DocmtError
from docmt.models.folder import Weights
from docmt.nn.size import Size
from docmt.text.languages import parse_code

DEFAULTS = {"activation_function": "gelu", "scale_embedding": False}


def size(config: CheckpointConfig, weights: Weights) -> Size:
    shared = config.get("share_encoder_decoder_embeddings", True)
    return bart_layout.size({**DEFAULTS, **config}, weights, "post", shared_embeddings=shared)


def mappings(config: CheckpointConfig, size: Size) -> Iterator[WeightMapping]:
    yield from bart_layout.mappings(config, size)
    yield WeightMapping("output_bias", ("final_logits_bias",))


def _is_group(code: str) -> bool:
    """Whether a code stands for languages that it does not list, as `roa`, `mul` and `ROMANCE` do."""
    if code.isupper() or code == "mul" or parse_code(code) is None:
        return True
    return any(entry.get("Subtag") == code and entry.get("Scope") == "collection" for entry in parse_registry())


def _check_language(wanted: str, declared: str | None, side: str) -> None:
    codes = (declared or "").split("+")
    if not choose_code(wanted, codes, side) and not any(map(_is_group, codes)):
        raise DocmtError(f"its {side} language is {declared}, not {wanted}.")


def tokens(
    folder: Path, config: CheckpointConfig, source: str, target: str
) -> tuple[Any, LanguageTokens, LanguageTokens]:
    tokenizer = load_tokenizer(folder, "MarianTokenizer")
    tags = [piece for piece in tokenizer.encoder if re.fullmatch(">>.+<<", piece)]
    _check_language(source, tokenizer.source_lang, "source")
    if not tags:
        _check_language(target, tokenizer.target_lang, "target")
    before = [choose_tag(target, tags, "target")] if tags else []
    target_vocabulary = tokenizer.target_encoder if tokenizer.separate_vocabs else tokenizer.encoder
    return (
        tokenizer,
        LanguageTokens(tokenizer.encoder, folder / "source.spm", tags, before),
        LanguageTokens(target_vocabulary, folder / "target.spm", tags, start=tokenizer.pad_token),
    )
