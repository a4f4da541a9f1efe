"""Chinese: Traditional to Simplified (OpenCC), then words (Jieba)."""

import re
import warnings
from functools import cache
from typing import Any

_NEEDLESS_SPACE = re.compile(r"(?<![A-Za-z0-9]) | (?![A-Za-z0-9])")


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


@cache
def _segmenter() -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Jieba predates Python's rules for escapes and resources
        import jieba

        segmenter = jieba.Tokenizer()
        # Left to itself, Jieba trusts whatever `jieba.cache` it finds in the shared temporary folder.
        segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter


def simplify(text: str) -> str:
    return _converter().convert(text)


class Chinese:
    def tokenize(self, text: str) -> list[str]:
        return [word for word in _segmenter().cut(simplify(text)) if not word.isspace()]

    def detokenize(self, words: list[str]) -> str:
        return _NEEDLESS_SPACE.sub("", " ".join(words))
