"""Concatenation (Tiedemann and Scherrer 2017): the sentence model on a window of sentences.

Joined by symbols, sentences keep their special symbols, so the separator is EOS in the source and BOS in the decoder's
input. The current sentence starts at position 0 on both sides, and its context has negative positions. A model
that had to count separators instead would often translate the wrong sentence of the window.

Joined as text, the window is one long sentence, which a published translator can read without any training.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from docmt.corpus.store import offsets_of
from docmt.models.base import Memories, Model, Reach
from docmt.models.options import ConcatOptions
from docmt.models.transformer import Transformer
from docmt.nn.fast.incremental import History, IncrementalState, Prefix
from docmt.nn.fast.shared_prefix import decode_shared_prefixes
from docmt.nn.keys import TeacherForcing
from docmt.nn.rows import ALL, Batch, Rows, Spans, to_device
from docmt.text.symbols import BOS

# Source tokens of sentences joined as one text. Published translators have 512 positions, and the target needs room.
LONGEST_JOINED = 256


class Windows:
    """Puts up to `sentences` earlier sentences before each one, with the special symbols that the model expects.

    A window takes only as many as fit into `max_tokens` of source text, so a long sentence stands alone.
    """

    def __init__(self, model: Model, sentences: int, as_text: bool | None, max_tokens: int | None) -> None:
        self.model, self.sentences = model, sentences
        self.frame, self.opening = model.blueprint.source_frame, model.blueprint.target_frame.before
        self.as_text = model.blueprint.target_frame.start != BOS if as_text is None else as_text
        self.max_tokens = max_tokens or (LONGEST_JOINED if self.as_text else ALL)

    def context(self, source: Rows) -> np.ndarray:
        """[R] how many earlier sentences each window holds."""
        offsets = offsets_of(source.spans.length - len(self.frame.before) - len(self.frame.after))
        fitting = np.arange(len(source)) - np.searchsorted(offsets, offsets[1:] - self.max_tokens)
        return fitting.clip(0, source.rank.clip(max=self.sentences))

    def of_source(self, source: Rows) -> Rows:
        if self.as_text:
            return source.joined(self.context(source), len(self.frame.before), len(self.frame.after))
        return source.with_lead_in(self.context(source))

    def of_target(self, batch: Batch) -> tuple[Rows, Tensor, Tensor]:
        """The windows, their labels, and the places of the batch's own labels among those."""
        target, context = batch.target, self.context(batch.source)
        if self.as_text:
            windows = target.joined(context, 1 + len(self.opening), 0)
            labels = windows.following()
        else:
            windows = target.with_lead_in(context)
            labels = batch.labels[to_device(target.window(context).indices(), target.device)]
        current = Spans(windows.spans.end - target.spans.length, windows.spans.end).indices()
        for place in range(len(self.opening) * self.as_text):  # a language tag stands before the context
            current[target.spans.start + place] = windows.spans.start + place
        return windows, labels, to_device(current, target.device)

    def begin(self, history: History, rows: np.ndarray, beam: int, memories: Memories) -> IncrementalState:
        """Force our own earlier translations as the start of each row."""
        context, head = self.context(history.source)[rows], (BOS, *self.opening)
        if not context.any():
            return IncrementalState(history, rows, beam)
        earlier = [[history.translations[k] for k in range(row - n, row)] for row, n in zip(rows, context, strict=True)]
        if self.as_text:
            texts = [np.array([*head, *(t for tokens in window for t in tokens)]) for window in earlier]
            forced = Rows.pack([[text[:-1]] for text in texts], self.model.device)
            prefix = Prefix(forced.spans.length, last_tokens=np.array([text[-1] for text in texts]))
        else:
            texts = [np.array([t for tokens in window for t in (*head, *tokens)]) for window in earlier]
            forced = Rows.pack([[text] for text in texts], self.model.device)
            forced, prefix = replace(forced, lead_in=forced.spans.length), Prefix(forced.spans.length)
        if len(filled := np.flatnonzero(prefix.lengths)):
            source = memories["source"].select(rows[filled])
            self.model.decode(TeacherForcing(forced.select(filled), prefix.projections), {"source": source})
        return IncrementalState(history, rows, beam, prefix)


class Concat(Transformer):
    Options = ConcatOptions

    @property
    def windows(self) -> Windows:
        options = self.options
        return Windows(self, options.sentences, options.join and options.join == "text", options.max_tokens)

    @property
    def reach(self) -> Reach:
        return Reach(before=self.options.sentences, targets=self.options.sentences)

    def translations_reread(self, source: Rows) -> np.ndarray | None:
        is_plain = type(self).decode is Concat.decode and type(self).begin is Concat.begin
        return self.windows.context(source) if is_plain else None

    def encode(self, source: Rows) -> Memories:
        return super().encode(self.windows.of_source(source))

    def _window_states(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        windows, labels, current = self.windows.of_target(batch)
        return self.decode(TeacherForcing(windows), self.encode(batch.source)), labels, current

    def forward(self, batch: Batch) -> Tensor:
        states, _, current = self._window_states(batch)
        return states.index_select(0, current)

    def states_at(self, batch: Batch, rows: np.ndarray, prefix_rows: np.ndarray) -> Tensor:
        """A window holds all its context, so the other rows' windows are left out."""
        if type(self).encode is not Concat.encode or type(self).forward is not Concat.forward:
            return super().states_at(batch, rows, prefix_rows)
        windows, _, current = self.windows.of_target(batch)
        source, target = self.windows.of_source(batch.source).select(rows), windows.select(rows)
        own = batch.target.spans[rows]
        moved = np.repeat(windows.spans.start[rows] - target.spans.start, own.length)
        index = current[to_device(own.indices(), self.device)] - to_device(moved, self.device)
        return decode_shared_prefixes(
            super().encode, self.decode, source, target, np.searchsorted(rows, prefix_rows[rows]), index
        )

    def loss(self, batch: Batch, smoothing: float) -> Tensor:
        if not self.options.context_loss:
            return super().loss(batch, smoothing)
        states, labels, current = self._window_states(batch)
        weights = torch.full_like(labels, self.options.context_loss, dtype=self.token_scorer.table.dtype)
        own = weights.new_ones(len(current)) if batch.weights is None else batch.weights.to(weights.dtype)
        return self.token_scorer.loss(states, labels, smoothing, weights.index_copy(0, current, own))

    def begin(self, history: History, rows: np.ndarray, beam: int, memories: Memories) -> IncrementalState:
        return self.windows.begin(history, rows, beam, memories)
