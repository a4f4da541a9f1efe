from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docmt.corpus.store import TokenStore
from docmt.text.symbols import EOS, MASK1, MASK2
from docmt.training import pgc
from docmt.training.data.examples import PretrainingExamples, Shuffled
from docmt.training.sample import measure_rates
from docmt.training.settings import Noise

FILLER = np.array([6])  # the only random replacement, so that no other sentence's token appears by chance


def unique_sentences(count, length=4):
    return list(np.arange(100, 100 + count * length).reshape(count, length))


def test_the_number_of_gaps():
    assert [pgc.gap_count(n, 0.2) for n in (1, 2, 3, 7, 8, 12, 13, 17, 28, 30)] == [
        0,
        0,
        1,
        1,
        2,
        2,
        3,
        3,
        6,
        6,
    ]
    assert pgc.gap_count(30, 0) == 0
    assert pgc.gap_count(4, 0.5) == 1


@given(st.integers(1, 30), st.sampled_from([0, 0.1, 0.2, 0.3, 0.5]), st.booleans(), st.integers(0, 99))
def test_gaps_are_interior_apart_and_nowhere_in_the_input(count, ratio, masked_neighbours, seed):
    rng, sentences = np.random.default_rng(seed), unique_sentences(count)
    gaps = pgc.draw_gaps(count, ratio, rng)
    rows = pgc.input_rows(sentences, gaps, Noise(masked_neighbours=masked_neighbours), FILLER, rng)
    assert len(gaps) == pgc.gap_count(count, ratio)
    assert all(0 < gap < count - 1 for gap in gaps) and (np.diff(gaps) > 1).all()
    assert not any(np.isin(sentences[gap], np.concatenate(rows)).any() for gap in gaps)
    assert np.array_equal(sentences, unique_sentences(count))
    for gap in gaps if masked_neighbours else []:
        assert rows[gap].tolist() == [*rows[gap - 1][:-1], MASK1, *rows[gap + 1]]


def test_every_legal_set_of_gaps_is_equally_likely():
    rng = np.random.default_rng(0)
    counts = Counter(tuple(pgc.draw_gaps(6, 0.3, rng)) for _ in range(3000))
    assert set(counts) == {(1, 3), (1, 4), (2, 4)}
    assert min(counts.values()) > 900


def test_the_papers_example():
    x, gaps = unique_sentences(6), np.array([2, 4])
    rows = pgc.input_rows(x, gaps, Noise(), FILLER, np.random.default_rng(0))
    assert rows[2].tolist() == [*x[1], MASK1, *x[3], EOS]
    assert rows[4].tolist() == [*x[3], MASK1, *x[5], EOS]
    assert all((rows[i][:-1] != x[i]).sum() <= 1 and rows[i][-1] == EOS for i in (0, 1, 3, 5))
    kinds = [pgc.ROW_KINDS[kind] for kind in pgc.row_kinds(6, gaps)]
    assert kinds == ["other", "beside_gap", "gap", "beside_gap", "gap", "beside_gap"]


@pytest.fixture(scope="module")
def pretraining():
    store = TokenStore.of(np.random.default_rng(0).integers(6, 5000, (100, 30, 20)).tolist())
    return PretrainingExamples(store, store.pieces(30), Noise(), 5000, seed=1)


def test_the_rates_are_15_per_cent_and_80_10_10(pretraining):
    rng = np.random.default_rng(0)
    assert [len(pgc.draw_masked(n, 0.15, rng)) for n in (0, 1, 9, 10, 20, 30)] == [0, 1, 1, 2, 3, 5]
    rates = measure_rates(pretraining, np.arange(100))
    assert rates["rows that are gaps"] == 0.2
    assert rates["denoising tokens masked"] == pytest.approx(0.12, abs=0.003)
    assert rates["denoising tokens replaced"] == pytest.approx(0.015, abs=0.002)


def test_instances_are_fresh_each_epoch_repeatable_and_have_clean_targets(pretraining):
    first, again, later = (pretraining.instance(3, epoch) for epoch in (0, 0, 1))
    assert np.array_equal(np.concatenate(first[0]), np.concatenate(again[0]))
    assert not np.array_equal(np.concatenate(first[0]), np.concatenate(later[0]))
    assert MASK2 in np.concatenate(first[0])
    assert np.array_equal(first[1], [pretraining.store.sentence(index) for index in range(90, 120)])


def test_an_epoch_uses_each_piece_once_and_meets_the_budget_on_average(pretraining):
    updates = Shuffled(pretraining, 1500, seed=1)
    first = updates[0]
    assert sorted(np.concatenate(first)) == list(range(100))
    assert updates.sizes.sum() / len(first) == pytest.approx(1500, rel=0.03)
    assert not np.array_equal(np.concatenate(first), np.concatenate(updates[1]))


def test_long_documents_are_cut_into_pieces_and_remembered():
    store = TokenStore.of([[[7]] * 61, [[7]] * 2])
    assert store.pieces(30).tolist() == [[0, 30], [30, 60], [60, 61], [61, 63]]
    assert [store.document_start(index) for index in (60, 61)] == [0, 61]
