"""Moses tokenising with sacremoses. For speed it is run on each distinct word once, with the same result."""

import re
from functools import lru_cache

from sacremoses import MosesDetokenizer, MosesPunctNormalizer, MosesTokenizer

CACHED_WORDS = 1 << 17

# The normaliser changes nothing but runs of spaces in a sentence that has none of these.
_NEEDS_NORMALISING = re.compile("[()`„“”–—´‘‚’…«»\u00a0]|''| [%:;]")
# Moses's rules for these look back across the space before them.
_LOOKS_BACK = re.compile(r"^[,']| '")


class _Rules(MosesTokenizer):
    """Keeps two character sets that the library would build again for every word that ends in a full stop."""

    def __init__(self, language: str) -> None:
        super().__init__(language)
        self._lower, self._letters = frozenset(self.IsLower), frozenset(self.IsAlpha)

    def islower(self, text: str) -> bool:
        return self._lower.issuperset(text)

    def isanyalpha(self, text: str) -> bool:
        return not self._letters.isdisjoint(text)

    def is_letters(self, text: str) -> bool:
        return text.isalpha() and self._letters.issuperset(text)


class Moses:
    def __init__(self, language: str) -> None:
        # Moving commas across quotes and rewriting numbers could not be undone.
        self._normaliser = MosesPunctNormalizer(language, norm_quote_commas=False, norm_numbers=False)
        self._rules = _Rules(language)
        # The library's Czech rules raise TypeError on some input; German has only the general ones.
        self._detokenizer = MosesDetokenizer("de" if language == "cs" else language)
        self._split_word = lru_cache(CACHED_WORDS)(self._split_in_context)

    def tokenize(self, text: str) -> list[str]:
        if _NEEDS_NORMALISING.search(text):
            text = self._normaliser.normalize(text)
        words = text.split()
        if "'" in text or text.lstrip().startswith(","):
            text = " ".join(words)
            if _LOOKS_BACK.search(text):
                return self._rules.tokenize(text, escape=False)
        tokens = []
        for following, word in enumerate(words, 1):
            if word.isascii() and word.isalnum():
                tokens.append(word)
            elif following == len(words):
                tokens += self._split_word(word, "")
            else:  # only a full stop looks ahead, and only at one character
                tokens += self._split_word(word, self._stand_in(words[following][0]) if word[-1] == "." else "X")
        return tokens

    def _stand_in(self, character: str) -> str:
        """A character that Moses treats like this one, so that more words hit the cache."""
        return "x" if self._rules.islower(character) else "0" if character in "0123456789" else "X"

    def _split_in_context(self, word: str, following: str) -> list[str]:
        stem = word.removesuffix(",")
        if self._rules.is_letters(stem):
            return [word] if stem == word else [stem, ","]
        tokens = self._rules.tokenize(f"X {word} {following}", escape=False)
        return tokens[1:-1] if following else tokens[1:]

    def detokenize(self, words: list[str]) -> str:
        return self._detokenizer.detokenize(words, unescape=False)
