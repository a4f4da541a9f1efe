import json

import numpy as np
import pytest
import torch

from docmt.decoding.scoring import score_tokens
from docmt.text.symbols import BOS, EOS, MASK2
from docmt.training.focus import LARGEST_GAIN, weigh_by_context, with_focus
from docmt.training.parallel import Gradients, Team
from docmt.training.settings import Schedule
from tests.tiny_models import batch_of, build, documents, examples
from tests.tiny_task import toy_run, train_toy

CPU = torch.device("cpu")


def focused(sources, targets, epoch=0, **schedule):
    pairs = with_focus(examples(build("han"), sources, targets), Schedule(**schedule))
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


@pytest.mark.parametrize("name", ["han", "concat"])
def test_a_token_weighs_what_context_adds_to_it(name):
    model, [source], [target] = build(name), documents([4], 1), documents([4], 2)
    alone = score_tokens(model, [[s] for s in source], [[t] for t in target])
    gains = np.concatenate(score_tokens(model, [source], [target])) - np.concatenate(alone)
    plain = batch_of(model, [source], [target])
    weighted = weigh_by_context(model, plain, 3)
    np.testing.assert_allclose(weighted.weights, 1 + 3 * gains.clip(0, LARGEST_GAIN))
    assert model.loss(weighted, 0) > model.loss(plain, 0)


def test_weighing_in_bf16_still_reaches_every_weight():
    model = build("pgc4nmt").float().train()
    pairs = examples(model, documents([4], 1), documents([4], 2))
    Gradients(model, Schedule(context_weight=2, precision="bf16"), Team()).accumulate(
        pairs, np.arange(1), pairs.sizes, 0
    )
    assert all(parameter.grad is not None for parameter in model.parameters()) and model.training


def test_pieces_larger_than_a_batch_give_a_document_model_no_more_tokens(toy_task, tmp_path):
    for name in ("transformer", "pgc4nmt"):  # a sentence has 3 tokens and a document 6
        folder = train_toy(toy_run(name, updates=30, batch_tokens=4, validate_every=7), toy_task, tmp_path / name)
        assert json.loads((folder / "run.json").read_text())["target_tokens"] == pytest.approx(120, abs=5)
