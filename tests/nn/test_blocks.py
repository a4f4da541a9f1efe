"""Each fast path equals the plain computation, gradients included."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st

from docmt.errors import DocmtError
from docmt.nn.allocation import hold_locks
from docmt.nn.attention import Attention, plain_attention
from docmt.nn.device import choose_device, explain_memory
from docmt.nn.fast import layout, loss
from docmt.nn.fast.layout import AttentionLayout
from docmt.nn.keys import OwnMemories, PackedKeys, SentenceKeys
from docmt.nn.layers import Dropout, FeedForward
from docmt.nn.linear import SIZES_PER_DOUBLING, Linear, spare_rows
from docmt.nn.positions import Rotation
from docmt.nn.rows import Spans
from docmt.nn.size import Size
from docmt.nn.sparsemax import sparsemax

CPU = torch.device("cpu")


def assert_same_with_gradients(found, expected, inputs):
    torch.testing.assert_close(found, expected)
    weights = torch.randn_like(expected)
    if expected.requires_grad:
        ours, plain = (torch.autograd.grad((x * weights).sum(), inputs) for x in (found, expected))
        torch.testing.assert_close(ours, plain)


spans = st.tuples(st.integers(0, 12), st.integers(0, 8))


@settings(max_examples=80)
@given(st.lists(st.tuples(spans, spans), min_size=1, max_size=6), st.booleans(), st.booleans(), st.booleans())
def test_bucketed_attention_equals_one_group_at_a_time(groups, causal, many_buckets, fused):
    torch.manual_seed(0)
    q, k, v = (torch.randn(28, 2, 4, dtype=torch.float64, requires_grad=True) for _ in range(3))
    (query_start, query_length), (key_start, key_length) = np.array(groups).transpose(1, 2, 0)
    queries = Spans(query_start, query_start + query_length)
    keys = Spans(key_start, key_start + key_length + causal * query_length)
    expected = []
    for a, b, c, d in zip(queries.start, queries.end, keys.start, keys.end, strict=True):
        scores = torch.einsum("qhc,khc->hqk", q[a:b], k[c:d]) / 2
        if causal:
            scores = scores.masked_fill(torch.ones(b - a, d - c).tril((d - c) - (b - a)) == 0, -torch.inf)
        expected.append(torch.einsum("hqk,khc->qhc", scores.softmax(-1), v[c:d]))
    mix = Attention(Size(width=8, heads=2)).mix if fused else lambda *blocks: plain_attention(*blocks, 0.5)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(layout.BUCKET_COST, "cpu", 0 if many_buckets else 10**9)
        found = AttentionLayout(queries, keys, CPU, causal).attend(q, k, v, mix)
    if found.requires_grad:
        assert_same_with_gradients(found, torch.cat(expected), (q, k, v))
    else:  # no group has both queries and keys
        assert not found.any() and found.shape == torch.cat(expected).shape


def test_buckets_cut_the_padding_of_mixed_lengths():
    lengths = np.array([5] * 60 + [100] * 3)
    assert sorted(len(group) for group in layout.split_by_length(lengths, lengths, 6000)) == [3, 60]


def test_attention_in_bf16_on_a_cpu_is_the_fp32_result_rounded_once():
    torch.manual_seed(0)
    inputs = [torch.randn(9, 2, 4).bfloat16().requires_grad_() for _ in range(3)]
    rows, mix = Spans.packed(np.array([4, 5])), Attention(Size(width=8, heads=2)).mix
    with torch.autocast("cpu", torch.bfloat16):
        found = AttentionLayout(rows, rows, CPU).attend(*inputs, mix)
    expected = AttentionLayout(rows, rows, CPU).attend(*(x.float() for x in inputs), mix).bfloat16()
    assert torch.equal(found, expected)
    assert_same_with_gradients(found, expected, inputs)


def test_spare_rows_leave_few_sizes_and_add_little():
    assert len({rows + spare_rows(rows) for rows in range(1025, 2049)}) == SIZES_PER_DOUBLING
    assert all(spare_rows(rows) <= rows / SIZES_PER_DOUBLING for rows in range(5000))


def test_spare_rows_change_no_result_of_a_linear_layer():
    torch.manual_seed(0)
    layer, x = Linear(8, 6), torch.randn(131, 8, requires_grad=True)
    assert spare_rows(len(x))
    with torch.autocast("cpu", torch.bfloat16):
        found, expected = layer(x), F.linear(x, layer.weight, layer.bias)
    weights, inputs = torch.randn_like(expected), (x, *layer.parameters())
    ours, plain = (torch.autograd.grad((y * weights).sum(), inputs) for y in (found, expected))
    torch.testing.assert_close((found, *ours), (expected, *plain), rtol=0.01, atol=0.01)


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_the_chunked_loss_equals_the_librarys(smoothing, monkeypatch):
    monkeypatch.setitem(loss.CHUNK, "cpu", 4)
    torch.manual_seed(0)
    states, table = (torch.randn(n, 6, dtype=torch.float64, requires_grad=True) for n in (11, 9))
    labels, weights = torch.randint(9, (11,)), torch.rand(11, dtype=torch.float64)
    plain = F.cross_entropy(states @ table.T, labels, label_smoothing=smoothing, reduction="none")
    found = loss.cross_entropy(states, table, labels, smoothing, weights)
    assert_same_with_gradients(found, (plain * weights).sum(), (states, table))
    nll = F.cross_entropy(states @ table.T, labels, reduction="none")
    torch.testing.assert_close(loss.label_log_probabilities(states, table, labels), -nll)


def test_the_loss_in_bf16_is_close_to_the_exact_one():
    torch.manual_seed(0)
    inputs, labels = [torch.randn(n, 6, requires_grad=True) for n in (11, 9)], torch.randint(9, (11,))
    with torch.autocast("cpu", torch.bfloat16):
        found = loss.cross_entropy(*inputs, labels, 0.1)
    expected = F.cross_entropy(inputs[0] @ inputs[1].T, labels, label_smoothing=0.1, reduction="sum")
    ours, plain = ((value, *torch.autograd.grad(value, inputs)) for value in (found, expected))
    torch.testing.assert_close(ours, plain, rtol=0.01, atol=0.05)


def test_sparsemax():
    scores = torch.tensor([1.0, 0.5, -1.0], dtype=torch.float64)
    assert sparsemax(scores).tolist() == sparsemax(scores + 100).tolist() == [0.75, 0.25, 0]
    torch.manual_seed(0)
    assert torch.autograd.gradcheck(sparsemax, torch.randn(4, 6, dtype=torch.float64, requires_grad=True))


def test_rotary_scores_depend_on_distance_alone():
    q, k = torch.randn(2, 1, 1, 8, dtype=torch.float64)

    def score(first, second):
        return (Rotation(torch.tensor([first]))(q) * Rotation(torch.tensor([second]))(k)).sum().item()

    assert score(5, 2) == pytest.approx(score(13, 10))
    assert score(5, 2) != pytest.approx(score(5, 3))


def test_dropout_has_its_rate_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.3)(torch.ones(1001, 99))
    assert (dropped == 0).float().mean().item() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
    assert Dropout(0.3).eval()(torch.ones(9)).all()


def test_dropout_inside_the_feed_forward_network_equals_the_plain_one():
    torch.manual_seed(0)
    ffn, x = FeedForward(Size(width=8, heads=2, ffn=12, dropout=0.4)).double(), torch.randn(5, 8).double()
    inputs = x.requires_grad_(), *ffn.parameters()
    torch.manual_seed(1)
    found = ffn(x)
    torch.manual_seed(1)
    assert_same_with_gradients(found, ffn.contract(ffn.dropout(ffn.expand(x).relu())), inputs)
    assert not torch.allclose(found, ffn.eval()(x))


def test_attention_to_own_memories_equals_projecting_each_memory():
    torch.manual_seed(0)
    attention, owner = Attention(Size(width=8, heads=2)).double(), np.array([2, 0, 2, 1, 2, 0])
    for bias in (attention.key.bias, attention.value.bias):
        torch.nn.init.normal_(bias)
    x, states = (torch.randn(n, 8, dtype=torch.float64, requires_grad=True) for n in (3, 6))
    found = attention(x, OwnMemories(states, *SentenceKeys(None, owner).by_token(3, CPU)))
    plain = AttentionLayout(Spans.packed(np.ones(3, int)), Spans.packed(np.bincount(owner)), CPU)
    expected = attention(x, PackedKeys(plain, states[np.argsort(owner)]))
    inputs = x, states, attention.key.weight, *attention.value.parameters(), *attention.query.parameters()
    assert_same_with_gradients(found, expected, inputs)


def test_concurrent_jobs_get_different_gpus(tmp_path):
    with (
        hold_locks(["0", "1", "2"], 1, tmp_path) as first,
        hold_locks(["0", "1", "2"], 2, tmp_path) as second,
    ):
        assert (first, second) == (["0"], ["1", "2"])
    with hold_locks(["0", "1", "2"], 3, tmp_path) as third:
        assert third == ["0", "1", "2"]


def test_running_out_of_memory_and_unknown_devices_are_explained():
    with pytest.raises(DocmtError, match=r"out of memory\. Lower it"), explain_memory("Lower it"):
        torch.empty(2**60, dtype=torch.uint8)
    with pytest.raises(DocmtError, match="unknown device 'gpu'"):
        choose_device("gpu")
