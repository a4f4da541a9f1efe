"""MCN (Zheng et al. 2020): segment-aware global attention, and a Transformer-XL decoder."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from docmt.models.base import Blueprint, Memories, Reach
from docmt.models.options import FormOptions
from docmt.models.transformer import Transformer
from docmt.nn.attention import Attention, biased_attention, linear, unit
from docmt.nn.fast.layout import AttentionLayout, View
from docmt.nn.keys import Scope, own_row
from docmt.nn.layers import Gate
from docmt.nn.positions import sinusoids
from docmt.nn.rows import ALL, Memory, Rows
from docmt.nn.size import Size
from docmt.nn.stack import Residual, Stack, attention_sublayers
from docmt.nn.widening import Widening

MAX_OFFSET = 20  # sentences further apart than this share one vector


@dataclass(frozen=True)
class SegmentKeys:
    """The whole document, with score q·(k + A_K[δ]) and output Σ α(v + A_V[δ]), δ in sentences.

    δ depends on a key only through its sentence. So keys and values get that sentence as extra one-hot
    channels, and ordinary fused attention does the rest: no [L, L] tensor is built.
    """

    layout: AttentionLayout
    sentence: Tensor  # [T, N] one-hot
    offset: Tensor  # [T, N] δ from each token to each sentence, as a row of the tables
    key_table: Tensor  # A_K
    value_table: Tensor  # A_V

    @classmethod
    def of(cls, rows: Rows, key_table: Tensor, value_table: Tensor) -> "SegmentKeys":
        rank = rows.per_token(rows.rank)
        count = -(-(int(rows.rank.max()) + 1) // 8) * 8  # fused kernels want a multiple of 8
        delta = torch.arange(count, device=rows.device) - rank[:, None]
        layout = AttentionLayout(rows.spans, rows.window(ALL, ALL), rows.device)
        return cls(layout, delta == 0, delta.clamp(-MAX_OFFSET, MAX_OFFSET) + MAX_OFFSET, key_table, value_table)

    def attend(self, attention: Attention, x: Tensor) -> Tensor:
        q, (k, v) = attention.queries(x), attention.keys_and_values(x)
        sentence = self.sentence.to(q.dtype)[:, None].expand(-1, attention.heads, -1)
        offset = self.offset[:, None].expand_as(sentence)
        q = torch.cat([q, (q @ self.key_table.T).gather(2, offset)], -1)
        mixed = self.layout.attend(q, torch.cat([k, sentence], -1), torch.cat([v, sentence], -1), attention.mix)
        values, mass = mixed.split([v.shape[-1], sentence.shape[-1]], -1)
        by_offset = mass.new_zeros(*mass.shape[:2], len(self.value_table)).scatter_add(2, offset, mass)
        return values + by_offset @ self.value_table


class RelativeAttention(Attention):
    """Transformer-XL (Dai et al. 2019): score = (q + u)·k + (q + v)·(PE(Δ)·W_R)"""

    def __init__(self, size: Size, content_bias: nn.Parameter, distance_bias: nn.Parameter) -> None:
        super().__init__(size)
        self.content_bias, self.distance_bias = content_bias, distance_bias  # u and v, shared by all layers
        self.distance = linear(size.width, size.attention_width, bias=False)
        if size.adds_context:  # it starts as a copy of the sentence model's attention
            nn.init.zeros_(self.distance.weight)

    def mix(self, q: Tensor, k: Tensor, v: Tensor, view: View) -> Tensor:
        weight, count = self.distance.weight, k.shape[2]
        waves = sinusoids(torch.arange(count, device=q.device), weight.shape[1], weight.dtype)
        table = self.split_heads(self.distance(waves)) * self.scale  # [Δ, h, head width]
        by_distance = torch.einsum("bhqc,nhc->bhqn", q + self.split_heads(self.distance_bias)[:, None], table)
        bias = by_distance.gather(3, view.distance.clamp(0, count - 1)[:, None].expand_as(by_distance))
        q = (q + self.split_heads(self.content_bias)[:, None]).to(k.dtype)
        return biased_attention(q, k, v, bias + self.fixed_scores(view, bias.dtype), self.scale)


class MCN(Transformer):
    Options = FormOptions

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        size = self.size
        # Zero at first, so that a loaded PGC checkpoint computes what it did before.
        self.sentence_table = nn.Parameter(torch.zeros(size.max_sentences, size.width))
        self.key_table = nn.Parameter(torch.zeros(2 * MAX_OFFSET + 1, size.head_width))
        self.value_table = nn.Parameter(torch.zeros(2 * MAX_OFFSET + 1, size.head_width))
        if self.options.form == "original":
            self.global_layer = Stack.plain(size, 1, "document")
            self.pgc_parts = ("source_embedding", "encoder")
        else:
            self.context_encoder = self.build_context_encoder(with_global=True)
        self.gate, self.merged_norm = Gate(size), nn.Identity() if size.adds_context else nn.LayerNorm(size.width)

    def build_decoder(self) -> Stack:
        size = self.size
        biases = [nn.Parameter(torch.zeros(size.attention_width)) for _ in range(2)]

        def self_attention() -> dict[str, nn.Module]:
            if size.adds_context:  # beside the sentence model's, and not in its place
                return {"own": Widening(size, RelativeAttention(size, *biases))}
            return {"own": Residual(RelativeAttention(size, *biases), size)}

        layers = ({**self_attention(), **attention_sublayers(size, "source")} for _ in range(size.decoder_layers))
        return Stack(layers, size)

    @property
    def _context_sides(self) -> tuple[str, ...]:
        return ("source",)

    @property
    def reach(self) -> Reach:
        return Reach(before=ALL, after=ALL, targets=self.size.decoder_layers)

    def encode(self, source: Rows) -> Memories:
        rank = source.per_token(np.minimum(source.rank, self.size.max_sentences - 1))
        x = self.source_embedding(source.tokens, source.positions, F.embedding(rank, self.sentence_table))
        document = SegmentKeys.of(source, self.key_table, self.value_table)
        sentence = self.encoder(x, own=self._encoder_keys(source))
        if self.options.form == "original":
            context = self.global_layer(unit(sentence) if self.size.adds_context else sentence, document=document)
        else:
            start = x if self.size.context_input == "embeddings" else unit(sentence)
            context = self.context_encoder(start, own=own_row(source, self.size.rotary), document=document)
        return {"source": Memory(self.merged_norm(self.gate(sentence, context)), source.spans)}

    def decode(self, scope: Scope, memories: Memories) -> Tensor:
        history, source = scope.with_history(1, detach=True), scope.read(memories["source"])
        if not self.size.adds_context:
            return self.decoder(self.target_embedding(scope.tokens, positions=None), own=history, source=source)
        x = self.target_embedding(scope.tokens, scope.positions)
        return self.decoder(x, own=(scope.own_prefix(self.size.rotary), history), source=source)
