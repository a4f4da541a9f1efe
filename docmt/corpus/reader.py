"""Reading a corpus, whatever its format, as a stream of documents."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from docmt.corpus.alignment import AlignedPassages, CorpusSide, align
from docmt.corpus.containers import File, Folder, locate
from docmt.corpus.documents import Document
from docmt.corpus.download import Download, fetch, is_url
from docmt.corpus.formats.base import FileRole, InputFile, Passage
from docmt.corpus.formats.detection import READERS, detect_format
from docmt.corpus.formats.languages import OtherLanguagesError
from docmt.corpus.lines import clean_sentence
from docmt.corpus.spec import BILINGUAL_FORMATS, MEMORY_FORMATS, TABLE_FORMATS, Columns, CorpusSpec, entries
from docmt.corpus.windows import read_windows
from docmt.errors import DocmtError
from docmt.text.languages import without_tag

log = logging.getLogger(__name__)


def read_corpus(
    spec: CorpusSpec,
    data_root: Path,
    cache: Path,
    source_language: str | None = None,
    target_language: str | None = None,
) -> Iterator[Document]:
    """Stream the documents. One that has no id of its own gets its number, from 1."""
    return CorpusReader(spec, data_root, cache, source_language, target_language).documents()


class CorpusReader:
    """Reads one corpus. After `documents` has begun, `formats` lists the formats of its files."""

    def __init__(
        self,
        spec: CorpusSpec,
        data_root: Path,
        cache: Path,
        source_language: str | None = None,
        target_language: str | None = None,
    ) -> None:
        if spec.source is None:
            raise DocmtError("A generated corpus has no files until `docmt testbed` has written them.")
        self.spec, self.data_root, self.cache = spec, data_root, cache
        self.source_language = source_language and without_tag(source_language)
        self.target_language = target_language and without_tag(target_language)
        self.formats: list[str] = []

    def documents(self) -> Iterator[Document]:
        count = longest = 0
        has_ids = False
        with ExitStack() as scratch:
            groups = self._groups(scratch)
            for sides, index in groups:
                rows = align(sides, index, self.spec.empty_sentences)
                for row in _taken_apart(rows) if self.spec.context and self.spec.format else rows:
                    if row[0].lines:
                        count += 1
                        has_ids = has_ids or row[0].id is not None
                        longest = max(longest, len(row[0].lines))
                        yield _document(row, sides, count)
                        if count == self.spec.max_documents:
                            return
        if not count:
            raise DocmtError(f"{groups[0][0][0].name}: holds no sentences.")
        unmarked = (
            set(self.formats) <= {"blank-line", "tsv", "csv", "excel"}
            and self.spec.format != "sentences"
            and not self.spec.documents
        )
        if unmarked and not has_ids and count == len(groups) and longest > 1:
            log.warning(
                "%s: no document breaks, so the whole file is one document. Put a blank line between "
                "documents, name an index in `documents`, or, if there are none, set `format: sentences`.",
                groups[0][0][0].name,
            )
        elif (
            set(self.formats) <= BILINGUAL_FORMATS
            and longest == 1 < count
            and "sentences" not in (self.spec.format or "")
        ):
            log.warning(
                "%s: every document is a single sentence, so there is no context. Name the documents' ids in "
                "`columns`, or, if there are none, set `format: sentences`.",
                groups[0][0][0].name,
            )

    def sides(self, paths: str | list[str] | None, role: FileRole, scratch: ExitStack) -> list[CorpusSide]:
        """Find the files or folders of one setting and their formats. They are readable until `scratch` closes."""
        return [side for item in self._locate(paths, scratch) for side in self._sides(item, role)]

    def _groups(self, scratch: ExitStack) -> list[tuple[list[CorpusSide], InputFile | None]]:
        """Each source file with its translations and its index."""
        spec = self.spec
        if spec.context:
            sources = self._windows(spec.source, spec.context, spec.encoding, scratch)
            targets = self._windows(spec.target, spec.target_context, spec.target_encoding or spec.encoding, scratch)
        else:
            sources = self.sides(spec.source, "source" if spec.target else "both", scratch)
            targets = self.sides(spec.target, "reference", scratch)
        if targets and (memory := next((side for side in sources if side.format in MEMORY_FORMATS), None)):
            raise DocmtError(f"{memory.name}: a {memory.format} file holds both sides, so give it without a `target`.")
        indexes = [
            InputFile(data, spec.encoding) for item in self._locate(spec.documents, scratch) for data in _files(item)
        ]
        self.formats = list(dict.fromkeys(side.format for side in sources + targets))
        for kind, count in (("target", len(targets) if len(sources) > 1 else 0), ("index", len(indexes))):
            if count not in (0, len(sources)):
                raise DocmtError(f"{sources[0].name}: {len(sources)} source file(s), but {count} {kind} file(s).")
        return [
            ([source, *targets[number :: len(sources)]], indexes[number] if indexes else None)
            for number, source in enumerate(sources)
        ]

    def _windows(
        self, text: str | list[str] | None, context: str | list[str] | None, encoding: str | None, scratch: ExitStack
    ) -> list[CorpusSide]:
        texts, contexts = (
            [InputFile(data, encoding) for item in self._locate(paths, scratch) for data in _files(item)]
            for paths in (text, context)
        )
        if len(texts) != len(contexts):
            raise DocmtError(f"{text}: {len(texts)} file(s) of sentences, but {len(contexts)} of their context.")
        pairs = zip(texts, contexts, strict=True)
        return [CorpusSide(file.name, "windows", partial(read_windows, file, before)) for file, before in pairs]

    def _locate(self, paths: str | list[str] | None, scratch: ExitStack) -> list[File | Folder]:
        found = []
        for place, member in entries(paths):
            for path in self.spec.resolve(place, self.data_root, self.cache):
                if is_url(place) and (place in self.spec.checksums or not (path.exists() and path.stat().st_size)):
                    fetch(Download(place, self.spec.checksums.get(place)), path)
                found += locate(path, member, scratch)
        return found

    def _sides(self, item: File | Folder, role: FileRole) -> list[CorpusSide]:
        spec, is_target = self.spec, role in ("reference", "output")
        chosen = (is_target and spec.target_format) or spec.format
        encoding = (is_target and spec.target_encoding) or spec.encoding
        languages = self.source_language, self.target_language
        files = [InputFile(data, encoding, *languages, spec.columns or Columns(), role) for data in _files(item)]
        if not files:
            raise DocmtError(f"{item.name}: the folder is empty.")
        if isinstance(item, Folder) and not spec.documents:
            name = chosen or detect_format(files[0], alone=not spec.target)
            if chosen == "folder" or (not chosen and name == "blank-line"):
                if not chosen:
                    _refuse_mixed_folder(item, files)
                return [CorpusSide(item.name, "folder", partial(_read_folder, files, list(item.files)))]
        return [self._side(file, chosen, is_target) for file in files]

    def _side(self, file: InputFile, chosen: str | None, is_target: bool) -> CorpusSide:
        alone = not self.spec.target
        name = chosen or detect_format(file, alone)
        if name == "sentences" and (found := detect_format(file, alone)) in TABLE_FORMATS | MEMORY_FORMATS:
            name, file = "tsv-sentences" if found == "tsv" else found, replace(file, ungrouped=True)
        if self.spec.columns and alone and name not in BILINGUAL_FORMATS:
            raise DocmtError(f"{file.name}: columns are named, but this is {name}, not a table with such columns.")
        if is_target and name not in BILINGUAL_FORMATS:
            file = replace(file, language=self.target_language)
        return CorpusSide(file.name, name, partial(_read, name, file), file, detected=not chosen)


def _read(name: str, file: InputFile) -> Iterator[Passage]:
    """A file that has nothing in the wanted variety of the target language is read in the closest one."""
    found = False
    try:
        for passage in READERS[name](file):
            found = True
            yield passage
    except OtherLanguagesError:
        if found:
            raise
        yield from READERS[name](replace(file, any_variety=True))


def _taken_apart(rows: Iterator[AlignedPassages]) -> Iterator[AlignedPassages]:
    """Each sentence as a document of its own."""
    for row in rows:
        for place, line in enumerate(row[0].lines):
            yield [Passage(side.file, None, [[side.columns[0][place]]], [line]) for side in row]


def _files(item: File | Folder) -> list[File]:
    return list(item.files.values()) if isinstance(item, Folder) else [item]


def _refuse_mixed_folder(folder: Folder, files: list[InputFile]) -> None:
    """Refuse a table or the like among plain files. Only one file for each suffix is checked."""
    for suffix, file in {file.suffix: file for file in files}.items():
        if suffix != files[0].suffix and (name := detect_format(file, alone=False)) in BILINGUAL_FORMATS | {
            "subtitles",
            "sgml",
        }:
            raise DocmtError(f"{file.name}: {name} among the plain files of {folder.name}. Choose files with a glob.")


def _read_folder(files: list[InputFile], names: list[str]) -> Iterator[Passage]:
    """A document's id is its file's name without the endings that all share, such as `.en.txt`."""
    ending = "".join(PurePosixPath(names[0]).suffixes)
    while not all(name.endswith(ending) for name in names):
        ending = "".join(ending[1:].partition(".")[1:])
    for file, name in zip(files, names, strict=True):
        for passage in READERS["folder"](file):
            yield passage._replace(id=clean_sentence(name.removesuffix(ending).encode(errors="replace").decode()))


def _document(row: AlignedPassages, sides: list[CorpusSide], number: int) -> Document:
    source, *references = row[0].columns
    if len(row) > 1 or sides[0].format not in BILINGUAL_FORMATS:
        references = []
    for passage, side in zip(row[1:], sides[1:], strict=True):
        references += (side.format in BILINGUAL_FORMATS and passage.columns[1:]) or passage.columns
    name = next((passage.id for passage in row if passage.id is not None), str(number))
    return Document(name, source, references)
