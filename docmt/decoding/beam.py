"""Beam search for any model. It translates R source rows at once, over a vocabulary of V tokens."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from docmt.decoding.settings import Search
from docmt.errors import DocmtError
from docmt.models.base import Memories, Model
from docmt.nn.fast import processor
from docmt.nn.fast.incremental import History
from docmt.nn.fast.inference_weights import InferenceWeights
from docmt.nn.rows import to_device, to_host
from docmt.text.symbols import BOS, EOS, SPECIAL_COUNT, UNK

BLOCK = 64  # tokens that `best_continuations` takes one maximum over
# Removing finished rows copies the KV cache, so it waits until this share of the rows has finished.
DROP_SHARE = {"cpu": 0.05, "cuda": 0.25}


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]  # without EOS
    log_probability: float  # with EOS


def length_limit(source_tokens: np.ndarray) -> np.ndarray:
    """The most tokens that a translation may have."""
    return 2 * source_tokens + 10


def best_continuations(scores: np.ndarray, log_p: Tensor, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `count` best sums of scores [R, beam] and log_p [R, beam, V] in each row. BLOCK divides V.

    Returns their values and their indexes into beam × V, both [R, count]. Only the blocks with the highest maxima
    are searched, because a maximum is far quicker than topk.
    """
    rows, beam, _ = log_p.shape
    blocks = log_p.view(rows, beam, -1, BLOCK)
    so_far = to_device(scores.repeat(blocks.shape[2], 1), log_p.device)
    maxima = blocks.amax(-1).flatten(1) + so_far
    chosen = maxima.topk(min(count, maxima.shape[1]), sorted=False).indices
    entries = blocks.flatten(1, 2).gather(1, chosen[:, :, None].expand(-1, -1, BLOCK))
    entries = (entries + so_far.gather(1, chosen)[:, :, None]).flatten(1)
    values, index = map(to_host, entries.topk(min(count, entries.shape[1])))
    return values, np.take_along_axis(to_host(chosen), index // BLOCK, 1) * BLOCK + index % BLOCK


class OutputLayer:
    """Maps states [T, width] to log-probabilities [T, V], padded to whole blocks. Special symbols are ruled out."""

    def __init__(self, model: Model, weights: InferenceWeights | None = None) -> None:
        layer = model.token_scorer
        self.table = layer.table
        self.logits = (weights or InferenceWeights("fp32")).output(layer.table, layer.bias, BLOCK)
        allowed = [EOS, UNK] if model.blueprint.target_frame.writes_unknown else [EOS]
        self._special = to_device(np.setdiff1d(np.arange(SPECIAL_COUNT), allowed), layer.table.device)

    def __call__(self, states: Tensor) -> Tensor:
        logits = self.logits(states).to(self.table.dtype)
        return torch.log_softmax(logits, -1, out=logits).index_fill_(1, self._special, -math.inf)


def _force(log_p: Tensor, wanted: np.ndarray) -> None:
    """In log_p [R, beam, V], rule out every token but `wanted` [R], except in rows where that is -1."""
    if len(rows := np.flatnonzero(wanted >= 0)):
        row, token = to_device(rows, log_p.device), to_device(wanted[rows], log_p.device)
        kept = log_p[row, :, token].nan_to_num(neginf=-1e4)
        log_p.index_fill_(0, row, -math.inf)
        log_p[row, :, token] = kept


def beam_search(
    model: Model,
    memories: Memories,
    history: History,
    rows: np.ndarray,
    limits: np.ndarray,
    search: Search,
    forced: Mapping[int, list[int]],
    output: OutputLayer | None = None,
) -> dict[int, Hypothesis]:
    """The best hypothesis for each of `rows`, which is also committed to the history.

    `limits` has a length limit for every source row. A row in `forced` gets exactly those tokens.
    """
    beam, output = search.beam, output or OutputLayer(model)
    state = model.begin(history, rows, beam, memories)
    # Each row begins with one hypothesis. Scores and tokens are kept in NumPy, where small operations are cheapest.
    tokens, opening = np.full((len(rows), 1), BOS), model.blueprint.target_frame.before
    if state.continues is not None:
        tokens, opening = state.continues[:, None], ()
    parents, prefixes = np.zeros_like(tokens), np.zeros((len(rows), 1, 0), np.int64)
    scores = torch.zeros(tokens.shape, dtype=output.table.dtype).numpy()
    best_score, done = np.full(len(rows), -math.inf, scores.dtype), np.zeros(len(rows), bool)
    best: dict[int, Hypothesis] = {}

    while True:
        state.advance(tokens, parents)
        log_p = model.next_token_scores(state, memories, output).unflatten(0, tokens.shape)
        if (step := state.step - len(opening)) < 0:  # a language tag is forced, and left out of the result
            tokens = np.full_like(tokens, opening[state.step])
            continue
        wanted = np.where(limits[state.rows] <= step, EOS, -1)
        for position, row in enumerate(state.rows.tolist()) if forced else ():
            if row in forced:
                wanted[position] = forced[row][step] if step < len(forced[row]) else EOS
        _force(log_p, wanted)
        if step == 0:  # an empty translation would often score best
            log_p[:, :, EOS].masked_fill_(to_device(wanted[:, None] < 0, log_p.device), -math.inf)

        values, index = best_continuations(scores, log_p, 2 * beam)
        origin, token = np.divmod(index, log_p.shape[2])
        values[token >= len(output.table)] = -math.inf  # the last block's padding
        token, each = token.clip(max=len(output.table) - 1), np.arange(len(token))[:, None]
        penalty = ((5 + step + 1) / 6) ** search.length_penalty

        # An ending counts only if it would have made the beam, so that a beam of 1 is greedy search.
        endings = np.where(token == EOS, values, -math.inf)[:, :beam]
        ending = endings.max(1)
        if len(improved := np.flatnonzero((ending / penalty > best_score) & ~done)):
            best_score[improved] = ending[improved] / penalty
            winner = origin[improved, endings[improved].argmax(1)]
            found = map(Hypothesis, prefixes[improved, winner].tolist(), ending[improved].tolist())
            best.update(zip(state.rows[improved].tolist(), found, strict=True))
            state.choose(improved, winner)

        values[token == EOS] = -math.inf
        place = (-values).argsort(1, kind="stable")[:, :beam]
        scores, tokens, parents = values[each, place], token[each, place], origin[each, place]
        prefixes = np.concatenate([prefixes[each, parents], tokens[:, :, None]], 2)
        done |= (best_score >= scores[:, 0] / penalty) | (wanted == EOS)

        if done.mean() >= DROP_SHARE[processor.kind(model.device)]:
            finished, remaining = np.flatnonzero(done), np.flatnonzero(~done)
            ended = state.rows[finished].tolist()
            if any(row not in best for row in ended):
                raise DocmtError("the model's scores are not finite: its weights are damaged, or it needs fp32.")
            history.translations.update({row: best[row].tokens for row in ended})
            state.commit(finished)
            if not len(remaining):
                return best
            state.keep(remaining)
            tokens, parents, prefixes, scores, best_score, done = (
                part[remaining] for part in (tokens, parents, prefixes, scores, best_score, done)
            )
