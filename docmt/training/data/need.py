"""Which target tokens of a corpus need their context, guessed before there is a model that reads it.

A tiny network guesses each token from its source sentence and the two tokens before it. A second head may correct that
guess from the previous sentence pair. A token's need grows with the probability that the correction adds to it.
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from docmt.corpus.store import TokenStore, offsets_of
from docmt.nn.rows import Spans
from docmt.training.optimizer import Optimizer
from docmt.training.settings import Schedule

WIDTH = 96
READ, GUESSED = 4000, 200  # the commonest tokens of a side; all others count as one
OUTSIDE = 0  # the rank of a place before or after the sentence
UPDATES, EPOCHS, TOKENS, RATE = 800, 20, 2000, 1e-2  # training ends at whichever limit comes first
FEWEST_BATCHES = 8  # in an epoch, so that a small corpus gets enough updates
LARGEST_NEED = 100.0  # times the mean


class _RankedStore:
    """A store whose tokens are read as their ranks by frequency."""

    def __init__(self, store: TokenStore) -> None:
        self.store = store
        order = np.argsort(-np.bincount(store.tokens, minlength=1), kind="stable")
        self.ranks = (1 + np.argsort(order)).clip(max=READ)

    def read(self, sentences: np.ndarray, wanted: np.ndarray | bool = True) -> tuple[np.ndarray, np.ndarray]:
        """The ranks of these sentences end to end, and their offsets. One that is not wanted is empty."""
        start = self.store.sentence_offsets[sentences]
        spans = Spans(start, np.where(wanted, self.store.sentence_offsets[sentences + 1], start))
        return self.ranks[self.store.tokens[spans.indices()]], offsets_of(spans.length)


def _table(rows: int) -> nn.Parameter:
    return nn.Parameter(0.1 * torch.randn(rows, WIDTH))


def _ranks_at(ranks: np.ndarray, offsets: np.ndarray, row: np.ndarray, place: np.ndarray) -> np.ndarray:
    index = offsets[row] + place
    return np.append(ranks, OUTSIDE)[np.where((place >= 0) & (index < offsets[row + 1]), index, -1)]


class _Predictor(nn.Module):
    def __init__(self, source: TokenStore, target: TokenStore) -> None:
        super().__init__()
        self.source, self.target = _RankedStore(source), _RankedStore(target)
        self.follows = np.ones(len(source), bool)
        self.follows[source.document_offsets[:-1]] = False
        self.rows = 1 + int(max(self.source.ranks.max(), self.target.ranks.max()))
        self.bags = nn.ParameterDict({bag: _table(self.rows) for bag in ("source", "earlier_source", "earlier_target")})
        self.near = _table(5 * self.rows)  # the two target tokens before, and the three source tokens opposite
        self.opens = nn.Parameter(torch.zeros(2, WIDTH))  # marks a first sentence, or any context would be a gain
        self.alone, self.gate = nn.Linear(WIDTH, GUESSED + 1), nn.Linear(WIDTH, WIDTH)
        self.correction = nn.Linear(WIDTH, GUESSED + 1, bias=False)

    def _bag(self, name: str, ranks: np.ndarray, offsets: np.ndarray) -> Tensor:
        """[sentences, WIDTH] bag-of-words embeddings."""
        sums = F.embedding_bag(torch.from_numpy(ranks), self.bags[name], torch.from_numpy(offsets[:-1]), mode="sum")
        return sums / torch.from_numpy(np.diff(offsets)).clamp(min=1).sqrt()[:, None]

    def forward(self, sentences: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
        """For each target token: the logits without the previous pair, those with it, and the label."""
        source, (ranks, offsets) = self.source.read(sentences), self.target.read(sentences)
        row = np.repeat(np.arange(len(sentences)), np.diff(offsets))
        place, rows = np.arange(len(ranks)) - offsets[row], torch.from_numpy(row)
        opposite = place * np.diff(source[1])[row] // np.diff(offsets)[row]
        near = [_ranks_at(ranks, offsets, row, place - back) for back in (1, 2)]
        near += [_ranks_at(*source, row, opposite + shift) for shift in (-1, 0, 1)]
        index = torch.from_numpy(np.stack(near, 1) + self.rows * np.arange(len(near)))
        follows = self.follows[sentences]
        sentence = self._bag("source", *source) + self.opens[torch.from_numpy(follows).long()]
        hidden = (sentence.index_select(0, rows) + F.embedding_bag(index, self.near, mode="sum")).relu()
        context = self._bag("earlier_source", *self.source.read((sentences - 1).clip(0), follows))
        context = context + self._bag("earlier_target", *self.target.read((sentences - 1).clip(0), follows))
        alone = self.alone(hidden)
        moved = self.correction(self.gate(hidden.detach()).sigmoid() * context.index_select(0, rows))
        return alone, alone.detach() + moved, torch.from_numpy(ranks.clip(max=GUESSED))


def guess_need(source: TokenStore, target: TokenStore, seed: int) -> np.ndarray:
    """One number for each of `target.tokens`, with a mean of 1, or all 0 if no sentence follows another."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        predictor = _Predictor(source, target)
    optimizer, rng = Optimizer(predictor, Schedule(), ()), np.random.default_rng(seed)
    count = -(-len(target) * TOKENS // max(FEWEST_BATCHES * TOKENS, len(target.tokens)))
    updates = min(UPDATES, -(-EPOCHS * len(target) // count))
    for update in range(updates):
        alone, within, labels = predictor(rng.integers(len(target), size=count))
        (F.cross_entropy(alone, labels) + F.cross_entropy(within, labels)).backward()
        optimizer.step(RATE * (1 - update / updates), 0)
    need, offsets = np.zeros(len(target.tokens), np.float32), target.sentence_offsets
    with torch.no_grad():
        for first in range(0, len(target), count):
            end = min(first + count, len(target))
            *both, labels = predictor(np.arange(first, end))
            alone, within = (logits.softmax(-1).gather(1, labels[:, None])[:, 0] for logits in both)
            # Squared, or the slight gains of the many ordinary tokens would outweigh the few large ones.
            need[offsets[first] : offsets[end]] = ((within - alone).relu() * (labels < GUESSED)).square()
    if need.any():
        need.clip(max=LARGEST_NEED * need.mean(), out=need)
        need /= need.mean()
    return need
