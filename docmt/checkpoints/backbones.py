"""Opening a model that a user names by a docmt folder, a transformers folder or a hub name."""

import shutil
from pathlib import Path

import torch

from docmt.checkpoints.tags import check_stored_tag
from docmt.errors import DocmtError
from docmt.files import atomic_folder, check_replaceable, read_record, write_record
from docmt.models.folder import MODEL, RUN, SOURCE_TEXT, TARGET_TEXT, TrainedModel, read_description
from docmt.nn.device import explain_memory
from docmt.text.base import Tokenizer
from docmt.text.languages import normalise_language
from docmt.text.moses_bpe import load_text_model
from docmt.text.published import PublishedTokenizer


def _is_published(name: str) -> bool:
    folder = Path(name).expanduser()
    ours = (folder / MODEL).exists() or (folder / RUN).exists()
    return not ours and ((folder / "config.json").exists() or not folder.is_dir())


def _check_languages(name: str, source: Tokenizer, target: Tokenizer, wanted: list[str | None]) -> None:
    for side, tokenizer, code in zip(("source", "target"), (source, target), wanted, strict=True):
        if code and normalise_language(code) != tokenizer.language:
            raise DocmtError(f"{name}: its {side} language is {tokenizer.language}, not {code}.")
        if code and isinstance(source, PublishedTokenizer) and isinstance(target, PublishedTokenizer):
            try:
                check_stored_tag(source.vocabulary, target.vocabulary, side, code)
            except DocmtError as error:
                raise DocmtError(f"{name}: {error}") from None


def open_model(
    name: str, device: torch.device, source: str | None, target: str | None, trusted_class: str | None = None
) -> TrainedModel:
    if not _is_published(name):
        trained = TrainedModel.load(Path(name).expanduser(), device, trusted_class)
        _check_languages(name, trained.source_text, trained.target_text, [source, target])
        return trained
    from docmt.checkpoints.converted import converted_once

    with explain_memory(f"The model does not fit on {device}."):
        trained = converted_once(name, source, target)
        trained.model.to(device)
    return trained


def open_text(name: str, side: str, source: str | None, target: str | None) -> Tokenizer:
    if not _is_published(name):
        return load_text_model(Path(name).expanduser(), side)
    trained = open_model(name, torch.device("cpu"), source, target)
    return trained.source_text if side == "source" else trained.target_text


def fetch_backbone(name: str, source: str, target: str, output: Path, prompt: str | None = None) -> None:
    """Write any such model as a docmt model folder, which later jobs read without a network."""
    check_replaceable(output, RUN)
    if (output / RUN).exists() and "imported_from" not in read_record(output / RUN, "run"):
        raise DocmtError(f"{output}: holds a trained model, which fetching would destroy. Choose another folder.")
    if _is_published(name):
        from docmt.checkpoints.translators import import_translator

        with explain_memory("The model does not fit in memory."):
            trained = import_translator(name, source, target, prompt)
        with atomic_folder(output, RUN) as folder:
            trained.save(folder)
            write_record(folder / RUN, "run", {"status": "finished", "model": trained.name, "imported_from": name})
        return
    origin = Path(name).expanduser()
    if prompt:
        raise DocmtError(f"{name}: a docmt model keeps the prompt that it was made with, so it takes no other.")
    if read_description(origin).get("encoder"):
        raise DocmtError(f"{name}: it has a published encoder, so it cannot be a backbone.")
    _check_languages(
        name, load_text_model(origin / SOURCE_TEXT), load_text_model(origin / TARGET_TEXT), [source, target]
    )
    with atomic_folder(output, RUN) as folder:
        hidden = shutil.ignore_patterns(".*")
        shutil.copytree(origin, folder, ignore=hidden, copy_function=shutil.copyfile, dirs_exist_ok=True)
