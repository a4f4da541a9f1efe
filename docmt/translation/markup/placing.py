"""Finding the places in a translation for the styles, standalone codes and breaks of its source."""

from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import accumulate, groupby
from typing import NamedTuple

import regex
from icu4py.breakers import WordBreaker

from docmt.translation.markup.inline import UNSPACED, Inline, Inlines, Kind, Styles, outline, shared_styles

_PAUSE = regex.compile(r"[\p{Terminal_Punctuation}…–—]")
_STARTS_NO_LINE = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\p{Pf}\p{M}\p{Lm}…»]")
_ENDS_NO_LINE = regex.compile(r"[\p{Ps}\p{Pi}]")
_PAUSE_REACH = 0.25  # of the sentence: how far a break moves to fall after a comma, as it did in the source
_LINE_REACH = 10  # characters: the same within a cue or a paragraph
_SLACK_WORDS = 3
_EVIDENT = 0.85  # of a phrase's character n-grams
_ABSENCE_WEIGHT = 0.2  # beside the likeness of words to a phrase, which is at most 1
_SIGN = regex.compile(r"[\p{Terminal_Punctuation}\p{Pd}]")
_IN_A_WORD = regex.compile(rf"[\w--{UNSPACED.pattern}]{{2}}", regex.V1)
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
    text = " " + " ".join(text.casefold().replace("\ufffc", "").replace("-", " ").split())
    return {text[index : index + size] for size in (2, 3) for index in range(len(text) - size + 1)} or {""}


def phrase(inlines: Inlines) -> str:
    """The prose, without its codes."""
    return " ".join(
        "".join(inline.text for inline in inlines if inline.kind not in (Kind.PLACEHOLDER, Kind.STANDALONE)).split()
    )


class Phrase(NamedTuple):
    """Styled words. Their translation is like that of `words`, and is missing from that of `rest`."""

    words: str
    rest: str  # the sentence without them

    def is_evident(self, translation: str, translations: Mapping[str, str]) -> bool:
        """Whether the words show in the sentence's translation, so that `rest` need not be translated."""
        found, spellings = _grams(translation), (self.words, translations.get(self.words) or self.words)
        if UNSPACED.match(spellings[1]):
            return spellings[1] in translation
        return any(len(grams & found) >= _EVIDENT * len(grams) for grams in map(_grams, spellings))


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """A span of `text`, widened to the words that it cuts."""
    while start and _IN_A_WORD.fullmatch(text, start - 1, start + 1):
        start -= 1
    while _IN_A_WORD.fullmatch(text, end - 1, end + 1):
        end += 1
    return start, end


def _phrase_at(source: Inlines, start: int, end: int) -> Phrase:
    start, end = _whole_words(outline(source), start, end)
    rest = [Inline("X") if inline.kind is Kind.PLACEHOLDER else inline for inline in source[:start] + source[end:]]
    return Phrase(phrase(source[start:end]), regex.sub(r" (?=[,.])", "", phrase(rest)))


def styled_phrases(source: Inlines) -> list[Phrase]:
    styled = spans(source, len(shared_styles(source))) if any(inline.styles for inline in source) else ()
    return [found for _, start, end in styled if (found := _phrase_at(source, start, end)).words]


def _missing_words(text: str, other: str) -> set[tuple[int, int]]:
    """The spans of the words of `text` that `other` lacks."""
    words = word_spans(text)
    own, others = [text[a:b].lower() for a, b in words], [other[a:b].lower() for a, b in word_spans(other)]
    shared = SequenceMatcher(None, own, others, autojunk=False).get_matching_blocks()
    matched = {start + offset for start, _, size in shared for offset in range(size)}
    has_fewer = Counter(own) - Counter(others)  # and the word has not just moved
    return {span for index, span in enumerate(words) if index not in matched and own[index] in has_fewer}


def _best_window(
    target: Inlines, free: list[bool], styled: Phrase, translations: Mapping[str, str], start: float, end: float
) -> range | None:
    """The free words that best fit a phrase, and are nearest to `start` and `end`, which are shares of the length."""
    text, alone = outline(target), translations.get(styled.words) or styled.words
    wanted, words, size = [_grams(alone), _grams(styled.words)], word_spans(text), len(word_spans(alone))
    missing = _missing_words(text, translations[styled.rest]) if styled.rest in translations else set()

    def score(run: list[tuple[int, int]]) -> float:
        first, last = run[0][0], run[-1][1]
        found = _grams(text[first:last])
        likeness = max(2 * len(found & grams) / (len(found) + len(grams)) for grams in wanted)
        distance = abs(first / len(text) - start) + abs(last / len(text) - end)
        absence = len(missing.intersection(run)) / max(len(run), size)
        codes = sum(inline.kind is Kind.PLACEHOLDER for inline in target[first:last])
        return likeness**2 + _ABSENCE_WEIGHT * absence - distance / 8 + 0.4 * codes

    sizes = {1, *range(max(1, size - _SLACK_WORDS), size + _SLACK_WORDS + 1)}
    runs = [words[index : index + n] for n in sizes for index in range(len(words) - n + 1)]
    runs = [r for r in runs if all(free[r[0][0] : r[-1][1]]) and any(map(str.isalnum, text[r[0][0] : r[-1][1]]))]
    if styled.words[-1:].isalnum():  # then the style takes in no final stop or hyphen
        runs = [run for run in runs if not _SIGN.fullmatch(text, *run[-1])]
    best = max(runs, key=score, default=None)
    return range(best[0][0], best[-1][1]) if best else None


def _narrowed(window: range, text: str, part: str, word: str) -> range:
    """For a style on a part of a word, the same letters if the translation has them. The "st" of 1st has no place."""
    found = regex.search(regex.escape(part), text, regex.IGNORECASE, window.start, window.stop)
    return range(*found.span()) if found else range(0) if any(map(str.isdigit, word)) else window


def place_styles(source: Inlines, target: Inlines, translations: Mapping[str, str]) -> Inlines:
    """Style the words that translate each styled phrase. `translations` has those of the phrases' texts."""
    whole = shared_styles(source)
    target = [inline._replace(styles=whole) for inline in target]
    for styles, start, end in spans(source, len(whole)):
        words, own = phrase(source[start:end]), {inline.raw for inline in source[start:end]}
        free = [inline.styles == styles[:-1] and (inline.kind is Kind.TEXT or inline.raw in own) for inline in target]
        styled = _phrase_at(source, start, end)
        window = _best_window(target, free, styled, translations, start / len(source), end / len(source))
        if window and words and words != styled.words:
            window = _narrowed(window, outline(target), words, styled.words)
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
