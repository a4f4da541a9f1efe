"""SubRip (SRT) subtitles."""

import unicodedata

import regex
import srt

from docmt.errors import DocmtError
from docmt.translation.formats.base import FileJob, Section
from docmt.translation.formats.subtitles.cues import Cue, subtitles
from docmt.translation.formats.subtitles.rolling import unrolled

_MARKUP = regex.compile(r"(?P<tag></?[a-zA-Z]+(?:\s[^<>\n]*)?/?>|\{(?:\\|[a-zA-Z]:)[^{}\n]*\})")
# The library takes a damaged cue for more text of the one before it.
_STRAY_CUE = regex.compile(
    r"(?m)^\d+:\w+:\d\S* *-+>.*$|^.*-> *\d+:\d+:\d+[,.]\d.*$|^\d+:\d+:\d+\S* .*\d+:\d+:\d.*$|(?<=.\n\n)\d+(?=\n.)"
)
_LOOKALIKES = str.maketrans("<>{}", "‹›()")
_EXPECTED = "expected a cue: its number, then times such as 00:00:01,000 --> 00:00:03,200"


def _escape(text: str) -> str:
    """SRT has no escapes, so signs that a player would obey give way to ones that look like them."""
    return regex.sub("-+>", "→", text).translate(_LOOKALIKES)


def parse(text: str, job: FileJob) -> Section:
    text = regex.sub(r"(?m)^[ \t]+|[ \t]+$", "", unicodedata.normalize("NFC", text))

    def error(position: int) -> DocmtError:
        line = text.count("\n", 0, len(text) - len(text[position:].lstrip())) + 1
        return DocmtError(f"{job.name}, line {line}: {_EXPECTED}.")

    try:
        entries = list(srt.parse(text)) if text.strip() else []
    except srt.SRTParseError as fault:
        number = regex.match(r"\s*\d+\n", text, pos=fault.expected_start)
        raise error(number.end() if number else fault.expected_start) from None
    except OverflowError:
        raise error(max(regex.finditer(r"\d+(?=[:,.])", text), key=lambda time: len(time[0])).start()) from None
    cues, position, end, line = list[Cue](), 0, 0, 1
    for entry in entries:
        times_end = text.find("\n", text.find(">", end))
        previous, position = position, text.find(entry.content, times_end + 1 or len(text))
        line, end = line + text.count("\n", previous, position), position + len(entry.content)
        cues.append(Cue(entry.start.total_seconds(), entry.end.total_seconds(), entry.content.strip(), line))
        if strays := list(_STRAY_CUE.finditer(entry.content)):
            raise error(position + next((stray for stray in strays if ":" in stray[0]), strays[0]).start())

    def write(texts: list[str]) -> str:
        cues = [
            srt.Subtitle(number if old.index is None else old.index, old.start, old.end, new, old.proprietary)
            for number, (old, new) in enumerate(zip(entries, texts, strict=True), 1)
        ]
        return srt.compose(cues, reindex=False).rstrip("\n") + text[len(text.rstrip("\n")) :]

    spoken, write_spoken = unrolled(cues, write)
    return subtitles(spoken, _MARKUP, _escape, write_spoken)
