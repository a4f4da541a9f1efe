"""M2M100, and NLLB, which is the same network with another tokeniser."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from docmt.checkpoints import bart_layout
from docmt.checkpoints.family import CheckpointConfig, LanguageTokens, choose_tag
from docmt.checkpoints.files import load_tokenizer
from docmt.models.folder import Weights
from docmt.nn.size import Size

DEFAULTS = {"activation_function": "relu", "scale_embedding": True}

links = bart_layout.links


def size(config: CheckpointConfig, weights: Weights) -> Size:
    return bart_layout.size({**DEFAULTS, **config}, weights, "pre", positions="fairseq")


def sides(
    folder: Path, config: CheckpointConfig, source: str, target: str
) -> tuple[Any, LanguageTokens, LanguageTokens]:
    if (folder / "vocab.json").exists():
        tokenizer, splitter = load_tokenizer(folder, "M2M100Tokenizer"), folder / "sentencepiece.bpe.model"
        vocabulary, tags = tokenizer.encoder | tokenizer.lang_token_to_id, tokenizer.lang_code_to_token
    else:
        tokenizer, splitter = load_tokenizer(folder, "NllbTokenizer"), None
        vocabulary = tokenizer.get_vocab()
        tags = {tag: tag for tag in tokenizer.get_added_vocab() if re.fullmatch("[a-z]{3}_[A-Z][a-z]{3}", tag)}
    side = LanguageTokens(vocabulary, splitter, tags.values(), start=tokenizer.eos_token)
    return tokenizer, replace(side, before=[choose_tag(source, tags)]), replace(side, before=[choose_tag(target, tags)])
