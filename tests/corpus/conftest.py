import pytest

from docmt.corpus.reader import read_corpus
from docmt.corpus.spec import CorpusSpec


@pytest.fixture
def read(tmp_path):
    """Save a file, and give each of its documents as (id, source, *references)."""

    def read(name, content=None, languages=("en", "de"), **settings):
        if content is not None:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        documents = read_corpus(CorpusSpec(**{"source": name, **settings}), tmp_path, tmp_path, *languages)
        return [(document.id, document.source, *document.references) for document in documents]

    return read
