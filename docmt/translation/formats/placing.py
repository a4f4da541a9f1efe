"""Finding the places in a translation for the styles, asides and breaks of its source."""

from collections.abc import Iterator, Mapping
from itertools import accumulate, groupby

import regex
from icu4py.breakers import WordBreaker

from docmt.translation.formats.cells import UNSPACED, Cell, Cells, Kind, Styles, outline, shared_styles

_PAUSE = regex.compile(r"[\p{Terminal_Punctuation}…–—]")
_STARTS_NO_LINE = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\p{Pf}\p{M}\p{Lm}…»]")
_ENDS_NO_LINE = regex.compile(r"[\p{Ps}\p{Pi}]")
_PAUSE_REACH = 0.25  # of the sentence: how far a break moves to fall after a comma, as it did in the source
_LINE_REACH = 10  # characters: the same within a cue or a paragraph
_SLACK_WORDS = 3
SPACE = Cell(" ")


def spans(cells: Cells, depth: int = 0, offset: int = 0) -> Iterator[tuple[Styles, int, int]]:
    """Each stretch of one style, before those inside it."""
    for styles, group in groupby(cells, lambda cell: cell.styles[: depth + 1]):
        run = list(group)
        if len(styles) > depth:
            yield styles, offset, offset + len(run)
            yield from spans(run, depth + 1, offset)
        offset += len(run)


def _words(text: str) -> list[tuple[int, int]]:
    """ICU has dictionaries for the languages that are written without spaces."""
    words = list(WordBreaker(text, "und"))
    ends = accumulate(map(len, words))
    return [(end - len(word), end) for word, end in zip(words, ends, strict=True) if not word.isspace()]


def _cuts(text: str, only_spaces: bool = False) -> list[int]:
    """Where a line may end: at a space, or between two words of a script that has none."""
    cuts = []
    for _, end in _words(text)[:-1]:
        following = text[end + (text[end] == " ")]
        possible = text[end] == " " or (not only_spaces and all(map(UNSPACED.match, text[end - 1 : end + 1])))
        if possible and not _STARTS_NO_LINE.match(following) and not _ENDS_NO_LINE.match(text[end - 1]):
            cuts.append(end)
    return cuts


def place_asides(source: Cells, target: Cells, lost: list[int]) -> Cells:
    """Put the source's cells at `lost` about as far into the target as they were into the source, in their order."""
    text, result, limit = outline(target), list(target), len(target)
    cuts = [*_cuts(text), len(text)] if lost else []
    for index in reversed(lost):
        cell, (before, after) = source[index], (_shown(source[:index]), _shown(source[index + 1 :]))
        ideal = len(text) * len(before) / max(1, len(before + after))
        places = cuts
        if regex.match(r"\p{P}", after):  # as a footnote's mark stands before a comma
            places = [end for _, end in _words(text) if text[end : end + 1] == after[0]] or places
        place = min((place for place in [0, *places] if place <= limit), key=lambda place: abs(place - ideal))
        spaced = cell.kind is Kind.WORD or (before.endswith(" ") and after.startswith(" "))
        if not spaced and before.endswith(" ") and text[place : place + 1] == " ":
            result.insert(place + 1, cell)
        else:
            result[place:place] = [SPACE] * spaced + [cell] if place else [cell] + [SPACE] * spaced
        limit = place
    return result


def _shown(cells: Cells) -> str:
    return outline([cell for cell in cells if cell.kind is not Kind.ASIDE]).replace("\n", " ")


def _grams(text: str) -> set[str]:
    """A word's start counts and its end does not, since that is where most languages inflect."""
    text = " " + " ".join(text.casefold().replace("\ufffc", "").split())
    return {text[index : index + size] for size in (2, 3) for index in range(len(text) - size + 1)} or {""}


def _best_window(target: Cells, free: list[bool], phrases: list[str], start: float, end: float) -> range | None:
    """The free words that are most like a phrase, and nearest to `start` and `end`, which are shares of the length."""
    text, wanted = outline(target), [_grams(phrase) for phrase in phrases]
    words, size = _words(text), len(_words(phrases[0]))

    def score(window: range) -> float:
        found = _grams(text[window.start : window.stop])
        likeness = max(2 * len(found & grams) / (len(found) + len(grams)) for grams in wanted)
        distance = abs(window.start / len(text) - start) + abs(window.stop / len(text) - end)
        return (
            likeness**2
            - distance / 8
            + 0.4 * sum(cell.kind is Kind.WORD for cell in target[window.start : window.stop])
        )

    sizes = {1, *range(max(1, size - _SLACK_WORDS), size + _SLACK_WORDS + 1)}
    windows = [range(first[0], last[1]) for n in sizes for first, last in zip(words, words[n - 1 :], strict=False)]
    windows = [w for w in windows if all(free[w.start : w.stop]) and any(map(str.isalnum, text[w.start : w.stop]))]
    return max(windows, key=score, default=None)


def phrase(cells: Cells) -> str:
    return " ".join("".join(cell.text for cell in cells if cell.kind not in (Kind.WORD, Kind.ASIDE)).split())


def place_styles(source: Cells, target: Cells, translations: Mapping[str, str]) -> Cells:
    """Style the words that are most like the styled phrase, as it is when translated alone."""
    whole = shared_styles(source)
    target = [cell._replace(styles=whole) for cell in target]
    for styles, start, end in spans(source, len(whole)):
        words, own = phrase(source[start:end]), {cell.raw for cell in source[start:end]}
        free = [cell.styles == styles[:-1] and (cell.kind is Kind.TEXT or cell.raw in own) for cell in target]
        phrases = [translations.get(words) or words, words]
        window = _best_window(target, free, phrases, start / len(source), end / len(source))
        for index in window or ():
            target[index] = target[index]._replace(styles=styles)
        if not window and styles[-1].is_link:  # the translation has no word left for it
            target += [SPACE._replace(styles=whole), *(Cell(letter, styles=(*whole, styles[-1])) for letter in words)]
    return target


def place_breaks(source: Cells, target: Cells, only_spaces: bool, kind: Kind = Kind.CUE) -> Cells:
    """Share the target out over the source's cues, then each share over its lines. Too few words leave cues empty."""

    def share(source: Cells, target: Cells) -> Cells:
        return place_breaks(source, target, only_spaces, Kind.LINE) if kind is Kind.CUE else target

    text, before = outline(target), outline(source)
    breaks = [index for index, cell in enumerate(source) if cell.kind is kind]
    cuts = _cuts(text, only_spaces) if breaks else []
    unplaced = breaks[len(cuts) :] if kind is Kind.CUE else []
    result: Cells = []
    done = done_source = 0
    for number, index in enumerate(breaks[: len(cuts)], 1):
        ideal = done + (index - done_source) / (len(source) - done_source) * (len(text) - done)
        reach = _PAUSE_REACH * len(text) if _PAUSE.match(before[index - 1]) else 0
        reach = reach if kind is Kind.CUE else min(reach, _LINE_REACH)
        choices = cuts[: max(1, len(cuts) - (len(breaks) - number))]
        cut = min(choices, key=lambda cut: abs(cut - ideal) - reach * bool(_PAUSE.match(text[cut - 1])))
        result += share(source[done_source:index], target[done:cut])
        result.append(source[index]._replace(styles=shared_styles(target[cut - 1 : cut + 1])))
        cuts, done, done_source = cuts[cuts.index(cut) + 1 :], cut + (text[cut] == " "), index + 1
    return result + share(source[done_source:], target[done:]) + [source[index] for index in unplaced]
