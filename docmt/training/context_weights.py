"""Weighting each token's loss by how much its context changes its probability, under the model in training."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from docmt.models.base import Model
from docmt.nn.rows import Batch, to_device

# A token's need of context grows up to LARGEST_NEED, which it reaches when its probability changes by FULL_CHANGE.
LARGEST_NEED, FULL_CHANGE = 2.0, 0.2


@torch.no_grad()
def context_need(model: Model, batch: Batch, rows: np.ndarray) -> Tensor:
    """For the labels of `rows`. A fall counts as a rise does, so that a model that is misled is corrected."""
    labels = batch.labels[to_device(batch.target.spans[rows].indices(), model.device)]
    source, target = (side.select(rows).regroup(np.arange(len(rows) + 1)) for side in (batch.source, batch.target))
    was_training = model.training
    model.eval()
    both = model.states_at(batch, rows, np.arange(len(batch.source))), model(Batch(source, target, labels))
    model.train(was_training)
    within, alone = (model.token_scorer.log_probabilities(states, labels).exp() for states in both)
    return LARGEST_NEED * ((within - alone).abs() / FULL_CHANGE).clamp(max=1)


def weigh_by_need(model: Model, batch: Batch) -> Batch:
    """A label's weight is 1 − w + w · need, where w is its row's `context_weight`."""
    if batch.context_weight is None:
        return batch
    share = batch.target.per_token(batch.context_weight.astype(np.float32))
    need = torch.zeros_like(share)
    has_context = (batch.source.rank > 0) | bool(model.reach.after)
    if len(rows := np.flatnonzero(has_context & (batch.context_weight > 0))):
        need[to_device(batch.target.spans[rows].indices(), model.device)] = context_need(model, batch, rows).float()
    return replace(batch, weights=1 - share + share * need)
