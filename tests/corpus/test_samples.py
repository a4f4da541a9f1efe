"""Real files, as their makers published them."""

import pytest

from docmt.corpus.reader import CorpusReader
from docmt.corpus.spec import CorpusSpec

HAN = "han-docindex/IWSLT15.TED.dev2010.zh-en"
OPUS = "opus-moses-ids/News-Commentary"
TEST = "iwslt-test-tgz/{0}.tgz::{0}/*tst{1}*.xml"

SAMPLES = [
    ("iwslt-xml/*en-de.en.xml", "iwslt-xml/*en-de.de.xml", None, "sgml", 8, 888, 1),
    ("iwslt-xml/*zh-en.zh.xml", "iwslt-xml/*zh-en.en.xml", None, "sgml", 8, 887, 1),
    (TEST.format("en-de", 2016), TEST.format("de-en", 2016), None, "sgml", 13, 1133, 1),
    (TEST.format("en-de", 2017), TEST.format("de-en", 2017), None, "sgml", 10, 1138, 1),
    (TEST.format("en-de", "201?"), TEST.format("de-en", "201?"), None, "sgml", 23, 2271, 1),
    ("iwslt-train-tags/*en-de.en", "iwslt-train-tags/*en-de.de", None, "iwslt-tags", 1, 9, 1),
    ("iwslt-train-tags/*zh-en.zh", "iwslt-train-tags/*zh-en.en", None, "iwslt-tags", 1, 9, 1),
    (f"{HAN}.zh", f"{HAN}.en", f"{HAN}.doc", "blank-line", 8, 887, 1),
    ("d-marker/*_en.txt", "d-marker/*_de.txt", None, "d-marker", 81, 2169, 1),
    ("blank-line/wmt.en", "blank-line/wmt.de", None, "blank-line", 122, 2998, 1),
    ("wmt-sgm/*src.en.sgm", "wmt-sgm/*ref.de.sgm", None, "sgml", 164, 3003, 1),
    ("wmt-xml/sample-src-ref.xml", None, None, "wmt-xml", 3, 59, 1),
    ("wmt-xml/sample-src-multirefs.xml", None, None, "wmt-xml", 3, 59, 2),
    ("nist-sgm-3refs/test_src", "nist-sgm-3refs/test_trg.sgm", None, "sgml", 2, 1154, 3),
    (f"{OPUS}.de-en.de", f"{OPUS}.de-en.en", f"{OPUS}.de-en.ids", "blank-line", 1, 5, 1),
    (f"{OPUS}.en-zh.en", f"{OPUS}.en-zh.zh", f"{OPUS}.en-zh.ids", "blank-line", 1, 5, 1),
]


@pytest.mark.parametrize(("source", "target", "index", "name", "documents", "sentences", "references"), SAMPLES)
def test_counts(shared, tmp_path, caplog, source, target, index, name, documents, sentences, references):
    reader = CorpusReader(CorpusSpec(source=source, target=target, documents=index), shared / "formats", tmp_path)
    found = list(reader.documents())
    assert reader.formats[-1] == name
    assert len(found) == documents
    assert sum(len(document.source) for document in found) == sentences
    for document in found:
        assert [len(reference) for reference in document.references] == [len(document.source)] * references
    assert not caplog.records
