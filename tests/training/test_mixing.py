import logging
import shutil
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from docmt.corpus.store import TokenStore
from docmt.errors import DocmtError
from docmt.models.batches import token_counts
from docmt.preparation.store_writer import TokenBlock, write_store
from docmt.training.data import loading
from docmt.training.data.examples import Shuffled
from docmt.training.data.mixing import Shares, concatenate, join_pairs
from docmt.training.start import build_model
from tests.tiny_task import toy_run, train_toy
from tests.training.test_resuming import interrupt, weights


def corpus(*lengths, first=0):
    """Each sentence's tokens are its number, and its translation's are that plus 1000."""
    numbers = iter(range(first, first + sum(lengths)))
    documents = [[next(numbers) for _ in range(length)] for length in lengths]
    return tuple(TokenStore.of([[[n + shift] * (1 + n % 3) for n in one] for one in documents]) for shift in (0, 1000))


def numbers(store):
    return [[int(store.sentence(i)[0]) for i in range(*run)] for run in store.pieces(len(store))]


def test_pairs_beside_documents_get_a_random_context():
    [(source, target)] = join_pairs([corpus(3, *[1] * 25, 2)], 10, seed=1)
    first, second, *joined = numbers(source)
    assert (first, second) == ([0, 1, 2], [28, 29])
    assert list(map(len, joined)) == [10, 10, 5]
    order = [number for document in joined for number in document]
    assert order != sorted(order) == list(range(3, 28))
    assert np.array_equal(source.tokens + 1000, target.tokens)
    assert all(len(source.sentence(i)) == 1 + source.sentence(i)[0] % 3 for i in range(len(source)))


@pytest.mark.parametrize(
    ("corpora", "size"),
    [([corpus(*[1] * 9), corpus(1, 1)], 10), ([corpus(40, 1, 1)], 10), ([corpus(1, 1, 1), corpus(2)], 1)],
    ids=["pairs alone", "documents, a few of them short", "switched off"],
)
def test_other_corpora_stay_as_they_are(corpora, size):
    assert all(new is old for new, old in zip(join_pairs(corpora, size, seed=1), corpora, strict=True))


@pytest.mark.parametrize("share", [0.05, 0.5, 0.9])
def test_each_corpus_gets_its_share_and_is_used_evenly(share):
    store = concatenate([corpus(*[2] * 30)[1], corpus(*[5] * 200, first=60)[1]])
    units = store.pieces(5)
    examples = SimpleNamespace(units=units, sizes=token_counts(store, units))
    epochs = Shuffled(examples, 50, 1, Shares([60, 1000], [10 * share, 10 * (1 - share)]))
    drawn = np.concatenate([batch for epoch in range(7) for batch in epochs[epoch]])
    assert examples.sizes[drawn[drawn < 30]].sum() / examples.sizes[drawn].sum() == pytest.approx(share, abs=0.01)
    uses = Counter(drawn.tolist())
    for members in (range(30), range(30, 230)):
        assert np.ptp([uses[unit] for unit in members]) <= 1


@pytest.fixture
def mixed(toy_task, tmp_path):
    """The toy documents, and their sentences again as pairs."""
    for split in ("train", "dev"):
        shutil.copytree(toy_task.ids / split, tmp_path / "ids" / split)
    for side in ("source", "target"):
        store = TokenStore.open(toy_task.ids / "train" / side)
        block = TokenBlock(store.tokens, np.diff(store.sentence_offsets), np.ones(len(store), int))
        write_store(tmp_path / "ids/pairs" / side, [block])
    return replace(toy_task, ids=tmp_path / "ids", corpora=["pairs", "train"])


@pytest.mark.parametrize(("model", "documents"), [("concat", 12 + 60), ("transformer", 120 + 60)])
def test_only_a_model_that_reads_context_has_its_pairs_joined(model, documents, mixed):
    run = toy_run(model)
    opened = loading.open_data(build_model(run, mixed, 1).model, run, mixed, 1, lambda _: False)
    assert len(opened.train.source.document_offsets) - 1 == documents


def test_a_mix_resumes_exactly_and_its_shares_matter(mixed, tmp_path, monkeypatch):
    run = toy_run("concat").model_copy(update={"shares": [1, 3]})
    interrupt(monkeypatch, 5, run, mixed, tmp_path / "model")
    expected = weights(train_toy(run, mixed, tmp_path / "whole"))
    assert weights(train_toy(run, mixed, tmp_path / "model")) == expected
    assert weights(train_toy(toy_run("concat"), mixed, tmp_path / "by-size")) != expected
    with pytest.raises(DocmtError, match="there are 2, for 1 corpora"):
        train_toy(run, replace(mixed, corpora=["train"]), tmp_path / "wrong")


def test_a_run_that_began_without_joined_pairs_ends_without(mixed, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "docmt")
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(loading, "join_pairs", lambda corpora, *_: corpora)
        interrupt(monkeypatch, 5, toy_run("concat"), mixed, tmp_path / "model")
    expected = weights(train_toy(toy_run("concat", join_pairs=1), mixed, tmp_path / "whole"))
    assert weights(train_toy(toy_run("concat"), mixed, tmp_path / "model")) == expected
    assert "Resuming at update 5" in caplog.text
