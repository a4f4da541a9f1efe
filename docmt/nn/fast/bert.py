"""The library's BERT, run on packed tokens."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from docmt.nn.fast.layout import AttentionLayout, View
from docmt.nn.rows import Spans, to_device

# A device with SMALL_MEMORY bytes keeps this many activations (tokens × width × layers). More are recomputed.
KEPT_ACTIVATIONS, SMALL_MEMORY = 30_000_000, 12 * 10**9


def _layer(layer: Any, layout: AttentionLayout, queries: Tensor | None, states: Tensor) -> Tensor:
    """The layer's output at `queries`, or else everywhere."""
    own, x = layer.attention.self, states if queries is None else states.index_select(0, queries)

    def mix(q: Tensor, k: Tensor, v: Tensor, view: View) -> Tensor:
        return F.scaled_dot_product_attention(q, k, v, view.visible, own.dropout.p * own.training)

    projected = own.query(x), own.key(states), own.value(states)
    q, k, v = (part.unflatten(1, (own.num_attention_heads, -1)) for part in projected)
    x = layer.attention.output(layout.attend(q, k, v, mix).flatten(1), x)
    return layer.output(layer.intermediate(x), x)


def _run(bert: Any, on_device: Tensor, ids: np.ndarray, lengths: np.ndarray, wanted: np.ndarray) -> Tensor:
    """Recomputing repeats dropout exactly only on the devices of tensor arguments, hence `on_device`."""
    device, rows = on_device.device, Spans.packed(lengths)
    tokens, segments, positions = to_device(ids[:, None], device)
    states = bert.embeddings(input_ids=tokens, token_type_ids=segments, position_ids=positions)[0]
    *lower, top = bert.encoder.layer
    if lower:
        everything = AttentionLayout(rows, rows, device)
        for layer in lower:
            states = _layer(layer, everything, None, states)
    # Nothing reads the top layer's other outputs, so they are not computed.
    shown = Spans.packed(np.add.reduceat(wanted, rows.start, dtype=np.int64))
    return _layer(top, AttentionLayout(shown, rows, device), to_device(np.flatnonzero(wanted), device), states)


def bert_states(bert: Any, ids: np.ndarray, rows: Spans, wanted: np.ndarray) -> Tensor:
    """The last states of the `wanted` [T] pieces. `ids` is [3, T]: pieces, segments and positions."""
    table = bert.embeddings.word_embeddings.weight
    memory = torch.cuda.get_device_properties(table.device).total_memory if table.is_cuda else SMALL_MEMORY
    share = rows.start * table.shape[1] * len(bert.encoder.layer) // (KEPT_ACTIVATIONS * memory // SMALL_MEMORY)
    recompute = share[-1] > 0 and torch.is_grad_enabled()
    parts = []
    for group in np.split(np.arange(len(share)), np.flatnonzero(np.diff(share)) + 1):
        pieces = slice(rows.start[group[0]], rows.end[group[-1]])
        arguments = bert, table, ids[:, pieces], rows.length[group], wanted[pieces]
        parts.append(checkpoint(_run, *arguments, use_reentrant=False) if recompute else _run(*arguments))
    return torch.cat(parts)
