"""mBART. The 50-language models put a language's tag before the sentence, and the 25-language ones after it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from docmt.checkpoints import bart_layout
from docmt.checkpoints.family import CheckpointConfig, LanguageTokens, WeightMapping
from docmt.checkpoints.files import load_tokenizer, tokenizer_class
from docmt.checkpoints.tags import choose_tag
from docmt.models.folder import Weights
from docmt.nn.size import Size

DEFAULTS = {"activation_function": "gelu", "scale_embedding": False}


def size(config: CheckpointConfig, weights: Weights) -> Size:
    positions = {"positions": "learned", "position_rows": config.get("max_position_embeddings", 1024)}
    return bart_layout.size({**DEFAULTS, **config}, weights, "pre", embedding_norm=True, **positions)


def mappings(config: CheckpointConfig, size: Size) -> Iterator[WeightMapping]:
    yield from bart_layout.mappings(config, size)
    yield WeightMapping("output_bias", ("final_logits_bias",))


def tokens(
    folder: Path, config: CheckpointConfig, source: str, target: str
) -> tuple[Any, LanguageTokens, LanguageTokens]:
    has_fifty = "50" in tokenizer_class(folder, config)
    tokenizer = load_tokenizer(folder, "MBart50Tokenizer" if has_fifty else "MBartTokenizer")
    vocabulary, eos = tokenizer.get_vocab(), tokenizer.eos_token
    tags = [tag for tag in vocabulary if re.fullmatch("[a-z]{2}_[A-Z]{2}", tag)]
    side = LanguageTokens(vocabulary, tags=tags)
    source_tag, target_tag = choose_tag(source, tags, "source"), choose_tag(target, tags, "target")
    if has_fifty:
        return tokenizer, replace(side, before=[source_tag]), replace(side, before=[target_tag], start=eos)
    return tokenizer, replace(side, after=[source_tag]), replace(side, start=target_tag)
