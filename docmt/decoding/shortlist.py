"""An output layer that computes few of its rows in full. It needs no corpus.

A copy of the layer with a third of its width guesses every logit, and only the best guesses are computed exactly.
Such a copy is worst at the rare tokens that a model copies from its source, so those are never guessed.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from docmt.decoding.beam import beam_search
from docmt.decoding.output import OutputLayer, top_entries
from docmt.decoding.settings import Search
from docmt.models.base import Candidates, Model
from docmt.nn.fast import processor
from docmt.nn.fast.incremental import History
from docmt.nn.fast.inference_weights import InferenceWeights, Matrix
from docmt.nn.rows import Rows, to_device
from docmt.text.symbols import EOS, SPECIAL_COUNT

WIDTH_SHARE = 5 / 16
SHORTLIST = 48  # tokens for each hypothesis
SMALLEST_TABLE = 2**23  # entries. With fewer, choosing the rows takes as long as computing them all
FITTED_ROWS = 4096  # the likeliest tokens, for which the copy is made most exact
SAMPLE_SENTENCES, SAMPLE_LENGTH = 96, 8
SHRINKAGE = 0.02  # keeps the covariance of a few states invertible


class _Recording(OutputLayer):
    def __init__(self, model: Model, weights: InferenceWeights) -> None:
        super().__init__(model, weights)
        self.states: list[Tensor] = []

    def __call__(self, states: Tensor, count: int, rows: np.ndarray, forced: np.ndarray) -> Candidates:
        self.states.append(states)
        return super().__call__(states, count, rows, forced)


def typical_states(model: Model, weights: InferenceWeights) -> Tensor:
    """The decoder's states as it translates random text. Ids follow Zipf's law, since common tokens come first."""
    low, high = math.log(SPECIAL_COUNT), math.log(model.blueprint.source_vocabulary)
    texts = np.exp(np.random.default_rng(0).uniform(low, high, (SAMPLE_SENTENCES, SAMPLE_LENGTH))).astype(np.int64)
    source = Rows.pack([[model.in_source_frame(text)] for text in texts], model.device)
    rows, limits = np.arange(len(texts)), np.full(len(texts), SAMPLE_LENGTH + 2)
    output = _Recording(model, weights)
    beam_search(model, model.encode(source), History(source), rows, limits, Search(beam=1), {}, output)
    return torch.cat(output.states)


class NarrowLayer(NamedTuple):
    """logits ≈ widen((states − mean) @ narrow)"""

    mean: Tensor
    narrow: Tensor
    widen: Matrix


def fit_narrow_layer(model: Model, weights: InferenceWeights, states: Tensor) -> NarrowLayer:
    """The low-rank layer with the least squared error on states like these, most of all for their likely tokens."""
    layer = model.token_scorer
    full = weights.output(layer.table, layer.bias)
    usage = torch.stack([full(part).float().softmax(1).sum(0) for part in states.split(256)]).sum(0)
    with torch.autocast("cpu", enabled=False):
        table, mean = layer.table.float(), states.float().mean(0)
        states, bias = states - mean, F.linear(mean, table, layer.bias)
        importance, common = usage[: len(table)].sqrt().topk(min(FITTED_ROWS, len(table)))
        moments = states.T @ states
        root = torch.linalg.cholesky(moments + SHRINKAGE * moments.diag().mean() * torch.eye(len(moments)))
        weighted = (table[common] * importance.sqrt()[:, None]) @ root
        basis = torch.linalg.eigh(weighted.T @ weighted).eigenvectors[:, -round(WIDTH_SHARE * len(root)) :]
        narrow, wide = torch.linalg.solve_triangular(root.T, basis, upper=True), table @ (root @ basis)
        # int8 rounds a row in even steps, so no channel may be far larger than the others.
        scale = wide.std(0).sqrt() / (states @ narrow).std(0).sqrt()
    return NarrowLayer(mean, narrow * scale, weights.padded(wide / scale, bias))


class Shortlist(OutputLayer):
    """Probabilities are shared out among a hypothesis's shortlist alone."""

    def __init__(self, model: Model, weights: InferenceWeights, guesser: NarrowLayer, source: Rows) -> None:
        super().__init__(model, weights)
        self._guesser = guesser
        index, real = source.spans.padded()
        self._own = np.where(real, np.concatenate(source.on_host())[index], EOS)  # [R, longest] source tokens
        self._lengths = source.spans.length

    def _likeliest(self, states: Tensor, rows: np.ndarray, forced: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
        table, bias, (mean, narrow, widen) = self.layer.table, self.layer.bias, self._guesser
        guesses = widen(((states - mean) @ narrow).float()).to(table.dtype)
        own = self._own[rows, : self._lengths[rows].max()]
        distinct, place = (to_device(part, states.device) for part in np.unique(own, return_inverse=True))
        exact = F.linear(states, table[distinct], None if bias is None else bias[distinct]).to(table.dtype)
        guesses.scatter_(1, distinct[place], exact.gather(1, place)).index_fill_(1, self._special, -math.inf)
        guessed, tokens = top_entries(guesses, max(count, SHORTLIST))
        logits = self.layer.logits_of(states, torch.cat([tokens.clamp(max=len(table) - 1), forced], 1))
        logits[:, :-1].masked_fill_(guessed.isinf() | (tokens >= len(table)), -math.inf)
        log_p = logits - logits[:, :-1].logsumexp(1, keepdim=True)
        best, place = log_p[:, :-1].topk(min(count, tokens.shape[1]))
        return best, tokens.gather(1, place), log_p[:, -1:]


def output_layer(model: Model, weights: InferenceWeights, source: Rows, fast: bool) -> OutputLayer:
    """A shortlist needs source tokens that are target tokens too. A GPU is quicker without one."""
    is_large = model.token_scorer.table.numel() >= SMALLEST_TABLE
    if not (fast and is_large and model.size.blocks.shared_embeddings and processor.kind(model.device) == "cpu"):
        return OutputLayer(model, weights)
    guesser = weights.kept(NarrowLayer, lambda: fit_narrow_layer(model, weights, typical_states(model, weights)))
    return Shortlist(model, weights, guesser, source)
