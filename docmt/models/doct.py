"""DocT (Zhang et al. 2018): the previous sentences, gated into every encoder and decoder layer."""

import numpy as np
from torch import Tensor, nn

from docmt.corpus.store import offsets_of
from docmt.models.base import Blueprint, Memories, Reach
from docmt.models.options import DocTOptions
from docmt.models.transformer import Transformer
from docmt.nn.attention import Attention
from docmt.nn.keys import Scope, read
from docmt.nn.rows import Memory, Rows, Spans, to_device
from docmt.nn.size import Size
from docmt.nn.stack import Gated, Stack, attention_sublayers


class GatedContext(Gated):
    """LN(Gate(x, MHA(x, C)))"""

    def __init__(self, size: Size) -> None:
        super().__init__(Attention(size, rescale=size.adds_context), size)


def context_rows(source: Rows, sentences: int) -> Rows:
    """For each row, the tokens of the previous sentences and one EOS. A first sentence gets EOS alone."""
    window = source.window(sentences)
    index = window.indices()
    row = np.repeat(np.arange(len(source)), window.length)
    is_eos = np.isin(index, source.spans.end - 1)
    keep = np.where(index < source.spans.start[row], ~is_eos, is_eos)
    tokens = source.tokens[to_device(index[keep], source.device)]
    return Rows(tokens, offsets_of(np.bincount(row[keep])), np.arange(len(source) + 1))


class DocT(Transformer):
    Options = DocTOptions

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        if self.options.form == "original":
            self.context_encoder = Stack.plain(self.size, 1, "own", ffn=self.size.context_ffn)
        else:
            self.context_encoder = self.build_context_encoder(self.options.keep_global)

    def _layer(self, side: str, *later_roles: str) -> dict[str, nn.Module]:
        first = self._own_sublayer(side)
        return {**first, "context": GatedContext(self.size), **attention_sublayers(self.size, *later_roles)}

    def build_encoder(self) -> Stack:
        return Stack((self._layer("source") for _ in range(self.size.encoder_layers)), self.size)

    def build_decoder(self) -> Stack:
        return Stack((self._layer("target", "source") for _ in range(self.size.decoder_layers)), self.size)

    @property
    def _context_sides(self) -> tuple[str, ...]:
        return ("source",)

    @property
    def reach(self) -> Reach:
        # The encoder runs for the context, and again to read it.
        return Reach(before=self.options.sentences + max(0, 2 * self._widened_layers("source") - 1))

    def _context(self, source: Rows) -> Memory:
        if self.size.context_input == "embeddings":
            previous = context_rows(source, self.options.sentences)
            return Memory(self.run_encoder(self.context_encoder, previous), previous.spans)
        x = self.source_embedding(source.tokens, source.positions)
        alone = self.encoder(x, own=self._encoder_keys(source), context=None)
        earlier = Spans(source.window(self.options.sentences).start, source.spans.start)
        return Memory(self.run_context_encoder(self.context_encoder, source, alone), earlier)

    def encode(self, source: Rows) -> Memories:
        context = self._context(source)
        x = self.source_embedding(source.tokens, source.positions)
        states = self.encoder(x, own=self._encoder_keys(source), context=read(source, context))
        return {"source": Memory(states, source.spans), "context": context}

    def decode(self, scope: Scope, memories: Memories) -> Tensor:
        return self.decoder(
            self.target_embedding(scope.tokens, scope.positions),
            own=scope.own_prefix(self.size.rotary),
            context=scope.read(memories["context"]),
            source=scope.read(memories["source"]),
        )
