"""From stored ids to batches. All randomness is a function of the seed, the epoch and the unit."""

from collections.abc import Callable

import numpy as np
import torch

from docmt.corpus.store import TokenStore
from docmt.models.batches import TranslationExamples, cut, token_counts
from docmt.nn.rows import Batch
from docmt.text.symbols import EOS, SPECIAL_COUNT
from docmt.training import pgc
from docmt.training.data.mixing import Mixture, Shares
from docmt.training.settings import Noise


class PretrainingExamples:
    """PGC instances of monolingual documents, drawn anew in each epoch."""

    def __init__(
        self,
        store: TokenStore,
        units: np.ndarray,
        noise: Noise,
        vocabulary: int,
        seed: int,
        framed: Callable[[np.ndarray], np.ndarray] = lambda row: np.append(row, EOS),
    ) -> None:
        self.framed = framed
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
        return Batch.pack([[self.framed(row[:-1]) for row in piece] for piece in rows], sentences, device)

    def row_groups(self, chosen: np.ndarray, epoch: int) -> dict[str, np.ndarray]:
        instances = (self.instance(unit, epoch) for unit in chosen)
        kinds = np.concatenate([pgc.row_kinds(len(rows), gaps) for rows, _, gaps in instances])
        return {name: kinds == index for index, name in enumerate(pgc.ROW_KINDS)}


Examples = TranslationExamples | PretrainingExamples


class Shuffled:
    """The batches of each epoch, in a seeded order. A batch is an array of indices into the examples' units."""

    def __init__(self, examples: Examples, budget: int, seed: int, shares: Shares | None = None) -> None:
        self.sizes, self._budget, self._seed = examples.sizes, budget, seed
        self._mixture = Mixture(shares, examples.units, self.sizes, budget, seed) if shares else None
        self._epoch = -1
        self._updates: list[np.ndarray] = []

    def __getitem__(self, epoch: int) -> list[np.ndarray]:
        if epoch != self._epoch:
            units = self._mixture.units(epoch) if self._mixture else np.arange(len(self.sizes))
            order = np.random.default_rng((self._seed, epoch)).permutation(units)
            self._epoch, self._updates = epoch, cut(order, self.sizes, self._budget)
        return self._updates
