"""From stored ids to the batches that a model reads, for training and for scoring."""

from dataclasses import dataclass

import numpy as np
import torch

from docmt.corpus.store import TokenStore
from docmt.models.base import Model
from docmt.nn.rows import Batch


def units_of(model: Model, store: TokenStore) -> np.ndarray:
    """[U, 2] runs of sentences that a batch never splits: sub-documents, or single sentences."""
    return store.pieces(1 if model.rows_stand_alone else model.size.max_sentences)


def token_counts(store: TokenStore, units: np.ndarray) -> np.ndarray:
    """[U] the tokens in each unit, with one EOS for each sentence."""
    return np.diff(store.sentence_offsets[units] + units)[:, 0]


def cut(order: np.ndarray, sizes: np.ndarray, budget: float) -> list[np.ndarray]:
    """Split `order` into batches that hold `budget` tokens on average.

    Filling each only up to the budget would give document models fewer tokens an update than
    sentence models, so the same number of updates would train them less.
    """
    ordered = sizes[order]
    batch = (np.cumsum(ordered) - ordered / 2) // budget
    return np.split(order, np.flatnonzero(np.diff(batch)) + 1)


@dataclass(frozen=True)
class TranslationExamples:
    """Sentence pairs, in the units that the model reads."""

    model: Model
    source: TokenStore
    target: TokenStore
    units: np.ndarray
    seed: int = 0

    @property
    def sizes(self) -> np.ndarray:
        return token_counts(self.target, self.units)

    def batch(self, chosen: np.ndarray, epoch: int, device: torch.device) -> Batch:
        runs = [range(first, end) for first, end in self.units[chosen].tolist()]
        source = [[self.model.source_row(self.source, index) for index in run] for run in runs]
        target = [[self.model.target_row(self.target, index) for index in run] for run in runs]
        return Batch.pack(source, target, device, [(self.seed, epoch, index) for run in runs for index in run])

    def row_groups(self, chosen: np.ndarray, epoch: int) -> dict[str, np.ndarray]:
        """Masks of rows whose loss is also reported apart."""
        return {}
