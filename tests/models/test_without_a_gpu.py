"""What can be known of a GPU without one.

The meta device has no values, so reading one, which on a GPU is a wait, fails. A GPU's methods also run on a CPU.
"""

from contextlib import nullcontext

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from docmt.decoding import beam
from docmt.decoding.documents import translate_ids
from docmt.decoding.guided import Guided
from docmt.decoding.settings import Search
from docmt.nn.fast import mixed_precision, processor
from docmt.text.symbols import EOS
from docmt.training.optimizer import Optimizer
from docmt.training.parallel import Gradients, ProcessGroup
from docmt.training.settings import Schedule
from tests.tiny_models import DEFAULTS, batch_of, build, documents, examples, same, variant

T5 = {"norm": "pre", "blocks": {"rms_norm": True, "positions": "relative", "biases": False, "gated": True}}
NAMES = [*DEFAULTS, "transformer-pre", "mcn-add", "t5"]


def model_named(name):
    return build("transformer", size=T5) if name == "t5" else variant(name)


class OneDevice(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        tensors = [x for x in tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor) and (x.dim() or x.is_meta)]
        assert len({x.device for x in tensors}) <= 1, f"{function} was given a tensor that is on the CPU"
        if tensors and not tensors[0].is_meta and kwargs.get("device") == torch.device("meta"):
            assert kwargs.get("non_blocking"), "this copy would wait for the device"
        return function(*args, **kwargs)


@pytest.fixture
def one_device(monkeypatch):
    monkeypatch.setattr(torch, "autocast", lambda *args, **kwargs: nullcontext())  # meta has none
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda kind: False)
    return OneDevice()


@pytest.mark.parametrize(
    "fault",
    [
        lambda x: x[torch.arange(2)],
        lambda x: x + torch.ones(3).to(x.device),
        lambda x: x.sum().item(),
        lambda x: x[x > 0],
        lambda x: x.cpu(),
    ],
)
def test_the_meta_device_catches_a_stray_tensor_and_a_wait(fault, one_device):
    x = torch.ones(3, device="meta")
    with one_device, pytest.raises((AssertionError, RuntimeError, NotImplementedError)):
        fault(x)


@pytest.mark.parametrize("name", NAMES)
def test_an_update_stays_on_the_device_and_never_waits(name, one_device):
    model, schedule = (
        model_named(name).float().to("meta").train(),
        Schedule(clip=1.0, optimizer="muon", precision="fp32"),
    )
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.1
    pairs, optimizer = examples(model, documents([4, 1], 1), documents([4, 1], 2)), Optimizer(model, schedule, ())
    with one_device:
        Gradients(model, schedule, ProcessGroup()).accumulate(pairs, np.arange(len(pairs.units)), pairs.sizes, 0)
        optimizer.step(1e-3, 1e-3)
    assert optimizer.state and all(tensor.is_meta for tensor in optimizer.state.values())


@pytest.mark.parametrize("name", [*NAMES, "guided"])
def test_a_search_stays_on_the_device_and_waits_only_for_each_steps_best_tokens(name, one_device, monkeypatch):
    best = beam.best_continuations

    def scripted(scores, candidates, count):
        values, parents, tokens = best(scores, candidates, count)
        tokens[:] = 7
        tokens[0, 0] = EOS if scores.shape[1] > 1 else 7  # so rows end one by one
        return values, parents, tokens

    monkeypatch.setattr(beam, "to_host", lambda x: torch.zeros(x.shape, dtype=x.dtype).numpy())
    monkeypatch.setattr(beam, "best_continuations", scripted)
    model = model_named("t5" if name == "guided" else name).float().to("meta")
    with one_device:
        found = translate_ids(
            Guided(model, 1) if name == "guided" else model, documents([2, 1]), Search(beam=2, precision="fp32")
        )
    assert [set(ids) for document in found for ids in document] == [{7}] * 3


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kind", ["cpu", "cuda"])
def test_an_updates_joined_weights_give_the_plain_gradients(name, kind, monkeypatch):
    model, sources, targets = model_named(name).train(), documents([4, 1], 1), documents([4, 1], 2)
    model.decoder.layers[0].own.function.key.requires_grad_(False)
    model.decoder.layers[1].source.requires_grad_(False)
    optimizer = Optimizer(model, Schedule(), ())
    gradients = Gradients(model, Schedule(precision="fp32"), ProcessGroup())
    monkeypatch.setitem(mixed_precision.AT_ONCE, "cuda", 3)
    for sentences in (1, 2):  # the first batch reaches no weight that reads context
        pairs = examples(model, [sources[-sentences]], [targets[-sentences]])
        with monkeypatch.context() as patched:
            patched.setattr(processor, "kind", lambda device: kind)
            gradients.accumulate(pairs, np.arange(len(pairs.units)), pairs.sizes, 0)
        found = {key: p.grad for key, p in model.named_parameters() if p.grad is not None}
        model.zero_grad()
        (model.loss(batch_of(model, [sources[-sentences]], [targets[-sentences]]), 0.1) / pairs.sizes.sum()).backward()
        expected = {key: p.grad for key, p in model.named_parameters() if p.grad is not None}
        assert found.keys() == expected.keys()
        assert all(same(found[key], expected[key]) for key in found)
        optimizer.step(1e-2, 0)
