"""Log-probabilities of given translations, always in full precision: bf16 would flip close pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch

from docmt.corpus.store import TokenStore
from docmt.decoding.batches import Ids
from docmt.models.base import Model
from docmt.models.batches import TranslationExamples, cut, token_counts, units_of
from docmt.nn.device import explain_memory
from docmt.nn.fast import processor
from docmt.nn.fast.inference_weights import inference
from docmt.nn.fast.loss import CHUNK
from docmt.nn.fast.shared_prefix import first_copies
from docmt.nn.rows import Batch, to_device, to_host

BATCH_TOKENS = 4096


def _row_scores(model: Model, batch: Batch, rows: np.ndarray, prefix_rows: np.ndarray) -> list[np.ndarray]:
    spans = batch.target.spans[rows]
    labels = batch.labels[to_device(spans.indices(), model.device)]
    # Where two rows share a prefix, one row of logits serves both.
    first = first_copies(batch.target.select(rows), np.searchsorted(rows, prefix_rows[rows]))
    distinct, place = np.unique(first, return_inverse=True)
    order, scores = np.argsort(place, kind="stable"), np.empty(len(place))
    with inference(model, "fp32") as packed:
        states = model.states_at(batch, rows, prefix_rows)[to_device(distinct, model.device)]
        layer, size = model.token_scorer, CHUNK[processor.kind(model.device)]
        output = packed.output(layer.table, layer.bias)
        for number, part in enumerate(states.split(size)):
            logits, asked = output(part), order[place[order] // size == number]
            log_p = torch.log_softmax(logits, -1, out=logits)
            found = log_p[to_device(place[asked] % size, model.device), labels[to_device(asked, model.device)]]
            scores[asked] = to_host(found)
    return np.split(scores, np.cumsum(spans.length)[:-1])


def _score(examples: TranslationExamples, wanted: np.ndarray, repeats: np.ndarray | None = None) -> list[np.ndarray]:
    """The scores of each label of the sentences whose entry in the mask `wanted` is true.

    A unit that `repeats` the one before it differs from it in its wanted target sentence alone.
    """
    sizes = token_counts(examples.source, examples.units) + examples.sizes
    repeats = np.zeros(len(sizes), bool) if repeats is None else repeats
    scores = []
    for chosen in cut(np.arange(len(sizes)), sizes, BATCH_TOKENS) if len(sizes) else []:
        rows = np.flatnonzero(np.concatenate([wanted[first:end] for first, end in examples.units[chosen]]))
        counts = np.diff(examples.units[chosen])[:, 0]
        prefix_rows = np.arange(counts.sum()) - np.repeat(counts * np.r_[False, repeats[chosen[1:]]], counts)
        with explain_memory("Score shorter sentences, or use a device with more memory."):
            scores += _row_scores(examples.model, examples.batch(chosen, 0, examples.model.device), rows, prefix_rows)
    return scores


def totals(scores: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([labels.sum() for labels in scores])


def score_tokens(model: Model, sources: Sequence[Sequence[Ids]], targets: Sequence[Sequence[Ids]]) -> list[np.ndarray]:
    """For every target sentence, log p of each label, EOS included, with documents cut as in training."""
    source, target = TokenStore.of(sources), TokenStore.of(targets)
    return _score(TranslationExamples(model, source, target, units_of(model, source)), np.ones(len(source), bool))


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
    cases = []
    for question in questions:
        index = len(question.targets) - 1
        first = max(0, index - max(reach.before, reach.targets))
        end = min(len(question.source), index + reach.after + 1)
        if not model.rows_stand_alone and end - first > size:  # too long: keep the nearest sentences
            first = max(first, min(index - size // 2, end - size))
            end = first + size
        row = [question.targets[k] if k == index or (k < index and reach.targets) else [] for k in range(first, end)]
        cases.append(([list(ids) for ids in question.source[first:end]], index - first, [list(ids) for ids in row]))
    if not cases:
        return np.zeros(0)
    # Sorting puts the candidates for one sentence side by side, with those that begin alike the nearest.
    order = sorted(range(len(cases)), key=cases.__getitem__)
    sources, places, targets = zip(*(cases[number] for number in order), strict=True)
    given = [(source, target[:place]) for source, place, target in zip(sources, places, targets, strict=True)]
    repeats = np.array([False, *(earlier == later for earlier, later in pairwise(given))])
    source, target = TokenStore.of(sources), TokenStore.of(targets)
    scored = source.document_offsets[:-1] + np.array(places, np.int64)
    wanted = np.zeros(len(source), bool)
    wanted[scored] = True
    units = np.stack([scored, scored + 1], 1) if model.rows_stand_alone else source.pieces(size)
    return totals(_score(TranslationExamples(model, source, target, units), wanted, repeats))[np.argsort(order)]
