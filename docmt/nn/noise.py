"""The masking rule of Devlin et al. (2019), which both PGC and the masked-language-model loss use."""

import numpy as np


def corrupt(
    tokens: np.ndarray, chosen: np.ndarray, mask: int, ordinary: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A copy in which each `chosen` index is masked (80%), drawn from `ordinary` (10%) or left (10%)."""
    noisy, fate = tokens.copy(), rng.random(len(chosen))
    noisy[chosen[fate < 0.8]] = mask
    replaced = chosen[fate >= 0.9]
    noisy[replaced] = ordinary[rng.integers(len(ordinary), size=len(replaced))]
    return noisy
