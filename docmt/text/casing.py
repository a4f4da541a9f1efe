"""Moses's truecasing and its inverse. It is learned from word counts, so that shards can be counted separately."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

CasingMode = Literal["truecase", "lowercase", "keep"]

MAX_FORMS = 1_000_000

# Truecasing a word needs only its spelling and whether it opens a sentence. A "marked" word carries both, because
# one that opens a sentence gets a leading space, or a tab after a colon.
_START, _AFTER_COLON = " ", "\t"
_MARK_AFTER = {".": _START, "?": _START, "!": _START, ":": _AFTER_COLON}
_DELAYS_START = {"(", "[", '"', "'"}


def mark_starts(words: Sequence[str]) -> list[str]:
    """Mark the words that open a sentence."""
    marked, mark = list(words), _START
    for index, word in enumerate(words):
        if word in _MARK_AFTER:
            mark = _MARK_AFTER[word]
        elif mark and word not in _DELAYS_START:
            marked[index], mark = mark + word, ""
    return marked


class Casing:
    def __init__(self, mode: CasingMode, forms: Sequence[str], capital_after_colon: bool) -> None:
        """`forms` are the spellings seen inside sentences, the most frequent first."""
        self.mode, self.forms, self.capital_after_colon = mode, list(forms), capital_after_colon
        self._known = set(forms)
        self._best = {form.lower(): form for form in reversed(forms)}

    @classmethod
    def learn(cls, mode: CasingMode, marked_counts: Mapping[str, int]) -> "Casing":
        if mode == "keep":
            return cls(mode, [], False)
        forms = [word for word in marked_counts if not word[0].isspace() and word.lower() != word.upper()]
        forms.sort(key=lambda form: (-marked_counts[form], form))
        capitals: Counter[bool] = Counter()
        for word, count in marked_counts.items():
            if word[0] == _AFTER_COLON and word[1].isalpha():
                capitals[word[1].isupper()] += count
        return cls(mode, forms[:MAX_FORMS], capitals[True] > capitals[False])

    def apply(self, marked: str) -> str:
        word = marked.lstrip()
        if self.mode == "lowercase":
            return word.lower()
        if marked in self._known:  # so `US` stays `US` inside a sentence
            return word
        return self._best.get(word.lower(), word)

    def restore(self, words: Sequence[str]) -> list[str]:
        if self.mode == "keep":
            return list(words)
        if self.mode == "lowercase":
            words = [self._best.get(word, word) for word in words]
        marks = (_START, _AFTER_COLON) if self.capital_after_colon else (_START,)
        return [
            word[0].title() + word[1:] if marked.startswith(marks) else word
            for word, marked in zip(words, mark_starts(words), strict=True)
        ]
