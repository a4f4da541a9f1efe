import pytest

from docmt.translation.formats.files import read_document, translate_document


@pytest.fixture(scope="session")
def translate(tmp_path_factory):
    """Translate a file's content with a function of one sentence, or with a table that must hold every sentence."""
    path = tmp_path_factory.mktemp("documents") / "file"

    def run(content, kind, translator, source="en", target="de"):
        path.write_bytes(content.encode() if isinstance(content, str) else content)

        def translate_all(documents):
            if not isinstance(translator, dict):
                return [[translator(sentence) for sentence in document] for document in documents]
            assert [sentence for document in documents for sentence in document] == list(translator)
            return [[translator[sentence] for sentence in document] for document in documents]

        return translate_document(read_document(path, kind), translate_all, source, target)

    return run
