"""PGC's pre-training task (Chen et al. 2021, section 2.1): gap sentences and denoising."""

from collections.abc import Sequence

import numpy as np

from docmt.nn.noise import corrupt
from docmt.text.symbols import EOS, MASK1, MASK2
from docmt.training.settings import Noise

# A denoising row beside a gap can copy its answer from the gap's row, so its loss is reported apart.
ROW_KINDS = ("gap", "beside_gap", "other")
LONGEST_SENTENCE = 256  # monolingual text is not cleaned, and may hold whole tables on one line


def gap_count(sentences: int, ratio: float) -> int:
    if sentences < 3 or not ratio:
        return 0
    return min((sentences - 1) // 2, max(1, int(ratio * sentences + 0.5 + 1e-9)))


def draw_gaps(sentences: int, ratio: float, rng: np.random.Generator) -> np.ndarray:
    """Interior, non-adjacent sentences, counted from 0; every legal set is equally likely."""
    count = gap_count(sentences, ratio)
    return np.sort(rng.permutation(max(0, sentences - count - 1))[:count]) + np.arange(1, count + 1)


def draw_masked(length: int, ratio: float, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(length)[: max(1, int(ratio * length + 0.5 + 1e-9))]


def row_kinds(sentences: int, gaps: np.ndarray) -> np.ndarray:
    """Each row's index in `ROW_KINDS`."""
    kinds = np.full(sentences, 2)
    kinds[gaps - 1] = kinds[gaps + 1] = 1
    kinds[gaps] = 0
    return kinds


def input_rows(
    sentences: Sequence[np.ndarray],
    gaps: np.ndarray,
    noise: Noise,
    ordinary: np.ndarray,
    rng: np.random.Generator,
) -> list[np.ndarray]:
    """The source rows of one document. Row i's target is always the clean sentence i."""
    noisy = [corrupt(s, draw_masked(len(s), noise.mask_ratio, rng), MASK2, ordinary, rng) for s in sentences]
    neighbours = noisy if noise.masked_neighbours else sentences
    rows = [np.append(sentence, EOS) for sentence in noisy]
    for gap in gaps:
        rows[gap] = np.concatenate([neighbours[gap - 1], [MASK1], neighbours[gap + 1], [EOS]])
    return rows
