"""Counting out-of-vocabulary characters."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable

log = logging.getLogger(__name__)


class OovCount:
    """A running count of the characters that a vocabulary lacks, for one warning at the end."""

    def __init__(self, lacks: Callable[[str], bool]) -> None:
        self._lacks, self._found = lacks, Counter[str]()
        self._sentences = self._affected = 0

    def count(self, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            lacked = set(filter(self._lacks, set(sentence)))
            self._found.update({character: sentence.count(character) for character in sorted(lacked)})
            self._sentences, self._affected = self._sentences + bool(sentence), self._affected + bool(lacked)

    def warn(self, subject: str, consequence: str) -> None:
        if self._found:
            commonest = " ".join(c if c.isprintable() else ascii(c) for c, _ in self._found.most_common(5))
            amount = "1 character" if self._found.total() == 1 else f"{self._found.total():,} characters"
            log.warning(
                f"{subject} has {amount} that the model's vocabulary lacks, in "
                f"{self._affected:,} of {self._sentences:,} sentences (most often {commonest}). {consequence}"
            )
