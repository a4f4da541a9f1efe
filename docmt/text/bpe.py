"""Byte-pair encoding with subword-nmt, and the vocabulary of its subwords."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from subword_nmt import apply_bpe, learn_bpe

from docmt.errors import DocmtError
from docmt.text.symbols import SPECIAL_COUNT, SPECIAL_NAMES, UNK

SymbolPair = tuple[str, str]
Symbols = tuple[str, ...]

MAX_LEARNING_WORDS = 500_000  # the most frequent ones; this bounds the memory of learning
MAX_WORD_LENGTH = 1_000  # merging is quadratic in a word's length

_WORD_END = "</w>"
# Marks a subword that is not the last of its word. subword-nmt uses `@@`, which text can contain; no word has a space.
_CONTINUES = " "


def _mergeable(word: str) -> bool:
    return len(word) <= MAX_WORD_LENGTH and _WORD_END not in word


class _LargestFirst(tuple[int, SymbolPair]):
    __lt__ = tuple.__gt__


def _merge(
    pair: SymbolPair, words: list[tuple[Symbols, int]], places: Mapping[int, int]
) -> list[tuple[int, Symbols, Symbols, int]]:
    """Join `pair` wherever it occurs, and list the changes. The library would compile a pattern for each pair."""
    apart, joined, changes = " {}  {} ".format(*pair), " {}{} ".format(*pair), []
    for index, occurrences in places.items():
        if occurrences > 0:
            before, count = words[index]
            after = tuple(f" {'  '.join(before)} ".replace(apart, joined).split())
            words[index] = after, count
            changes.append((index, after, before, count))
    return changes


def learn_merges(counts: Mapping[str, int], limit: int) -> list[SymbolPair]:
    """Learn the same merges as `subword-nmt learn-bpe`, but find each in a heap instead of scanning all pairs."""
    frequent = heapq.nsmallest(MAX_LEARNING_WORDS, filter(_mergeable, counts), key=lambda w: (-counts[w], w))
    words = [((*word[:-1], word[-1] + _WORD_END), counts[word]) for word in frequent]
    frequency, places = learn_bpe.get_pair_statistics(words)
    heap = [_LargestFirst((count, pair)) for pair, count in frequency.items()]
    heapq.heapify(heap)
    merges: list[SymbolPair] = []
    while heap and len(merges) < limit:
        count, pair = heapq.heappop(heap)
        if count != frequency[pair]:  # the count has changed since this entry was pushed
            continue
        if count < 2:
            break
        merges.append(pair)
        changes: defaultdict[SymbolPair, int] = defaultdict(int)
        learn_bpe.update_pair_statistics(pair, _merge(pair, words, places[pair]), changes, places)
        for changed, difference in changes.items():
            frequency[changed] += difference
            if difference and frequency[changed] > 1:
                heapq.heappush(heap, _LargestFirst((frequency[changed], changed)))
        frequency[pair] = 0
    return merges


class Subwords:
    """Words to ids and back. Ids start after the special symbols."""

    def __init__(self, merges: Sequence[SymbolPair], vocabulary: Sequence[str]) -> None:
        self.merges, self.vocabulary = list(merges), list(vocabulary)
        self._ranks = {pair: rank for rank, pair in reversed(list(enumerate(merges)))}
        self._parts = {"".join(pair): pair for pair in self._ranks}
        self._ids = {piece: index for index, piece in enumerate(vocabulary, SPECIAL_COUNT)}

    @classmethod
    def learn(cls, counts: Mapping[str, int], merges: int) -> "Subwords":
        if not counts:
            raise DocmtError("There are no words to learn a vocabulary from.")
        unrestricted = cls(learn_merges(counts, merges), [])
        pieces: Counter[str] = Counter()
        for word, count in counts.items():
            for piece in unrestricted._split(word):
                pieces[piece] += count
        # With each character in both positions, any word of known characters has an encoding.
        characters = {character for word in counts for character in word}
        vocabulary = {*pieces, *characters, *(character + _CONTINUES for character in characters)}
        return cls(unrestricted.merges, sorted(vocabulary, key=lambda piece: (-pieces[piece], piece)))

    def __len__(self) -> int:
        return SPECIAL_COUNT + len(self.vocabulary)

    def _split(self, word: str) -> list[str]:
        parts: Sequence[str] = word
        if _mergeable(word):  # given the vocabulary, the library splits back any piece outside it
            parts = apply_bpe.encode(word, self._ranks, self._parts, self._ids, _CONTINUES, (0, 2), {})
        return [*(part + _CONTINUES for part in parts[:-1]), parts[-1]]

    def encode(self, word: str) -> list[int]:
        return [self._ids.get(piece, UNK) for piece in self._split(word)]

    def decode(self, ids: Iterable[int]) -> list[str]:
        """Join subwords into words. A special symbol is left out, and ends the word before it."""
        pieces = (self.vocabulary[index - SPECIAL_COUNT] if index >= SPECIAL_COUNT else "" for index in ids)
        return "".join(piece[:-1] if piece.endswith(_CONTINUES) else piece + " " for piece in pieces).split()

    def name(self, index: int) -> str:
        if index < SPECIAL_COUNT:
            return SPECIAL_NAMES[index]
        return self.vocabulary[index - SPECIAL_COUNT].replace(_CONTINUES, "@@")
