"""What is measured at a validation, and which of two is the better."""

import math
from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
import torch

from docmt.models.base import Model
from docmt.models.batches import cut
from docmt.nn.device import autocast
from docmt.training.data.examples import Examples
from docmt.training.parallel import ProcessGroup
from docmt.training.settings import Schedule

if TYPE_CHECKING:
    from docmt.training.checkpoint_selection import CheckpointSelector


@torch.no_grad()
def dev_losses(model: Model, examples: Examples, schedule: Schedule, group: ProcessGroup) -> dict[str, float]:
    """In nats a target token, without label smoothing: `dev_loss`, and `dev_loss_<group>` for each group of rows."""
    model.eval()
    sizes = examples.sizes
    batches = cut(np.arange(len(sizes)), sizes, schedule.batch_tokens / schedule.accumulate / group.size)
    sums: dict[str, torch.Tensor] = defaultdict(lambda: torch.zeros(2, dtype=torch.float64, device=model.device))
    names = ["dev_loss", *(f"dev_loss_{name}" for name in examples.row_groups(batches[0], 0))]
    for units in batches[group.rank :: group.size]:
        batch = examples.batch(units, 0, model.device)
        with autocast(model.device, schedule.precision):
            losses = -model.token_scorer.log_probabilities(model(batch), batch.labels)
        masks = [np.ones(len(batch.target), bool), *examples.row_groups(units, 0).values()]
        for name, rows in zip(names, masks, strict=True):
            counted = batch.target.per_token(rows).double()
            sums[name] += torch.stack([(losses * counted).sum(), counted.sum()])
    totals = {name: group.total(sums[name]).tolist() for name in names}
    model.train()
    return {name: loss / tokens for name, (loss, tokens) in totals.items() if tokens}


def dev_numbers(
    model: Model, examples: Examples, schedule: Schedule, group: ProcessGroup, selector: "CheckpointSelector | None"
) -> dict[str, float]:
    """The losses and, if another measure chooses the checkpoint, that as `dev_score`."""
    numbers = dev_losses(model, examples, schedule, group)
    if selector and math.isfinite(numbers["dev_loss"]):
        numbers["dev_score"] = selector.measure(group)
    return numbers


def beats(new: dict[str, float], old: dict[str, float], selector: "CheckpointSelector | None") -> bool:
    """Whether the new checkpoint is the better. A small suite often gives a tie, which the loss then decides."""
    if selector and new.get("dev_score", old["dev_score"]) != old["dev_score"]:
        return (new["dev_score"] > old["dev_score"]) == selector.higher_is_better
    return new["dev_loss"] < old["dev_loss"]
