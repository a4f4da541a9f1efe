"""Log-probabilities of given translations, always in full precision: bf16 would flip close pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from docmt.corpus.store import TokenStore
from docmt.decoding.documents import Ids
from docmt.models.base import Model
from docmt.models.batches import Translation, cut, token_counts, units_of
from docmt.nn.device import explain_memory
from docmt.nn.rows import Batch, to_device

BATCH_TOKENS = 4096


@torch.inference_mode()
def _row_scores(model: Model, batch: Batch, rows: np.ndarray) -> list[np.ndarray]:
    spans = batch.target.spans[rows]
    index = to_device(spans.indices(), model.device)
    scores = model.output_layer.log_probabilities(model(batch)[index], batch.labels[index])
    return np.split(scores.double().cpu().numpy(), np.cumsum(spans.length)[:-1])


def _score(examples: Translation, wanted: np.ndarray) -> list[np.ndarray]:
    """The scores of each label of the sentences whose entry in the mask `wanted` is true."""
    sizes = token_counts(examples.source, examples.units) + examples.sizes
    scores = []
    for chosen in cut(np.arange(len(sizes)), sizes, BATCH_TOKENS) if len(sizes) else []:
        rows = np.flatnonzero(np.concatenate([wanted[first:end] for first, end in examples.units[chosen]]))
        with explain_memory("Score shorter sentences, or use a device with more memory."):
            scores += _row_scores(examples.model, examples.batch(chosen, 0, examples.model.device), rows)
    return scores


def totals(scores: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([labels.sum() for labels in scores])


def score_tokens(model: Model, sources: Sequence[Sequence[Ids]], targets: Sequence[Sequence[Ids]]) -> list[np.ndarray]:
    """For every target sentence, log p of each label, EOS included, with documents cut as in training."""
    source, target = TokenStore.of(sources), TokenStore.of(targets)
    return _score(Translation(model, source, target, units_of(model, source)), np.ones(len(source), bool))


def score_documents(model: Model, sources: Sequence[Sequence[Ids]], targets: Sequence[Sequence[Ids]]) -> np.ndarray:
    """log p of every target sentence."""
    return totals(score_tokens(model, sources, targets))


@dataclass(frozen=True)
class Question:
    """How likely is `targets[-1]` as the translation of the source sentence at that place?"""

    source: Sequence[Ids]  # the whole document
    targets: Sequence[Ids]  # up to and including the sentence to score


def score_questions(model: Model, questions: Sequence[Question]) -> np.ndarray:
    """The model is given the context that it can read, and no more is computed."""
    reach, size = model.reach, model.size.max_sentences
    sources, targets, places = [], [], []
    for question in questions:
        index = len(question.targets) - 1
        first = max(0, index - max(reach.before, reach.targets))
        end = min(len(question.source), index + reach.after + 1)
        if not model.rows_stand_alone and end - first > size:  # too long: keep the nearest sentences
            first = max(first, min(index - size // 2, end - size))
            end = first + size
        row = [question.targets[k] if k == index or (k < index and reach.targets) else [] for k in range(first, end)]
        sources.append(question.source[first:end])
        targets.append(row)
        places.append(index - first)
    source, target = TokenStore.of(sources), TokenStore.of(targets)
    scored = source.document_offsets[:-1] + np.array(places, np.int64)
    wanted = np.zeros(len(source), bool)
    wanted[scored] = True
    units = np.stack([scored, scored + 1], 1) if model.rows_stand_alone else source.pieces(size)
    return totals(_score(Translation(model, source, target, units), wanted))
