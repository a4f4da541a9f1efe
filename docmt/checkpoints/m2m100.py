"""M2M100, and two models with its network: NLLB, which has another tokeniser, and SMALL-100."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from docmt.checkpoints import bart_layout
from docmt.checkpoints.family import CheckpointConfig, LanguageTokens
from docmt.checkpoints.files import load_tokenizer, tokenizer_class
from docmt.checkpoints.tags import choose_tag, tag_codes
from docmt.models.folder import Weights
from docmt.nn.size import Size

DEFAULTS = {"activation_function": "relu", "scale_embedding": True}

mappings = bart_layout.mappings


def size(config: CheckpointConfig, weights: Weights) -> Size:
    return bart_layout.size({**DEFAULTS, **config}, weights, "pre", positions="fairseq")


def is_small100(folder: Path, config: CheckpointConfig) -> bool:
    """SMALL-100 may name M2M100's tokeniser as its own, so it is also known by its shallow decoder."""
    depths = config.get("encoder_layers"), config.get("decoder_layers")
    is_named = "small100" in tokenizer_class(folder, config).lower()
    return (folder / "vocab.json").exists() and (is_named or depths == (12, 3))


def tokens(
    folder: Path, config: CheckpointConfig, source: str, target: str
) -> tuple[Any, LanguageTokens, LanguageTokens]:
    if (folder / "vocab.json").exists():
        tokenizer, splitter = load_tokenizer(folder, "M2M100Tokenizer"), folder / "sentencepiece.bpe.model"
        vocabulary, tags = tokenizer.encoder | tokenizer.lang_token_to_id, list(tokenizer.lang_token_to_id)
    else:
        tokenizer, splitter = load_tokenizer(folder, "NllbTokenizer"), None
        vocabulary = tokenizer.get_vocab()
        tags = list(tag_codes(tokenizer.get_added_vocab()).values())
    side = LanguageTokens(vocabulary, splitter, tags, start=tokenizer.eos_token)
    source_tag, target_tag = choose_tag(source, tags, "source"), choose_tag(target, tags, "target")
    if is_small100(folder, config):  # it reads the target's tag before the source, and writes none
        return tokenizer, replace(side, before=[target_tag]), side
    return tokenizer, replace(side, before=[source_tag]), replace(side, before=[target_tag])
