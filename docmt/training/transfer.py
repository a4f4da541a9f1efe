"""Starting from another model's weights, with a report of what was and was not loaded."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from docmt.errors import DocmtError
from docmt.models.base import Model
from docmt.models.folder import WEIGHTS, Weights, read_description, read_tensors
from docmt.nn.size import TRANSFERRED


@dataclass(frozen=True)
class Transfer:
    origin: str  # pgc, pgc-decoder, start_from or bert
    loaded: list[str]
    new: list[str]
    unused: list[str]

    def __str__(self) -> str:
        counts = f"{len(self.loaded)} tensors loaded, {len(self.new)} new, {len(self.unused)} unused"
        return f"From {self.origin}: {counts}"


def copy_matching(model: Model, weights: Weights, origin: str, parts: tuple[str, ...] | None = None) -> Transfer:
    """Copy each tensor whose name the model also has, within these top-level `parts` if given."""
    own = dict(model.named_parameters())
    loaded = [name for name in own if name in weights and (parts is None or name.partition(".")[0] in parts)]
    if not loaded:
        raise DocmtError(f"{origin}: the checkpoint has no weights that {type(model).__name__} can use.")
    with torch.no_grad():
        for name in loaded:
            if weights[name].shape != own[name].shape:
                found, needed = tuple(weights[name].shape), tuple(own[name].shape)
                raise DocmtError(f"{origin}: {name} is {found} in the checkpoint, but {needed} in the model.")
            own[name].copy_(weights[name])
    return Transfer(origin, loaded, sorted(own.keys() - loaded), sorted(weights.keys() - loaded))


def without_overwritten(transfers: list[Transfer]) -> list[Transfer]:
    """A tensor that a later step loaded again counts as unused in the earlier one."""
    result = []
    for index, transfer in enumerate(transfers):
        later = {name for other in transfers[index + 1 :] for name in other.loaded} & set(transfer.loaded)
        loaded = [name for name in transfer.loaded if name not in later]
        result.append(replace(transfer, loaded=loaded, unused=sorted([*transfer.unused, *later])))
    return result


def _compatible_weights(folder: Path, model: Model, texts: dict[str, Any], sizes: tuple[str, ...]) -> Weights:
    description = read_description(folder)
    for side, text in texts.items():
        if description[f"{side}_digest"] != text.digest:
            raise DocmtError(f"{folder}: was trained with another {side} vocabulary, so it cannot be loaded.")
    for key in sizes:
        if (found := description["size"][key]) != (needed := getattr(model.size, key)):
            raise DocmtError(f"{folder}: has {key} {found}, but the model to train has {needed}.")
    return read_tensors(folder / WEIGHTS)


def load_pgc(model: Model, folder: Path, source_text: Any) -> Transfer:
    """The encoders of a pre-trained model. Layer k loads layer k; the decoder stays random."""
    weights = _compatible_weights(folder, model, {"source": source_text}, (*TRANSFERRED, "context_layers"))
    return copy_matching(model, weights, "pgc", model.pgc_parts)


def load_pgc_decoder(model: Model, folder: Path, source_text: Any, target_text: Any) -> Transfer:
    """The pre-trained decoder, with its embedding of each piece that both languages have."""
    weights = _compatible_weights(folder, model, {"source": source_text}, (*TRANSFERRED, "decoder_layers"))
    pretrained = {piece: row for row, piece in enumerate(source_text.pieces(range(len(source_text))))}
    table = model.target_embedding.weight.detach().clone()
    for row, piece in enumerate(target_text.pieces(range(len(target_text)))):
        if piece in pretrained:
            table[row] = weights["target_embedding.weight"][pretrained[piece]]
    weights["target_embedding.weight"] = table
    return copy_matching(model, weights, "pgc-decoder", ("decoder", "target_embedding"))


def load_translator(model: Model, folder: Path, source_text: Any, target_text: Any) -> Transfer:
    """Everything that a model trained on the same task has in common with this one."""
    texts = {"source": source_text, "target": target_text}
    weights = _compatible_weights(folder, model, texts, (*TRANSFERRED, "decoder_layers"))
    return copy_matching(model, weights, "start_from")


def load_bert(model: Model, folder: Path) -> Transfer:
    from transformers import BertForMaskedLM
    from transformers.utils import logging as library_log

    library_log.disable_progress_bar()
    checkpoint = BertForMaskedLM.from_pretrained(folder, local_files_only=True, use_safetensors=True)
    return copy_matching(model, checkpoint.state_dict(), "bert")
