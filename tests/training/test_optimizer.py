import copy

import pytest
import torch

from docmt.training.loop import plan_stages
from docmt.training.optimizer import Optimizer, rate_share
from docmt.training.settings import Schedule


def network():
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Linear(8, 24), torch.nn.Tanh(), torch.nn.Linear(24, 8))


def step_both(ours, theirs):
    for own, other in zip(ours.parameters(), theirs.parameters(), strict=True):
        own.grad = torch.randn_like(own)
        other.grad = own.grad.clone()


def test_adam_with_clipping_equals_the_librarys():
    ours = network()
    theirs = copy.deepcopy(ours)
    optimizer = Optimizer(ours, Schedule(weight_decay=0.1, clip=1.0), loaded=())
    reference = torch.optim.AdamW(theirs.parameters(), 0.01, (0.9, 0.98), 1e-9, 0.1)
    for _ in range(4):
        step_both(ours, theirs)
        optimizer.step(0.01, 0)
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 1.0)
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_muon_equals_the_librarys_to_bf16_precision():
    ours, start = network(), network()
    theirs = copy.deepcopy(ours)
    optimizer = Optimizer(ours, Schedule(optimizer="muon", weight_decay=0.1), loaded=())
    matrices = [theirs[0].weight, theirs[2].weight]
    reference = torch.optim.Muon(matrices, 0.01, weight_decay=0.1, adjust_lr_fn="match_rms_adamw")
    for _ in range(4):
        step_both(ours, theirs)
        optimizer.step(0.5, 0.01)
        reference.step()
    for layer in (0, 2):
        moved = (theirs[layer].weight - start[layer].weight).norm()
        assert (ours[layer].weight - theirs[layer].weight).norm() < 0.05 * moved


def test_loaded_weights_learn_at_their_own_rate():
    model, start = network(), network()
    for parameter in model.parameters():
        parameter.grad = torch.ones_like(parameter)
    Optimizer(model, Schedule(loaded_rate=0.2), loaded={"0.bias"}).step(0.1, 0)
    assert [(start[k].bias - model[k].bias).mean().item() for k in (0, 2)] == pytest.approx([0.02, 0.1])


def test_the_rate_curves():
    peak = (512 * 4000) ** -0.5
    for step in (1, 4000, 90_000):
        transformer = 512**-0.5 * min(step**-0.5, step * 4000**-1.5)
        assert peak * rate_share(Schedule(), step, 100_000) == pytest.approx(transformer)
    linear = [rate_share(Schedule(decay="linear", warmup=0.4), step, 5) for step in range(1, 6)]
    assert linear == [0.5, 1, 0.75, 0.5, 0.25]


def test_two_stages_share_the_updates_of_one():
    first, second = plan_stages(Schedule(updates=100), {"w"})
    assert (first.updates, first.frozen, second.updates, second.frozen, second.rate) == (
        80,
        {"w"},
        20,
        (),
        0.3,
    )
    assert [stage.updates for stage in plan_stages(Schedule(updates=100), set())] == [100]
