"""Beam search for any model. It translates R source rows at once.

A row's hypotheses are sorted by score. One that is dropped gets the score −∞, and is no longer computed.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from docmt.decoding.output import FREE, OutputLayer
from docmt.decoding.settings import Search
from docmt.errors import DocmtError
from docmt.models.base import Candidates, Memories, Model
from docmt.nn.fast.incremental import History
from docmt.nn.rows import to_host
from docmt.text.symbols import BOS, EOS

# Removing finished rows copies the KV cache, so it waits until this share of the rows has finished.
DROP_SHARE = 0.25
FAST_MARGIN = 1.5  # nats. The fast search drops what is this far below a row's best (Freitag and Al-Onaizan 2017)


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]  # without EOS
    log_probability: float  # with EOS


def length_limit(source_tokens: np.ndarray) -> np.ndarray:
    """The most tokens that a translation may have."""
    return 2 * source_tokens + 10


def best_continuations(scores: np.ndarray, candidates: Candidates, count: int) -> tuple[np.ndarray, ...]:
    """The `count` best ways to go on from the hypotheses with [R, beam] `scores`: their scores, parents and tokens."""
    live, each = scores > -math.inf, np.arange(len(scores))[:, None]
    values = np.full((*scores.shape, candidates.tokens.shape[1]), -math.inf, scores.dtype)
    tokens = np.full(values.shape, EOS)
    values[live], tokens[live] = scores[live, None] + to_host(candidates.log_p), to_host(candidates.tokens)
    place = (-values).reshape(len(scores), -1).argsort(1, kind="stable")[:, :count]
    parents, rank = np.divmod(place, values.shape[2])
    return values[each, parents, rank], parents, tokens[each, parents, rank]


def beam_search(
    model: Model,
    memories: Memories,
    history: History,
    rows: np.ndarray,
    limits: np.ndarray,
    search: Search,
    forced: Mapping[int, list[int]],
    output: OutputLayer,
) -> dict[int, Hypothesis]:
    """The best hypothesis for each of `rows`, which is also committed to the history.

    `limits` has a length limit for every source row. A row in `forced` gets exactly those tokens.
    """

    def penalty(length: np.ndarray | int) -> np.ndarray | float:
        return ((5 + length + 1) / 6) ** search.length_penalty

    beam, state = search.beam, model.begin(history, rows, search.beam, memories)
    # Each row begins with one hypothesis. Scores and tokens are kept in NumPy, where small operations are cheapest.
    tokens, opening = np.full((len(rows), 1), BOS), model.blueprint.target_frame.before
    if state.continues is not None:
        tokens, opening = state.continues[:, None], ()
    parents, prefixes = np.zeros_like(tokens), np.zeros((len(rows), 1, 0), np.int64)
    scores = torch.zeros(tokens.shape, dtype=output.layer.table.dtype).numpy()
    best_score = np.full(len(rows), -math.inf, scores.dtype)
    best: dict[int, Hypothesis] = {}

    while True:
        state.advance(tokens, parents, scores > -math.inf)
        step, owner = state.step - len(opening), np.nonzero(scores > -math.inf)[0]
        wanted = np.where(limits[state.rows] <= step, EOS, FREE)
        for position, row in enumerate(state.rows.tolist()) if forced and step >= 0 else ():
            if row in forced:
                wanted[position] = forced[row][step] if step < len(forced[row]) else EOS
        # One of a hypothesis's candidates may be EOS, and the others could fill the beam.
        choose = partial(output, rows=state.rows[owner], forced=wanted[owner])
        candidates = model.next_tokens(state, memories, choose, beam + 1)
        if step < 0:  # a language tag is forced, and left out of the result
            tokens = np.full_like(tokens, opening[state.step])
            continue

        values, origin, token = best_continuations(scores, candidates, 2 * beam)
        if step == 0:  # an empty translation would often score best
            values[(token == EOS) & (wanted == FREE)[:, None]] = -math.inf
        each, leading = np.arange(len(token))[:, None], values.max(1, keepdims=True)

        # An ending counts only if it would have made the beam, so that a beam of 1 is greedy search.
        endings = np.where(token == EOS, values, -math.inf)[:, :beam]
        ending = endings.max(1)
        if len(improved := np.flatnonzero(ending / penalty(step) > best_score)):
            best_score[improved] = ending[improved] / penalty(step)
            winner = origin[improved, endings[improved].argmax(1)]
            found = map(Hypothesis, prefixes[improved, winner].tolist(), ending[improved].tolist())
            best.update(zip(state.rows[improved].tolist(), found, strict=True))
            state.choose(improved, winner)

        values[token == EOS] = -math.inf
        place = (-values).argsort(1, kind="stable")[:, :beam]
        scores, tokens, parents = values[each, place], token[each, place], origin[each, place]
        # Scores only fall, so dropping what could not win even at the length limit changes no result.
        hopeful = scores / penalty(limits[state.rows, None]) > best_score[:, None]
        hopeful &= scores[:, :1] / penalty(step) > best_score[:, None]  # or else the row is finished
        if search.fast:
            hopeful &= scores >= leading - FAST_MARGIN
        width = max(1, hopeful.sum(1).max())
        scores, tokens = np.where(hopeful, scores, -math.inf)[:, :width], tokens[:, :width]
        parents = np.where(hopeful, parents, parents[:, :1])[:, :width]  # which frees the dropped ones' cache
        prefixes = np.concatenate([prefixes[each, parents], tokens[:, :, None]], 2)

        if (done := ~hopeful[:, 0]).mean() >= DROP_SHARE:
            finished, remaining = np.flatnonzero(done), np.flatnonzero(~done)
            ended = state.rows[finished].tolist()
            if any(row not in best for row in ended):
                raise DocmtError("the model's scores are not finite: its weights are damaged, or it needs fp32.")
            history.translations.update({row: best[row].tokens for row in ended})
            state.commit(finished)
            if not len(remaining):
                return best
            state.keep(remaining)
            tokens, parents, prefixes, scores, best_score = (
                part[remaining] for part in (tokens, parents, prefixes, scores, best_score)
            )
