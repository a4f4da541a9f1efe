"""SAN (Maruf et al. 2019): sparsemax picks sentences of the document, and attention their words."""

import numpy as np
import torch
from torch import Tensor, nn

from docmt.models.base import Blueprint, Memories, Reach
from docmt.models.options import SANOptions
from docmt.models.transformer import Transformer
from docmt.nn.attention import HIDDEN, Attention, linear, plain_attention, unit
from docmt.nn.fast.layout import View
from docmt.nn.keys import each_sentence
from docmt.nn.layers import Dropout, FeedForward, Gate
from docmt.nn.rows import ALL, Memory, Rows, Spans, to_device
from docmt.nn.size import Size
from docmt.nn.sparsemax import sparsemax


class SparseAttention(Attention):
    def mix(self, q: Tensor, k: Tensor, v: Tensor, view: View) -> Tensor:
        return plain_attention(q, k, v, view, self.scale, normalise=sparsemax)


class SelectiveBlock(nn.Module):
    """Weighs the other sentences of the document, then the words in each, and gates the result into the states."""

    def __init__(self, size: Size, options: SANOptions) -> None:
        super().__init__()
        self.online, self.rescale = options.context == "online", size.adds_context
        self.words = (SparseAttention if options.words == "sparsemax" else Attention)(size)
        self.sentence_query, self.sentence_key = (
            linear(size.width, size.attention_width),
            linear(size.width, size.attention_width),
        )
        self.attention_norm, self.ffn_norm = nn.LayerNorm(size.width), nn.LayerNorm(size.width)
        self.dropout, self.ffn, self.gate = Dropout(size.dropout), FeedForward(size), Gate(size)

    def visible(self, rows: Rows) -> np.ndarray:
        """[R, N]: which sentences of its document each row may read."""
        count = np.diff(rows.document_offsets)
        other, own = np.arange(count.max()), rows.rank[:, None]
        return other < own if self.online else (other != own) & (other < count[rows.document, None])

    def sentence_weights(self, x: Tensor, memory: Tensor, rows: Rows) -> Tensor:
        """β: [T, N, h], by the sentence's place in the token's document."""
        row_of_token = rows.per_token(np.arange(len(rows)))
        sums = memory.new_zeros(len(rows), memory.shape[1]).index_add(0, row_of_token, memory)
        means = sums / to_device(rows.spans.length[:, None], rows.device)
        q, k = (
            self.words.split_heads(self.sentence_query(x)),
            self.words.split_heads(self.sentence_key(means)),
        )

        documents = Spans(rows.document_offsets[:-1], rows.document_offsets[1:])
        tokens, real = Spans(rows.offsets[documents.start], rows.offsets[documents.end]).padded()

        def pad(states: Tensor, index: np.ndarray) -> Tensor:
            return states.index_select(0, to_device(index.ravel(), rows.device)).unflatten(0, index.shape)

        scores = torch.einsum("dlhc,dnhc->dlhn", pad(q, tokens), pad(k, documents.padded()[0]))
        scores = scores.flatten(0, 1).index_select(0, to_device(np.flatnonzero(real), rows.device))
        visible = to_device(self.visible(rows), rows.device)[row_of_token, None]
        return (sparsemax((scores * self.words.scale).masked_fill(~visible, HIDDEN)) * visible).transpose(1, 2)

    def forward(self, x: Tensor, memory: Tensor, rows: Rows) -> Tensor:
        """[T, d] -> [T, d]. A token with no other sentence to read passes through unchanged."""
        query, memory = (unit(x), unit(memory)) if self.rescale else (x, memory)
        readers = rows.window(ALL, ALL)
        if self.online:
            readers = Spans(rows.spans.end, readers.end)
        sentences = each_sentence(rows, memory, readers)
        summaries = sentences.keys.attend(self.words, query)  # [P, h, head width]: Σ over words of γ·ν
        beta = self.sentence_weights(query, memory, rows)
        token = to_device(sentences.token, rows.device)
        pair = token * beta.shape[1] + to_device(np.repeat(rows.rank, readers.length), rows.device)
        weighted = (beta.flatten(0, 1).index_select(0, pair)[..., None] * summaries).flatten(1)
        mixed = self.words.output(weighted.new_zeros(len(x), weighted.shape[1]).index_add(0, token, weighted))
        context = self.ffn_norm(self.ffn(self.attention_norm(self.dropout(mixed).to(x.dtype))).to(x.dtype))
        has_context = rows.per_token(self.visible(rows).sum(1) > 0)
        return torch.where(has_context[:, None], self.gate(x, context), x)


class SAN(Transformer):
    Options = SANOptions

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        original = self.options.form == "original"
        self.context_encoder = None if original else self.build_context_encoder(self.options.keep_global)
        self.block = SelectiveBlock(self.size, self.options)

    @property
    def _context_sides(self) -> tuple[str, ...]:
        return ("source",)

    @property
    def reach(self) -> Reach:
        return Reach(before=ALL, after=0 if self.block.online else ALL)

    def encode(self, source: Rows) -> Memories:
        states = memory = self.run_encoder(self.encoder, source)
        if self.context_encoder:
            memory = self.run_context_encoder(self.context_encoder, source, states, ALL, self.reach.after)
        return {"source": Memory(self.block(states, memory, source), source.spans)}
