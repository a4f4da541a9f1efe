"""Refusing two files whose blank lines could be missing sentences, since reading them as breaks would shift pairs."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice, pairwise
from statistics import StatisticsError, correlation

from docmt.corpus.cutting import EMPTY_SENTENCES_HINT, count_lines
from docmt.corpus.formats.base import InputFile, Passage
from docmt.errors import DocmtError

BLANK_ELSEWHERE = (
    f"and the other side has a blank line elsewhere, which is ambiguous. {EMPTY_SENTENCES_HINT} Otherwise remove them."
)
# The lengths of translations correlate at about 0.8 to 0.95, and those of shifted pairs at about 0.1.
MIN_CORRELATION = 0.5
MIN_PAIRS = 10
WINDOW = 20  # sentences on each side of a break
MAX_BREAKS = 1000


def check_blank_lines(one: InputFile, other: InputFile) -> None:
    """Refuse files with their blank lines in different places, if they could also be paired line by line."""
    first, second = count_lines(one), count_lines(other)
    if first.total == second.total or first.last_filled == second.last_filled:
        for number, (left, right) in enumerate(zip(one.lines(), other.lines(), strict=False), 1):
            if bool(left) != bool(right):
                raise (other if left else one).error(number, f"blank on this side only, {BLANK_ELSEWHERE}")


def _lengths_agree(lengths: dict[int, int], others: dict[int, int]) -> bool:
    with suppress(StatisticsError):  # all of one length
        pairs = list(lengths.values()), [others[index] for index in lengths]
        return len(lengths) >= MIN_PAIRS and correlation(*pairs) >= MIN_CORRELATION
    return False


def check_breaks(documents: Iterable[Passage], unbroken: InputFile) -> None:
    """Let a file without blank lines take the other's as breaks only if the pairs around them look like translations.

    If a blank line is really a missing sentence, the pairs before or after it are shifted.
    """
    before: dict[int, int] = {}  # lengths, by the sentence's number
    after: dict[int, int] = {}
    count, place = 0, ""
    for earlier, later in islice(pairwise(documents), MAX_BREAKS):
        place = place or f"{earlier.file}, line {earlier.lines[-1] + 1}"
        count += len(earlier.lines)
        ending = earlier.columns[0][-WINDOW:]
        before.update(enumerate(map(len, ending), count - len(ending)))
        after.update(enumerate(map(len, later.columns[0][:WINDOW]), count))
    sentences = enumerate(islice(filter(None, unbroken.lines()), count + WINDOW))
    others = {index: len(sentence) for index, sentence in sentences if index in before or index in after}
    if place and not (_lengths_agree(before, others) and _lengths_agree(after, others)):
        raise DocmtError(
            f"{place}: blank, but {unbroken.name} has no blank lines, so "
            "it is ambiguous whether this is a document break or a missing sentence. If every blank line is a break "
            "and the sentences pair up in order, set `format: blank-line`."
        )
