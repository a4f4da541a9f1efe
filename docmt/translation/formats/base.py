"""What every format gives the pipeline: its prose, and a way to write the file with other prose in its place."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from docmt.translation.findings import Finding
from docmt.translation.inline import Inlines


@dataclass(frozen=True)
class Paragraph:
    """Running text of any number of sentences. No sentence runs from one paragraph into the next."""

    inlines: Inlines
    line: int  # of the file, where it starts
    cue_lines: Sequence[int] = ()  # where it goes on after each change of subtitle
    translation: str | None = None  # one that is given, for a paragraph that opens its document as context
    breaks_show: bool = False  # a line break shows as a space, so it may only replace one


@dataclass(frozen=True)
class Section:
    """A part of a file that is written at once: a line of plain text, a JSON record, or a whole Markdown file."""

    paragraphs: list[Paragraph]
    write: Callable[[list[Inlines]], str]  # from one translation for each paragraph
    ends_document: bool = True  # else the next section has this one as context
    findings: list[Finding] = field(default_factory=list)  # the format's own, to which `write` may add


# A format yields None when its input pauses, so that what has arrived is answered.
Sections = Iterable[Section | None]
