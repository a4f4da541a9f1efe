"""mBART. The 50-language models put a language's tag before the sentence, and the 25-language ones after it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from docmt.checkpoints import bart_layout
from docmt.checkpoints.family import CheckpointConfig, LanguageTokens, WeightMapping, choose_tag
from docmt.checkpoints.files import load_tokenizer, read_json
from docmt.models.folder import Weights
from docmt.nn.size import Size

DEFAULTS = {"activation_function": "gelu", "scale_embedding": False}


def size(config: CheckpointConfig, weights: Weights) -> Size:
    positions = {"positions": "learned", "position_rows": config.get("max_position_embeddings", 1024)}
    return bart_layout.size({**DEFAULTS, **config}, weights, "pre", embedding_norm=True, **positions)


def links(config: CheckpointConfig, size: Size) -> Iterator[WeightMapping]:
    yield from bart_layout.links(config, size)
    yield WeightMapping("output_bias", ("final_logits_bias",))


def sides(
    folder: Path, config: CheckpointConfig, source: str, target: str
) -> tuple[Any, LanguageTokens, LanguageTokens]:
    settings = read_json(path) if (path := folder / "tokenizer_config.json").exists() else {}
    fifty = "50" in str(settings.get("tokenizer_class") or config.get("tokenizer_class"))
    tokenizer = load_tokenizer(folder, "MBart50Tokenizer" if fifty else "MBartTokenizer")
    vocabulary, eos = tokenizer.get_vocab(), tokenizer.eos_token
    tags = {tag: tag for tag in vocabulary if re.fullmatch("[a-z]{2}_[A-Z]{2}", tag)}
    side, reads, writes = LanguageTokens(vocabulary, tags=tags), choose_tag(source, tags), choose_tag(target, tags)
    if fifty:
        return tokenizer, replace(side, before=[reads]), replace(side, before=[writes], start=eos)
    return tokenizer, replace(side, after=[reads]), replace(side, start=writes)
