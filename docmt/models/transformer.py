"""The sentence Transformer (Vaswani et al. 2017), which the context models extend."""

from torch import Tensor, nn

from docmt.models.base import Blueprint, Memories, Model, Reach
from docmt.nn.attention import Attention, Keys, unit
from docmt.nn.keys import Scope, nearby_rows, own_row
from docmt.nn.layers import Embedding
from docmt.nn.rows import Memory, Rows
from docmt.nn.stack import Stack, attention_sublayers
from docmt.nn.widening import Widening


class Transformer(Model):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        shared = self.target_embedding.weight if self.size.blocks.shared_embeddings else None
        self.source_embedding = Embedding(blueprint.source_vocabulary, self.size, shared=shared)
        self.encoder = self.build_encoder()

    @property
    def _context_sides(self) -> tuple[str, ...]:
        """Of "source" and "target", those whose self-attention `context_merge: widen` widens."""
        return ()

    def _widened_layers(self, side: str) -> int:
        """How many layers of this side are widened. Each lets a token depend on one more earlier sentence."""
        if self.size.context_merge != "widen" or side not in self._context_sides:
            return 0
        return self.size.encoder_layers if side == "source" else self.size.decoder_layers

    def _own_sublayer(self, side: str) -> dict[str, nn.Module]:
        if self._widened_layers(side):
            return {"own": Widening(self.size, Attention(self.size))}
        return attention_sublayers(self.size, "own")

    def _encoder_keys(self, rows: Rows) -> Keys | tuple[Keys, Keys]:
        """The keys of the sentence encoder's self-attention."""
        own = own_row(rows, self.size.rotary)
        return (own, nearby_rows(rows, 1, 0)) if self._widened_layers("source") else own

    def build_encoder(self) -> Stack:
        return Stack((self._own_sublayer("source") for _ in range(self.size.encoder_layers)), self.size)

    def build_decoder(self) -> Stack:
        size, depth = self.size, range(self.size.decoder_layers)
        return Stack(({**self._own_sublayer("target"), **attention_sublayers(size, "source")} for _ in depth), size)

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
        keys = {"own": self._encoder_keys(rows) if stack is self.encoder else own_row(rows, self.size.rotary)}
        if hasattr(stack.layers[0], "document"):
            keys["document"] = nearby_rows(rows, before, after)
        return stack(x, **keys)

    def encode(self, source: Rows) -> Memories:
        return {"source": Memory(self.run_encoder(self.encoder, source), source.spans)}

    def decode(self, scope: Scope, memories: Memories) -> Tensor:
        if not self._widened_layers("target"):
            return super().decode(scope, memories)
        x, own = self.target_embedding(scope.tokens, scope.positions), scope.own_prefix(self.size.rotary)
        return self.decoder(x, own=(own, scope.with_history(1)), source=scope.read(memories["source"]))
