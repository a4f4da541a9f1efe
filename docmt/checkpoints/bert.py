"""Copying a published BERT into a folder, so that training needs no network connection."""

import shutil
from pathlib import Path
from typing import Any

from docmt.checkpoints.files import CONFIG, load_tokenizer, read_json, read_weights
from docmt.checkpoints.hub import locate
from docmt.errors import DocmtError
from docmt.files import atomic_folder, check_replaceable, write_record
from docmt.text.wordpiece import SPECIALS, TOKENIZER, WordPieceTokenizer

MARKER = "fetched.json"


def _read_config(folder: Path) -> dict[str, Any]:
    config = read_json(folder / CONFIG)
    if config.get("model_type", "bert") != "bert":
        raise DocmtError(f"{folder / CONFIG}: not a BERT; its model type is {config['model_type']!r}.")
    return config


def _tokenizer(folder: Path) -> Any:
    tokenizer = load_tokenizer(folder, "BertTokenizer")
    settings = folder / "tokenizer_config.json"
    stated = (folder / TOKENIZER).exists() or (settings.exists() and "do_lower_case" in read_json(settings))
    words = (piece for piece in tokenizer.get_vocab() if piece.isalpha() and piece.isascii() and piece not in SPECIALS)
    if not stated and any(word != word.lower() for word in words):  # the library would assume lower case
        return load_tokenizer(folder, "BertTokenizer", do_lower_case=False)
    return tokenizer


def fetch_bert(name: str, output: Path) -> list[str]:
    """Returns the names of the masked-language-model weights that the checkpoint lacked."""
    check_replaceable(output, MARKER)
    import transformers

    from docmt.models.bert import load_masked_lm

    folder = locate(name, _read_config)
    transformers.set_seed(1)  # a missing output layer starts at random
    (model, missing), tokenizer = load_masked_lm(folder, _read_config(folder), read_weights(folder)), _tokenizer(folder)
    if encoder := [key for key in missing if key.startswith("bert.")]:
        raise DocmtError(f"{name}: not a BERT; it lacks {len(encoder)} weights, such as {encoder[0]}.")
    if len(tokenizer) > model.config.vocab_size:
        raise DocmtError(f"{name}: {len(tokenizer)} word pieces, but {model.config.vocab_size} embeddings.")
    with atomic_folder(output, MARKER) as partial:
        model.save_pretrained(partial)
        for weights in partial.glob("*.safetensors"):  # the library leaves them readable only by their owner
            shutil.copymode(partial / CONFIG, weights)
        tokenizer.save_pretrained(partial)
        WordPieceTokenizer("en", partial / TOKENIZER)  # refuses pieces without BERT's special symbols
        write_record(partial / MARKER, "bert", {"name": name, "initialised_at_random": missing})
    return missing
