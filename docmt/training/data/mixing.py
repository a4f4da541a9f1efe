"""Training on several corpora at once: their shares, and sentence pairs beside documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from docmt.corpus.store import TokenStore, offsets_of
from docmt.files import content_digest
from docmt.nn.rows import Spans

FEW_LONE_SENTENCES = 0.05  # a corpus with no more than this share is one of documents, of which some are short
COPIED_AT_ONCE = 100_000  # sentences
FEWEST_BATCHES = 20  # in an epoch, whose last batch is a short one

ParallelStores = tuple[TokenStore, TokenStore]  # source and target


def _document_lengths(corpus: ParallelStores) -> np.ndarray:
    return np.diff(corpus[0].document_offsets)


def _reordered(store: TokenStore, order: np.ndarray, document_lengths: np.ndarray) -> TokenStore:
    start, end = store.sentence_offsets[order], store.sentence_offsets[order + 1]
    parts = (slice(first, first + COPIED_AT_ONCE) for first in range(0, len(order), COPIED_AT_ONCE))
    tokens = np.concatenate([store.tokens[Spans(start[part], end[part]).indices()] for part in parts])
    digest = content_digest([store.digest, "joined"])
    return TokenStore(tokens, offsets_of(end - start), offsets_of(document_lengths), digest)


def _join_lone_sentences(corpus: ParallelStores, size: int, seed: int) -> ParallelStores:
    lengths = _document_lengths(corpus)
    is_lone = np.repeat(lengths == 1, lengths)
    if is_lone.mean() <= FEW_LONE_SENTENCES:
        return corpus
    lone = np.random.default_rng(seed).permutation(np.flatnonzero(is_lone))
    order = np.concatenate([np.flatnonzero(~is_lone), lone])
    lengths = np.concatenate([lengths[lengths > 1], np.bincount(np.arange(len(lone)) // size)])
    return _reordered(corpus[0], order, lengths), _reordered(corpus[1], order, lengths)


def join_pairs(corpora: Sequence[ParallelStores], size: int, seed: int) -> list[ParallelStores]:
    """Where there are documents too, join sentence pairs at random into documents of `size` sentences.

    Otherwise only the documents would have context. A model would take context as a sign of their domain and their
    noise, and would show both in every translation that has context.
    """
    if size == 1 or all(_document_lengths(corpus).max() == 1 for corpus in corpora):
        return list(corpora)
    return [_join_lone_sentences(corpus, size, seed) for corpus in corpora]


def concatenate(stores: Sequence[TokenStore]) -> TokenStore:
    if len(stores) == 1:
        return stores[0]
    return TokenStore(
        np.concatenate([store.tokens for store in stores]),
        offsets_of(np.concatenate([np.diff(store.sentence_offsets) for store in stores])),
        offsets_of(np.concatenate([np.diff(store.document_offsets) for store in stores])),
        content_digest([store.digest for store in stores]),
    )


@dataclass(frozen=True)
class Shares:
    """How much of the training each corpus gets, in a store that holds them one after the other."""

    sentences: Sequence[int]  # in each corpus
    weights: Sequence[float]  # its target tokens in training are in proportion to this


class Mixture:
    """Draws each epoch's units by the corpora's shares. No corpus repeats a unit before it has used them all.

    An epoch is as long as it takes to use one of the corpora up.
    """

    def __init__(self, shares: Shares, units: np.ndarray, sizes: np.ndarray, budget: int, seed: int) -> None:
        corpus_of_unit = np.searchsorted(np.cumsum(shares.sentences), units[:, 0], "right")
        self._members = [np.flatnonzero(corpus_of_unit == corpus) for corpus in range(len(shares.weights))]
        tokens = np.array([sizes[members].sum() for members in self._members])
        wanted = np.array(shares.weights) / sum(shares.weights)
        epoch_tokens = max((tokens / wanted).min(), FEWEST_BATCHES * budget)
        self._units_per_epoch = epoch_tokens * wanted / tokens * [len(members) for members in self._members]
        self._seed = seed
        self._pass_order = lru_cache(2 * len(self._members))(self._shuffle)

    def _shuffle(self, corpus: int, number: int) -> np.ndarray:
        return np.random.default_rng((self._seed, corpus, number)).permutation(self._members[corpus])

    def units(self, epoch: int) -> np.ndarray:
        """Each corpus is an endless series of shuffled passes, and an epoch takes the next stretch of each."""
        drawn = []
        for corpus, (members, count) in enumerate(zip(self._members, self._units_per_epoch, strict=True)):
            passes, places = np.divmod(np.arange(round(epoch * count), round((epoch + 1) * count)), len(members))
            drawn += [self._pass_order(corpus, number)[places[passes == number]] for number in np.unique(passes)]
        return np.concatenate(drawn)
