"""Context gain: how much likelier a model finds the reference with its true context, in nats per token."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from torch import Tensor, nn

from docmt.decoding.batches import Ids
from docmt.decoding.scoring import Question, score_questions, score_tokens, totals
from docmt.models.base import Model, Reach
from docmt.nn.layers import Gate
from docmt.text.base import Tokenizer

SHOWN_TOKENS, FEWEST_OCCURRENCES, SMALLEST_GAIN = 15, 5, 0.001

Documents = Sequence[Sequence[Ids]]


def _with_swapped_context(sources: Documents, targets: Documents, place: tuple[int, int], size: int) -> Question:
    """The sentence at `place` (document, index) in its sub-document, with the others taken from the next document."""
    document, index = place
    other, length = (document + 1) % len(sources), len(sources[document])
    first = index - index % size

    def swap(side: Documents, end: int) -> list[Ids]:
        return [side[document][k] if k == index else side[other][k % len(side[other])] for k in range(first, end)]

    return Question(swap(sources, min(length, first + size)), swap(targets, index + 1))


@contextmanager
def gate_shares(model: Model) -> Iterator[list[tuple[float, int]]]:
    """Yields a list that receives, for each use of a gate, the context's summed weight and the number of weights."""
    found: list[tuple[float, int]] = []

    def note(layer: nn.Module, inputs: object, logits: Tensor) -> None:
        found.append((float((-logits).sigmoid().sum()), logits.numel()))

    with ExitStack() as hooks:
        for gate in (module for module in model.modules() if isinstance(module, Gate)):
            hooks.enter_context(gate.weigh.register_forward_hook(note))
        yield found


def context_gains(
    model: Model,
    sources: Documents,
    targets: Documents,
    sample: int,
    by_token: list[tuple[int, float]] | None = None,
    by_sentence: list[tuple[int, float]] | None = None,
) -> dict[str, tuple[float, int]]:
    """`gain_alone`, `gain_swapped` and `gate_share`, each as (value, number of sentences measured).

    Swapping costs a pass over a whole sub-document for each sentence, so it uses a fixed `sample` of them.
    `by_token` is extended with (token id, gain) for each reference token, and `by_sentence`, if the model reads
    context, with (number of tokens, summed gain) for each sentence.
    """
    if model.reach == Reach():  # a sentence model must gain nothing, and a sample is enough to check that
        count = max(2, int(np.searchsorted(np.cumsum([len(source) for source in sources]), sample)) + 1)
        sources, targets = sources[:count], targets[:count]
    places = [(document, index) for document, source in enumerate(sources) for index in range(len(source))]
    tokens = np.array([len(targets[document][index]) + 1 for document, index in places])
    with gate_shares(model) as shares:
        within = score_tokens(model, sources, targets)
    without = score_tokens(model, [[sources[d][i]] for d, i in places], [[targets[d][i]] for d, i in places])
    true, alone = totals(within), totals(without)
    if by_token is not None:
        for (d, i), first, second in zip(places, within, without, strict=True):
            by_token += zip(targets[d][i], (first - second)[-len(targets[d][i]) - 1 : -1].tolist(), strict=True)
    if by_sentence is not None and model.reach != Reach():
        by_sentence += zip(tokens.tolist(), (true - alone).tolist(), strict=True)
    gains = {"gain_alone": (float((true - alone).sum() / tokens.sum()), len(places))}
    if len(sources) > 1:
        chosen = np.sort(np.random.default_rng(0).permutation(len(places))[:sample])
        size = max(map(len, sources)) if model.rows_stand_alone else model.size.max_sentences
        swapped = score_questions(model, [_with_swapped_context(sources, targets, places[k], size) for k in chosen])
        gains["gain_swapped"] = (float((true[chosen] - swapped).sum() / tokens[chosen].sum()), len(chosen))
    if shares:
        total, count = np.sum(shares, axis=0)
        gains["gate_share"] = (float(total / count), len(places))
    return gains


def tokens_by_gain(by_token: Sequence[tuple[int, float]], text: Tokenizer) -> list[dict[str, Any]]:
    """The tokens with the largest total gain. Ranking by the mean would fill the list with rare names."""
    gains = defaultdict(list)
    for token, gain in by_token:
        gains[token].append(gain)
    kept = [t for t, each in gains.items() if len(each) >= FEWEST_OCCURRENCES and np.mean(each) >= SMALLEST_GAIN]
    best = sorted(kept, key=lambda token: -sum(gains[token]))[:SHOWN_TOKENS]
    named = zip(best, text.pieces(best), strict=True)
    return [{"token": name, "count": len(gains[t]), "gain": float(np.mean(gains[t]))} for t, name in named]
