"""Translating one shard of the chosen documents, with any system."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from filelock import FileLock
from tqdm import tqdm

from docmt.corpus.documents import Document
from docmt.corpus.jsonl import read_documents
from docmt.errors import DocmtError
from docmt.files import atomic_file, content_digest
from docmt.systems.base import System
from docmt.translation.pipeline import translate_documents
from docmt.translation.settings import AS_GIVEN

BATCH_SENTENCES = 500  # a job that is killed loses no more than these


class TranslatedDocument(NamedTuple):
    number: int  # its place in the corpus
    original: list[str]
    translation: list[str]
    problems: list[str | None]  # for each sentence, the first that the checks found


class _Cache:
    """Finished translations, by the system and the text. It outlives the job, so nothing is translated twice."""

    def __init__(self, stream: IO[bytes], system: System) -> None:
        self._stream, self._system = stream, system
        self._starts: dict[str, int] = {}  # of each key's line
        self._end = stream.seek(0)
        with suppress(ValueError, TypeError):  # a job that was killed may have left half a line
            for line in stream:
                key, _, _ = json.loads(line if line.endswith(b"\n") else b"")
                self._starts[key] = self._end
                self._end += len(line)
        stream.truncate(self._end)

    def _key(self, document: Document) -> str:
        return content_digest([self._system.fingerprint, document.source])[:32]

    def __contains__(self, document: Document) -> bool:
        return self._key(document) in self._starts

    def add(self, document: Document, translation: list[str], problems: list[str | None]) -> None:
        key = self._key(document)
        self._starts[key] = self._end
        self._end += self._stream.write(json.dumps([key, translation, problems]).encode() + b"\n")
        self._stream.flush()

    def get(self, document: Document) -> TranslatedDocument:
        self._stream.seek(self._starts[self._key(document)])
        _, translation, problems = json.loads(self._stream.readline())
        return TranslatedDocument(int(document.id), document.source, translation, problems)


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, sentences = [], 0
    for document in documents:
        batch.append(document)
        sentences += len(document.source)
        if sentences >= BATCH_SENTENCES:
            yield batch
            batch, sentences = [], 0
    if batch:
        yield batch


def translate_shard(system: System, shard: Path, cache_file: Path, output: Path) -> None:
    cache_file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{cache_file}.lock"), cache_file.open("a+b") as stream:
        cache = _Cache(stream, system)

        def waiting() -> Iterator[Document]:
            return (document for document in read_documents(shard) if document not in cache)

        with tqdm(total=sum(len(document.source) for document in waiting()), unit="sentence", mininterval=30) as bar:
            for batch in _batches(waiting()):
                sources = [document.source for document in batch]
                results = translate_documents(system, sources, AS_GIVEN, progress=bar.update)
                for document, lines in zip(batch, results, strict=True):
                    problems: list[str | None] = [line.findings[0].problem if line.findings else None for line in lines]
                    cache.add(document, [line.text for line in lines], problems)
        with atomic_file(output) as partial, partial.open("w", encoding="utf-8") as file:
            for document in read_documents(shard):
                print(json.dumps(cache.get(document)._asdict(), ensure_ascii=False), file=file)


def read_translated(path: Path) -> Iterator[TranslatedDocument]:
    with path.open("rb") as stream:
        for number, line in enumerate(stream, 1):
            try:
                yield TranslatedDocument(**json.loads(line))
            except (ValueError, TypeError):
                raise DocmtError(f"{path}, line {number}: damaged. Delete the file and run again.") from None
