"""Rolling captions, in which each cue repeats the last lines of the one before, and the times of single words."""

from collections.abc import Callable
from itertools import pairwise

import regex

from docmt.translation.formats.subtitles.cues import Cue

Write = Callable[[list[str]], str]  # makes the file from each cue's text

_TIME = regex.compile(r"<(?:\d+:)?\d\d:\d\d\.\d{3}>")
_TIMED_WORD = regex.compile(rf"{_TIME.pattern}(?:<c>([^<>]*)</c>)?")
_SPACE_OUTSIDE_TAGS = regex.compile(r"<[^<>]*>(*SKIP)(*FAIL)| ")
_LONGEST_GAP = 0.5  # seconds between two cues that roll


def _untimed(text: str) -> str:
    return _TIMED_WORD.sub(lambda found: found[1] or "", text)


def _timed(translation: str, source: str) -> str:
    """The source's word times, spread over the words of the translation."""
    times = _TIME.findall(source)
    if not times or translation == _untimed(source):
        return source if times else translation
    first, *words = _SPACE_OUTSIDE_TAGS.split(translation)
    has_class = "<c>" in source and "<" not in translation
    parts, previous = [first], ""
    for number, word in enumerate(words):
        time = times[number * len(times) // len(words)]
        parts += [time * (time != previous), f"<c> {word}</c>" if has_class else f" {word}"]
        previous = time
    return "".join(parts)


def _repeated_lines(before: Cue, after: Cue) -> int:
    if abs(after.start - before.end) > _LONGEST_GAP:
        return 0
    old, new = ([_untimed(line).strip() for line in cue.text.split("\n")] for cue in (before, after))
    return max(count for count in range(min(len(old), len(new)) + 1) if old[len(old) - count :] == new[:count])


def unrolled(cues: list[Cue], write: Write) -> tuple[list[Cue], Write]:
    """The cues as they are spoken, each line once and without word times, and how to write the file from those."""
    repeats = [0, *(_repeated_lines(before, after) for before, after in pairwise(cues))][: len(cues)]
    # A line that is simply said twice fills its cue. One that rolls has a new line under it.
    scrolls = sum(0 < count <= cue.text.count("\n") for cue, count in zip(cues, repeats, strict=True))
    spoken: list[Cue] = []
    shown: list[tuple[list[int], list[int]]] = []  # for each cue, which of `spoken` it repeats and which are new
    for cue, count in zip(cues, repeats, strict=True):
        is_rolling = scrolls and 4 * scrolls >= len(cues)
        lines, count = (cue.text.split("\n"), count) if is_rolling else ([cue.text], 0)
        earlier = [*shown[-1][0], *shown[-1][1]][-count:] if count else []
        shown.append((earlier, list(range(len(spoken), len(spoken) + len(lines) - count))))
        spoken += [cue._replace(text=line, line=cue.line + n) for n, line in enumerate(lines) if n >= count]

    def write_spoken(texts: list[str]) -> str:
        def text(cue: Cue, earlier: list[int], new: list[int]) -> str:
            if all(texts[n] == _untimed(spoken[n].text) for n in earlier + new):
                return cue.text
            return "\n".join([*(texts[n] for n in earlier), *(_timed(texts[n], spoken[n].text) for n in new)])

        return write([text(cue, *parts) for cue, parts in zip(cues, shown, strict=True)])

    return [cue._replace(text=_untimed(cue.text)) for cue in spoken], write_spoken
