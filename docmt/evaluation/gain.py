"""Context gain: how much likelier the reference is with its true context, in nats a token."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import numpy as np
from torch import Tensor, nn

from docmt.decoding.documents import Ids
from docmt.decoding.scoring import Question, score_documents, score_questions
from docmt.models.base import Model
from docmt.nn.layers import Gate

Documents = Sequence[Sequence[Ids]]


def _in_another_document(sources: Documents, targets: Documents, place: tuple[int, int], size: int) -> Question:
    """The sentence keeps its place in its piece, while the next document supplies all the others."""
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


def context_gains(model: Model, sources: Documents, targets: Documents, sample: int) -> dict[str, tuple[float, int]]:
    """Each gain, the share that any gates give the context, and the number of sentences that each was measured on.

    Swapping needs a pass over a whole piece for every sentence, so it uses a fixed sample of them.
    """
    places = [(document, index) for document, source in enumerate(sources) for index in range(len(source))]
    tokens = np.array([len(targets[document][index]) + 1 for document, index in places])
    with gate_shares(model) as shares:
        true = score_documents(model, sources, targets)
    alone = score_documents(model, [[sources[d][i]] for d, i in places], [[targets[d][i]] for d, i in places])
    gains = {"gain_alone": (float((true - alone).sum() / tokens.sum()), len(places))}
    if len(sources) > 1:
        chosen = np.sort(np.random.default_rng(0).permutation(len(places))[:sample])
        size = max(map(len, sources)) if model.rows_stand_alone else model.size.max_sentences
        swapped = score_questions(model, [_in_another_document(sources, targets, places[k], size) for k in chosen])
        gains["gain_swapped"] = (float((true[chosen] - swapped).sum() / tokens[chosen].sum()), len(chosen))
    if shares:
        total, count = np.sum(shares, axis=0)
        gains["gate_share"] = (float(total / count), len(places))
    return gains
