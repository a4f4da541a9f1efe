"""WebVTT subtitles. Only the text of cues is replaced, so headers, regions, styles and notes stay as they are."""

import html
import unicodedata
from functools import partial

import regex

from docmt.errors import DocmtError
from docmt.translation.formats.base import Section
from docmt.translation.formats.cues import Cue, subtitles
from docmt.translation.inline import splice

_TIME = r"((?:\d+:)?\d\d?:\d\d?[.,]\d{1,3})"
_TIMES = regex.compile(rf"[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}(?:[ \t].*)?")
_MARKUP = regex.compile(r"(?P<tag></?[a-zA-Z\d][^<>\n]*>)|&#?\w+;")
_NOT_A_CUE = regex.compile(r"(?:NOTE|STYLE|REGION)\b")


def _seconds(time: str) -> float:
    return sum(float(part) * 60**power for power, part in enumerate(reversed(time.replace(",", ".").split(":"))))


def parse(text: str, name: str) -> Section:
    lines = unicodedata.normalize("NFC", text).split("\n")
    header = next((number for number, line in enumerate(lines) if line.strip()), 0)
    if not regex.match(r"WEBVTT(?:\s|$)", lines[header]):
        raise DocmtError(f"{name}, line {header + 1}: a WebVTT file begins with WEBVTT.")
    cues: list[tuple[float, float, list[int]]] = []
    block = "other"
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if number <= header:
            continue
        if times := _TIMES.fullmatch(line):
            cues.append((_seconds(times[1]), _seconds(times[2]), []))
            block = "cue"
        elif not line.strip():  # automatic captions open a cue with a line of one space
            block = block if line and block == "cue" and not cues[-1][2] and "-->" not in following else ""
        elif "-->" in line or not (block or "-->" in following or _NOT_A_CUE.match(line)):
            place = number + 1 + bool(regex.match(r"\d+:\d", following) and not regex.match(r"\d+:\d", line))
            raise DocmtError(f"{name}, line {place}: expected a cue's times, such as 00:01.000 --> 00:03.200.")
        elif block == "cue":
            cues[-1][2].append(number)
        else:
            block = "other"
    texts = [(start, end, rows) for start, end, rows in cues if rows]
    places = [(rows[0], 0, rows[-1], len(lines[rows[-1]])) for *_, rows in texts]
    found = [Cue(start, end, "\n".join(lines[rows[0] : rows[-1] + 1]), rows[0] + 1) for start, end, rows in texts]
    return subtitles(found, _MARKUP, partial(html.escape, quote=False), partial(splice, lines, places))
