"""Concatenation (Tiedemann and Scherrer 2017): the sentence model on a window of sentences.

Sentences keep their framing, so the separator is EOS in the source and BOS in the decoder's input.
The current sentence starts at position 0 on both sides, and its context has negative positions. A model
that had to count separators instead would often translate the wrong sentence of the window.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from docmt.models.base import Memories, Reach
from docmt.models.options import ConcatOptions
from docmt.models.transformer import Transformer
from docmt.nn.keys import TeacherForcing
from docmt.nn.loss import cross_entropy
from docmt.nn.rows import Batch, Rows, Spans, to_device
from docmt.nn.stepping import History, Prefix, Stepping
from docmt.text.symbols import BOS


class Concat(Transformer):
    Options = ConcatOptions

    @property
    def reach(self) -> Reach:
        return Reach(before=self.options.sentences, targets=self.options.sentences)

    def encode(self, source: Rows) -> Memories:
        return super().encode(source.with_lead_in(self.options.sentences))

    def _window_states(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """States of all windows, their labels, and which belong to a window's last sentence."""
        window = batch.target.window(self.options.sentences)
        windows = batch.target.with_lead_in(self.options.sentences)
        current = Spans(windows.spans.start + windows.lead_in, windows.spans.end)
        states = self.decode(TeacherForcing(windows), self.encode(batch.source))
        labels = batch.labels[to_device(window.indices(), self.device)]
        return states, labels, to_device(current.indices(), self.device)

    def forward(self, batch: Batch) -> Tensor:
        states, _, current = self._window_states(batch)
        return states.index_select(0, current)

    def loss(self, batch: Batch, smoothing: float) -> Tensor:
        if not self.options.context_loss:
            return super().loss(batch, smoothing)
        states, labels, current = self._window_states(batch)
        table = self.target_embedding.weight
        weights = torch.full_like(labels, self.options.context_loss, dtype=table.dtype).index_fill(0, current, 1)
        return cross_entropy(states, table, labels, smoothing, weights)

    def begin(self, history: History, rows: np.ndarray, beam: int, memories: Memories) -> Stepping:
        """Force our own earlier translations as the start of each row."""
        back = range(min(self.options.sentences, history.source.rank[rows[0]]), 0, -1)
        if not back:
            return Stepping(history, rows, beam)
        earlier = [[np.array([t for k in back for t in (BOS, *history.translations[row - k])])] for row in rows]
        forced = Rows.pack(earlier, self.device)
        forced = replace(forced, lead_in=forced.spans.length)
        prefix = Prefix(forced.spans.length)
        self.decode(TeacherForcing(forced, prefix.projections), {"source": memories["source"].select(rows)})
        return Stepping(history, rows, beam, prefix)
