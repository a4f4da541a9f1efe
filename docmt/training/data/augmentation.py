"""Making the few sentences that need their context count, in any corpus and language."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from docmt.corpus.store import TokenStore, offsets_of
from docmt.errors import DocmtError
from docmt.models.base import Model
from docmt.models.batches import TranslationExamples, token_counts
from docmt.nn.rows import Batch
from docmt.text.symbols import MASK2
from docmt.training.data.need import guess_need
from docmt.training.settings import Schedule

SHORTEST_SPLIT = 12  # tokens on each side
WINDOW_CONTEXT = 2  # a sampled sentence comes with one to this many before it

Pair = tuple[np.ndarray, np.ndarray]  # source and target


@dataclass(frozen=True)
class AugmentedExamples(TranslationExamples):
    """Examples with word dropout (Fernandes et al. 2021), split sentences (Lupo et al. 2022) and weighted tokens.

    The noise is drawn anew in each epoch.
    """

    word_dropout: float = 0.0
    split: float = 0.0
    context_weight: np.ndarray | None = None  # of each sentence

    def _rows(self, index: int, epoch: int) -> list[Pair]:
        rng = np.random.default_rng((self.seed, epoch, index))
        source, target = self.source.sentence(index), self.target.sentence(index)
        source = np.where(rng.random(len(source)) < self.word_dropout, MASK2, source)
        parts = 2 if min(len(source), len(target)) >= SHORTEST_SPLIT and rng.random() < self.split else 1
        return list(zip(*(np.array_split(each, parts) for each in (source, target)), strict=True))

    def batch(self, chosen: np.ndarray, epoch: int, device: torch.device) -> Batch:
        runs = [range(first, end) for first, end in self.units[chosen].tolist()]
        pieces = [[row for index in run for row in self._rows(index, epoch)] for run in runs]
        source, target = (TokenStore.of([[row[side].tolist() for row in piece] for piece in pieces]) for side in (0, 1))
        whole = TranslationExamples(self.model, source, target, source.pieces(len(source)), self.seed)
        batch = whole.batch(np.arange(len(pieces)), epoch, device)
        if self.context_weight is None:
            return batch
        return replace(batch, context_weight=self.context_weight[self.units[chosen, 0]][batch.source.document])


def sample_windows(examples: TranslationExamples, need: np.ndarray, share: float) -> np.ndarray:
    """[W, 2] short runs that end in a sentence drawn by its need, and that make up `share` of an epoch."""
    target, rng = examples.target, np.random.default_rng(examples.seed)
    by_sentence = np.diff(np.append(0, need.cumsum(dtype=np.float64))[target.sentence_offsets])
    # The need is taken per token, or long sentences would be drawn for their length alone.
    density = (by_sentence + 1e-12) / (np.diff(target.sentence_offsets) + 1)
    odds = share / (1 - share)
    last = rng.choice(len(target), int(odds * len(target)) + 1, p=density / density.sum())
    start = target.document_offsets[np.searchsorted(target.document_offsets, last, "right") - 1]
    context = rng.integers(1, WINDOW_CONTEXT + 1, len(last)).clip(max=examples.model.size.max_sentences - 1)
    windows = np.stack([np.maximum(start, last - context), last + 1], 1)
    return windows[offsets_of(token_counts(target, windows))[:-1] < odds * examples.sizes.sum()]


def augment(
    examples: TranslationExamples, schedule: Schedule, context_weight: np.ndarray | None = None
) -> TranslationExamples:
    """The examples with the schedule's noise, weights and sampling. A model that reads no context gets none.

    `context_weight` has a value for each sentence, in place of the schedule's.
    """
    model = examples.model
    if model.rows_stand_alone or type(model).source_row is not Model.source_row:
        return examples
    if context_weight is None and schedule.context_weight:
        context_weight = np.full(len(examples.source), schedule.context_weight)
    has_documents = np.diff(examples.source.document_offsets).max() > 1
    if (context_weight is not None or schedule.context_sampling) and not has_documents:
        raise DocmtError("no training sentence follows another in its document, so there is no context to learn.")
    if schedule.context_sampling:
        need = guess_need(examples.source, examples.target, examples.seed)
        windows = sample_windows(examples, need, schedule.context_sampling)
        examples = replace(examples, units=np.concatenate([examples.units, windows]))
    if not (schedule.word_dropout or schedule.split_sentences) and context_weight is None:
        return examples
    settings = schedule.word_dropout, schedule.split_sentences, context_weight
    return AugmentedExamples(model, examples.source, examples.target, examples.units, examples.seed, *settings)
