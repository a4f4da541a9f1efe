"""Reading a transformers folder as data. Nothing in it is run."""

import json
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from docmt.errors import DocmtError
from docmt.models.folder import Weights, read_tensors

CONFIG = "config.json"
# In order of preference. Each may be cut into shards, which NAME.index.json then lists.
WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
VOCABULARY_FILES = ("tokenizer.json", "vocab.json", "vocab.txt", "spiece.model", "sentencepiece.bpe.model")
SMALL_FILES = (
    *VOCABULARY_FILES,
    *(CONFIG, "generation_config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("source.spm", "target.spm", "target_vocab.json"),
    *("chat_template.jinja", "merges.txt"),
)


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise DocmtError(f"{path}: not found, so {path.parent} is not a complete checkpoint.") from None
    except ValueError as error:
        raise DocmtError(f"{path}: damaged or cut off ({error}).") from None
    if not isinstance(content, dict):
        raise DocmtError(f"{path}: damaged, it holds no settings.")
    return content


def weight_files(folder: Path) -> list[Path]:
    for name in WEIGHT_FILES:
        if (folder / name).is_file():
            return [folder / name]
        if (index := folder / f"{name}.index.json").is_file():
            return sorted({folder / Path(shard).name for shard in read_json(index).get("weight_map", {}).values()})
    return []


def read_pickle(path: Path) -> Weights:
    try:
        weights = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, OSError):
        weights = None
    if not isinstance(weights, dict):
        raise DocmtError(f"{path}: missing, cut off, or a pickle that would run code.")
    return weights


def read_weights(folder: Path) -> Weights:
    if not (files := weight_files(folder)):
        raise DocmtError(f"{folder}: has no weights; expected {' or '.join(WEIGHT_FILES)}.")
    parts = (read_tensors(file) if file.suffix == ".safetensors" else read_pickle(file) for file in files)
    return {name: tensor for part in parts for name, tensor in part.items()}


def tokenizer_class(folder: Path, config: Mapping[str, Any]) -> str:
    """The name of the tokeniser class that the checkpoint asks for, or an empty string."""
    settings = read_json(path) if (path := folder / "tokenizer_config.json").exists() else {}
    return str(settings.get("tokenizer_class") or config.get("tokenizer_class") or "")


def load_tokenizer(folder: Path, class_name: str, **options: Any) -> Any:
    """Load a tokeniser of a class that we name. AutoTokenizer would let the checkpoint choose what code runs."""
    import transformers

    transformers.logging.set_verbosity_error()
    for name in SMALL_FILES:  # the library's message would not name the file
        if name.endswith(".json") and (folder / name).exists():
            read_json(folder / name)
    kind = getattr(transformers, class_name)
    expected = " or ".join(name for name in kind.vocab_files_names.values() if "config" not in name)
    if not any((folder / name).is_file() for name in VOCABULARY_FILES):
        raise DocmtError(f"{folder}: has no word pieces; expected {expected}.")
    try:
        return kind.from_pretrained(folder, local_files_only=True, **options)
    except Exception as error:  # three libraries raise here, and share no base class
        cause = str(error).strip().partition("\n")[0]
        raise DocmtError(f"{folder}: its word pieces ({expected}) are missing or damaged: {cause}") from None
