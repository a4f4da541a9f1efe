"""The sentence Transformer (Vaswani et al. 2017), which the context models extend."""

from torch import Tensor

from docmt.models.base import Blueprint, Memories, Model, Reach
from docmt.nn.attention import unit
from docmt.nn.keys import nearby_rows, own_row
from docmt.nn.layers import Embedding
from docmt.nn.rows import Memory, Rows
from docmt.nn.stack import Stack


class Transformer(Model):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        shared = self.target_embedding.weight if self.size.blocks.shared_embeddings else None
        self.source_embedding = Embedding(blueprint.source_vocabulary, self.size, shared=shared)
        self.encoder = self.build_encoder()

    def build_encoder(self) -> Stack:
        return Stack.plain(self.size, self.size.encoder_layers, "own")

    def build_context_encoder(self, with_global: bool) -> Stack:
        """PGC's context encoder, or the same without its attention over the document."""
        roles = ("own", "document") if with_global else ("own",)
        return Stack.plain(self.size, self.size.context_layers, *roles, ffn=self.size.context_ffn)

    @property
    def reach(self) -> Reach:
        return Reach()

    def run_encoder(self, stack: Stack, rows: Rows, before: int = 0, after: int = 0) -> Tensor:
        """[T, d] states of `rows`. A global sub-layer, if there is one, sees rows i - before .. i + after."""
        return self._run(stack, self.source_embedding(rows.tokens, rows.positions), rows, before, after)

    def run_context_encoder(self, stack: Stack, rows: Rows, states: Tensor, before: int = 0, after: int = 0) -> Tensor:
        """The same for a context encoder, which may start from `states`, the sentence encoder's."""
        if self.size.context_input == "embeddings":
            return self.run_encoder(stack, rows, before, after)
        return self._run(stack, unit(states), rows, before, after)

    def _run(self, stack: Stack, x: Tensor, rows: Rows, before: int, after: int) -> Tensor:
        keys = {"own": own_row(rows, self.size.rotary)}
        if hasattr(stack.layers[0], "document"):
            keys["document"] = nearby_rows(rows, before, after)
        return stack(x, **keys)

    def encode(self, source: Rows) -> Memories:
        return {"source": Memory(self.run_encoder(self.encoder, source), source.spans)}
