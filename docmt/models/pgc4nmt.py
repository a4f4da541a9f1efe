"""The PGC model and PGC4NMT (Chen et al. 2021, section 2.2): one network, two target vocabularies."""

from docmt.models.base import Blueprint, Memories, Reach
from docmt.models.transformer import Transformer
from docmt.nn.layers import Gate
from docmt.nn.rows import ALL, Memory, Rows


class PGC4NMT(Transformer):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.context_encoder = self.build_context_encoder(with_global=True)
        self.gate = Gate(self.size)

    @property
    def _context_sides(self) -> tuple[str, ...]:
        return ("source",)

    @property
    def reach(self) -> Reach:
        return Reach(before=ALL, after=ALL)

    def encode(self, source: Rows) -> Memories:
        sentence = self.run_encoder(self.encoder, source)
        context = self.run_context_encoder(self.context_encoder, source, sentence, before=ALL, after=ALL)
        return {"source": Memory(self.gate(sentence, context), source.spans)}
