"""Making the few sentences that need their context count, in any corpus and language."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from docmt.corpus.store import TokenStore
from docmt.errors import DocmtError
from docmt.models.base import Model
from docmt.models.batches import Translation
from docmt.nn.rows import Batch
from docmt.text.symbols import MASK2
from docmt.training.settings import Schedule

SHORTEST_SPLIT = 12  # tokens on each side
LARGEST_GAIN = 2.0  # nats; beyond this, a gain is mostly a copied name or a misaligned line


@dataclass(frozen=True)
class Focused(Translation):
    """Word dropout (Fernandes et al. 2021) and split sentences (Lupo et al. 2022), drawn anew in each epoch."""

    word_dropout: float = 0.0
    split: float = 0.0

    def _pairs(self, index: int, epoch: int) -> list[tuple[list[int], list[int]]]:
        rng = np.random.default_rng((self.seed, epoch, index))
        source, target = self.source.sentence(index), self.target.sentence(index)
        source = np.where(rng.random(len(source)) < self.word_dropout, MASK2, source)
        parts = 2 if min(len(source), len(target)) >= SHORTEST_SPLIT and rng.random() < self.split else 1
        halves = zip(np.array_split(source, parts), np.array_split(target, parts), strict=True)
        return [(left.tolist(), right.tolist()) for left, right in halves]

    def batch(self, chosen: np.ndarray, epoch: int, device: torch.device) -> Batch:
        runs = [range(first, end) for first, end in self.units[chosen].tolist()]
        pieces = [[pair for index in run for pair in self._pairs(index, epoch)] for run in runs]
        source, target = (TokenStore.of([[pair[side] for pair in piece] for piece in pieces]) for side in (0, 1))
        whole = Translation(self.model, source, target, source.pieces(len(source)), self.seed)
        return whole.batch(np.arange(len(pieces)), epoch, device)


def with_focus(examples: Translation, schedule: Schedule) -> Translation:
    wanted = schedule.word_dropout or schedule.split_sentences or schedule.context_weight
    if wanted and type(examples.model).source_row is not Model.source_row:
        raise DocmtError(
            "word_dropout, split_sentences and context_weight do not work with a model that builds its own "
            "source rows, such as `bert`."
        )
    if not (schedule.word_dropout or schedule.split_sentences):
        return examples
    return Focused(**vars(examples), word_dropout=schedule.word_dropout, split=schedule.split_sentences)


@torch.no_grad()
def weigh_by_context(model: Model, batch: Batch, strength: float) -> Batch:
    """Weigh each label by what the model now gains from context. That takes two more forward passes."""
    if model.rows_stand_alone:
        return batch
    apart, training = np.arange(len(batch.source) + 1), model.training
    alone = replace(batch, source=batch.source.regroup(apart), target=batch.target.regroup(apart))
    model.eval()
    within, without = (model.output_layer.log_probabilities(model(each), batch.labels) for each in (batch, alone))
    model.train(training)
    torch.clear_autocast_cache()  # its copies of the weights would pass no gradient
    return replace(batch, weights=1 + strength * (within - without).clamp(0, LARGEST_GAIN))
