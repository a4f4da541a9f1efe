"""SRT and WebVTT. A file is a document, and a cue is a sentence."""

import re
from collections.abc import Iterator

from docmt.corpus.formats.base import InputFile, Passage, unescape

_STYLING = re.compile(r"</?(?:[ibuscv]|font|lang|ruby|rt)(?:[\s.][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE)
_READING = re.compile(r"<r[tp](?:[\s.][^<>]*)?>.*?(?:</r[tp]>|(?=</ruby>)|\Z)", re.IGNORECASE | re.DOTALL)  # of ruby
_LINE_BREAK = re.compile(r"\\N|(?i:<br\s*/?>)")
_TIMING = re.compile(r"[\d:.,]+\s*-+ ?>\s*\d+:\d")

TimedText = tuple[float, float, str]


def _srt_cues(file: InputFile, content: str) -> list[TimedText]:
    import srt

    try:
        return [(cue.start.total_seconds(), cue.end.total_seconds(), cue.content) for cue in srt.parse(content)]
    except srt.SRTParseError as error:
        raise file.error(content.count("\n", 0, error.expected_start) + 1, "not a cue of an SRT file.") from None


def _webvtt_cues(file: InputFile, content: str) -> list[TimedText]:
    import webvtt

    def seconds(time: webvtt.models.Timestamp) -> float:
        return time.in_seconds() + time.milliseconds / 1000

    try:
        return [
            (seconds(cue.start_time), seconds(cue.end_time), cue.raw_text)
            for cue in webvtt.from_string(content).captions
        ]
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise file.error(1, f"not WebVTT ({error}).") from None


def _spoken(cue: str) -> str:
    """A cue's words on one line, without styling and without the readings that stand above them."""
    words = _STYLING.sub("", _READING.sub("", _LINE_BREAK.sub(" ", cue)))
    return unescape(re.sub(r"[ \n]+", " ", words))


def read_subtitles(file: InputFile) -> Iterator[Passage]:
    lines = list(file.lines())
    content = "\n".join(lines) + "\n"
    is_webvtt = content.lstrip().startswith("WEBVTT")
    cues = _webvtt_cues(file, content.lstrip()) if is_webvtt else _srt_cues(file, content)
    starts = [number for number, line in enumerate(lines, 1) if _TIMING.match(line) or re.match(r"\d+:\S+ -->", line)]
    if len(starts) != len(cues):  # both libraries pass over a cue whose times are damaged
        pattern = r"(\d+:)?\d+:\d+[.,]\d+ --> (\d+:)?\d+:\d+[.,]\d+"
        line = next((number for number in starts if not re.match(pattern, lines[number - 1])), 1)
        raise file.error(line, f"{len(starts)} lines give times, but {len(cues)} cues can be read. Mend the times.")
    sentences = [_spoken(content) for _, _, content in cues]
    yield Passage(file.name, None, [sentences], starts, [(start, end) for start, end, _ in cues])
