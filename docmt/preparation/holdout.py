"""Drawing dev and test documents from the training corpus, for a task that has none of its own."""

import hashlib
import heapq
from array import array
from collections.abc import Iterable, Sequence

import numpy as np

from docmt.errors import DocmtError
from docmt.preparation.settings import Holdout

SPLITS = ("test", "dev")  # in the order of drawing, so that the test set is the same with or without a given dev set


def _goal(lengths: Sequence[int] | np.ndarray, splits: Sequence[str], holdout: Holdout) -> tuple[int, int, bool]:
    """The corpus's sentences, those that each split should get, and whether one-sentence documents can be spared."""
    lengths = np.asarray(lengths, np.int64)
    if (count := np.count_nonzero(lengths)) <= len(splits):
        raise DocmtError(
            f"The training data has {count} distinct document(s), too few to hold out {' and '.join(splits)}. "
            f"Mark where its documents end, or give the task its own {' and '.join(splits)} corpus."
        )
    total = int(lengths.sum())
    goal = min(holdout.sentences, max(1, round(holdout.fraction * total)))
    return total, goal, bool(lengths[lengths > 1].sum() >= 2 * goal * len(splits))


def hold_out(documents: Iterable[list[str]], splits: Sequence[str], holdout: Holdout) -> dict[int, str]:
    """The split of each held-out document, by its index. An empty document is never drawn.

    Documents are drawn in the order of a hash of their sentences. So editing one document moves no other far, and
    of several copies only the first is drawn.
    """
    hashes, counts = bytearray(), array("I")
    for sentences in documents:
        hashes += hashlib.blake2b("\n".join([str(holdout.seed), *sentences]).encode(), digest_size=16).digest()
        counts.append(len(sentences))
    draws = np.frombuffer(hashes, "<u8").reshape(-1, len(SPLITS))  # [documents, splits]
    indexes = np.unique(draws[:, 0], return_index=True)[1]
    indexes = indexes[np.asarray(counts)[indexes] > 0]
    lengths = np.asarray(counts, np.int64)[indexes]
    total, goal, spare_lone = _goal(lengths, splits, holdout)
    # A lone sentence tests no context, and a huge document would leave too little to train on.
    is_lone, is_huge = (lengths == 1) & spare_lone, 3 * lengths > total

    chosen: dict[int, str] = {}
    for number, split in enumerate(sorted(splits, key=SPLITS.index)):
        sentences_drawn, reserved = 0, len(splits) - number  # documents for training and for later splits
        for place in np.lexsort((draws[indexes, SPLITS.index(split)], is_lone, is_huge)):
            if (
                sentences_drawn >= goal
                or len(chosen) + reserved >= len(indexes)
                or (sentences_drawn and is_huge[place])
            ):
                break
            if (index := int(indexes[place])) not in chosen:
                chosen[index] = split
                sentences_drawn += lengths[place]
    return chosen


def hold_out_by_position(lengths: Sequence[int], splits: Sequence[str], holdout: Holdout) -> dict[int, str]:
    """The draw of selection version 1, by a hash of each document's index. Stored models were trained on its rest."""
    total, goal, spare_lone = _goal(lengths, splits, holdout)

    def rank(index: int) -> tuple[bool, bool, bytes]:
        draw = hashlib.blake2b(f"{holdout.seed} {index}".encode(), digest_size=8).digest()
        return 3 * lengths[index] > total, spare_lone and lengths[index] == 1, draw

    eligible = [index for index, length in enumerate(lengths) if length]
    sizes, chosen = dict.fromkeys(splits, 0), {}
    for index in heapq.nsmallest(min(goal * len(splits), len(eligible) - 1), eligible, key=rank):
        split = min(sizes, key=sizes.__getitem__)
        if sizes[split] >= goal or (sizes[split] and 3 * lengths[index] > total):
            break
        chosen[index] = split
        sizes[split] += lengths[index]
    return chosen
