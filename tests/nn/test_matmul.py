"""Each quick way to multiply or normalise, against the plain one."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from docmt.nn import linear
from docmt.nn.fast import mixed_precision, processor
from docmt.nn.fast.ancestry import Ancestry
from docmt.nn.fast.inference_weights import inference
from docmt.nn.layers import RMSNorm
from docmt.nn.linear import Linear, project
from docmt.training.optimizer import Optimizer
from docmt.training.settings import Schedule

needs_x86 = pytest.mark.skipif("avx2" not in processor.features(), reason="needs an x86 processor")


@pytest.fixture
def layers():
    torch.manual_seed(0)
    return torch.nn.ModuleList([Linear(64, 24), Linear(64, 8)])


def plain(x, layers):
    return torch.cat([F.linear(x, layer.weight, layer.bias) for layer in layers], -1)


def gradients(y, inputs):
    return torch.autograd.grad(y.float().square().sum(), inputs)


@pytest.mark.parametrize("onednn", [False, pytest.param(True, marks=needs_x86)])
def test_joined_and_packed_products_equal_the_plain_ones(layers, onednn, monkeypatch):
    monkeypatch.setattr(processor, "prefers_onednn", lambda: onednn)
    monkeypatch.setattr(linear, "SMALL_MATRIX", 0)
    x = torch.randn(9, 64, requires_grad=True)
    found, expected, inputs = (
        project(x, *layers, relu=True, scale=2),
        plain(2 * x, layers).relu(),
        [x, *layers.parameters()],
    )
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(gradients(found, inputs), gradients(expected, inputs), atol=1e-4, rtol=1e-4)
    with inference(layers, "fp32"):
        torch.testing.assert_close(project(x, *layers, relu=True, scale=2), expected)


@pytest.mark.parametrize("at_once", [1, 32])
def test_weights_lowered_together_give_autocasts_gradients(layers, at_once, monkeypatch):
    monkeypatch.setitem(mixed_precision.AT_ONCE, "cpu", at_once)
    x, weights, inputs = torch.randn(8, 64), mixed_precision.MixedPrecisionWeights(), list(layers.parameters())
    for _ in range(2):
        with torch.autocast("cpu", torch.bfloat16):
            expected = plain(x, layers)
            with weights.one_pass():
                found = torch.cat([layer(x) for layer in layers], -1)
        torch.testing.assert_close(gradients(found, inputs), gradients(expected, inputs))
        with torch.no_grad():
            layers[1].weight += 1


def test_packed_weights_follow_an_update(layers):
    x, optimizer = torch.randn(3, 64), Optimizer(layers, Schedule(), ())
    for _ in range(2):
        with inference(layers, "fp32"):
            torch.testing.assert_close(project(x, *layers), plain(x, layers))
        plain(x, layers).sum().backward()
        optimizer.step(0.1, 0)


@needs_x86
def test_int8_is_close_for_rows_of_any_scale_and_never_overflows(layers):
    with torch.no_grad():
        layers[0].weight[0] = 0.1  # with the row of ones, the largest sum that there is
    x = torch.cat([torch.randn(6, 64) * torch.logspace(-3, 3, 6)[:, None], torch.ones(1, 64), torch.zeros(1, 64)])
    with inference(layers, "int8"):
        found = project(x, *layers)
        assert ((found - plain(x, layers)).abs() <= 0.02 * x.abs().amax(1, keepdim=True) + 1e-6).all()
        torch.testing.assert_close(project(x[2:3], *layers), found[2:3])
        assert project(x * torch.nan, *layers).isnan().all()


def test_rms_norm_equals_the_librarys():
    torch.manual_seed(0)
    norm, x = RMSNorm(8, 1e-3).double(), torch.randn(5, 8, dtype=torch.float64, requires_grad=True)
    torch.nn.init.normal_(norm.weight)
    found, expected = norm(x), F.rms_norm(x, [8], norm.weight, 1e-3)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(gradients(found, [x, norm.weight]), gradients(expected, [x, norm.weight]))


@given(st.lists(st.tuples(st.lists(st.integers(0, 2), min_size=3, max_size=3), st.booleans()), max_size=12))
def test_a_slot_is_reused_only_when_nothing_descends_from_it(steps):
    ancestry, cache, pasts, ended = Ancestry(1), {}, [[]], []
    for step, (parents, ends) in enumerate([([0, 0, 0], False), *steps]):
        ancestry.advance(np.array([parents]))
        cache |= {slot: (step, b) for b, slot in enumerate(ancestry.newest[0])}
        pasts = [[*pasts[parent], (step, b)] for b, parent in enumerate(parents)]
        assert [sorted(cache[slot] for slot in np.flatnonzero(seen)) for seen in ancestry.visible[0]] == pasts
        assert [cache[slot] for slot in ancestry.chosen[0] if slot >= 0] == ended
        assert all(ancestry.behind[0, slot] == step - written for slot, (written, _) in cache.items())
        if ends:
            ancestry.choose(np.array([0]), np.array([1]))
            ended = pasts[1]


def test_hypotheses_with_one_parent_need_one_slot_a_step():
    ancestry = Ancestry(1)
    for _ in range(10):
        ancestry.advance(np.zeros((1, 4), np.int64))
    assert ancestry.used == 9 + 4
