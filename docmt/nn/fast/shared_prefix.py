"""Teacher forcing of alternative translations, such as a contrastive suite's, with what they share computed once.

`prefix_rows` names, for each row, an earlier row with the same sources and the same earlier translations, or else
the row itself. The two share one encoding, and their decoder states are equal for as long as their tokens are.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from docmt.nn.attention import Attention, Keys
from docmt.nn.fast.layout import AttentionLayout
from docmt.nn.keys import Scope, SentenceKeys, TeacherForcing
from docmt.nn.positions import Rotation
from docmt.nn.rows import Memories, Memory, Rows, Spans, to_device


def first_copies(rows: Rows, prefix_rows: np.ndarray) -> np.ndarray:
    """[T] for each token, the first one that has the same state."""
    first, starts, texts = np.arange(len(rows.tokens)), rows.spans.start, rows.on_host()
    for row in np.flatnonzero(prefix_rows != np.arange(len(rows))):
        prefix_row = prefix_rows[row]
        common = min(len(texts[row]), len(texts[prefix_row]))
        common = int(np.argmin(np.append(texts[row][:common] == texts[prefix_row][:common], False)))
        first[starts[row] : starts[row] + common] = first[starts[prefix_row] : starts[prefix_row] + common]
    return first


@dataclass(frozen=True)
class _CopiedKeys:
    """Keys and values are made of distinct tokens, and then copied to each row that has them."""

    layout: AttentionLayout
    place: Tensor
    memory: Tensor | None = None
    rotation: Rotation | None = None

    def attend(self, attention: Attention, x: Tensor) -> Tensor:
        if self.memory is not None:
            queries, stacked = attention.queries(x), attention.stacked(self.memory)
        else:
            stacked = attention.stacked(x, with_queries=True)
            stacked = self.rotation.of_stacked(stacked) if self.rotation else stacked
            queries, stacked = stacked[:, 0], stacked[:, 1:]
        return self.layout.attend_stacked(queries, stacked[self.place], attention.mix)


class _Distinct:
    """The scope of the tokens that must be computed: those of each row after its shared prefix."""

    def __init__(self, rows: Rows, prefix_rows: np.ndarray) -> None:
        distinct, place = np.unique(first_copies(rows, prefix_rows), return_inverse=True)
        offsets, index = np.searchsorted(distinct, rows.offsets), to_device(distinct, rows.device)
        self.rows, self.place = rows, to_device(place, rows.device)
        self.own = Rows(rows.tokens[index], offsets, rows.document_offsets)
        self.tokens, self.positions = self.own.tokens, rows.positions[index]
        self.running_positions = rows.running_positions[index]

    def _causal(self, keys: Spans, rotation: Rotation | None = None) -> Keys:
        return _CopiedKeys(
            AttentionLayout(self.own.spans, keys, self.rows.device, causal=True), self.place, None, rotation
        )

    def own_prefix(self, rotary: bool) -> Keys:
        return self._causal(self.rows.spans, Rotation(self.positions) if rotary else None)

    def with_history(self, sentences: int, detach: bool = False) -> Keys:
        return self._causal(self.rows.window(sentences))

    def earlier_sentences(self, states: Tensor, sentences: int) -> SentenceKeys:
        readers = Spans(self.own.spans.end, self.own.window(0, sentences).end)
        keys = _CopiedKeys(AttentionLayout(readers, self.rows.spans, self.rows.device), self.place, states)
        return SentenceKeys(keys, readers.indices())

    def read(self, memory: Memory) -> Keys:
        return TeacherForcing(self.own).read(memory)


def decode_shared_prefixes(
    encode: Callable[[Rows], Memories],
    decode: Callable[[Scope, Memories], Tensor],
    source: Rows,
    target: Rows,
    prefix_rows: np.ndarray,
    index: Tensor,
) -> Tensor:
    """The states of the target's tokens at `index`. Either all rows of a document share a prefix, or none does."""
    first = np.arange(len(prefix_rows))
    for row, prefix_row in enumerate(prefix_rows):
        first[row] = first[prefix_row]
    encoded, place = np.unique(first, return_inverse=True)
    if len(encoded) == len(prefix_rows):
        return decode(TeacherForcing(target), encode(source))[index]
    memories = {name: Memory(m.states, m.spans[place]) for name, m in encode(source.select(encoded)).items()}
    scope = _Distinct(target, prefix_rows)
    return decode(scope, memories)[scope.place[index]]
