"""Starting from other models' weights, with a report of what was and was not loaded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import torch

from docmt.checkpoints import files
from docmt.errors import DocmtError
from docmt.models.base import Model, PublishedEncoderModel
from docmt.models.folder import Weights, read_description, read_size, read_weights
from docmt.nn.size import TRANSFERRED
from docmt.nn.widening import is_share, narrow_name
from docmt.text.base import Tokenizer


@dataclass(frozen=True)
class Transfer:
    """The names of the tensors that were loaded from one checkpoint, left as initialised, and not used."""

    origin: str  # a key of ROLES
    loaded: list[str]
    new: list[str]
    unused: list[str]

    def __str__(self) -> str:
        counts = f"{len(self.loaded)} tensors loaded, {len(self.new)} new, {len(self.unused)} unused"
        return f"From {self.origin}: {counts}"


def copy_matching(model: Model, weights: Weights, origin: str, parts: tuple[str, ...] | None = None) -> Transfer:
    """Copy each tensor whose name the model also has, within these top-level `parts` if given."""
    own = dict(model.named_parameters())
    found = {name: weights[stored] for name in own for stored in (narrow_name(name), name) if stored in weights}
    loaded = [name for name in own if name in found and (parts is None or name.partition(".")[0] in parts)]
    if not loaded:
        raise DocmtError(f"{origin}: the checkpoint has no weights that {type(model).__name__} can use.")
    with torch.no_grad():
        for name in loaded:
            if found[name].shape != own[name].shape:
                shape, needed = tuple(found[name].shape), tuple(own[name].shape)
                raise DocmtError(f"{origin}: {name} is {shape} in the checkpoint, but {needed} in the model.")
            own[name].copy_(found[name])
    return Transfer(origin, loaded, sorted(own.keys() - loaded), sorted(weights.keys() - loaded))


def without_overwritten(transfers: list[Transfer]) -> list[Transfer]:
    """A tensor that a later step loaded again counts as unused in the earlier one."""
    result = []
    for index, transfer in enumerate(transfers):
        later = {name for other in transfers[index + 1 :] for name in other.loaded} & set(transfer.loaded)
        loaded = [name for name in transfer.loaded if name not in later]
        result.append(replace(transfer, loaded=loaded, unused=sorted([*transfer.unused, *later])))
    return result


def _stored(folder: Path, model: Model, texts: Sequence[Tokenizer]) -> Weights:
    return read_weights(folder)


def _published_encoder(folder: Path, model: Model, texts: Sequence[Tokenizer]) -> Weights:
    assert isinstance(model, PublishedEncoderModel)
    return model.convert_encoder(folder, files.read_weights(folder))


def _without_shares(folder: Path, model: Model, texts: Sequence[Tokenizer]) -> Weights:
    """Leave out the shares of widened heads, which must start at zero and so read their own sentence alone."""
    return {name: tensor for name, tensor in read_weights(folder).items() if not is_share(name)}


def _with_common_subwords(folder: Path, model: Model, texts: Sequence[Tokenizer]) -> Weights:
    """A pre-trained decoder, with its embedding of each subword that both languages have."""
    weights, (source, target) = _stored(folder, model, texts), (text.pieces(range(len(text))) for text in texts)
    pretrained = {piece: row for row, piece in enumerate(source)}
    table = model.target_embedding.weight.detach().clone()
    for row, piece in enumerate(target):
        if piece in pretrained:
            table[row] = weights["target_embedding.weight"][pretrained[piece]]
    return weights | {"target_embedding.weight": table}


def _pgc_parts(model: Model) -> tuple[str, ...]:
    """The parts to load from PGC. A gate that adds context is not among them, since it must start at zero."""
    return tuple(part for part in model.pgc_parts if part != "gate" or not model.size.adds_context)


@dataclass(frozen=True)
class TransferRole:
    """Which `parts` a checkpoint gives a model, and the vocabularies (`sides`) and `sizes` that must be equal."""

    sides: tuple[str, ...] = ()
    sizes: tuple[str, ...] = ()
    parts: Callable[[Model], tuple[str, ...] | None] = lambda model: None
    read: Callable[[Path, Model, Sequence[Tokenizer]], Weights] = _stored


ROLES = {
    "backbone": TransferRole(("source",)),  # the model was built to fit it
    "backbone-source": TransferRole(("source",), parts=lambda model: ("source_embedding", "encoder", "decoder")),
    "encoder": TransferRole(read=_published_encoder),
    "pgc": TransferRole(("source",), (*TRANSFERRED, "context_layers", "context_input"), _pgc_parts, _without_shares),
    "pgc-decoder": TransferRole(
        ("source",),
        (*TRANSFERRED, "decoder_layers"),
        lambda model: ("decoder", "target_embedding"),
        _with_common_subwords,
    ),
    "start_from": TransferRole(("source", "target"), (*TRANSFERRED, "decoder_layers")),
}


class Origin(NamedTuple):
    """A checkpoint to load weights from."""

    role: str
    folder: Path

    def load(self, model: Model, *texts: Tokenizer) -> Transfer:
        """`texts` are the model's source and target text models."""
        role, folder = ROLES[self.role], self.folder
        for side, text in zip(role.sides, texts, strict=False):
            if read_description(folder)[f"{side}_digest"] != text.digest:
                raise DocmtError(f"{folder}: was trained with another {side} vocabulary, so it cannot be loaded.")
        for key in role.sizes:
            if (found := getattr(read_size(folder), key)) != (needed := getattr(model.size, key)):
                raise DocmtError(f"{folder}: has {key} {found}, but the model to train has {needed}.")
        return copy_matching(model, role.read(folder, model, texts), self.role, role.parts(model))
