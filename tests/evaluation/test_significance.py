import numpy as np
import pytest
from scipy.stats import ttest_ind

from docmt.errors import DocmtError
from docmt.evaluation.metrics.statistics import ARRAYS, Statistics, load_statistics, save_statistics
from docmt.evaluation.significance import compare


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


def test_the_interval_over_seeds_is_welchs_and_with_one_run_a_side_students():
    before, after = [run(seed) for seed in range(2)], [run(seed, 0.52) for seed in range(2, 6)]
    for runs, equal in ((before, False), (before[:1], True)):
        expected = ttest_ind([one.value for one in after], [one.value for one in runs], equal_var=equal)
        assert compare(runs, after).over_seeds == pytest.approx(tuple(expected.confidence_interval()))
        assert compare(runs, after).p_value >= expected.pvalue - 1e-9
    assert compare(before[:1], after[:1]).over_seeds is None


def trained(random, seeds, seed_noise, quirks, gain=0.0):
    """A system's runs: each seed moves every sentence, and the system has its own luck with each sentence."""
    luck = random.normal(gain, quirks, 100)
    scores = (luck + random.normal(0, seed_noise) + random.normal(0, 1, 100) for _ in range(seeds))
    return [Statistics("mean", "en", np.column_stack([one, np.ones(100)]), "s") for one in scores]


@pytest.mark.parametrize("seeds", [(2, 2), (3, 3), (5, 5), (1, 3)])
@pytest.mark.parametrize(("seed_noise", "quirks"), [(1, 0), (0.5, 3)])
def test_equal_systems_with_noisy_seeds_get_a_mark_at_most_about_once_in_twenty(seeds, seed_noise, quirks):
    random = np.random.default_rng(0)
    tests = [compare(*(trained(random, n, seed_noise, quirks) for n in seeds), resamples=100) for _ in range(400)]
    assert np.mean([not test.low < 0 < test.high for test in tests]) > 0.1  # what the bootstrap alone would mark
    assert np.mean([test.p_value < 0.05 for test in tests]) < 0.07


def test_a_gain_well_beyond_the_seeds_noise_is_still_found():
    random = np.random.default_rng(0)
    tests = [compare(trained(random, 3, 0.2, 1), trained(random, 3, 0.2, 1, gain=1.2), 200) for _ in range(50)]
    assert sum(test.p_value < 0.05 for test in tests) >= 45
    steady = compare([run(1)] * 2, [run(2, 0.55)] * 2)
    assert steady.p_value == 2 / 1001 and steady.over_seeds == (steady.difference,) * 2


def test_stored_statistics_come_back(tmp_path):
    save_statistics(tmp_path, {"dev": {"bleu": run(9)}, "test": {"bleu": run(1)}})
    assert np.array_equal(load_statistics(tmp_path, "test", "bleu").rows, run(1).rows)
    with pytest.raises(DocmtError, match="no chrf score"):
        load_statistics(tmp_path, "test", "chrf")
    (tmp_path / ARRAYS).write_bytes(b"cut")
    with pytest.raises(DocmtError, match="damaged"):
        load_statistics(tmp_path, "test", "bleu")


def test_different_test_sets_are_refused():
    with pytest.raises(DocmtError, match="not scored alike"):
        compare([run(1)], [run(1, size=99)])
