"""What a run trains and validates on, from the stored ids."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from docmt.corpus.store import TokenStore
from docmt.errors import DocmtError
from docmt.models.base import Model, Reach
from docmt.models.batches import TranslationExamples, units_of
from docmt.training.data.augmentation import augment
from docmt.training.data.examples import Examples, PretrainingExamples
from docmt.training.data.mixing import ParallelStores, Shares, concatenate, join_pairs
from docmt.training.settings import Noise, Run
from docmt.training.start import Inputs

log = logging.getLogger(__name__)

HELD_OUT_SHARE, HELD_OUT_SUBDOCUMENTS = 0.05, 100  # pre-training validates on the smaller of the two


class TrainingData(NamedTuple):
    train: Examples
    dev: Examples
    digests: list[str]  # by which a resumed run recognises its data
    shares: Shares | None = None


def _pretraining(model: Model, store: TokenStore, noise: Noise, seed: int) -> tuple[Examples, Examples]:
    pieces, vocabulary = store.pieces(model.size.max_sentences), model.blueprint.source_vocabulary
    if len(pieces) < 2:
        raise DocmtError("pre-training needs at least two documents, since it validates on held-out ones.")
    count = min(HELD_OUT_SUBDOCUMENTS, max(1, int(HELD_OUT_SHARE * len(pieces))))
    held_out = np.random.default_rng(0).choice(len(pieces), count, replace=False)
    train = PretrainingExamples(
        store, np.delete(pieces, held_out, axis=0), noise, vocabulary, seed, model.in_source_frame
    )
    return train, PretrainingExamples(store, pieces[held_out], noise, vocabulary, 0, model.in_source_frame)


def _open_corpus(model: Model, folder: Path, side: str) -> ParallelStores:
    source, target = TokenStore.open(folder / side), TokenStore.open(folder / "target")
    if not len(source) or not np.array_equal(source.document_offsets, target.document_offsets):
        raise DocmtError(f"{folder}: the source and target are empty, or are not the same documents.")
    if cut := int((np.diff(source.sentence_offsets) > model.longest_source).sum()):
        log.warning("%s: %d source sentences are cut to %d pieces", folder, cut, model.longest_source)
    return source, target


def _examples(model: Model, corpora: list[ParallelStores], seed: int) -> TranslationExamples:
    source, target = map(concatenate, zip(*corpora, strict=True))
    return TranslationExamples(model, source, target, units_of(model, source), seed)


def _digests(*corpora: ParallelStores) -> list[str]:
    return [store.digest for corpus in corpora for store in corpus]


def open_data(
    model: Model, run: Run, inputs: Inputs, seed: int, has_begun: Callable[[list[str]], bool]
) -> TrainingData:
    """`has_begun` says whether this run has saved state for data with the given digests."""
    if run.noise:
        store = TokenStore.open(inputs.ids)
        return TrainingData(*_pretraining(model, store, run.noise, seed), [store.digest])
    for key, values in {"shares": run.shares, "context_weights": run.context_weights}.items():
        if values and len(values) != len(inputs.corpora):
            raise DocmtError(f"{key}: there are {len(values)}, for {len(inputs.corpora)} corpora.")
    *corpora, dev = (_open_corpus(model, inputs.ids / name, inputs.source_side) for name in (*inputs.corpora, "dev"))
    # Earlier releases joined no pairs, and a run that they began goes on as it was.
    if model.reach != Reach() and not has_begun(_digests(*corpora, dev)):
        corpora = join_pairs(corpora, run.schedule.join_pairs, seed)
    shares = Shares([len(source) for source, _ in corpora], run.shares) if run.shares else None
    weights = np.repeat(run.context_weights, [len(source) for source, _ in corpora]) if run.context_weights else None
    train = augment(_examples(model, corpora, seed), run.schedule, weights)
    return TrainingData(train, _examples(model, [dev], seed), _digests(*corpora, dev), shares)
