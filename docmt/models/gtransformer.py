"""G-Transformer (Bao et al. 2021): group attention, with gated global attention in the top layers."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from docmt.models.base import Memories, Reach
from docmt.models.options import GTransformerOptions
from docmt.models.transformer import Transformer
from docmt.nn.attention import Attention
from docmt.nn.keys import Scope, nearby_rows, own_row
from docmt.nn.layers import Gate
from docmt.nn.rows import ALL, Memory, Rows
from docmt.nn.size import Size
from docmt.nn.stack import Residual, Stack
from docmt.nn.widening import Widening
from docmt.text.symbols import MASK2, SPECIAL_COUNT


class GroupAttention(Residual):
    """Attention inside the sentence; in a top layer, Gate(that, attention over the whole instance)."""

    def __init__(self, size: Size, is_top: bool) -> None:
        super().__init__(Attention(size), size)
        self.whole = Attention(size) if is_top else None
        self.gate = Gate(size) if is_top else None

    def branch(self, x: Tensor, keys: Any) -> Tensor:
        group_keys, global_keys = keys
        group = self.function(x, group_keys)
        return self.gate(group, self.whole(x, global_keys)) if self.whole and self.gate else group


class GTransformer(Transformer):
    Options = GTransformerOptions

    def _stack(self, depth: int, *roles: str) -> Stack:
        def layer(is_top: bool) -> dict[str, nn.Module]:
            if is_top and self.size.adds_context:
                return {role: Widening(self.size, Attention(self.size)) for role in roles}
            return {role: GroupAttention(self.size, is_top) for role in roles}

        return Stack((layer(k >= depth - self.options.global_layers) for k in range(depth)), self.size)

    def build_encoder(self) -> Stack:
        return self._stack(self.size.encoder_layers, "own")

    def build_decoder(self) -> Stack:
        return self._stack(self.size.decoder_layers, "own", "source")

    @property
    def reach(self) -> Reach:
        return Reach(before=ALL, after=ALL, targets=ALL)

    def regroup(self, source: Rows) -> Rows:
        """Cut documents into instances of whole sentences and at most `max_tokens` source tokens."""
        starts = [0]
        for row in range(1, len(source)):
            too_long = source.offsets[row + 1] - source.offsets[starts[-1]] > self.options.max_tokens
            if too_long or source.rank[row] == 0:
                starts.append(row)
        return source.regroup(np.array([*starts, len(source)]))

    def _drop_words(self, tokens: Tensor) -> Tensor:
        if not self.training or not self.options.word_dropout:
            return tokens
        chosen = torch.rand(len(tokens), device=self.device) < self.options.word_dropout
        return tokens.masked_fill(chosen & (tokens >= SPECIAL_COUNT), MASK2)

    def _positions(self, tokens: Rows | Scope) -> Tensor:
        """A sentence model has only seen positions that start at 0."""
        return tokens.positions if self.size.adds_context else tokens.running_positions

    def encode(self, source: Rows) -> Memories:
        x = self.source_embedding(self._drop_words(source.tokens), self._positions(source))
        states = self.encoder(x, own=(own_row(source, self.size.rotary), nearby_rows(source, ALL, ALL)))
        return {"source": Memory(states, source.spans), "instance": Memory(states, source.window(ALL, ALL))}

    def decode(self, scope: Scope, memories: Memories) -> Tensor:
        return self.decoder(
            self.target_embedding(self._drop_words(scope.tokens), self._positions(scope)),
            own=(scope.own_prefix(self.size.rotary), scope.with_history(ALL)),
            source=(scope.read(memories["source"]), scope.read(memories["instance"])),
        )
