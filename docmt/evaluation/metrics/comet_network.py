"""COMET's estimator, from its published files read as data.

The authors' package needs transformers 4 and NumPy 1, and lets a checkpoint's pickle run code.
"""

from collections.abc import Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import BaseModel, PositiveInt
from tokenizers import Tokenizer
from torch import Tensor, nn
from tqdm import tqdm

from docmt.checkpoints.files import CONFIG, read_json, read_pickle
from docmt.checkpoints.hub import locate_file
from docmt.errors import DocmtError
from docmt.evaluation.metrics.comet import SETTINGS, WEIGHTS
from docmt.files import file_digest
from docmt.nn.device import choose_device, explain_memory
from docmt.nn.sparsemax import sparsemax
from docmt.settings import read_yaml, validate

BATCH_TOKENS, BATCH_TRIPLES = 4096, 256
SentenceInContext = tuple[str, ...]  # a sentence, after its context


class Hyperparameters(BaseModel):
    """The keys of hparams.yaml that decide a score. Other kinds of COMET fail to validate."""

    class_identifier: Literal["regression_metric"]
    encoder_model: Literal["XLM-RoBERTa"]
    pretrained_model: str
    pool: Literal["avg"] = "avg"
    layer: Literal["mix"] = "mix"
    layer_transformation: Literal["softmax", "sparsemax"] = "softmax"
    layer_norm: bool = True
    hidden_sizes: list[PositiveInt]
    activations: Literal["Tanh"] = "Tanh"
    final_activation: Literal["Sigmoid"] | None = None


def locate_files(name: str) -> tuple[Hyperparameters, Path, Path, Path, Path]:
    """The hyperparameters, then their file, the encoder's config, its tokenizer and the weights, each downloaded.

    The weights come last, so that another kind of model is refused before a long download.
    """
    settings = locate_file(name, SETTINGS)
    hparams = validate(Hyperparameters, read_yaml(settings), f"{settings}: a kind of COMET that docmt cannot run")
    encoder = str(settings.parent) if (settings.parent / CONFIG).is_file() else hparams.pretrained_model
    config, pieces = locate_file(encoder, CONFIG), locate_file(encoder, "tokenizer.json")
    return hparams, settings, config, pieces, locate_file(name, WEIGHTS)


class _ScalarMix(nn.Module):
    """Learned weights for a sum of the encoder's layers."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.gamma = nn.Parameter(torch.ones(1))
        self.scalar_parameters = nn.ParameterList(torch.zeros(1) for _ in range(layers))


class Estimator(nn.Module):
    """XLM-R and a regression head. Submodules are named as in the checkpoint."""

    def __init__(self, hparams: Hyperparameters, config: Path, tokenizer: Tokenizer, digest: str) -> None:
        from transformers import XLMRobertaConfig, XLMRobertaModel

        super().__init__()
        self.hparams, self.tokenizer, self.digest = hparams, tokenizer, digest
        # The config's choice of an attention kernel could name code on the hub.
        shape = {key: value for key, value in read_json(config).items() if "implementation" not in key}
        self.shape: Any = XLMRobertaConfig(**shape)
        self.encoder = nn.ModuleDict({"model": XLMRobertaModel(self.shape, add_pooling_layer=False)})
        self.layerwise_attention = _ScalarMix(self.shape.num_hidden_layers + 1)
        widths, layers = [6 * self.shape.hidden_size, *hparams.hidden_sizes], list[nn.Module]()
        for before, after in pairwise(widths):
            layers += [nn.Linear(before, after), nn.Tanh(), nn.Identity()]  # the last stands for dropout
        layers += [nn.Linear(widths[-1], 1), nn.Sigmoid() if hparams.final_activation else nn.Identity()]
        self.estimator = nn.ModuleDict({"ff": nn.Sequential(*layers)})

    @classmethod
    def load(cls, name: str, device: str) -> "Estimator":
        hparams, settings, config, pieces, path = locate_files(name)
        try:
            tokenizer = Tokenizer.from_file(str(pieces))
        except Exception as error:  # the library has no class of its own
            raise DocmtError(f"{pieces}: damaged ({error}).") from None
        weights = read_pickle(path).get("state_dict")
        with torch.random.fork_rng(devices=[]):  # loading leaves the caller's random numbers alone
            network = cls(hparams, config, tokenizer, file_digest(path))
        with torch.no_grad():
            for key, parameter in network.named_parameters():
                tensor = weights.get(key) if isinstance(weights, dict) else None
                if not isinstance(tensor, Tensor) or tensor.shape != parameter.shape:
                    raise DocmtError(f"{path}: has no {key} that fits {settings} and {config}.")
                parameter.copy_(tensor)
        return network.float().to(choose_device(device)).eval()

    def _ids(self, window: SentenceInContext) -> tuple[list[int], int]:
        """The ids, and where the last sentence starts. What is too long loses its oldest context first."""
        start, end, room = self.shape.bos_token_id, self.shape.eos_token_id, self.shape.max_position_embeddings - 6
        *before, own = (self.tokenizer.encode(text, add_special_tokens=False).ids for text in window)
        own, context = own[:room], [token for ids in before for token in (*ids, end)]
        context = context[max(0, len(context) + len(own) - room) :]
        return [start, *context, *own, end], 1 + len(context)

    def _embed(self, rows: list[tuple[list[int], int]]) -> Tensor:
        """(rows, width): the mean over the first token and the last sentence, of a mixture of all layers."""
        gamma, sequences = self.layerwise_attention.gamma, [torch.tensor(ids) for ids, _ in rows]
        device = gamma.device
        ids = nn.utils.rnn.pad_sequence(sequences, batch_first=True, padding_value=self.shape.pad_token_id).to(device)
        lengths, starts = torch.tensor([(len(row), start) for row, start in rows], device=device).T[..., None]
        places = torch.arange(ids.shape[1], device=device)
        present = places < lengths
        layers = self.encoder["model"](ids, attention_mask=present.long(), output_hidden_states=True).hidden_states
        shares = torch.cat(list(self.layerwise_attention.scalar_parameters))
        shares = sparsemax(shares) if self.hparams.layer_transformation == "sparsemax" else shares.softmax(0)

        def mean(states: Tensor, chosen: Tensor) -> Tensor:
            return (states * chosen[..., None]).sum(1) / chosen.sum(1, keepdim=True)

        def normalised(states: Tensor) -> Tensor:
            """Layer normalisation over all of a sentence's tokens and features together."""
            centred = states - mean(states, present).mean(1)[:, None, None]
            return centred / (mean(centred**2, present).mean(1)[:, None, None] + 1e-12).sqrt()

        layers = map(normalised, layers) if self.hparams.layer_norm else layers
        mixture = gamma * sum(share * states for share, states in zip(shares, layers, strict=True))
        return mean(mixture, present & ((places == 0) | (places >= starts)))

    @torch.inference_mode()
    def estimate(
        self, triples: Sequence[tuple[SentenceInContext, SentenceInContext, SentenceInContext]]
    ) -> list[float]:
        """The score of each source, output and reference."""
        rows = {window: self._ids(window) for window in chain(*triples)}
        waiting, vectors = sorted(rows, key=lambda window: -len(rows[window][0])), dict[SentenceInContext, Tensor]()
        with explain_memory("Use a device with more memory."), tqdm(total=len(rows), desc="COMET", disable=None) as bar:
            while waiting:
                count = max(1, BATCH_TOKENS // len(rows[waiting[0]][0]))
                batch, waiting = waiting[:count], waiting[count:]
                vectors.update(zip(batch, self._embed([rows[window] for window in batch]), strict=True))
                bar.update(len(batch))
        scores = []
        for first in range(0, len(triples), BATCH_TRIPLES):
            sides = zip(*triples[first : first + BATCH_TRIPLES], strict=True)
            source, output, reference = (torch.stack([vectors[window] for window in side]) for side in sides)
            pairs = [part for other in (reference, source) for part in (output * other, (output - other).abs())]
            scores += self.estimator["ff"](torch.cat([output, reference, *pairs], 1)).flatten().tolist()
        return scores
