"""What the readers of all formats share. A reader takes an `InputFile` and yields `Passage`s."""

import html.entities
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from docmt.corpus.containers import File
from docmt.corpus.lines import check_encoding, clean_sentence, file_lines, file_text, opening_text
from docmt.corpus.spec import Columns
from docmt.errors import DocmtError

MAX_DOCUMENT_SENTENCES = 1_000_000

_ENTITY = re.compile(r"&(?:\w{2,32}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")


# What a file is read for: both sides, the source of other files, their translation, or a system's output.
FileRole = Literal["both", "source", "reference", "output"]


@dataclass(frozen=True)
class InputFile:
    """A file to read, with the settings that apply to it."""

    data: File
    encoding: str | None = None
    language: str | None = None  # the source's, or the file's own if it holds one side
    target_language: str | None = None
    columns: Columns = field(default_factory=Columns)
    role: FileRole = "both"
    ungrouped: bool = False  # each sentence of a table is a document of its own
    any_variety: bool = False  # the file lacks the wanted variety of the target language, so another will do
    unit: str = "line"  # what an error's number counts, such as lines or rows

    @property
    def name(self) -> str:
        return self.data.name

    @property
    def suffix(self) -> str:
        return PurePosixPath(re.sub(r"\.(gz|bz2|xz)$", "", self.name.lower())).suffix

    def opening(self) -> str:
        return opening_text(self.data, self.encoding)

    def as_declared(self, pattern: str) -> "InputFile":
        """This file with the encoding that `pattern` finds in its header, unless the settings name one."""
        found = None if self.encoding else re.search(pattern, self.opening())
        if not found or found[1].lower().startswith("utf"):  # only a byte order mark tells these apart
            return self
        try:
            return replace(self, encoding=check_encoding(found[1]))
        except ValueError:  # such as a template's CHARSET
            return self

    def blocks(self) -> Iterator[str]:
        return file_text(self.data, self.encoding)

    def raw_lines(self) -> Iterator[str]:
        return file_lines(self.data, self.encoding)

    def lines(self) -> Iterator[str]:
        return map(str.strip, self.raw_lines())

    def error(self, line: int, cause: str) -> DocmtError:
        return DocmtError(f"{self.name}, {self.unit} {line}: {cause}")


class Passage(NamedTuple):
    """One document as one file holds it: a column of sentences for each side there, and their line numbers."""

    file: str
    id: str | None
    columns: list[list[str]]
    lines: Sequence[int]
    times: Sequence[tuple[float, float]] = ()  # of subtitles, in seconds
    sentence_ids: Sequence[str] = ()  # of a table's rows, where it is read to be scored
    turned: Sequence[int] = ()  # the places of a table's rows that ran the other way, and were turned round


def check_length(file: InputFile, sentences: int, line: int) -> None:
    if sentences > MAX_DOCUMENT_SENTENCES:
        raise file.error(
            line,
            f"a document of over {MAX_DOCUMENT_SENTENCES:,} sentences. Put a blank line between documents, "
            "name an index in `documents`, or, if there are no documents, set `format: sentences`.",
        )


class Collector:
    """Collects sentences into a passage, for readers that go line by line."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.id: str | None = None
        self.sentences: list[str] = []
        self.lines: list[int] = []

    def add(self, sentence: str, line: int) -> None:
        self.sentences.append(sentence)
        self.lines.append(line)
        check_length(self.file, len(self.lines), line)

    def finish(self) -> Iterator[Passage]:
        """Yield the collected passage, unless it has no text, and start the next."""
        if any(self.sentences):
            yield Passage(self.file.name, self.id, [self.sentences], self.lines)
        self.id, self.sentences, self.lines = None, [], []


def unescape(text: str) -> str:
    """Undo character references once. A bare & stays, as in "?a=1&copy=2"."""
    if "&" not in text:
        return text.strip()
    return clean_sentence(_ENTITY.sub(_character, text))


def _character(match: re.Match[str]) -> str:
    if match[0].startswith("&#"):
        return html.unescape(match[0])
    return html.entities.html5.get(match[0][1:], match[0])


def attributes(tag: str) -> dict[str, str]:
    return {name.lower(): unescape("".join(values)) for name, *values in _ATTRIBUTE.findall(tag)}
