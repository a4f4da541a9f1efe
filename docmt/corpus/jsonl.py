"""Reading and writing documents as JSON Lines, unchanged. The workflow stores dev and test sets this way."""

import gzip
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from docmt.corpus.documents import Document
from docmt.errors import DocmtError
from docmt.files import atomic_file


def document_line(document: Document) -> str:
    record = {"id": document.id, "source": document.source, "references": document.references}
    return json.dumps(record, ensure_ascii=False) + "\n"


def write_documents(path: Path | str, documents: Iterable[Document]) -> None:
    with atomic_file(Path(path)) as partial, partial.open("wb") as file:
        lines = (document_line(document).encode() for document in documents)
        if partial.suffix == ".gz":  # without a name or a time, equal documents give equal bytes
            with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as compressed:
                compressed.writelines(lines)
        else:
            file.writelines(lines)


def read_documents(path: Path | str) -> Iterator[Document]:
    """Read what `write_documents` wrote. A user's own JSON Lines go through `read_corpus`."""
    path = Path(path)
    number = 1
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
        try:
            for line in stream:
                if not line.isspace():
                    record = json.loads(line)
                    yield Document(record["id"], record["source"], record.get("references", []))
                number += 1
        except (ValueError, KeyError, TypeError, EOFError, gzip.BadGzipFile) as error:
            raise DocmtError(f"{path}, line {number}: not a document as `docmt convert` writes it ({error}).") from None
