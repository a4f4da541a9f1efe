"""The input of Li et al. (2019): CLS context SEP sentence SEP. Pure data transforms."""

import numpy as np

MLM_RATE, MLM_LIMIT = 0.16, 20


def frame(context: np.ndarray, sentence: np.ndarray, limit: int, cls: int, sep: int) -> np.ndarray:
    """At most `limit` pieces. The oldest context goes first, and the end of the sentence last."""
    sentence = sentence[: limit - 2]
    room = min(len(context), limit - 3 - len(sentence))
    middle = [context[-room:], [sep]] if room > 0 else []
    return np.concatenate([[cls], *middle, sentence, [sep]]).astype(np.int64)


def context_part(row: np.ndarray, sep: int) -> np.ndarray:
    """Which pieces are the context and its SEP. The rest are the source part."""
    first_sep = int(np.argmax(row == sep))
    index = np.arange(len(row))
    return (index > 0) & (index <= first_sep) & (first_sep < len(row) - 1)


def reversed_positions(is_context: np.ndarray) -> np.ndarray:
    """Number the source part first, then the context part."""
    return np.argsort(np.argsort(is_context, kind="stable"))


def mlm_count(pieces: int) -> int:
    return min(MLM_LIMIT, pieces, max(1, int(MLM_RATE * pieces + 0.5)))
