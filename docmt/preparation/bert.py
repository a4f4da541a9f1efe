"""Copying a BERT checkpoint into a folder that training reads with no network."""

import shutil
from pathlib import Path
from typing import Any

from docmt.errors import DocmtError
from docmt.files import atomic_folder, check_replaceable, write_record
from docmt.text.wordpiece import TOKENIZER, WordPieceModel

MARKER = "fetched.json"


def _causes(error: BaseException | None) -> list[str]:
    return [type(error).__name__, *_causes(error.__cause__ or error.__context__)] if error else []


def _explain(name: str, part: str, error: Exception) -> DocmtError:
    causes = " ".join(_causes(error))
    if "Unpickling" in causes:
        return DocmtError(f"{name}: its weights file is damaged, or a pickle that would run code.")
    if not Path(name).is_dir():
        if any(cause in causes for cause in ("RepositoryNotFound", "GatedRepo", "HFValidation")):
            return DocmtError(f"{name}: neither a folder nor a model on the Hugging Face hub that you may read.")
        if any(cause in causes for cause in ("LocalEntryNotFound", "Offline", "Connect", "Timeout")):
            return DocmtError(
                f"{name}: not a folder, and the Hugging Face hub did not answer for it. Check the name. "
                "Without a network, run `docmt fetch-bert` elsewhere and set `bert` to a copy of its output."
            )
    return DocmtError(f"{name}: cannot read its {part}: {str(error).strip().partition(chr(10))[0]}")


def _load(name: str, part: str, loader: Any, **options: Any) -> Any:
    try:
        return loader(name, **options)
    except Exception as error:  # four libraries raise here, and share no base class
        raise _explain(name, part, error) from None


def fetch_bert(name: str, output: Path) -> list[str]:
    """Returns the names of the masked-language-model weights that the checkpoint lacked."""
    check_replaceable(output, MARKER)
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # BERT's own classes, never the Auto ones, so no code of the checkpoint's can be chosen.
    config, _ = _load(name, "config.json", transformers.BertConfig.get_config_dict)
    if not config:
        raise DocmtError(f"{name}: has no config.json, so it is no checkpoint of `transformers`.")
    if config.get("model_type", "bert") != "bert":
        raise DocmtError(f"{name}: not a BERT; its model type is {config['model_type']!r}.")
    tokenizer = _load(name, "word pieces", transformers.BertTokenizer.from_pretrained)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise DocmtError(f"{name}: has no word pieces; expected vocab.txt or {TOKENIZER}.")
    transformers.set_seed(1)  # a missing output layer starts at random
    options = {"weights_only": True, "output_loading_info": True, "dtype": "float32"}
    model, report = _load(name, "weights", transformers.BertForMaskedLM.from_pretrained, **options)
    missing = sorted(report["missing_keys"])
    if encoder := [key for key in missing if key.startswith("bert.")]:
        raise DocmtError(f"{name}: not a BERT; it lacks {len(encoder)} weights, such as {encoder[0]}.")
    if len(tokenizer) > model.config.vocab_size:
        raise DocmtError(f"{name}: {len(tokenizer)} word pieces, but {model.config.vocab_size} embeddings.")
    with atomic_folder(output, MARKER) as partial:
        model.save_pretrained(partial)
        for weights in partial.glob("*.safetensors"):  # the library leaves them readable only by their owner
            shutil.copymode(partial / "config.json", weights)
        tokenizer.save_pretrained(partial)
        WordPieceModel("en", partial / TOKENIZER)  # refuses pieces without BERT's special symbols
        write_record(partial / MARKER, "bert", {"name": name, "initialised_at_random": missing})
    return missing
