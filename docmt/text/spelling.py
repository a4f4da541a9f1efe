"""Spelling the characters that a published translator writes as unknown.

T5's vocabulary has no Ö, so the model learned to write "<unk>sterreich". The letter is taken from the word
of the language that agrees best with the letters around the gap, in wordfreq's list of common words.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import langcodes
import regex

GAP = "\ufffd"  # stands for the unknown token, and stays where no spelling is found
WORD_LIST_SIZE = 200_000
MIN_CONTEXT = 4  # letters that must agree with a listed word, unless all of that word does

_EDGE = "\n"  # marks a word's start and end
_WORD_WITH_GAP = regex.compile(rf"(?<![\p{{L}}\p{{M}}])[\p{{L}}\p{{M}}]*+{GAP}[\p{{L}}\p{{M}}{GAP}]*+")
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?]\s)[\s\p{P}]*\Z")
# A gap that is no letter is a typographic sign, if the vocabulary lacks the one that fits its place.
_SIGNS = (
    ("’", regex.compile(rf"(?<=\p{{L}}){GAP}(?=\p{{L}})"), "'"),
    ("–", regex.compile(rf"(?<=\s){GAP}(?=\s)|(?<=\d){GAP}(?=\d)"), "–"),
    ("“", regex.compile(rf"(?<!\w){GAP}(?=\w)|(?<=\S){GAP}(?!\w)"), '"'),
)


class _Entry(NamedTuple):
    """A listed word, cut at a run of letters that the vocabulary lacks in at least one case."""

    before: str  # read backwards from the run
    letters: str
    after: str


def _shared_start(one: str, other: str) -> str:
    return "".join(a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


class Speller:
    """Fills the gaps in one language's text. The word list is loaded when the first gap is met."""

    def __init__(self, language: str, lacks: Callable[[str], bool]) -> None:
        self._language, self._lacks = language, lacks
        self._found: dict[tuple[str, str, bool], str | None] = {}

    def fill(self, text: str) -> str:
        if GAP not in text:
            return text
        text = _WORD_WITH_GAP.sub(self._fill_word, regex.sub(f"{GAP}+", GAP, text))
        for sign, place, written in _SIGNS:
            if self._lacks(sign):
                text = place.sub(written, text)
        return text

    def _fill_word(self, match: regex.Match[str]) -> str:
        word = match[0]
        in_capitals = word.isupper()
        opens_sentence = bool(_SENTENCE_START.match(match.string, 0, match.start()))

        def spell(gap: regex.Match[str]) -> str:
            before, after = word[: gap.start()], word[gap.end() :]
            if after[:1].isupper() and not in_capitals:  # the word starts after the gap
                return GAP
            if (key := (before, after, in_capitals or not before)) not in self._found:
                self._found[key] = self._likeliest(*key)
            if (letters := self._found[key]) is None:
                return GAP
            if in_capitals:
                return letters.upper()
            is_capital = not before and (opens_sentence or not self._lacks(letters[0]))
            return letters.capitalize() if is_capital else letters

        return regex.sub(GAP, spell, word)

    def _likeliest(self, before: str, after: str, may_be_capital: bool) -> str | None:
        """The letters of the listed word that agrees furthest on both sides. Of equals, the commoner word wins."""
        before, after = self._masked(before)[::-1] + _EDGE, self._masked(after) + _EDGE
        best, letters = (0, 0), None
        for rank, entry in (*self._entries[0, before[0]], *self._entries[1, after[0]]):
            if not (may_be_capital or self._lacks(entry.letters[0])):
                continue
            agreed = _shared_start(before, entry.before) + _shared_start(after, entry.after)
            context, listed = len(agreed) - agreed.count(_EDGE), len(entry.before) + len(entry.after) - 2
            is_whole_word = agreed.count(_EDGE) == 2
            if (is_whole_word or context >= MIN_CONTEXT or context == listed > 0) and (len(agreed), -rank) > best:
                best, letters = (len(agreed), -rank), entry.letters
        return letters

    def _masked(self, letters: str) -> str:
        """As the word list spells them, and with a gap for each run that the vocabulary may lack."""
        from wordfreq.preprocess import preprocess_text

        return self._doubtful.sub(GAP, preprocess_text(letters, langcodes.get(self._language)))

    @cached_property
    def _words(self) -> list[str]:
        import wordfreq

        if self._language not in wordfreq.available_languages():
            return []
        return wordfreq.top_n_list(self._language, WORD_LIST_SIZE)

    @cached_property
    def _doubtful(self) -> regex.Pattern[str]:
        letters = filter(str.isalpha, sorted(set("".join(self._words))))
        lacked = "".join(letter for letter in letters if self._lacks(letter) or self._lacks(letter.upper()[0]))
        return regex.compile(f"[{lacked}{GAP}]+")

    @cached_property
    def _entries(self) -> defaultdict[tuple[int, str], list[tuple[int, _Entry]]]:
        """Each entry with its word's rank, under the character before its run (0) and the one after it (1)."""
        entries = defaultdict(list)
        for rank, word in enumerate(self._words):
            for run in self._doubtful.finditer(word):
                before, after = (self._doubtful.sub(GAP, part) for part in (word[: run.start()], word[run.end() :]))
                entry = _Entry(before[::-1] + _EDGE, run[0], after + _EDGE)
                entries[0, entry.before[0]].append((rank, entry))
                entries[1, entry.after[0]].append((rank, entry))
        return entries
