"""Reading a corpus as a stream of documents."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from docmt.corpus.documents import Document
from docmt.corpus.lines import read_lines
from docmt.corpus.spec import CorpusSpec


def read_corpus(
    spec: CorpusSpec,
    data_root: Path,
    cache: Path,
    source_language: str | None = None,
    target_language: str | None = None,
) -> Iterator[Document]:
    sides = [
        (list(group) for filled, group in groupby(read_lines(path, spec.encoding), bool) if filled)
        for path in spec.local_files(data_root, cache)
    ]
    for number, (source, *references) in enumerate(zip(*sides, strict=True), 1):
        yield Document(str(number), source, references)
