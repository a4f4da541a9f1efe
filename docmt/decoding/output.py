"""The output layer in the search: from T states to each one's likeliest tokens among V."""

import math

import numpy as np
import torch
from torch import Tensor

from docmt.models.base import Candidates, Model
from docmt.nn.fast import processor
from docmt.nn.fast.inference_weights import InferenceWeights
from docmt.nn.rows import to_device
from docmt.text.symbols import EOS, SPECIAL_COUNT, UNK

BLOCK = 64  # tokens that `top_entries` takes one maximum over
LOGITS_AT_ONCE = {"cpu": 2**24, "cuda": 2**31}
FREE = -1  # in place of a forced token


def top_entries(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`values.topk(count)`. Only the blocks with the highest maxima are searched, since a maximum is far quicker."""
    blocks, steps = values.shape[1] // BLOCK, torch.arange(BLOCK, device=values.device)
    maxima = values[:, : blocks * BLOCK].unflatten(1, (blocks, BLOCK)).amax(-1)
    chosen = maxima.topk(min(count, blocks), sorted=False).indices
    rest = blocks * BLOCK + steps[: values.shape[1] % BLOCK]
    index = torch.cat([(chosen[:, :, None] * BLOCK + steps).flatten(1), rest.expand(len(values), -1)], 1)
    best, place = values.gather(1, index).topk(min(count, index.shape[1]))
    return best, index.gather(1, place)


class OutputLayer:
    """Computes every token's probability. Special symbols are ruled out."""

    def __init__(self, model: Model, weights: InferenceWeights) -> None:
        self.layer, self.weights = model.token_scorer, weights
        allowed = [EOS, UNK] if model.blueprint.target_frame.writes_unknown else [EOS]
        self._special = to_device(np.setdiff1d(np.arange(SPECIAL_COUNT), allowed), model.device)
        self._at_once = max(BLOCK, LOGITS_AT_ONCE[processor.kind(model.device)] // len(self.layer.table))

    def _likeliest(self, states: Tensor, rows: np.ndarray, forced: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """The `count` best log-probabilities, their tokens, and the log-probability of the [T, 1] `forced` ones."""
        logits = self.weights.output(self.layer.table, self.layer.bias, len(states))(states).to(self.layer.table.dtype)
        log_p = torch.log_softmax(logits, -1, out=logits).index_fill_(1, self._special, -math.inf)
        return *top_entries(log_p, count), log_p.gather(1, forced)

    def __call__(self, states: Tensor, count: int, rows: np.ndarray, forced: np.ndarray) -> Candidates:
        """`rows` has the source row of each state. Where `forced` is not FREE, it is the only candidate."""
        parts, wanted = -(-len(states) // self._at_once), to_device(forced, states.device)[:, None]
        pieces = states.tensor_split(parts), np.array_split(rows, parts), wanted.clamp(min=0).tensor_split(parts)
        found = [self._likeliest(*piece, count) for piece in zip(*pieces, strict=True)]
        log_p, tokens, of_forced = map(torch.cat, zip(*found, strict=True))
        log_p.masked_fill_(tokens >= len(self.layer.table), -math.inf)  # the layer's padding
        if (forced != FREE).any():
            alone = torch.full_like(log_p, -math.inf)
            alone[:, :1] = of_forced.nan_to_num(nan=math.nan, neginf=-1e4)
            tokens, log_p = tokens.where(wanted == FREE, wanted), log_p.where(wanted == FREE, alone)
        return Candidates(tokens.clamp_(max=len(self.layer.table) - 1), log_p)
