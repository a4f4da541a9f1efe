"""What makes each published model that model."""

import numpy as np
import pytest
import torch

from docmt.models import model_class
from docmt.models.base import Blueprint, Reach
from docmt.models.doct import context_rows
from docmt.models.han import HierarchicalBlock
from docmt.models.mcn import MAX_OFFSET, SegmentKeys
from docmt.nn.keys import TeacherForcing, earlier_sentences
from docmt.nn.layers import Gate
from docmt.nn.positions import sinusoids
from docmt.nn.rows import ALL
from docmt.nn.size import Size
from docmt.nn.sparsemax import sparsemax
from docmt.text.symbols import EOS
from docmt.training.transfer import copy_matching
from tests.tiny_models import batch_of, build, documents, edited, same, states, variant


@pytest.mark.parametrize(
    ("name", "reach"),
    [
        ("transformer", Reach()),
        ("pgc4nmt", Reach(ALL, ALL)),
        ("doct", Reach(2)),
        ("han-encoder", Reach(2)),
        ("han-decoder", Reach(2, 0, 2)),
        ("han-joint", Reach(4, 0, 2)),
        ("han-original", Reach(6, 0, 3)),
        ("han", Reach(ALL, 0, ALL)),
        ("san", Reach(ALL, ALL)),
        ("san-online", Reach(ALL)),
        ("mcn", Reach(ALL, ALL, 2)),
        ("gtransformer", Reach(ALL, ALL, ALL)),
        ("concat", Reach(3, 0, 3)),
        ("bert-document", Reach(ALL)),
    ],
)
def test_the_declared_reach_is_the_papers(name, reach):
    assert variant(name).reach == reach


def test_the_pgc_model_has_the_papers_number_of_parameters():
    kind = model_class("pgc4nmt")
    with torch.device("meta"):
        model = kind(Blueprint(Size(), kind.Options(), 32_700, 32_700))
    counts = {name: parameter.numel() for name, parameter in model.named_parameters()}
    assert sum(count for name, count in counts.items() if "embedding" not in name) == 61_479_424
    assert sum(counts.values()) == 94_964_224


def as_sentence_model(model):
    plain = build("transformer", size=model.size.model_dump())
    assert copy_matching(plain, dict(model.named_parameters()), "test").new == []
    return plain


@pytest.mark.parametrize("name", ["han-original", "san-original", "han", "san"])
def test_without_context_the_block_is_skipped(name):
    model, sources, targets = variant(name), documents([1, 1], 1), documents([1, 1], 2)
    assert same(
        torch.cat(states(model, sources, targets)),
        torch.cat(states(as_sentence_model(model), sources, targets)),
    )


@pytest.mark.parametrize(("name", "sentences"), [("pgc4nmt", 4), ("san", 4), ("gtransformer", 1)])
def test_with_its_gates_shut_a_model_is_the_sentence_model(name, sentences):
    model, sources, targets = variant(name), documents([sentences], 1), documents([sentences], 2)
    expected = torch.cat(states(as_sentence_model(model), sources, targets))
    assert not same(torch.cat(states(model, sources, targets)), expected)
    for module in model.modules():
        if isinstance(module, Gate):
            torch.nn.init.constant_(module.weigh.bias, 1e3)
    assert same(torch.cat(states(model, sources, targets)), expected)


@pytest.mark.parametrize("name", ["pgc4nmt", "san"])
def test_permuting_sentences_only_permutes_the_outputs(name):
    model, [source], [target], order = variant(name), documents([4], 1), documents([4], 2), [2, 0, 3, 1]
    plain = states(model, [source], [target])
    permuted = states(model, [[source[i] for i in order]], [[target[i] for i in order]])
    assert all(same(permuted[place], plain[i]) for place, i in enumerate(order))


@pytest.mark.parametrize(
    ("name", "blind"), [("han-encoder", True), ("doct", False), ("mcn", False), ("bert-document", False)]
)
def test_who_sees_the_order_of_earlier_sentences(name, blind):
    model, [[a, b, c]], targets = variant(name), documents([3], 1), documents([3], 2)
    assert same(states(model, [[a, b, c]], targets)[2], states(model, [[b, a, c]], targets)[2]) == blind


def test_docts_context_row_is_the_two_previous_sentences_and_one_eos():
    source = batch_of(variant("doct"), [[[7], [8, 9], [10], [11]], [[12]]], [[[7]] * 4, [[7]]]).source
    rows = [row.tolist() for row in context_rows(source, 2).on_host()]
    assert rows == [[EOS], [7, EOS], [7, 8, 9, EOS], [8, 9, 10, EOS], [EOS]]


def test_a_g_transformer_instance_sees_no_other():
    model, source, target = build("gtransformer", {"max_tokens": 6}), [[7, 8]] * 4, [[9]] * 4
    plain, changed = states(model, [source], [target]), states(model, [edited(source, 1)], [target])
    assert [same(a, b) for a, b in zip(plain, changed, strict=True)] == [False, False, True, True]


def test_concatenation_scales_the_loss_of_context_tokens():
    sources, targets = documents([2], 1), documents([2], 2)

    def loss(weight, count=2):
        model = build("concat", {"context_loss": weight})
        return model.loss(batch_of(model, [sources[0][:count]], [targets[0][:count]]), 0.1).item()

    assert loss(1) > loss(0)
    assert loss(0.1) - loss(0) == pytest.approx(0.1 * (loss(1) - loss(0)))
    assert loss(0.1, count=1) == pytest.approx(loss(0, count=1))


@pytest.mark.parametrize(("name", "detached"), [("han-decoder", True), ("mcn", True), ("gtransformer", False)])
def test_target_memories_pass_no_gradient(name, detached):
    model = variant(name)
    batch = batch_of(model, [[[7], [8]]], [[[20], [21]]])
    (model(batch)[2:] * torch.randn(2, 16)).sum().backward()
    assert bool(model.target_embedding.weight.grad[20].any()) != detached


def attend(attention, x, memory):
    """One query against a list of states, head by head."""
    q, (k, v) = attention.queries(x), attention.keys_and_values(memory)
    return torch.einsum("kh,khc->hc", ((k * q).sum(-1) * attention.scale).softmax(0), v)


def rows_and_states(model, lengths):
    rows = batch_of(model, documents(lengths, 1, 3), documents(lengths, 2, 3)).source
    x, memory = torch.randn(2, len(rows.tokens), 16, dtype=torch.float64)
    return (
        rows,
        x,
        memory,
        memory.split(rows.spans.length.tolist()),
        rows.per_token(np.arange(len(rows))).tolist(),
    )


def test_han_equals_a_naive_loop():
    model = variant("han-encoder")
    block: HierarchicalBlock = model.source_block
    rows, x, memory, sentences, row_of = rows_and_states(model, [4, 2])
    found = block(x, earlier_sentences(rows, memory, 2))
    for t, i in enumerate(row_of):
        expected = x[t]
        if earlier := sentences[i - min(2, rows.rank[i]) : i]:
            words = torch.stack([attend(block.words, block.word_query_norm(x[t]), m).flatten() for m in earlier])
            summaries = block.summary_norm(block.words.output(words))
            u = block.sentences.output(attend(block.sentences, block.sentence_query_norm(x[t]), summaries).flatten())
            expected = block.output_norm(block.gate(x[t], u + block.ffn(block.ffn_norm(u))))
        assert same(found[t], expected)


@pytest.mark.parametrize("name", ["san", "san-online"])
def test_san_equals_a_naive_loop(name):
    model = variant(name)
    block = model.block
    rows, x, memory, sentences, row_of = rows_and_states(model, [4, 1, 2])
    found, weights = block(x, memory, rows), block.sentence_weights(x, memory, rows)
    for t, i in enumerate(row_of):
        others = [j for j in range(len(rows)) if rows.document[j] == rows.document[i] and j != i]
        others = [j for j in others if j < i or not block.online]
        expected, beta = x[t], torch.zeros_like(weights[t])
        if others:
            q = block.words.split_heads(block.sentence_query(x[t]))
            k = block.words.split_heads(block.sentence_key(torch.stack([sentences[j].mean(0) for j in others])))
            beta[rows.rank[others]] = sparsemax((k * q).sum(-1).T * block.words.scale).T
            mixed = sum(beta[rows.rank[j], :, None] * attend(block.words, x[t], sentences[j]) for j in others)
            context = block.ffn_norm(block.ffn(block.attention_norm(block.words.output(mixed.flatten()))))
            expected = block.gate(x[t], context)
            assert same(weights[t].sum(0), torch.ones(2, dtype=torch.float64))
        assert same(weights[t], beta)
        assert same(found[t], expected)


def test_mcns_segment_attention_equals_a_naive_loop():
    model = variant("mcn")
    attention = model.context_encoder.layers[0].document.function
    rows, x, _, _, row_of = rows_and_states(model, [23, 2])
    found = SegmentKeys.of(rows, model.key_table, model.value_table).attend(attention, x)
    q, (k, v) = attention.queries(x), attention.keys_and_values(x)
    for t, i in enumerate(row_of):
        keys = [s for s, j in enumerate(row_of) if rows.document[j] == rows.document[i]]
        delta = torch.tensor([row_of[s] - i for s in keys]).clamp(-MAX_OFFSET, MAX_OFFSET) + MAX_OFFSET
        alpha = (((k[keys] + model.key_table[delta, None]) * q[t]).sum(-1) * attention.scale).softmax(0)
        assert same(found[t], torch.einsum("kh,khc->hc", alpha, v[keys] + model.value_table[delta, None]))


def test_mcns_decoder_attention_equals_a_naive_loop():
    model = variant("mcn")
    attention = model.decoder.layers[1].own.function
    rows, x, _, _, row_of = rows_and_states(model, [3, 2])
    found = TeacherForcing(rows).with_history(1, detach=True).attend(attention, x)
    q, (k, v) = attention.queries(x), attention.keys_and_values(x)
    u, w = attention.split_heads(attention.content_bias), attention.split_heads(attention.distance_bias)
    for t, i in enumerate(row_of):
        keys = torch.arange(rows.offsets[i - min(1, rows.rank[i])], t + 1)
        r = attention.split_heads(attention.distance(sinusoids(t - keys, 16, torch.float64)))
        alpha = (((q[t] + u) * k[keys] + (q[t] + w) * r).sum(-1) * attention.scale).softmax(0)
        assert same(found[t], torch.einsum("kh,khc->hc", alpha, v[keys]))
