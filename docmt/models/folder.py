"""A trained model as one self-contained folder: weights, settings and both tokenizers."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from docmt.errors import DocmtError
from docmt.files import file_digest, read_record, write_record
from docmt.models import MODELS, model_class
from docmt.models.base import Blueprint, Model
from docmt.nn.device import explain_memory
from docmt.nn.linear import without_initialising
from docmt.nn.size import Size
from docmt.settings import validate
from docmt.text.base import Tokenizer
from docmt.text.moses_bpe import load_text_model

RUN = "run.json"  # every folder has one, even that of a run which diverged
MODEL, WEIGHTS, SOURCE_TEXT, TARGET_TEXT = "model.json", "weights.safetensors", "source-text", "target-text"
PUBLISHED = "published"  # the config and tokeniser files of the checkpoint that the model comes from

Weights = dict[str, Tensor]


def weights_of(model: torch.nn.Module) -> Weights:
    """A copy on the host. A shared parameter appears once."""
    return {name: parameter.detach().to("cpu", copy=True) for name, parameter in model.named_parameters()}


def set_weights(model: torch.nn.Module, weights: Weights) -> None:
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            parameter.copy_(weights[name])


def read_tensors(path: Path) -> Weights:
    try:
        return load_file(path)
    except (SafetensorError, FileNotFoundError) as error:
        raise DocmtError(f"{path}: missing or damaged ({error}).") from None


def write_tensors(path: Path, tensors: Weights, metadata: dict[str, str] | None = None) -> None:
    try:
        save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, path, metadata)
    except SafetensorError as error:  # the library reports a full disk in its own way
        raise DocmtError(f"{path}: could not be written ({error}).") from None
    path.chmod(path.parent.stat().st_mode & 0o666)  # it would otherwise be private, whatever the umask


def has_diverged(folder: Path) -> bool:
    return read_record(folder / RUN, "run")["status"] == "diverged"


def read_description(folder: Path) -> dict[str, Any]:
    if (folder / RUN).exists() and has_diverged(folder):
        raise DocmtError(f"{folder}: its training diverged, so it holds no model.")
    return read_record(folder / MODEL, "model")


def read_weights(folder: Path) -> Weights:
    weights, expected = read_tensors(folder / WEIGHTS), read_description(folder).get("weights_digest")
    if expected:
        intact = file_digest(folder / WEIGHTS) == expected
    else:
        # Older folders have no checksum. The target embedding is last in the file and is never all zero,
        # so zeros at its end mean that the file was not written to the end.
        intact = "target_embedding.weight" not in weights or bool(weights["target_embedding.weight"][-1, -2:].any())
    if not intact:
        raise DocmtError(f"{folder / WEIGHTS}: damaged, its content is not what was saved.")
    return weights


def read_size(folder: Path) -> Size:
    """Keys that came after the folder was written take their defaults."""
    return validate(Size, read_description(folder).get("size"), str(folder / MODEL))


def read_published(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in sorted((folder / PUBLISHED).glob("*")) if file.is_file()}


def blueprint_for(size: Size, options: Any, source: Tokenizer, target: Tokenizer, encoder: dict[str, Any]) -> Blueprint:
    return Blueprint(size, options, len(source), len(target), encoder, source.frame, target.frame)


@dataclass(frozen=True)
class TrainedModel:
    """A network with the tokenizers of its two languages."""

    name: str
    model: Model
    source_text: Tokenizer
    target_text: Tokenizer
    published: dict[str, bytes] = field(default_factory=dict)  # what `docmt export` writes back

    def save(self, folder: Path) -> None:
        blueprint = self.model.blueprint
        description = {
            "model": self.name,
            "size": blueprint.size.model_dump(mode="json"),
            "options": blueprint.options.model_dump(mode="json"),
            "encoder": blueprint.encoder,
            "source_digest": self.source_text.digest,
            "target_digest": self.target_text.digest,
        }
        write_tensors(folder / WEIGHTS, weights_of(self.model))
        write_record(folder / MODEL, "model", description | {"weights_digest": file_digest(folder / WEIGHTS)})
        self.source_text.save(folder / SOURCE_TEXT)
        self.target_text.save(folder / TARGET_TEXT)
        for name, content in self.published.items():
            (folder / PUBLISHED).mkdir(exist_ok=True)
            (folder / PUBLISHED / name).write_bytes(content)

    @classmethod
    def load(
        cls, folder: Path, device: torch.device, trusted_class: str | None = None, mapped: bool = False
    ) -> "TrainedModel":
        """A folder never makes us import anything: a user's own class must be named by the caller.

        `mapped` weights are read from the file as they are needed, so nothing may overwrite it.
        """
        description, where = read_description(folder), str(folder / MODEL)
        if missing := {"model", "size", "options", "encoder"} - description.keys():
            raise DocmtError(f"{where}: damaged, it lacks {', '.join(sorted(missing))}.")
        name = str(description["model"])
        if name not in MODELS and trusted_class is None:
            raise DocmtError(
                f"{folder} needs the class {name!r}, which is not part of docmt. If you trust that code, "
                "name it with --model-class (model_class= in Python)."
            )
        kind = model_class(name if name in MODELS or trusted_class is None else trusted_class)
        with ThreadPoolExecutor(1) as pool:  # checking the weights takes as long as loading the tokenizers
            reading = pool.submit(read_weights, folder)
            source_text, target_text = (load_text_model(folder / side) for side in (SOURCE_TEXT, TARGET_TEXT))
        options = validate(kind.Options, description["options"], where)
        blueprint = blueprint_for(read_size(folder), options, source_text, target_text, description["encoder"])
        try:
            with torch.random.fork_rng(devices=[]), without_initialising():  # the caller's random numbers stay
                model = kind(blueprint)
        except (KeyError, TypeError, ValueError) as error:
            raise DocmtError(f"{where}: describes no model that can be built ({error!r}).") from None
        weights = reading.result()
        if {n: w.shape for n, w in weights.items()} != {n: p.shape for n, p in model.named_parameters()}:
            raise DocmtError(f"{folder / WEIGHTS}: not the weights of the model that {MODEL} describes.")
        for key, parameter in model.named_parameters():
            parameter.data = weights[key].to(parameter.dtype, copy=not mapped)
        with explain_memory(f"The model does not fit on {device}."):
            return cls(name, model.to(device).eval(), source_text, target_text, read_published(folder))
