"""What the page is given to show. test_browser.py has what it makes of that."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docmt.corpus.documents import Document
from docmt.corpus.jsonl import write_documents
from docmt.errors import DocmtError
from docmt.evaluation.probe_files import GAINS, ITEMS, item_records, write_items
from docmt.evaluation.suites.readers import Item, Suite
from docmt.reporting.html.side_by_side import share_out, side_by_side
from docmt.reporting.results import Results
from tests.report_page import write_results

TEXTS = [["a", "b"], ["c", "d"]]
DOCUMENTS = [Document(name, texts, [texts, texts[::-1]]) for name, texts in zip(("=1+1", "007"), TEXTS, strict=True)]
SUITE = Suite("it", [Item(["x"], 0, [], ["y", "z"], 1)])
MODEL = {"translations": TEXTS, "gains": [[1, 2], [3, 4]], "scores": [[-2, -1]]}
HAN = "en-de/han/seed1"


def written(folder, **tables):
    systems = {"copy": {"translations": TEXTS}, "transformer": MODEL, "han": MODEL}
    return write_results(folder, {"en-de": (DOCUMENTS, SUITE, systems)}, **tables)


def contents(folder):
    return {tab.name: tab.content for tab in side_by_side(Results(folder), "en-de").tabs}


def test_the_limit_on_sentences_holds_and_is_stated(tmp_path):
    test = contents(written(tmp_path, sample_sentences=3))["test"]
    assert [sentence["references"] for sentence in test["sentences"]] == [["a", "b"], ["b", "a"], ["c", "d"]]
    assert test["systems"][2]["gains"] == [1, 2, 3] and "the first 3 of 4 sentences" in test["notes"][0]


@given(st.integers(1, 40), st.dictionaries(st.sampled_from(["dev", "a", "b", "c"]), st.integers(1, 20)))
def test_the_limit_is_used_up_evenly_and_dev_comes_last(budget, sizes):
    shares = share_out(budget, sizes)
    assert sum(shares.values()) == min(budget, sum(sizes.values()))
    assert all(0 <= shares[split] <= size for split, size in sizes.items())
    for split in (split for split in sizes if split != "dev" and shares[split] < sizes[split]):
        assert not shares.get("dev") and shares[split] >= max(shares.values()) - 1


def test_a_system_may_have_translated_only_some_sets(tmp_path):
    write_documents(written(tmp_path) / "documents/en-de/dev.jsonl", DOCUMENTS[:1])
    (tmp_path / "translations" / HAN / "dev.jsonl").write_text('{"translation": ["e", "f"]}\n')
    dev = contents(tmp_path)["dev"]
    assert dev["sentences"][1]["translations"] == [None, None, "f"]
    assert dev["systems"][0]["note"] == "copy has no dev.jsonl."


def test_a_probe_of_other_text_is_left_out(tmp_path):
    probe = written(tmp_path) / "probes" / HAN
    (probe / GAINS).write_text((probe / GAINS).read_text().replace("007", "008"))
    write_items(probe / ITEMS, item_records(Suite("it", [Item(["other"], 0, [], ["y", "z"], 1)]), [[-2, -1]]))
    found = contents(tmp_path)
    assert [system["gains"] for system in found["test"]["systems"]] == [None, [1, 2, 3, 4], None]
    assert [system["outcomes"] for system in found["it"]["systems"]] == [None, [("right", 0, 1)], None]
    assert all(f"Delete probes/{HAN} and" in content["systems"][2]["note"] for content in found.values())


def test_the_first_pair_is_the_baseline_and_the_best_with_a_dev_score(tmp_path):
    with (written(tmp_path) / "scores.csv").open("a") as scores:
        scores.write("en-de,han,1,dev,bleu,5,\n")
    assert side_by_side(Results(tmp_path), "en-de").pair == ["transformer", "han"]
    assert side_by_side(Results(written(tmp_path, side_by_side=["han", "copy"])), "en-de").pair == ["han", "copy"]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        (f"probes/{HAN}/{ITEMS}", b"plain", "line 1: not an item"),
        (f"probes/{HAN}/{ITEMS}", gzip.compress(b"{}" * 99, mtime=0)[:-12], "line 1: not an item"),
        (f"probes/{HAN}/{ITEMS}", gzip.compress(b'{"suite": "it"}', mtime=0), "line 1: not an item"),
        (f"probes/{HAN}/{GAINS}", b"split,document\n", "no column 'sentence'"),
        (f"translations/{HAN}/test.jsonl", b'{"translation": "ab"}', "line 1: not a translated document"),
        (f"translations/{HAN}/test.jsonl", b'{"translation": ["a", "b"]}', "does not line up .* '007'"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, file, content, message):
    (written(tmp_path) / file).write_bytes(content)
    with pytest.raises(DocmtError, match=f"{file}.*{message}"):
        contents(tmp_path)
