import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from docmt.corpus.store import TokenStore
from docmt.decoding.scoring import score_tokens
from docmt.errors import DocmtError
from docmt.models.batches import token_counts
from docmt.text.symbols import BOS, EOS, MASK2
from docmt.training.context_weights import weigh_by_need
from docmt.training.data.augmentation import augment, sample_windows
from docmt.training.data.need import guess_need
from docmt.training.parallel import Gradients, ProcessGroup
from docmt.training.settings import Schedule
from tests.tiny_models import build, documents, examples
from tests.tiny_task import toy_run, train_toy

CPU = torch.device("cpu")


def focused(sources, targets, epoch=0, **schedule):
    pairs = augment(examples(build("han"), sources, targets), Schedule(**schedule))
    return pairs.batch(np.arange(len(pairs.units)), epoch, CPU)


def test_word_dropout_masks_its_share_of_the_source_anew_in_each_epoch():
    text = [[[7] * 50] * 20]
    first, again, later = (focused(text, text, epoch, word_dropout=0.2) for epoch in (0, 0, 1))
    assert float((first.source.tokens == MASK2).sum()) / 1000 == pytest.approx(0.2, abs=0.04)
    assert MASK2 not in first.target.tokens and int((first.source.tokens == EOS).sum()) == 20
    assert torch.equal(first.source.tokens, again.source.tokens)
    assert not torch.equal(first.source.tokens, later.source.tokens)


def test_a_long_pair_becomes_two_sentences_of_its_document():
    batch = focused([[[7] * 6 + [8] * 6, [9]]], [[[10] * 7 + [11] * 7, [12]]], split_sentences=1)
    assert [row.tolist() for row in batch.source.on_host()] == [[7] * 6 + [EOS], [8] * 6 + [EOS], [9, EOS]]
    assert [row.tolist() for row in batch.target.on_host()] == [[BOS] + [10] * 7, [BOS] + [11] * 7, [BOS, 12]]
    assert batch.source.document_offsets.tolist() == [0, 3]


@pytest.fixture(scope="module")
def agreeing():
    """Documents of three sentences. The last one's source is 9, and its target agrees with the word before."""
    rng = np.random.default_rng(0)
    words = rng.integers(10, 18, (60, 2)).tolist()
    sources = [[[first, 7], [second, 7], [9, 7]] for first, second in words]
    targets = [[[first, 7], [second, 7], [8 + second % 2, 7]] for first, second in words]
    return sources, targets, guess_need(TokenStore.of(sources), TokenStore.of(targets), seed=1)


def test_need_is_found_at_the_tokens_that_agree_with_an_earlier_sentence(agreeing):
    by_place = agreeing[2].reshape(60, 6)
    assert by_place.mean() == pytest.approx(1)
    assert by_place[:, 4].sum() > 0.95 * by_place.sum()


def test_sampled_windows_end_in_those_sentences_and_make_up_their_share(agreeing):
    sources, targets, need = agreeing
    pairs = examples(build("han"), sources, targets)
    windows = sample_windows(pairs, need, share=0.75)
    assert np.mean(windows[:, 1] % 3 == 0) > 0.95
    assert set(np.diff(windows)[:, 0]) == {2, 3} and np.all(windows[:, 0] // 3 == (windows[:, 1] - 1) // 3)
    assert token_counts(pairs.target, windows).sum() == pytest.approx(3 * pairs.sizes.sum(), abs=9)


@pytest.mark.parametrize("name", ["han", "concat", "pgc4nmt"])
def test_the_loss_goes_to_the_tokens_that_context_changes_in_the_weighted_corpus(name):
    model, sources, targets = build(name, size={"dropout": 0.5}), documents([3, 2], 1), documents([3, 2], 2)
    within = score_tokens(model, sources, targets)[:3]
    alone = score_tokens(model, [[one] for one in sources[0]], [[one] for one in targets[0]])
    need = np.minimum(2, 10 * np.abs(np.exp(np.concatenate(within)) - np.exp(np.concatenate(alone))))
    pairs = augment(examples(model, sources, targets), Schedule(), np.array([0.75, 0.75, 0.75, 0, 0]))
    batch = weigh_by_need(model.train(), pairs.batch(np.arange(2), 0, CPU))
    np.testing.assert_allclose(batch.weights[: len(need)], 0.25 + 0.75 * need, atol=1e-6)
    assert need.max() > 0.01 and set(batch.weights[len(need) :].tolist()) == {1} and model.training
    assert model.eval().loss(batch, 0) != model.loss(replace(batch, weights=None), 0)


def test_training_applies_the_schedules_context_weight():
    model, text = build("concat"), documents([3, 2], 1)

    def loss(schedule):
        pairs = augment(examples(model, text, text), schedule)
        return Gradients(model, schedule, ProcessGroup()).accumulate(pairs, np.arange(2), pairs.sizes, 0)

    assert loss(Schedule(precision="fp32", context_weight=0.9)) < 0.9 * loss(Schedule(precision="fp32"))


def test_a_sentence_model_trains_as_it_would_without(agreeing):
    pairs = examples(build("transformer"), *agreeing[:2])
    assert augment(pairs, Schedule(context_weight=0.5, context_sampling=0.5, word_dropout=0.1)) is pairs


def test_a_corpus_of_single_sentences_has_no_context_to_sample():
    with pytest.raises(DocmtError, match="no training sentence follows another"):
        focused([[[7]], [[8]]], [[[9]], [[10]]], context_sampling=0.5)


def test_pieces_larger_than_a_batch_give_a_document_model_no_more_tokens(toy_task, tmp_path):
    for name in ("transformer", "pgc4nmt"):  # a sentence has 3 tokens and a document 6
        folder = train_toy(toy_run(name, updates=30, batch_tokens=4, validate_every=7), toy_task, tmp_path / name)
        assert json.loads((folder / "run.json").read_text())["target_tokens"] == pytest.approx(120, abs=5)
