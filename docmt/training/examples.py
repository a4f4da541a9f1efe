"""From stored ids to batches. All randomness is a function of the seed, the epoch and the unit."""

from dataclasses import dataclass

import numpy as np
import torch

from docmt.corpus.store import TokenStore
from docmt.models.base import Model
from docmt.nn.rows import Batch
from docmt.text.symbols import SPECIAL_COUNT
from docmt.training import pgc
from docmt.training.settings import Noise


def units_of(model: Model, store: TokenStore) -> np.ndarray:
    """[U, 2] runs of sentences that a batch never splits: pieces of documents, or single sentences."""
    return store.pieces(1 if model.rows_stand_alone else model.size.max_sentences)


def token_counts(store: TokenStore, units: np.ndarray) -> np.ndarray:
    """[U] with one EOS for each sentence."""
    return np.diff(store.sentence_offsets[units] + units)[:, 0]


def cut(order: np.ndarray, sizes: np.ndarray, budget: float) -> list[np.ndarray]:
    """Runs of `order` that hold `budget` tokens on average.

    Filling each only up to the budget would give document models fewer tokens an update than
    sentence models, and equal updates would not be equal training.
    """
    ordered = sizes[order]
    batch = (np.cumsum(ordered) - ordered / 2) // budget
    return np.split(order, np.flatnonzero(np.diff(batch)) + 1)


@dataclass(frozen=True)
class Translation:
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
        target = [[self.target.sentence(index) for index in run] for run in runs]
        return Batch.pack(source, target, device, [(self.seed, epoch, index) for run in runs for index in run])

    def row_groups(self, chosen: np.ndarray, epoch: int) -> dict[str, np.ndarray]:
        """Masks of rows whose loss is also reported apart."""
        return {}


class Pretraining:
    """PGC instances of monolingual documents, drawn anew in each epoch."""

    def __init__(self, store: TokenStore, units: np.ndarray, noise: Noise, vocabulary: int, seed: int) -> None:
        self.store, self.units, self.noise, self.seed = store, units, noise, seed
        self.ordinary = np.arange(SPECIAL_COUNT, vocabulary)

    @property
    def sizes(self) -> np.ndarray:
        return token_counts(self.store, self.units)

    def instance(self, unit: int, epoch: int) -> tuple[list[np.ndarray], list[np.ndarray], np.ndarray]:
        """Source rows, clean sentences, and which of them are gaps."""
        first, end = self.units[unit].tolist()
        rng = np.random.default_rng((self.seed, epoch, first))
        sentences = [self.store.sentence(index)[: pgc.LONGEST_SENTENCE] for index in range(first, end)]
        gaps = pgc.draw_gaps(len(sentences), self.noise.gap_ratio, rng)
        return pgc.input_rows(sentences, gaps, self.noise, self.ordinary, rng), sentences, gaps

    def batch(self, chosen: np.ndarray, epoch: int, device: torch.device) -> Batch:
        rows, sentences, _ = zip(*(self.instance(unit, epoch) for unit in chosen), strict=True)
        return Batch.pack(rows, sentences, device)

    def row_groups(self, chosen: np.ndarray, epoch: int) -> dict[str, np.ndarray]:
        instances = (self.instance(unit, epoch) for unit in chosen)
        kinds = np.concatenate([pgc.row_kinds(len(rows), gaps) for rows, _, gaps in instances])
        return {name: kinds == index for index, name in enumerate(pgc.ROW_KINDS)}


Examples = Translation | Pretraining


class Shuffled:
    """The updates of each epoch, as arrays of units."""

    def __init__(self, examples: Examples, budget: int, seed: int) -> None:
        self.sizes, self._budget, self._seed = examples.sizes, budget, seed
        self._epoch = -1
        self._updates: list[np.ndarray] = []

    def __getitem__(self, epoch: int) -> list[np.ndarray]:
        if epoch != self._epoch:
            order = np.random.default_rng((self._seed, epoch)).permutation(len(self.sizes))
            self._epoch, self._updates = epoch, cut(order, self.sizes, self._budget)
        return self._updates
