"""Outputs and references in any corpus format, and lining their sentences up."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise, zip_longest
from pathlib import Path

from docmt.corpus.alignment import check_cues
from docmt.corpus.documents import Document
from docmt.corpus.formats.base import FileRole, Passage
from docmt.corpus.formats.detection import BLANKS_KEPT
from docmt.corpus.reader import CorpusReader
from docmt.corpus.spec import BILINGUAL_FORMATS, TABLE_FORMATS, CorpusSpec
from docmt.errors import DocmtError
from docmt.evaluation.pairing import RowKey, row_order
from docmt.evaluation.resegmenting import resegment, unpaired_document
from docmt.text.languages import without_tag

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ScoredFile:
    """An output, a reference or a source, as read from its file.

    A plain file also keeps its `lines`, since only the reference can tell a document break from an empty translation.
    """

    name: str
    format: str
    passages: list[Passage]
    lines: list[str] | None = None
    is_source: bool = False

    def keys(self, passages: list[Passage]) -> list[RowKey]:
        is_bilingual = self.format in BILINGUAL_FORMATS
        # The reader of a table without sources repeats the translations in their place.
        has_source = self.is_source or any(
            is_bilingual and any(one.columns[0]) and one.columns[1:] and one.columns[0] != one.columns[1]
            for one in passages
        )
        return [
            RowKey(one.id, sentence_id, source if has_source else None, f"{one.file}, line {line}")
            for one in passages
            for line, source, sentence_id in zip_longest(one.lines, one.columns[0], one.sentence_ids)
        ]

    def translations(self, passages: list[Passage]) -> list[list[str]]:
        """The sentences of each translator; blank in a document that one of them left out."""
        wanted = slice(1) if self.is_source else slice(int(self.format in BILINGUAL_FORMATS), None)
        documents = [passage.columns[wanted] or passage.columns for passage in passages]
        return [
            [line for columns in documents for line in (columns[n] if n < len(columns) else [""] * len(columns[0]))]
            for n in range(max(map(len, documents), default=1))
        ]


@dataclass(frozen=True)
class ReferenceOutline:
    """The documents that every scored file must have."""

    name: str
    lengths: list[int]
    ids: list[str | None]
    keys: list[RowKey]  # of each sentence
    reference: ScoredFile | None = None

    @classmethod
    def of(cls, reference: ScoredFile) -> "ReferenceOutline":
        passages = _without_stray_blanks(reference)
        lengths, ids = [len(one.lines) for one in passages], [one.id for one in passages]
        return cls(reference.name, lengths, ids, reference.keys(passages), reference)

    @classmethod
    def of_documents(cls, name: str, documents: Sequence[Document]) -> "ReferenceOutline":
        keys = [RowKey(one.id, None, source) for one in documents for source in one.source]
        if not any(key.source for key in keys):
            keys = [key._replace(source=None) for key in keys]
        return cls(name, [len(one.source) for one in documents], [one.id for one in documents], keys)

    @property
    def turned(self) -> list[bool]:
        """For each sentence, whether it is a turn of a conversation that goes the other way."""
        passages = _without_stray_blanks(self.reference) if self.reference else []
        return [place in one.turned for one in passages for place in range(len(one.lines))]

    @property
    def has_documents(self) -> bool:
        return len(self.lengths) > 1 and (max(self.lengths) > 1 or self._plain_lines() is not None)

    def _plain_lines(self) -> list[str] | None:
        return self.reference.lines if self.reference else None

    def filled_lines(self) -> list[bool]:
        """For each line of the reference as a plain file, whether it is a sentence or a break."""
        if lines := self._plain_lines():
            return list(map(bool, lines))
        return [filled for length in self.lengths for filled in (*[True] * length, False)][:-1]


def read_scored_file(spec: CorpusSpec, language: str, role: FileRole, root: Path = Path()) -> ScoredFile:
    """`spec.source` is the file, and `role` says whether to take its references or a system's output."""
    with ExitStack() as scratch:
        sides = CorpusReader(spec, root, Path("downloads"), None, without_tag(language)).sides(
            spec.source, role, scratch
        )
        if len({side.format in BILINGUAL_FORMATS for side in sides}) > 1:
            raise DocmtError(f"{spec.source}: these files differ in format. Give files of one kind.")
        lines = list(sides[0].text.lines()) if len(sides) == 1 and sides[0].text else None
        passages = [passage for side in sides for passage in side.read() if passage.lines]
    return ScoredFile(str(spec.source), sides[0].format, passages, lines, role == "source")


def line_up(file: ScoredFile, outline: ReferenceOutline) -> list[list[str]]:
    """Each translation in the file, with exactly one sentence for each of the outline's."""
    if file.lines is not None:
        return [_match_lines(file.name, file.lines, outline.name, outline.filled_lines())]
    passages, size = file.passages, sum(outline.lengths)
    if sum(len(passage.lines) for passage in passages) != size:
        passages = _without_stray_blanks(file)
    passages = _in_order(file, passages, outline)
    lengths, translations = [len(passage.lines) for passage in passages], file.translations(passages)
    if sum(lengths) == size:
        order = row_order(file.keys(passages), list(zip(*translations, strict=True)), outline.keys, outline.name)
        if order != sorted(order):
            return [[sentences[row] for row in order] for sentences in translations]
    if outline.has_documents and 1 < len(lengths) < sum(lengths):
        for passage, length in zip(passages, outline.lengths, strict=False):
            if len(passage.lines) != length:
                raise DocmtError(
                    f"{passage.file}, line {passage.lines[0]}: the document that starts here has "
                    f"{len(passage.lines)} sentence(s), but {length} in {outline.name}."
                )
    if sum(lengths) != size:
        raise DocmtError(f"{file.name} has {sum(lengths)} sentences, but {outline.name} has {size}.")
    for ours, theirs in zip(passages, outline.reference.passages if outline.reference else (), strict=False):
        check_cues(theirs, ours)
    return translations


def only_translation(file: ScoredFile, outline: ReferenceOutline) -> list[str]:
    translations = line_up(file, outline)
    if len(translations) > 1:
        raise DocmtError(f"{file.name}: holds {len(translations)} translations, and an output must be one.")
    return translations[0]


def paired_documents(file: ScoredFile, outline: ReferenceOutline) -> list[list[str]]:
    """The file's lines for each of the outline's documents, however many. Empty if the documents do not pair up."""
    if file.lines is None:
        passages = _in_order(file, _without_stray_blanks(file), outline)
        translations = [file.translations([passage]) for passage in passages]
        documents = [found[0] for found in translations if len(found) == 1]
        if len(passages) == 1 < len(outline.lengths) and file.format in TABLE_FORMATS and passages[0].id is None:
            # A table with a row for each document
            documents = [[line] for found in documents for line in found]
    else:
        documents = [list(run) for filled, run in groupby(file.lines, bool) if filled]
        if len(documents) != len(outline.lengths):
            documents = [[line] for line in file.lines]
    return documents if len(documents) == len(outline.lengths) else []


def fitted_translation(
    file: ScoredFile, outline: ReferenceOutline, references: Sequence[str], language: str
) -> tuple[list[str], bool]:
    """The output's sentences, and whether they had to be cut anew to fit the `references`."""
    try:
        return only_translation(file, outline), False
    except DocmtError:
        documents = paired_documents(file, outline)
        lengths = list(map(len, documents))
        # Without documents, a file that is some lines short is far likelier to be cut off than to have merged them.
        is_one_text = not outline.has_documents and lengths != [1]
        if not documents or lengths == outline.lengths or is_one_text or file.format == "subtitles":
            raise
    return resegmented(file.name, documents, outline, references, language), True


def resegmented(
    name: str, documents: Sequence[Sequence[str]], outline: ReferenceOutline, references: Sequence[str], language: str
) -> list[str]:
    """Every document is cut anew, since one that has the right number of lines may have merged and split as well."""
    parts = [references[start:end] for start, end in pairwise(accumulate(outline.lengths, initial=0))]
    if (index := unpaired_document(list(map(" ".join, documents)), list(map(" ".join, parts)))) is not None:
        raise DocmtError(
            f"{name}: its sentences do not line up with {outline.name}, and its document {index + 1} does not look "
            "like a whole translation of the one there."
        )
    log.warning("%s: its sentences do not line up with %s, so each document was cut to fit.", name, outline.name)
    return [one for lines, part in zip(documents, parts, strict=True) for one in resegment(lines, part, language)]


def _without_stray_blanks(file: ScoredFile) -> list[Passage]:
    """In formats with their own document markers, a blank line may be padding and not a sentence."""
    if file.format not in BLANKS_KEPT:
        return file.passages
    rows = (([row for row in zip(one.lines, one.columns[0], strict=True) if row[1]], one) for one in file.passages)
    return [
        one._replace(columns=[[sentence for _, sentence in kept]], lines=[line for line, _ in kept])
        for kept, one in rows
        if kept
    ]


def _in_order(file: ScoredFile, passages: list[Passage], outline: ReferenceOutline) -> list[Passage]:
    """The documents in the outline's order, if both sides have the same ids. Two files of one format must."""
    by_id = {passage.id: passage for passage in passages}
    if None in by_id or None in outline.ids or len(by_id) < len(passages) or len(set(outline.ids)) < len(outline.ids):
        return passages
    if by_id.keys() == set(outline.ids):
        return [by_id[name] for name in outline.ids]
    lacking = [name for name in outline.ids if name not in by_id]
    if lacking and outline.reference and outline.reference.format == file.format and len(outline.ids) > 1:
        raise DocmtError(f"{file.name} lacks document {lacking[0]!r} of {outline.name}.")
    return passages


def _document_lengths(lines: Sequence[object]) -> list[int]:
    return [len(list(run)) for filled, run in groupby(lines, bool) if filled]


def _match_lines(path: str, lines: list[str], reference_path: str, reference: list[bool]) -> list[str]:
    """The line for each sentence of the reference, whether or not this file repeats its document breaks."""
    if _document_lengths(lines) == _document_lengths(reference):
        return [line for line in lines if line]
    places = [place for place, line in enumerate(reference) if line]
    size, end = len(places), places[-1] + 1
    breaks = [place for place in range(min(end, len(lines))) if not reference[place]]
    clash = next((place for place in breaks if lines[place]), None)
    if len(lines) >= end and clash is None and not any(lines[end:]):
        return [lines[place] for place in places]
    # A file that has the breaks, and has lost as many lines, must not pass for one without them.
    has_breaks = bool(breaks) and clash is None
    if len(lines) >= size and not any(lines[size:]) and not has_breaks:
        return lines[:size]
    problem = f"{path} has {len(lines)} lines, but {reference_path} has {end}"
    if size < end:
        problem += f" ({size} without its blank lines, which are document breaks)"
    if clash is not None and len(lines) == end:
        problem = f"{path}, line {clash + 1}: has text where {reference_path} has a document break"
    elif clash is not None and not all(lines):
        problem += f". They part by line {clash + 1}, which is blank in the reference alone"
    elif size == end and not all(lines):
        problem += f". Line {lines.index('') + 1} is blank, and the reference has no document breaks"
    raise DocmtError(f"{problem}. Each sentence of the reference needs exactly one line.")
