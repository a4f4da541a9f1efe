"""BERT: an encoder alone. It is copied into a folder that training reads with no network."""

import shutil
from pathlib import Path
from typing import Any

from docmt.checkpoints.files import CONFIG, load_tokenizer, read_json, read_weights
from docmt.checkpoints.hub import locate
from docmt.errors import DocmtError
from docmt.files import atomic_folder, check_replaceable, write_record
from docmt.models.folder import Weights
from docmt.text.wordpiece import SPECIALS, TOKENIZER, WordPieceTokenizer

MARKER = "fetched.json"
# Only these plain numbers of a checkpoint's config are kept: other keys can make the library fetch code.
ARCHITECTURE = (
    "vocab_size",
    "hidden_size",
    "num_hidden_layers",
    "num_attention_heads",
    "intermediate_size",
    "hidden_act",
    "max_position_embeddings",
    "type_vocab_size",
    "layer_norm_eps",
    "initializer_range",
)


def _architecture(folder: Path) -> dict[str, Any]:
    config = read_json(folder / CONFIG)
    if config.get("model_type", "bert") != "bert":
        raise DocmtError(f"{folder / CONFIG}: not a BERT; its model type is {config['model_type']!r}.")
    return {key: config[key] for key in ARCHITECTURE if key in config}


def describe_checkpoint(folder: Path, pieces: Any) -> dict[str, Any]:
    """`Blueprint.encoder` for a fetched checkpoint and its word-piece text model."""
    symbols = {"cls": pieces.cls_id, "sep": pieces.sep_id, "mask": pieces.mask_id}
    return {**_architecture(folder), **symbols, "special": sorted(pieces.special_ids)}


def _load(folder: Path) -> tuple[Any, list[str]]:
    """The library's model, which knows the older names of weights, and those that the checkpoint lacks."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    config, weights = transformers.BertConfig(**_architecture(folder)), read_weights(folder)
    options: dict[str, Any] = {"config": config, "state_dict": weights, "output_loading_info": True, "dtype": "float32"}
    try:
        loaded: Any = transformers.BertForMaskedLM.from_pretrained(None, **options)
    except (RuntimeError, ValueError) as error:
        raise DocmtError(f"{folder}: its weights do not fit its {CONFIG} ({error}).") from None
    return loaded[0], sorted(loaded[1]["missing_keys"])


def read_encoder(folder: Path) -> Weights:
    return _load(folder)[0].state_dict()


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

    folder = locate(name, _architecture)
    transformers.set_seed(1)  # a missing output layer starts at random
    (model, missing), tokenizer = _load(folder), _tokenizer(folder)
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
