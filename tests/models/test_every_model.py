"""What must hold for any model, given only the reach that it declares."""

import numpy as np
import pytest
import torch

from docmt.corpus.store import TokenStore
from docmt.decoding.batches import ENCODED_AT_ONCE, search_units
from docmt.decoding.documents import translate_ids
from docmt.decoding.scoring import Question, score_documents, score_questions
from docmt.decoding.settings import Search
from docmt.models.batches import units_of
from docmt.nn.fast import layout
from docmt.text.symbols import EOS, SPECIAL_COUNT
from docmt.training.parallel import Gradients, ProcessGroup
from docmt.training.settings import Schedule
from tests.tiny_models import DEFAULTS, VARIANTS, batch_of, documents, edited, examples, same, states, variant

every_model = pytest.mark.parametrize("name", VARIANTS)
FP = {"precision": "fp32"}


@pytest.mark.parametrize("name", [name for name in VARIANTS if "short" not in name])  # those may read fewer
def test_a_sentence_depends_on_exactly_the_declared_sentences(name):
    model, count = variant(name), 8
    if hasattr(model, "block"):  # sparsemax may ignore a visible sentence; equal scores make it read all
        torch.nn.init.zeros_(model.block.sentence_key.weight)
    [source], [target] = documents([count], 1), documents([count], 2)
    plain, reach = states(model, [source], [target]), model.reach
    for j in range(count):
        after_source = states(model, [edited(source, j)], [target])
        after_target = states(model, [source], [edited(target, j)])
        for i in range(count):
            assert same(plain[i], after_source[i]) != (i - reach.before <= j <= i + reach.after), (i, j)
            assert same(plain[i], after_target[i]) != (i - reach.targets <= j <= i), (i, j)


@every_model
@pytest.mark.parametrize("sentence", [0, 2])
def test_a_prediction_never_sees_its_own_token_or_a_later_one(name, sentence):
    model, source, target = variant(name), documents([3], 1), documents([3], 2)
    target[0][sentence] = [7, 8, 9, 10]
    before = states(model, source, target)[sentence]
    target[0][sentence] = [7, 8, 20, 10]
    after = states(model, source, target)[sentence]
    assert same(before[:3], after[:3])
    assert not same(before[3], after[3])


@every_model
def test_results_ignore_companions_their_order_and_the_buckets(name, monkeypatch):
    model, sources, targets = variant(name), documents([4, 1, 6], 1, 9), documents([4, 1, 6], 2, 9)
    alone = [torch.cat(states(model, [s], [t])) for s, t in zip(sources, targets, strict=True)]
    assert same(torch.cat(states(model, sources, targets)), torch.cat(alone))
    monkeypatch.setitem(layout.BUCKET_COST, "cpu", 0)  # next to no padding, instead of one padded bucket
    assert same(torch.cat(states(model, sources[::-1], targets[::-1])), torch.cat(alone[::-1]))


@every_model
def test_a_search_score_is_the_teacher_forced_score_of_its_own_output(name, monkeypatch):
    monkeypatch.setitem(ENCODED_AT_ONCE, "cpu", 8)
    model, sources = variant(name), documents([5, 1, 3], 1, 3)
    with torch.no_grad():  # so that hypotheses end at different steps, and not all at the limit
        model.target_embedding.weight[EOS] *= 2
    store = TokenStore.of(sources)
    found = search_units(model, store, units_of(model, store), Search(beam=3, **FP), known={})
    hypotheses = iter(found[index] for index in range(len(store)))
    outputs = [[next(hypotheses).tokens for _ in document] for document in sources]
    returned = [found[index].log_probability for index in range(len(store))]
    np.testing.assert_allclose(returned, score_documents(model, sources, outputs), atol=1e-9)


@pytest.mark.parametrize("name", DEFAULTS)
def test_a_beam_of_one_is_greedy_search(name):
    model, source = variant(name), documents([2], 1, 2)
    [output] = translate_ids(model, source, Search(beam=1, **FP))
    for sentence, tokens, found in zip(source[0], output, states(model, source, [output]), strict=True):
        logits = found @ model.target_embedding.weight.T
        logits[:, :EOS] = logits[:, EOS + 1 : SPECIAL_COUNT] = logits[0, EOS] = -np.inf
        assert logits.argmax(-1).tolist()[:-1] == tokens
        assert logits[-1].argmax() == EOS or len(tokens) == 2 * len(sentence) + 10


@pytest.mark.parametrize("name", DEFAULTS)
def test_translations_ignore_batching_and_there_is_one_for_each_sentence(name):
    model, sources = variant(name), documents([4, 1, 2], 1, 2)
    together = translate_ids(model, sources, Search(beam=2, **FP))
    assert [len(document) for document in together] == [4, 1, 2]
    assert together == [translate_ids(model, [s], Search(beam=2, batch_sentences=1, **FP))[0] for s in sources]


@every_model
def test_scoring_one_sentence_in_its_window_equals_scoring_the_document(name):
    model, [source], [target] = variant(name), documents([7], 1), documents([7], 2)
    questions = [Question(source, target[: index + 1]) for index in range(7)]
    np.testing.assert_allclose(score_questions(model, questions), score_documents(model, [source], [target]))


@every_model
def test_candidates_that_share_work_get_the_scores_that_they_get_alone(name):
    model, [source, other], [target] = variant(name), documents([4, 4], 1), documents([4], 2)
    candidates = [[7, 8, 9], [7, 8], [], [7, 8, 9], [7, 10, 9, 11], [12]]
    contexts = [(source, target[:2]), (source, []), (other, target[:2]), (source, edited(target[:2], 1))]
    questions = [Question(text, [*earlier, ids]) for ids in candidates[::-1] for text, earlier in contexts]
    alone = [score_questions(model, [question])[0] for question in questions]
    np.testing.assert_allclose(score_questions(model, questions), alone)


@every_model
def test_accumulated_gradients_equal_one_large_batch_and_reach_every_weight(name):
    def gradients(accumulate):
        model = variant(name).train()
        pairs = examples(model, documents([4, 1, 3, 5], 1), documents([4, 1, 3, 5], 2))
        step = Gradients(model, Schedule(accumulate=accumulate, **FP), ProcessGroup())
        step.accumulate(pairs, np.arange(len(pairs.units)), pairs.sizes, 0)
        # A bias on the keys shifts all of a query's scores alike.
        return {key: parameter.grad for key, parameter in model.named_parameters() if "key.bias" not in key}

    whole, split = gradients(1), gradients(3)
    assert all(same(whole[key], split[key]) for key in whole)
    assert [key for key in whole if whole[key].abs().max() < 1e-12] == []


@every_model
@pytest.mark.parametrize("half", [False, True])
def test_losses_and_gradients_are_finite_for_lone_first_and_empty_sentences(name, half):
    model = variant(name).float().train()
    for sources, targets in [([[[]]], [[[]]]), ([[[7]], [[], [8, 9], []]], [[[8]], [[9], [], []]])]:
        with torch.autocast("cpu", torch.bfloat16, enabled=half):
            loss = model.loss(batch_of(model, sources, targets), 0.1)
        loss.backward()
        assert loss.isfinite()
        assert all(p.grad.isfinite().all() for p in model.parameters() if p.grad is not None)
    search = Search(beam=2, precision="bf16" if half else "fp32")
    assert [len(document) for document in translate_ids(model.eval(), [[[], [7]]], search)] == [2]
