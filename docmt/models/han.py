"""HAN (Miculicich et al. 2018): attention over words, then over sentences, on top of a stack."""

import torch
from torch import Tensor, nn

from docmt.models.base import Blueprint, Memories, Reach
from docmt.models.options import HANOptions
from docmt.models.transformer import Transformer
from docmt.nn.attention import Attention
from docmt.nn.keys import OwnMemories, Scope, SentenceKeys, earlier_sentences
from docmt.nn.layers import Dropout, FeedForward, Gate
from docmt.nn.rows import ALL, Memory, Rows
from docmt.nn.size import Size


class HierarchicalBlock(nn.Module):
    """Each token summarises every earlier sentence, attends over the summaries, and gates the result in."""

    def __init__(self, size: Size) -> None:
        super().__init__()
        self.words, self.sentences = Attention(size, rescale=size.adds_context), Attention(size)
        self.ffn, self.dropout, self.gate = FeedForward(size), Dropout(size.dropout), Gate(size)
        self.word_query_norm, self.sentence_query_norm, self.summary_norm, self.ffn_norm = (
            nn.LayerNorm(size.width) for _ in range(4)
        )
        self.output_norm = nn.Identity() if size.adds_context else nn.LayerNorm(size.width)

    def forward(self, x: Tensor, earlier: SentenceKeys) -> Tensor:
        """[T, d] -> [T, d]. A token with no earlier sentence passes through unchanged."""
        summaries = self.summary_norm(self.words(self.word_query_norm(x), earlier.keys).to(x.dtype))
        own = OwnMemories(summaries, *earlier.by_token(len(x), x.device))
        u = self.sentences(self.sentence_query_norm(x), own).to(x.dtype)
        context = u + self.dropout(self.ffn(self.ffn_norm(u)))
        return torch.where(own.real.any(1, keepdim=True), self.output_norm(self.gate(x, context)), x)


class HAN(Transformer):
    Options = HANOptions

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        original, variant = self.options.form == "original", self.options.variant
        sentences = self.options.sentences or (3 if original else "all")
        self.sentences: int = ALL if sentences == "all" else int(sentences)
        self.source_block = HierarchicalBlock(self.size) if variant != "decoder" else None
        self.target_block = HierarchicalBlock(self.size) if variant != "encoder" else None
        two_encoders = self.source_block is not None and not original
        self.context_encoder = self.build_context_encoder(self.options.keep_global) if two_encoders else None

    @property
    def _context_sides(self) -> tuple[str, ...]:
        return {"encoder": ("source",), "decoder": ("target",), "joint": ("source", "target")}[self.options.variant]

    @property
    def reach(self) -> Reach:
        sources, targets = (
            min(ALL, self.sentences + self._widened_layers(side)) if side in self._context_sides else 0
            for side in ("source", "target")
        )
        if self.context_encoder and self.options.keep_global:
            return Reach(before=ALL, targets=targets)
        # An earlier decoder state has read its own source, and with it that source's context.
        carried = self.sentences + max(0, self._widened_layers("target") - 1) if targets else 0
        return Reach(before=min(ALL, carried + sources), targets=targets)

    def encode(self, source: Rows) -> Memories:
        states = self.run_encoder(self.encoder, source)
        if self.source_block:
            stack = self.context_encoder
            memory = self.run_context_encoder(stack, source, states, ALL) if stack else states
            states = self.source_block(states, earlier_sentences(source, memory, self.sentences))
        return {"source": Memory(states, source.spans)}

    def decode(self, scope: Scope, memories: Memories) -> Tensor:
        states = super().decode(scope, memories)
        if self.target_block:
            states = self.target_block(states, scope.earlier_sentences(states.detach(), self.sentences))
        return states
