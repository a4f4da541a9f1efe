"""What every format gives the pipeline: its prose, and a way to write the file with other prose in its place."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from docmt.corpus.formats.languages import language_code
from docmt.errors import DocmtError
from docmt.translation.findings import Finding
from docmt.translation.markup.inline import Inlines


@dataclass(frozen=True)
class FileJob:
    """What a format may need to know beyond the file's text. The languages are None until a model is loaded."""

    name: str
    source_language: str | None = None
    target_language: str | None = None
    linked_anchors: frozenset[str] = frozenset()  # to which other files link

    @property
    def language(self) -> str:
        """The code to write into the file."""
        return self.target_language or "und"

    def check_languages(self, line: int, source: str | None, target: str | None) -> None:
        """Refuse a file that names other languages than the system's."""
        for side, own, wanted in (("source", source, self.source_language), ("target", target, self.target_language)):
            if wanted and language_code(own) not in (None, language_code(wanted)):
                raise DocmtError(f"{self.name}, line {line}: its {side} language is {own}, and the model's {wanted}.")


@dataclass(frozen=True)
class Paragraph:
    """Running text of any number of sentences. No sentence runs from one paragraph into the next."""

    inlines: Inlines
    line: int  # of the file, where it starts
    cue_lines: Sequence[int] = ()  # where it goes on after each change of subtitle
    translation: str | None = None  # one that is given, as context for the paragraphs that follow
    breaks_show: bool = False  # a line break shows as a space, so it may only replace one


@dataclass(frozen=True)
class Section:
    """A part of a file that is written at once: a line of plain text, a JSON record, or a whole Markdown file."""

    paragraphs: list[Paragraph]
    write: Callable[[list[Inlines]], str]  # from one translation for each paragraph
    ends_document: bool = True  # else the next section has this one as context
    findings: list[Finding] = field(default_factory=list)  # the format's own, to which `write` may add
    pack: Callable[[], bytes] | None = None  # the file after `write`, if it is not text. `write` then gives its prose


# A format yields None when its input pauses, so that what has arrived is answered.
Sections = Iterable[Section | None]
