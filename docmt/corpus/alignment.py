"""Pairing the documents of a source file with those of its translations. An error names where they stop matching."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from docmt.corpus import ambiguity, cutting
from docmt.corpus.cutting import EMPTY_SENTENCES_HINT
from docmt.corpus.formats.base import InputFile, Passage, check_length
from docmt.corpus.formats.detection import BLANKS_KEPT
from docmt.errors import DocmtError

log = logging.getLogger(__name__)

MAX_DOCUMENTS_OUT_OF_ORDER = 100_000
_LINE_FORMATS = {"blank-line", "sentences", "eos"}  # in which line N may translate line N

AlignedPassages = Sequence[Passage]  # one document, with a passage from each side


@dataclass(frozen=True)
class CorpusSide:
    """A file or folder in a known format."""

    name: str
    format: str
    read: Callable[[], Iterator[Passage]]
    file: InputFile | None = None  # None for a folder
    detected: bool = True  # the settings do not name the format

    @property
    def text(self) -> InputFile | None:
        """The file, if it holds nothing but sentences and blank lines."""
        return self.file if self.format in ("blank-line", "sentences") else None


def align(sides: list[CorpusSide], index: InputFile | None, empty_sentences: bool) -> Iterator[AlignedPassages]:
    """Yield each document as one passage for each side, all with the same number of sentences.

    `index` is a file that lists the documents. With `empty_sentences`, a line that is blank on one side only is a
    missing sentence and not a document break.
    """
    files = [side.text for side in sides if side.text]
    if index and not files:
        raise DocmtError(f"{index.name}: not needed, since {sides[0].name} marks its own documents.")
    if not index and len(files) == len(sides) > 1:
        if sides[0].format == "sentences":
            return _sentence_pairs(files)
        if empty_sentences:
            return _line_by_line(files)
    if index:
        streams = [
            cutting.cut_by_index(side.text, index, empty_sentences) if side.text else side.read() for side in sides
        ]
    else:
        streams = _share_breaks(sides, empty_sentences)
    return _checked_rows(sides, streams, empty_sentences)


def _share_breaks(sides: list[CorpusSide], empty_sentences: bool) -> list[Iterator[Passage]]:
    """Read each side. One without document breaks is cut where the first side that has breaks is."""
    if len(sides) == 1:
        return [sides[0].read()]
    bare = [
        side.text if side.text and (empty_sentences or not cutting.has_breaks(side.text)) else None for side in sides
    ]
    leader = next((side for side, file in zip(sides, bare, strict=True) if not file), None)
    return [
        _cut_like(file, leader, empty_sentences) if file and leader else side.read()
        for side, file in zip(sides, bare, strict=True)
    ]


def _cut_like(file: InputFile, leader: CorpusSide, empty_sentences: bool) -> Iterator[Passage]:
    """Cut a file without breaks into documents as long as the leader's."""
    # Counting first costs one more pass, but a mismatch is then found before any shifted pair is yielded.
    counts = cutting.count_lines(file)
    rows = filled = 0
    for passage in leader.read():
        rows += len(passage.lines)
        filled += sum(map(bool, passage.columns[0]))
    if counts.filled == rows and leader.text and leader.detected:
        ambiguity.check_breaks(leader.read(), file)
    if counts.filled == rows or (empty_sentences and counts.can_be(rows)):
        outline = ((None, len(passage.lines)) for passage in leader.read())
        return cutting.cut(file, outline, keep_blanks=counts.filled != rows)
    if leader.format in BLANKS_KEPT:
        rows = filled
        if counts.filled == filled:
            outline = ((None, sum(map(bool, passage.columns[0]))) for passage in leader.read())
            return cutting.cut(file, outline, keep_blanks=False)
    mismatch = cutting.count_mismatch(file, counts, leader.name, rows)
    if leader.text and rows < counts.filled <= cutting.count_lines(leader.text).total:
        raise leader.text.error(
            next(leader.read()).lines[-1] + 1,
            f"blank, but {file.name} has no breaks, and {counts.filled:,} sentences against {rows:,}. "
            f"It is ambiguous whether this is a document break or a missing sentence. {EMPTY_SENTENCES_HINT}",
        )
    raise DocmtError(f"{mismatch} {EMPTY_SENTENCES_HINT}") if counts.can_be(rows) else mismatch


def _parallel_lines(files: list[InputFile], counts: list[cutting.LineCounts]) -> Iterator[tuple[str, ...]]:
    lines = max(count.last_filled for count in counts)
    for file, count in zip(files, counts, strict=True):
        if count.total < lines:
            longest = next(t for t, c in zip(files, counts, strict=True) if c.last_filled == lines)
            raise longest.error(count.total + 1, f"{file.name} has ended, after {count.total:,} lines.")
    return zip(*(file.lines() for file in files), strict=False)


def _sentence_pairs(files: list[InputFile]) -> Iterator[AlignedPassages]:
    """Pair files of `format: sentences`, in which each line is a document of its own."""
    counts = [cutting.count_lines(file) for file in files]
    rows: Iterator[tuple[str, ...]]
    if len({count.filled for count in counts}) == 1 and len({count.last_filled for count in counts}) > 1:
        for other in files[1:]:
            ambiguity.check_blank_lines(files[0], other)
        rows = zip(*(filter(None, file.lines()) for file in files), strict=True)
    else:
        rows = _parallel_lines(files, counts)
    for number, row in enumerate(rows, 1):
        if any(row):
            yield [Passage(file.name, None, [[line]], [number]) for file, line in zip(files, row, strict=True)]


def _line_by_line(files: list[InputFile]) -> Iterator[AlignedPassages]:
    """Pair files with `empty_sentences`, in which only a line that is blank on every side is a document break."""
    line = 1
    for filled, group in groupby(_parallel_lines(files, list(map(cutting.count_lines, files))), any):
        rows = []
        for row in group:
            rows.append(row)
            check_length(files[0], len(rows), line)
        lines = range(line, line + len(rows))
        line += len(rows)
        if filled:
            columns = zip(files, zip(*rows, strict=True), strict=True)
            yield [Passage(file.name, None, [list(column)], lines) for file, column in columns]


class _TargetReader:
    """Finds the target passage for each source passage: by id if both have one, and otherwise by position."""

    def __init__(self, side: CorpusSide, passages: Iterator[Passage], by_id: bool) -> None:
        self.side, self.passages, self.by_id = side, passages, by_id
        self.waiting: dict[str | None, deque[Passage]] = {}

    def take(self, source: Passage) -> Passage:
        if source.id in self.waiting:
            passage = self.waiting[source.id].popleft()
            if not self.waiting[source.id]:
                del self.waiting[source.id]
            return passage
        for passage in islice(self.passages, MAX_DOCUMENTS_OUT_OF_ORDER):
            if not self.by_id or None in (source.id, passage.id) or passage.id == source.id:
                return passage
            self.waiting.setdefault(passage.id, deque()).append(passage)
        raise _unpaired(source, self.side)

    def left_over(self) -> Passage | None:
        return next((queue[0] for queue in self.waiting.values()), None) or next(self.passages, None)


def _unpaired(passage: Passage, other: CorpusSide) -> DocmtError:
    which = f"document {passage.id!r}" if passage.id else "the document that starts here"
    return DocmtError(f"{passage.file}, line {_line(passage, 0)}: {other.name} lacks {which}.")


def _line(passage: Passage, row: int) -> int:
    """The line number of a sentence, or the line after the passage if it has no such sentence."""
    return passage.lines[row] if row < len(passage.lines) else max(passage.lines, default=0) + 1


def _span(passage: Passage) -> tuple[int, int]:
    return _line(passage, 0), _line(passage, len(passage.lines))


def _checked_rows(
    sides: list[CorpusSide], streams: list[Iterator[Passage]], empty_sentences: bool
) -> Iterator[AlignedPassages]:
    partners = [
        _TargetReader(side, stream, by_id=side.format == sides[0].format)
        for side, stream in zip(sides[1:], streams[1:], strict=True)
    ]
    loose = [side.format in BLANKS_KEPT for side in sides]
    unchecked = {place for place in range(1, len(sides)) if {sides[0].format, sides[place].format} <= _LINE_FORMATS}
    for source in streams[0]:
        row = [source, *(partner.take(source) for partner in partners)]
        if any(loose):
            row = _resolve_blanks(row, loose, empty_sentences)
        for partner, target in zip(partners, row[1:], strict=True):
            check_cues(row[0], target)
            if len(target.lines) != len(row[0].lines):
                raise _length_mismatch(row[0], target, hint=bool(partner.side.text or sides[0].text))
        for place in [place for place in unchecked if _span(row[place]) != _span(row[0])]:
            unchecked.remove(place)
            ambiguity.check_blank_lines(*(side.file for side in (sides[0], sides[place]) if side.file))
        yield row
    for partner in partners:
        if extra := partner.left_over():
            raise _unpaired(extra, sides[0])


def check_cues(first: Passage, second: Passage) -> None:
    """Two subtitle files pair cue by cue only if the cues are on screen together."""
    for row, (one, other) in enumerate(zip(first.times, second.times, strict=False)):
        if one != other and min(one[1], other[1]) <= max(one[0], other[0]):
            raise DocmtError(
                f"{second.file}, line {second.lines[row]}: cue {row + 1} starts at {other[0]:g} s, but at {one[0]:g} s "
                f"in {first.file}, line {first.lines[row]}. The two files must have the same cues."
            )


def _length_mismatch(source: Passage, target: Passage, hint: bool) -> DocmtError:
    short, long = sorted((source, target), key=lambda passage: len(passage.lines))
    length = len(short.lines)
    which = f"document {source.id!r}" if source.id else "the document"
    message = (
        f"{short.file}, line {_line(short, length)}: {which} ends after {length} sentence(s), "
        f"but goes on in {long.file}, line {_line(long, length)}, to {len(long.lines)}."
    )
    if hint:
        message += f" The files differ in their line counts or document breaks. {EMPTY_SENTENCES_HINT}"
    return DocmtError(message)


def _select(passage: Passage, keep: list[bool]) -> Passage:
    rows = [row for row, wanted in enumerate(keep) if wanted]
    columns = [[column[row] for row in rows] for column in passage.columns]
    return passage._replace(columns=columns, lines=[passage.lines[row] for row in rows])


def _resolve_blanks(row: list[Passage], loose: list[bool], empty_sentences: bool) -> list[Passage]:
    """In formats that mark their documents, drop stray blank lines and keep those that are missing sentences.

    `loose` tells which sides are in such a format.
    """
    masks = [
        [bool(sentence) or not is_loose for sentence in passage.columns[0]]
        for passage, is_loose in zip(row, loose, strict=True)
    ]
    if all(map(all, masks)):
        return row
    if len(set(map(len, masks))) > 1:
        return list(map(_select, row, masks))
    uneven = [index for index, flags in enumerate(zip(*masks, strict=True)) if len(set(flags)) > 1]
    if uneven and not empty_sentences:
        blank = next(passage for passage, mask in zip(row, masks, strict=True) if not mask[uneven[0]])
        place = f"{blank.file}, line {blank.lines[uneven[0]]}: blank on this side only"
        if len(set(map(sum, masks))) == 1:
            raise DocmtError(f"{place}, {ambiguity.BLANK_ELSEWHERE}")
        log.warning("%s; read as a missing sentence.", place)
    keep = list(map(any, zip(*masks, strict=True)))
    return [_select(passage, keep) for passage in row]
