"""The one beam search. It translates a set of rows at once, whatever the model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from docmt.decoding.settings import Search
from docmt.errors import DocmtError
from docmt.models.base import Memories, Model
from docmt.nn.packing import Packed
from docmt.nn.rows import to_device
from docmt.nn.stepping import History
from docmt.text.symbols import BOS, EOS, SPECIAL_COUNT

BLOCK = 64
DROP_SHARE = 0.15  # dropping finished rows copies the caches, so it waits for this share of them


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]  # without EOS
    log_probability: float  # with EOS


def length_limit(source_tokens: np.ndarray) -> np.ndarray:
    return 2 * source_tokens + 10


def best_continuations(scores: Tensor, log_p: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`topk` of scores [R, beam] + log_p [R, beam, V] over the last two dimensions; BLOCK divides V.

    The best entries lie in the blocks with the best maxima, and a maximum is far quicker than topk.
    """
    rows, beam, _ = log_p.shape
    blocks = log_p.view(rows, beam, -1, BLOCK)
    maxima = (blocks.amax(-1) + scores[:, :, None]).flatten(1)
    chosen = maxima.topk(min(count, maxima.shape[1]), sorted=False).indices
    entries = blocks.flatten(1, 2).gather(1, chosen[:, :, None].expand(-1, -1, BLOCK))
    values, index = (entries + scores.gather(1, chosen // blocks.shape[2])[:, :, None]).flatten(1).topk(count)
    return values, chosen.gather(1, index // BLOCK) * BLOCK + index % BLOCK


class OutputLayer:
    """Log-probabilities, padded to whole blocks, with every special symbol but EOS ruled out."""

    def __init__(self, model: Model, packed: Packed | None = None) -> None:
        layer = model.output_layer
        self.table, self.logits = layer.table, (packed or Packed("fp32")).output(layer.table, layer.bias, BLOCK)

    def __call__(self, states: Tensor) -> Tensor:
        logits = self.logits(states).to(self.table.dtype)
        log_p = torch.log_softmax(logits, -1, out=logits)
        log_p[:, :EOS] = log_p[:, EOS + 1 : SPECIAL_COUNT] = -math.inf
        return log_p


def _force(log_p: Tensor, wanted: np.ndarray) -> None:
    """Leave each row whose `wanted` token is not -1 that token alone."""
    if len(rows := np.flatnonzero(wanted >= 0)):
        row, token = to_device(rows, log_p.device), to_device(wanted[rows], log_p.device)
        kept = log_p[row, :, token].nan_to_num(neginf=-1e4)
        log_p[row] = -math.inf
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
    beam, device, output = search.beam, model.device, output or OutputLayer(model)
    scope = model.begin(history, rows, beam, memories)
    tokens = torch.full((len(rows), beam), BOS, device=device)
    opening = model.blueprint.target_frame.before
    if scope.continues is not None:
        tokens, opening = to_device(scope.continues, device)[:, None].repeat(1, beam), ()
    parents, prefixes = torch.zeros_like(tokens), tokens.new_zeros(len(rows), beam, 0)
    scores = output.table.new_full(tokens.shape, -math.inf)
    scores[:, 0] = 0
    best_score = scores.new_full((len(rows),), -math.inf)
    best: dict[int, Hypothesis] = {}
    best_slots: dict[int, Tensor] = {}
    done = np.zeros(len(rows), bool)

    while True:
        scope.advance(tokens, parents)
        log_p = model.predict(scope, memories, output).unflatten(0, (-1, beam))
        if (step := scope.step - len(opening)) < 0:  # a language's tag is given, and is no part of the translation
            tokens = torch.full_like(tokens, opening[scope.step])
            continue
        wanted = np.where(limits[scope.rows] <= step, EOS, -1)
        for position, row in enumerate(scope.rows.tolist()) if forced else ():
            if row in forced:
                wanted[position] = forced[row][step] if step < len(forced[row]) else EOS
        _force(log_p, wanted)
        if step == 0:  # an empty translation is short enough to win, and is never right
            log_p[to_device(wanted < 0, device), :, EOS] = -math.inf

        values, index = best_continuations(scores, log_p, 2 * beam)
        origin, token = index // log_p.shape[2], index % log_p.shape[2]
        penalty = ((5 + step + 1) / 6) ** search.length_penalty

        # An ending counts only if it would have made the beam, so that a beam of 1 is greedy search.
        ending, place = values[:, :beam].masked_fill(token[:, :beam] != EOS, -math.inf).max(1)
        better = (ending / penalty > best_score) & to_device(~done, device)
        if len(improved := better.nonzero()[:, 0]):
            best_score = torch.where(better, ending / penalty, best_score)
            winner = origin[improved, place[improved]]
            found = zip(prefixes[improved, winner].tolist(), ending[improved].tolist(), strict=True)
            winners = zip(improved.tolist(), found, scope.ancestors[improved, winner], strict=True)
            for position, hypothesis, slots in winners:
                row = int(scope.rows[position])
                best[row], best_slots[row] = Hypothesis(*hypothesis), slots

        scores, place = values.masked_fill(token == EOS, -math.inf).topk(beam)
        tokens, parents = token.gather(1, place), origin.gather(1, place)
        prefixes = torch.cat([prefixes.gather(1, parents[:, :, None].expand_as(prefixes)), tokens[:, :, None]], 2)
        done |= (best_score >= scores[:, 0] / penalty).cpu().numpy() | (wanted == EOS)

        if done.mean() >= DROP_SHARE:
            finished, remaining = np.flatnonzero(done), np.flatnonzero(~done)
            ended = scope.rows[finished].tolist()
            if any(row not in best for row in ended):
                raise DocmtError("the model's scores are not finite: its weights are damaged, or it needs fp32.")
            history.translations.update({row: best[row].tokens for row in ended})
            scope.commit(finished, [best_slots.pop(row) for row in ended])
            if not len(remaining):
                return best
            scope.keep(remaining)
            kept, done = to_device(remaining, device), done[remaining]
            tokens, parents, prefixes, scores, best_score = (
                part[kept] for part in (tokens, parents, prefixes, scores, best_score)
            )
