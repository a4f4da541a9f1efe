"""Finding the places in a translation for the styles, standalone codes and breaks of its source."""

from collections.abc import Iterator, Mapping
from itertools import accumulate, groupby

import regex
from icu4py.breakers import WordBreaker

from docmt.translation.inline import UNSPACED, Inline, Inlines, Kind, Styles, outline, shared_styles

_PAUSE = regex.compile(r"[\p{Terminal_Punctuation}…–—]")
_STARTS_NO_LINE = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\p{Pf}\p{M}\p{Lm}…»]")
_ENDS_NO_LINE = regex.compile(r"[\p{Ps}\p{Pi}]")
_PAUSE_REACH = 0.25  # of the sentence: how far a break moves to fall after a comma, as it did in the source
_LINE_REACH = 10  # characters: the same within a cue or a paragraph
_SLACK_WORDS = 3
SPACE = Inline(" ")


def spans(inlines: Inlines, depth: int = 0, offset: int = 0) -> Iterator[tuple[Styles, int, int]]:
    """Each stretch of one style, before those inside it."""
    for styles, group in groupby(inlines, lambda inline: inline.styles[: depth + 1]):
        run = list(group)
        if len(styles) > depth:
            yield styles, offset, offset + len(run)
            yield from spans(run, depth + 1, offset)
        offset += len(run)


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each word or sign starts and ends. ICU has dictionaries for the languages without spaces."""
    words = list(WordBreaker(text, "und"))
    ends = accumulate(map(len, words))
    return [(end - len(word), end) for word, end in zip(words, ends, strict=True) if not word.isspace()]


def break_points(text: str, only_spaces: bool = False) -> list[int]:
    """Where a line may end: at a space, or between two words of a script that has none."""
    cuts = []
    for _, end in word_spans(text)[:-1]:
        following = text[end + (text[end] == " ")]
        possible = text[end] == " " or (not only_spaces and all(map(UNSPACED.match, text[end - 1 : end + 1])))
        if possible and not _STARTS_NO_LINE.match(following) and not _ENDS_NO_LINE.match(text[end - 1]):
            cuts.append(end)
    return cuts


def place_codes(source: Inlines, target: Inlines, lost: list[int]) -> Inlines:
    """Put the source's codes at `lost` about as far into the target as they were into the source, in their order."""
    text, result, limit = outline(target), list(target), len(target)
    cuts = [*break_points(text), len(text)] if lost else []
    shown = outline([inline for inline in source if inline.kind is not Kind.STANDALONE]).replace("\n", " ")
    offsets = [0, *accumulate(inline.kind is not Kind.STANDALONE for inline in source)]
    for index in reversed(lost):
        code, before, after = source[index], shown[: offsets[index]], shown[offsets[index + 1] :]
        ideal = len(text) * len(before) / max(1, len(before) + len(after))
        places = cuts
        if regex.match(r"\p{P}", after):  # as a footnote's mark stands before a comma
            places = [end for _, end in word_spans(text) if text[end : end + 1] == after[0]] or places
        place = min((place for place in [0, *places] if place <= limit), key=lambda place: abs(place - ideal))
        spaced = code.kind is Kind.PLACEHOLDER or (before.endswith(" ") and after.startswith(" "))
        if not spaced and before.endswith(" ") and text[place : place + 1] == " ":
            result.insert(place + 1, code)
        else:
            result[place:place] = [SPACE] * spaced + [code] if place else [code] + [SPACE] * spaced
        limit = place
    return result


def _grams(text: str) -> set[str]:
    """Character n-grams. They mark the start of a word and not its end, where most languages inflect."""
    text = " " + " ".join(text.casefold().replace("\ufffc", "").split())
    return {text[index : index + size] for size in (2, 3) for index in range(len(text) - size + 1)} or {""}


def _best_window(target: Inlines, free: list[bool], phrases: list[str], start: float, end: float) -> range | None:
    """The free words that are most like a phrase, and nearest to `start` and `end`, which are shares of the length."""
    text, wanted = outline(target), [_grams(phrase) for phrase in phrases]
    words, size = word_spans(text), len(word_spans(phrases[0]))

    def score(window: range) -> float:
        found = _grams(text[window.start : window.stop])
        likeness = max(2 * len(found & grams) / (len(found) + len(grams)) for grams in wanted)
        distance = abs(window.start / len(text) - start) + abs(window.stop / len(text) - end)
        return (
            likeness**2
            - distance / 8
            + 0.4 * sum(inline.kind is Kind.PLACEHOLDER for inline in target[window.start : window.stop])
        )

    sizes = {1, *range(max(1, size - _SLACK_WORDS), size + _SLACK_WORDS + 1)}
    windows = [range(first[0], last[1]) for n in sizes for first, last in zip(words, words[n - 1 :], strict=False)]
    windows = [w for w in windows if all(free[w.start : w.stop]) and any(map(str.isalnum, text[w.start : w.stop]))]
    return max(windows, key=score, default=None)


def phrase(inlines: Inlines) -> str:
    """The prose, without its codes."""
    return " ".join(
        "".join(inline.text for inline in inlines if inline.kind not in (Kind.PLACEHOLDER, Kind.STANDALONE)).split()
    )


def place_styles(source: Inlines, target: Inlines, translations: Mapping[str, str]) -> Inlines:
    """Style the words that are most like the styled phrase, as it is when translated alone."""
    whole = shared_styles(source)
    target = [inline._replace(styles=whole) for inline in target]
    for styles, start, end in spans(source, len(whole)):
        words, own = phrase(source[start:end]), {inline.raw for inline in source[start:end]}
        free = [inline.styles == styles[:-1] and (inline.kind is Kind.TEXT or inline.raw in own) for inline in target]
        phrases = [translations.get(words) or words, words]
        window = _best_window(target, free, phrases, start / len(source), end / len(source))
        for index in window or ():
            target[index] = target[index]._replace(styles=styles)
        if not window and styles[-1].is_link:  # the translation has no word left for it
            target += [SPACE._replace(styles=whole), *(Inline(letter, styles=(*whole, styles[-1])) for letter in words)]
    return target


def place_breaks(source: Inlines, target: Inlines, only_spaces: bool, kind: Kind = Kind.CUE) -> Inlines:
    """Share the target out over the source's cues, then each share over its lines. Too few words leave cues empty."""

    def share(source: Inlines, target: Inlines) -> Inlines:
        return place_breaks(source, target, only_spaces, Kind.LINE) if kind is Kind.CUE else target

    text, before = outline(target), outline(source)
    breaks = [index for index, inline in enumerate(source) if inline.kind is kind]
    cuts = break_points(text, only_spaces) if breaks else []
    unplaced = breaks[len(cuts) :] if kind is Kind.CUE else []
    result: Inlines = []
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
