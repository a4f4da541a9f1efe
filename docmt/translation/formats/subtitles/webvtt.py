"""WebVTT subtitles. Only the text of cues is replaced, so headers, regions, styles and notes stay as they are."""

import html
import unicodedata
from dataclasses import replace
from functools import partial

import regex

from docmt.errors import DocmtError
from docmt.translation.findings import Finding
from docmt.translation.formats.base import FileJob, Section
from docmt.translation.formats.subtitles.cues import Cue, subtitles
from docmt.translation.formats.subtitles.rolling import unrolled
from docmt.translation.markup.inline import splice

_TIME = r"((?:\d+:)?\d\d?:\d\d?[.,]\d{1,3})"
_TIMES = regex.compile(rf"[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}(?:[ \t].*)?")
_MARKUP = regex.compile(r"(?P<tag></?[a-zA-Z\d][^<>\n]*>)|&#?\w+;")
_NOT_A_CUE = regex.compile(r"(?:NOTE|STYLE|REGION)\b")
_DAMAGED_TIMES = regex.compile(rf"{_TIME}\W+{_TIME}")
_STRAY = "left as it is: players skip this block, since a blank line parts it from any cue's times"


def _seconds(time: str) -> float:
    return sum(float(part) * 60**power for power, part in enumerate(reversed(time.replace(",", ".").split(":"))))


def parse(text: str, job: FileJob) -> Section:
    lines = unicodedata.normalize("NFC", text).split("\n")
    header = next((number for number, line in enumerate(lines) if line.strip()), 0)
    if not regex.match(r"WEBVTT(?:\s|$)", lines[header]):
        raise DocmtError(f"{job.name}, line {header + 1}: a WebVTT file begins with WEBVTT.")
    cues: list[tuple[float, float, list[int]]] = []
    block, findings = "other", []
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if number <= header:
            continue
        if times := _TIMES.fullmatch(line):
            cues.append((_seconds(times[1]), _seconds(times[2]), []))
            block = "cue"
        elif not line.strip():  # automatic captions open a cue with a line of one space
            block = block if line and block == "cue" and not cues[-1][2] and "-->" not in following else ""
        elif "-->" in line or (block != "cue" and _DAMAGED_TIMES.match(line)):
            raise DocmtError(f"{job.name}, line {number + 1}: expected a cue's times, such as 00:01.000 --> 00:03.200.")
        elif not (block or "-->" in following or _NOT_A_CUE.match(line)):
            findings.append(Finding(number + 1, "layout", _STRAY, line))
            block = "other"
        elif block == "cue":
            cues[-1][2].append(number)
        else:
            block = "other"
    texts = [(start, end, rows) for start, end, rows in cues if rows]
    places = [(rows[0], 0, rows[-1], len(lines[rows[-1]])) for *_, rows in texts]
    found = [Cue(start, end, "\n".join(lines[rows[0] : rows[-1] + 1]), rows[0] + 1) for start, end, rows in texts]
    spoken, write = unrolled(found, partial(splice, lines, places))
    return replace(subtitles(spoken, _MARKUP, partial(html.escape, quote=False), write), findings=findings)
