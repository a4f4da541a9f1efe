"""One update's gradient, from one process or several."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

import numpy as np
import torch
import torch.distributed as distributed
from torch import Tensor, nn

from docmt.models.base import Model
from docmt.nn.device import autocast
from docmt.nn.fast.mixed_precision import MixedPrecisionWeights
from docmt.nn.rows import Batch
from docmt.training.context_weights import weigh_by_need
from docmt.training.data.examples import Examples
from docmt.training.data.prefetch import Prefetcher
from docmt.training.settings import Schedule


@dataclass(frozen=True)
class ProcessGroup:
    """The processes of one training job."""

    rank: int = 0
    size: int = 1

    @property
    def is_rank_zero(self) -> bool:
        return self.rank == 0

    def total(self, values: Tensor) -> Tensor:
        if self.size > 1:
            distributed.all_reduce(values)
        return values

    def wait(self) -> None:
        if self.size > 1:
            distributed.barrier()


@contextmanager
def join_process_group(device: torch.device) -> Iterator[tuple[ProcessGroup, torch.device]]:
    """The group that torchrun started, or this process alone."""
    if "TORCHELASTIC_RUN_ID" not in os.environ:
        if device.index is not None:
            torch.cuda.set_device(device)  # seeding goes to the current one
        yield ProcessGroup(), device
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    yield ProcessGroup(distributed.get_rank(), distributed.get_world_size()), device
    distributed.destroy_process_group()  # not after an error, when it could wait for the others forever


class _Loss(nn.Module):
    """The loss as a module, since DistributedDataParallel only wraps `forward`."""

    def __init__(self, model: Model, schedule: Schedule) -> None:
        super().__init__()
        self.model, self.schedule = model, schedule

    def forward(self, batch: Batch) -> Tensor:
        return self.model.loss(batch, self.schedule.label_smoothing)


class Gradients:
    """Runs the forward and backward passes of an update. Build a new one when the frozen parameters change."""

    def __init__(self, model: Model, schedule: Schedule, group: ProcessGroup) -> None:
        self.model, self.schedule, self.group = model, schedule, group
        self.autocast = autocast(model.device, schedule.precision)
        self.loss: nn.Module = _Loss(model, schedule)
        self.no_sync, self.weights = nullcontext, MixedPrecisionWeights()
        self.batches = Prefetcher(model.device)
        if group.size > 1:
            self.loss = nn.parallel.DistributedDataParallel(self.loss, find_unused_parameters=True)
            self.no_sync = self.loss.no_sync  # type: ignore[assignment]

    def _own_parts(self, units: np.ndarray, sizes: np.ndarray) -> list[np.ndarray]:
        """The units of each pass that this process makes."""
        count = self.schedule.accumulate * self.group.size
        share = (np.cumsum(sizes) - sizes / 2) * count // int(sizes.sum())
        parts = [units[share == part] for part in range(self.group.rank, count, self.group.size)]
        return [part for part in parts if len(part)]

    def prefetch(self, examples: Examples, units: np.ndarray, sizes: np.ndarray, epoch: int) -> None:
        """Start making the batches for a later call of `accumulate`."""
        for part in self._own_parts(units, sizes):
            self.batches.start(examples, part, epoch)

    def accumulate(self, examples: Examples, units: np.ndarray, sizes: np.ndarray, epoch: int) -> Tensor:
        """Add the gradient of the mean loss of `units`. Returns this process's part of the summed loss."""
        parts, tokens = self._own_parts(units, sizes), int(sizes.sum())
        # DDP averages over processes, and one without work must still join in, at no weight.
        idle = not parts
        parts = parts or [units[[sizes.argmin()]]]
        total = torch.zeros((), dtype=torch.float64, device=self.model.device)
        for part in parts:
            with nullcontext() if part is parts[-1] else self.no_sync():
                with self.autocast, self.weights.one_pass():
                    loss = self.loss(weigh_by_need(self.model, self.batches.take(examples, part, epoch)))
                loss = loss * 0 if idle else loss
                if loss.requires_grad:  # with the rest frozen, a batch may reach no new weight
                    (loss * (self.group.size / tokens)).backward()
            total += loss.detach()
        return total
