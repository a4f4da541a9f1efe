"""Characters that a model's vocabulary lacks: counting them, and carrying them past the model."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING

import regex

from docmt.text.base import Tokenizer

if TYPE_CHECKING:
    from docmt.systems.base import System

log = logging.getLogger(__name__)

_PART = regex.compile(r"(?P<word>(?:\w+://|www\.|[\w.+-]{1,64}@)\S*[\w/=]|[\p{L}\p{N}][\p{L}\p{M}\p{N}]*)|\X")


class Lacking:
    def __init__(self, text: "Tokenizer | System") -> None:
        self._text, self._found = text, Counter[str]()
        self._sentences = self._affected = 0

    def count(self, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            lacked = set(filter(self._text.lacks, set(sentence)))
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


@dataclass(frozen=True)
class Carried:
    """What the model is shown of a sentence, and what goes back into its translation."""

    shown: str
    named: dict[str, str] = field(default_factory=dict)  # placeholder -> the word or address that it stands for
    places: list[tuple[float, str]] = field(default_factory=list)  # how far into the sentence each part stood

    def restore(self, translation: str) -> str:
        """A sign, or a word whose placeholder the model dropped, goes as far into the translation."""
        if not self.places:
            return translation
        pattern = regex.compile(rf"(?<![A-Za-z])(?:{'|'.join(self.named) or '(?!)'})(?!\d)")
        words, kept = translation.split(), set(pattern.findall(translation))
        length = len(words)
        for share, part in reversed(self.places):
            if part not in kept:
                words.insert(round(share * length), part)
        return pattern.sub(lambda found: self.named[found[0]], " ".join(words))


def carry(sentence: str, text: Tokenizer) -> Carried:
    """A word or address with such a character becomes a placeholder. A sign, such as an emoji, is taken out."""
    if not any(map(text.lacks, set(sentence))):
        return Carried(sentence)
    names = (name for number in count(1) if (name := f"X{number}") not in sentence)
    shown, named, places, end = "", {}, list[tuple[int, str]](), -1
    for part in _PART.finditer(sentence):
        if not any(map(text.lacks, part[0])):
            shown += part[0]
        elif part["word"]:
            named[name := next(names)] = part[0]
            places.append((len(shown.split()), name))
            shown += name
        elif part.start() == end:
            places[-1], end = (places[-1][0], places[-1][1] + part[0]), part.end()
        else:
            places.append((len(shown.split()), part[0]))
            shown, end = f"{shown} ", part.end()
    if not any(map(str.isalpha, regex.sub("|".join(reversed(named)), "", shown))):  # nothing is left to translate
        return Carried("", {}, [(0, sentence)])
    words = shown.split()
    return Carried(" ".join(words), named, [(place / len(words), part) for place, part in places])
