import numpy as np
import pytest
from scipy.stats import ttest_ind

from docmt.errors import DocmtError
from docmt.evaluation.metrics.statistics import ARRAYS, Statistics, save_statistics
from docmt.evaluation.significance import compare, compare_runs, interval_over_seeds


def run(seed, quality=0.5, size=100):
    """BLEU statistics of sentences of 20 words, whose n-grams each match with probability `quality`."""
    matched = np.random.default_rng(seed).binomial(20, quality, (size, 4))
    return Statistics("bleu", "en", np.hstack([np.full((size, 2), 20.0), matched, np.full((size, 4), 20)]), "s")


def test_identical_outputs_give_p_of_one():
    one, two, three = run(1), run(2), run(3)
    for result in (compare([one], [one]), compare([one, two, three], [three, one, two])):
        assert (result.p_value, result.low, result.high) == (1, 0, 0)


def test_a_real_gain_is_found_in_either_direction():
    worse, better = run(1), run(2, 0.55)
    gain, loss = compare([worse], [better]), compare([better], [worse])
    assert 0 < gain.low < gain.difference < gain.high and gain.p_value == 2 / 1001
    assert (loss.p_value, loss.high) == (gain.p_value, pytest.approx(-gain.low))
    assert gain == compare([worse], [better]) != compare([worse], [better], seed=2)


def test_equally_good_systems_are_rarely_told_apart():
    results = [compare([run(2 * n)], [run(2 * n + 1)], resamples=200) for n in range(200)]
    assert 3 <= sum(result.p_value < 0.05 for result in results) <= 20


def test_a_few_segments_prove_nothing():
    assert [compare([run(1, 0.2, size)], [run(2, 0.9, size)]).p_value for size in (1, 3)] == [1, 0.25]


def test_the_interval_over_seeds_is_welchs():
    before, after = [run(seed) for seed in range(2)], [run(seed, 0.52) for seed in range(2, 6)]
    expected = ttest_ind([one.value for one in after], [one.value for one in before], equal_var=False)
    assert compare(before, after).over_seeds == pytest.approx(tuple(expected.confidence_interval()))
    assert compare(before[:1], after).over_seeds is None
    assert interval_over_seeds([0, 0], [1, 1]) == (1, 1)


def test_stored_runs_are_compared_by_their_mean_over_seeds(tmp_path):
    runs = [run(seed) for seed in range(3)]
    folders = [tmp_path / str(seed) for seed in range(3)]
    for folder, one in zip(folders, runs, strict=True):
        save_statistics(folder, {"dev": {"bleu": run(9)}, "test": {"bleu": one}})
    result = compare_runs(folders[:1], folders[1:], "test", "bleu")
    assert result == compare(runs[:1], runs[1:])
    assert result.system == pytest.approx((runs[1].value + runs[2].value) / 2)
    with pytest.raises(DocmtError, match="no chrf score"):
        compare_runs(folders[:1], folders[1:], "test", "chrf")
    (folders[0] / ARRAYS).write_bytes(b"cut")
    with pytest.raises(DocmtError, match="damaged"):
        compare_runs(folders[:1], folders[1:], "test", "bleu")


def test_different_test_sets_are_refused():
    with pytest.raises(DocmtError, match="not scored alike"):
        compare([run(1)], [run(1, size=99)])
