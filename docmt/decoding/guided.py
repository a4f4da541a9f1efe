"""Context for a sentence model, with no training.

Given a window of sentences as one text, such a model ranks words well, but it loses its place and repeats an
earlier sentence. So the sentence alone decides which tokens are plausible and when to stop, and the window only
shares the probability out among those.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from docmt.models.base import Candidates, Chooser, Memories, Model, Reach
from docmt.models.concat import Windows
from docmt.nn.fast.incremental import History, IncrementalState
from docmt.nn.fast.loss import OutputProjection
from docmt.nn.rows import Rows
from docmt.text.symbols import EOS

PLAUSIBLE = 0.02  # of the likeliest token's probability, for the sentence alone
TRUST = 0.8  # the window's weight in the geometric mean of the two probabilities
CANDIDATES = 8  # the likeliest tokens, among which the window may choose
LONGEST_WINDOW = 64  # source tokens. Past this, t5-small's BLEU falls, and soon it only repeats


def guide(alone: Candidates, windowed: Tensor) -> Candidates:
    """`windowed` has the window's logits for the first few candidates. Their total probability stays, as does EOS's."""
    count = windowed.shape[1]
    own, tokens = alone.log_p[:, :count], alone.tokens[:, :count]
    plausible = (own >= own[:, :1] + math.log(PLAUSIBLE)) & (tokens != EOS)
    mixed = own.lerp(windowed, TRUST).masked_fill(~plausible, -math.inf)
    mass = own.masked_fill(~plausible, -math.inf).logsumexp(1, keepdim=True)
    guided = torch.where(plausible, mixed.log_softmax(1) + mass, own)
    return Candidates(alone.tokens, torch.cat([guided, alone.log_p[:, count:]], 1))


class _Paired(IncrementalState):
    """The incremental state of the sentence alone, which advances that of the window with it."""

    def __init__(self, history: History, rows: np.ndarray, beam: int, window: IncrementalState, opening: int) -> None:
        super().__init__(history, rows, beam)
        self.window, self.opening = window, opening  # the window's prefix already holds the opening

    def advance(self, tokens: np.ndarray, parents: np.ndarray, live: np.ndarray) -> None:
        super().advance(tokens, parents, live)
        if self.step == self.opening:  # each row still has one hypothesis
            tokens = np.asarray(self.window.continues)[:, None]
        if self.step >= self.opening:
            self.window.advance(tokens, parents, live)

    def keep(self, remaining: np.ndarray) -> None:
        super().keep(remaining)
        self.window.keep(remaining)


class Guided(Model):
    """A sentence model with `sentences` of context. It shares that model's weights, and serves only the search."""

    def __init__(self, model: Model, sentences: int) -> None:
        nn.Module.__init__(self)
        self.model, self.windows = model, Windows(model, sentences, as_text=True, max_tokens=LONGEST_WINDOW)
        self.blueprint, self.target_embedding = model.blueprint, model.target_embedding
        self.size = model.size.model_copy(update={"max_sentences": max(model.size.max_sentences, 10 * sentences)})

    @property
    def token_scorer(self) -> OutputProjection:
        return self.model.token_scorer

    @property
    def reach(self) -> Reach:
        return Reach(before=self.windows.sentences, targets=self.windows.sentences)

    def translations_reread(self, source: Rows) -> np.ndarray:
        return self.windows.context(source)

    def encode(self, source: Rows) -> Memories:
        return {**self.model.encode(source), "window": self.model.encode(self.windows.of_source(source))["source"]}

    def begin(self, history: History, rows: np.ndarray, beam: int, memories: Memories) -> IncrementalState:
        window = self.windows.begin(history, rows, beam, {"source": memories["window"]})
        return window if window.continues is None else _Paired(history, rows, beam, window, len(self.windows.opening))

    def next_tokens(self, scope: IncrementalState, memories: Memories, output: Chooser, count: int) -> Candidates:
        states = self.model.decode(scope, memories)
        if not isinstance(scope, _Paired) or scope.step < scope.opening:
            return output(states, count)
        windowed = self.model.decode(scope.window, {"source": memories["window"]})
        alone = output(states, CANDIDATES + count)  # guiding may put all of the first ones behind the others
        return guide(alone, self.token_scorer.logits_of(windowed, alone.tokens[:, :CANDIDATES]))
