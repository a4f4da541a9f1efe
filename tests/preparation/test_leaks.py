"""Holding out dev and test, and keeping their text out of training."""

import json
import random
import string
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docmt.cli.main import main
from docmt.corpus.documents import Document
from docmt.corpus.jsonl import write_documents
from docmt.errors import DocmtError
from docmt.preparation.holdout import hold_out, hold_out_by_position
from docmt.preparation.selection import Folders, select
from docmt.preparation.settings import Holdout, Selection

BOTH = ["dev", "test"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stories(count, length=4, seed=0):
    """Documents of distinct sentences, each of 25 letters."""
    draw = random.Random(seed)

    def sentence():
        return " ".join("".join(draw.choices(string.ascii_lowercase, k=5)) for _ in range(5)).capitalize() + "."

    return [[sentence() for _ in range(length)] for _ in range(count)]


def corpus(name, documents, target="de", tokenized=False, **more):
    write_documents(
        name, [Document(str(n), source, [[s.upper() for s in source]]) for n, source in enumerate(documents)]
    )
    return Selection(source="en", target=target, corpora={"c": {"source": name, "tokenized": tokenized}}, **more)


def sources(selection):
    documents = [document for document, _ in select(selection, Folders(Path(), Path(), Path()))]
    assert all(one.references[0] == [sentence.upper() for sentence in one.source] for one in documents)
    return [document.source for document in documents]


def drawn(documents, **settings):
    return {(tuple(documents[n]), split) for n, split in hold_out(documents, BOTH, Holdout(**settings)).items()}


@given(st.lists(st.integers(1, 3000), min_size=3, max_size=30), st.integers())
def test_every_part_gets_a_document(lengths, seed):
    chosen = hold_out([[str(n)] * length for n, length in enumerate(lengths)], BOTH, Holdout(seed=seed))
    assert set(chosen.values()) == set(BOTH)
    assert len(chosen) < len(lengths)


def test_holding_out_follows_its_settings():
    documents = stories(100, 10) + stories(1000, 1, seed=1) + [[]] * 100
    first, second = (drawn(documents, sentences=50, seed=seed) for seed in (1, 2))
    assert first != second
    assert sorted((split, len(document)) for document, split in first) == [("dev", 10)] * 5 + [("test", 10)] * 5
    with pytest.raises(DocmtError, match=r"2 distinct document.*too few to hold out dev and test"):
        drawn(stories(2) * 5)


@pytest.mark.parametrize("seed", range(5))
def test_a_small_edit_moves_few_documents(seed):
    documents = stories(400, seed=seed)
    before = drawn(documents)
    edited = [document[1:] if tuple(document) == min(before)[0] else document for document in documents]
    for changed in (documents[1:], [*stories(1, seed=99), *documents], edited, documents[::-1]):
        assert len(before) == 40 and len(before - drawn(changed)) <= 2


def test_version_1_still_draws_what_it_drew():
    assert hold_out_by_position([4] * 40, BOTH, Holdout()) == {30: "dev", 5: "test", 9: "dev", 10: "test"}


def test_copies_are_held_out_together():
    documents = stories(40)
    copies = documents + [[sentence.lower() for sentence in document] for document in documents]
    parts = {part: sources(corpus("c.jsonl", copies, held_out=BOTH, part=part)) for part in ("rest", *BOTH)}
    rest, dev, test = ({document[0].lower() for document in part} for part in parts.values())
    assert not (rest & dev or rest & test or dev & test)
    assert len(rest | dev | test) == 40 and len(parts["rest"]) == 2 * len(rest)


TEST, OTHER = stories(2, 10, seed=1), stories(1, 30, seed=2)[0]


@pytest.mark.parametrize(
    ("training", "kept"),
    [
        (TEST, []),
        ([[sentence] for sentence in TEST[0][::-1]], []),
        ([TEST[0][2:5], TEST[0][3:6]], []),
        ([[*TEST[0][:3], "An edited sentence.", *TEST[0][4:7]]], []),
        ([OTHER[:15] + TEST[0] + OTHER[15:]], [OTHER]),
        ([[*OTHER, TEST[0][0]]], [[*OTHER, TEST[0][0]]]),
    ],
    ids=["copies", "shuffled pairs", "windows", "edited", "inside a longer document", "one short sentence"],
)
def test_a_test_set_is_left_out_however_training_is_cut(training, kept):
    clean = stories(1, seed=3)
    assert sources(corpus("train.jsonl", training + clean, without=[corpus("test.jsonl", TEST)])) == kept + clean


def test_a_tokenised_copy_is_a_copy():
    test = corpus("test.jsonl", [["it &apos;s late , Al .", "go home ."]], tokenized=True)
    assert sources(corpus("train.jsonl", [["It’s late, Al.", "Go home."], OTHER], without=[test])) == [OTHER]


def test_training_on_nothing_but_the_test_set_is_an_error():
    with pytest.raises(DocmtError, match=r"nothing is left to train on.*keep_overlap"):
        sources(corpus("train.jsonl", TEST, without=[corpus("test.jsonl", TEST)]))


def test_what_is_left_out_and_what_overlap_remains_are_counted():
    test = corpus("test.jsonl", TEST)
    train = corpus("train.jsonl", [TEST[0], [*OTHER, TEST[1][0]]], without=[test])
    held_out = corpus("more.jsonl", stories(20, seed=4), held_out=["dev"], part="dev")
    mono = corpus("mono.jsonl", stories(20, seed=4), target=None, without=[test, held_out])
    for name, selection in (("train", train), ("mono", mono)):
        assert not main(["prepare", "shard", selection.model_dump_json(), "--shards=2", f"--output={name}/raw"])
        for shard in "01":
            assert not main(["prepare", "tokenize", f"{name}/raw", f"--shard={shard}", f"--output={name}/w/{shard}"])
    arguments = ["train/w/0", "train/w/1", "--pretraining", "mono/w/0", "mono/w/1", "--output=statistics.json"]
    assert not main(["prepare", "statistics", *arguments, "--splits", "dev=test.jsonl", "test=test.jsonl"])
    record = json.loads(Path("statistics.json").read_text())
    assert (record["dropped"]["held_out"], record["dropped_monolingual"]["held_out"]) == (10, 4)
    assert record["overlap"]["test"] == {"sentences": 20, "in_train": 1, "in_monolingual": 0, "in_dev": 20}
