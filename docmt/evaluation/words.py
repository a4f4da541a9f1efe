"""Splitting text into the words that paper BLEU, Meteor and TER count."""

from collections.abc import Callable
from functools import cache

from docmt.text.words import WordTokenizer, normalise

CHINESE_LANGUAGES = ("zh", "yue", "wuu", "lzh")
# Scored by character, since we have nothing that finds their words. sacreBLEU's choice for Japanese needs MeCab.
UNSPACED_LANGUAGES = ("ja", "th", "lo", "km", "my", "bo", "dz", "shn", "ii", "yue", "wuu", "lzh")


def word_splitter(language: str, tokenized: bool) -> tuple[Callable[[str], str], str]:
    """A function that puts spaces between a sentence's words, and its name in a signature."""
    if tokenized:
        return str, "words:given"
    if language in UNSPACED_LANGUAGES:
        return lambda text: " ".join("".join(normalise(text).split())), "words:char"
    tokenizer = WordTokenizer(language)
    return cache(lambda text: " ".join(tokenizer.tokenize(text))), "words:jieba" if language == "zh" else "words:moses"
