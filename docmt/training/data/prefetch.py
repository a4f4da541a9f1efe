"""Making the next batches in a thread, while this one launches the GPU's work."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import torch

from docmt.nn.rows import Batch
from docmt.training.data.examples import Examples

AHEAD_ON = ("cuda",)  # on a CPU the thread would only take time from the training


class Prefetcher:
    """A batch is a function of its units and epoch, so making it early changes no result."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._thread = ThreadPoolExecutor(1) if device.type in AHEAD_ON else None
        self._started: dict[tuple[int, bytes], Future[Batch]] = {}

    def _make(self, examples: Examples, units: np.ndarray, epoch: int) -> Batch:
        if self._device.type == "cuda":
            torch.cuda.set_device(self._device)  # each thread has its own current device
        return examples.batch(units, epoch, self._device)

    def start(self, examples: Examples, units: np.ndarray, epoch: int) -> None:
        if self._thread:
            self._started[epoch, units.tobytes()] = self._thread.submit(self._make, examples, units, epoch)

    def take(self, examples: Examples, units: np.ndarray, epoch: int) -> Batch:
        started = self._started.pop((epoch, units.tobytes()), None)
        return started.result() if started else self._make(examples, units, epoch)
