"""The model that a run starts with: its network, its text models and the weights that it loads."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import torch

from docmt.checkpoints.files import CONFIG, read_json
from docmt.errors import DocmtError
from docmt.models import model_class
from docmt.models.base import Model, PublishedEncoderModel
from docmt.models.folder import (
    TrainedModel,
    blueprint_for,
    read_description,
    read_published,
    read_size,
)
from docmt.nn.size import CONTEXT_KEYS, OPEN_KEYS, Size
from docmt.nn.widening import narrow_name
from docmt.settings import validate
from docmt.text.moses_bpe import load_text_model
from docmt.training.settings import Run, ValidationSettings
from docmt.training.transfer import Origin, Transfer, without_overwritten

EMBEDDINGS = ("*_embedding.weight", "output_table")


@dataclass(frozen=True)
class Inputs:
    """The folders that a training job reads."""

    ids: Path  # pre-training: one store. Translation: {train,dev}/{source,target,wordpiece}
    source_text: Path | None = None  # a backbone brings its own
    target_text: Path | None = None
    pretrained: Path | None = None
    start_from: Path | None = None
    encoder: Path | None = None  # a published encoder, for a model that has one
    backbone: Path | None = None
    judging: ValidationSettings = ValidationSettings()  # noqa: RUF009
    corpora: Sequence[str] = ("train",)  # the folders under `ids` to train a translator on

    @property
    def source_side(self) -> str:
        return "wordpiece" if self.encoder else "source"

    @property
    def models(self) -> list[Path]:
        """The docmt model folders among these."""
        return [folder for folder in (self.backbone, self.pretrained, self.start_from) if folder]

    def origins(self, subject: TrainedModel, decoder: bool) -> list[Origin]:
        """The checkpoints to load, in order. `start_from` comes last, so that its encoder still fits its decoder."""
        # Pre-training writes the source language, whose ids a backbone's target side may not have.
        fits = subject.source_text is not subject.target_text or subject.model.size.blocks.shared_embeddings
        folders = {
            "backbone" if fits else "backbone-source": self.backbone,
            "encoder": self.encoder if getattr(subject.model.options, "pretrained", False) else None,
            "pgc": self.pretrained,
            "pgc-decoder": self.pretrained if decoder else None,
            "start_from": self.start_from,
        }
        return [Origin(role, folder) for role, folder in folders.items() if folder]


def _size_on(backbone: Path, own: Size) -> Size:
    """The backbone's size, with the run's values for the keys that the backbone leaves open."""
    is_sentence_network = read_description(backbone)["model"] in ("transformer", "concat")
    keys = [key for key in OPEN_KEYS if is_sentence_network or key not in CONTEXT_KEYS]
    return read_size(backbone).model_copy(update={key: getattr(own, key) for key in keys})


def build_model(run: Run, inputs: Inputs, seed: int) -> TrainedModel:
    source, target, size, published = inputs.source_text, inputs.target_text, run.size, {}
    kind, description = model_class(run.model), {}
    if issubclass(kind, PublishedEncoderModel) != bool(inputs.encoder):
        raise DocmtError(f"the model `{run.model}` {'takes no' if inputs.encoder else 'needs'} --encoder.")
    if inputs.backbone:
        if target or inputs.encoder:
            raise DocmtError("--backbone brings the target's text model and the encoder, so give no others.")
        source, target = source or inputs.backbone, None if run.noise else inputs.backbone
        size, published = _size_on(inputs.backbone, size), {} if run.noise else read_published(inputs.backbone)
    if source is None:
        raise DocmtError("give --source-text or --backbone.")
    if (run.noise is None) == (target is None):
        raise DocmtError("give --target-text to train a translator, or the setting `noise` to pre-train.")
    source_text = load_text_model(source)
    target_text = load_text_model(target, "target") if target else source_text
    if inputs.encoder and issubclass(kind, PublishedEncoderModel):
        description = kind.describe_encoder(read_json(inputs.encoder / CONFIG), source_text)
    options = validate(kind.Options, run.options, "options")
    torch.manual_seed(seed)
    model = kind(blueprint_for(size, options, source_text, target_text, description))
    return TrainedModel(run.model, model, source_text, target_text, published)


def load_weights(subject: TrainedModel, inputs: Inputs, decoder: bool) -> list[Transfer]:
    texts = subject.source_text, subject.target_text
    return without_overwritten([origin.load(subject.model, *texts) for origin in inputs.origins(subject, decoder)])


def frozen_names(transfers: list[Transfer], freeze: str) -> set[str]:
    """The weights that are frozen in the first stage of fine-tuning.

    A loaded gate is not, since it must adapt to a new decoder. Nor is a widened attention, which must learn context.
    """
    chosen = [transfer for transfer in transfers if freeze == "loaded" or transfer.origin == "pgc"]
    loaded = {name for transfer in chosen for name in transfer.loaded}
    return {name for name in loaded if not name.startswith("gate.") and narrow_name(name) == name}


def backbone_names(model: Model, transfers: list[Transfer]) -> set[str]:
    """The weights that the backbone has, even if a later origin replaced them."""
    new = next((transfer.new for transfer in transfers if transfer.origin.startswith("backbone")), None)
    return set() if new is None else {name for name, _ in model.named_parameters()}.difference(new)


def fixed_names(run: Run, loaded: set[str], backbone: set[str]) -> set[str]:
    """The weights that no stage trains. Pre-training keeps a backbone's encoder, so that it can still translate."""
    patterns = [] if run.schedule.train_embeddings else EMBEDDINGS
    fixed = {name for name in loaded if any(fnmatch(name, pattern) for pattern in patterns)}
    kept = {name for name in backbone if not name.startswith("decoder.") and narrow_name(name) == name}
    return fixed | kept if run.noise else fixed
