"""A GPU computes what the CPU does. DOCMT_TEST_DEVICE=cpu rehearses these tests, which says nothing about one."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from docmt import DocmtError, Translator
from docmt.checkpoints.backbones import fetch_backbone
from docmt.decoding.documents import translate_ids
from docmt.decoding.output import FREE, OutputLayer
from docmt.decoding.scoring import Question, score_documents, score_questions
from docmt.decoding.settings import Search
from docmt.models.folder import WEIGHTS, TrainedModel, read_tensors
from docmt.nn.device import explain_memory
from docmt.nn.fast.inference_weights import InferenceWeights
from docmt.training.optimizer import Optimizer
from docmt.training.parallel import Gradients, ProcessGroup
from docmt.training.settings import Schedule
from tests.tiny_checkpoints import BUILDERS, SOURCES, TARGETS
from tests.tiny_models import DEFAULTS, VARIANTS, documents, examples, variant
from tests.tiny_task import learning_run, on_backbone, pretraining_inputs, toy_documents, toy_run, train_toy
from tests.training.test_resuming import interrupt

GPU, CPU = torch.device(os.environ.get("DOCMT_TEST_DEVICE", "cuda")), torch.device("cpu")
pytestmark = pytest.mark.skipif(GPU.type == "cuda" and not torch.cuda.is_available(), reason="needs a GPU")
every_model = pytest.mark.parametrize("name", VARIANTS)
train_on_gpu = partial(train_toy, device=GPU.type)
PAIRS = documents([4, 1, 6], 1, 20), documents([4, 1, 6], 2, 20)


def error(found, expected):
    return float((found.cpu().double() - expected).norm() / expected.norm())


@every_model
def test_scores_and_translations_are_those_of_the_cpu(name):
    model, (sources, targets) = variant(name).float(), PAIRS
    questions = [Question(sources[0], [*targets[0][:2], ids]) for ids in ([7, 8, 9], [7, 8], [12])]
    short = documents([3, 1], 1, 3)

    def results():
        scores = np.concatenate([score_documents(model, sources, targets), score_questions(model, questions)])
        return scores, translate_ids(model, short, Search(beam=3, precision="fp32"))

    expected = results()
    model.to(GPU)
    scores, translations = results()
    np.testing.assert_allclose(scores, expected[0], atol=1e-3)
    assert translations == expected[1]
    assert [len(document) for document in translate_ids(model, [[[], [7]], [[8]]], Search(precision="bf16"))] == [2, 1]


def test_the_output_layer_is_right_for_a_vocabulary_of_real_size():
    """The softmax overwrites its input, and long rows have kernels of their own."""
    model, states = variant("transformer").float(), torch.randn(40, 16, generator=torch.Generator().manual_seed(0))
    for rows in (5000, 30_000, 250_000):
        model.to(CPU).target_embedding.weight.data = torch.randn(rows, 16)
        asked = 6, np.zeros(40, int), np.full(40, FREE)
        expected = OutputLayer(model, InferenceWeights("fp32"))(states, *asked)
        found = OutputLayer(model.to(GPU), InferenceWeights("fp32"))(states.to(GPU), *asked)
        torch.testing.assert_close(found.log_p.cpu(), expected.log_p, atol=1e-3, rtol=0)


@every_model
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-3), ("bf16", 0.15)])
def test_gradients_are_those_of_the_cpu(name, precision, tolerance):
    def gradient(model, precision):
        pairs, step = examples(model.train(), *PAIRS), Gradients(model, Schedule(precision=precision), ProcessGroup())
        for module in model.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = 0
        for _ in range(2):  # the second pass casts many weights at once
            step.accumulate(pairs, np.arange(len(pairs.units)), pairs.sizes, 0)
        return torch.cat([p.grad.flatten() for p in model.parameters() if p.grad is not None])

    assert error(gradient(variant(name).float().to(GPU), precision), gradient(variant(name), "fp32")) < tolerance


@pytest.mark.skipif(GPU == CPU, reason="only a GPU can be waited for")
@pytest.mark.parametrize("name", DEFAULTS)
@pytest.mark.parametrize("optimizer", ["adam", "muon"])
def test_an_update_never_waits_for_the_gpu(name, optimizer):
    model, schedule = variant(name).float().to(GPU).train(), Schedule(clip=1.0, optimizer=optimizer)
    pairs, optimizer = examples(model, *PAIRS), Optimizer(model, schedule, ())
    gradients, before = Gradients(model, schedule, ProcessGroup()), model.target_embedding.weight.detach().clone()
    torch.cuda.set_sync_debug_mode("error")
    try:
        gradients.accumulate(pairs, np.arange(len(pairs.units)), pairs.sizes, 0)
        optimizer.step(1e-3, 1e-3)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert not torch.equal(model.target_embedding.weight, before)


@pytest.mark.parametrize("name", ["pgc4nmt", "doct", "han", "san", "mcn", "concat", "gtransformer"])
def test_a_model_learns_to_read_its_context_in_bf16_and_then_runs_on_either_device(name, toy_task, tmp_path):
    run = learning_run(name)
    run = run.model_copy(update={"schedule": run.schedule.model_copy(update={"precision": "bf16", "updates": 160})})
    folder, (sources, targets) = train_on_gpu(run, toy_task, tmp_path / "model"), toy_documents(24, 7)
    for device in (GPU, CPU):
        assert Translator(TrainedModel.load(folder, device)).translate(sources, beam=2) == targets


def test_pretraining_is_transferred_and_a_stopped_run_resumes(toy_task, tmp_path, monkeypatch):
    pgc = train_on_gpu(toy_run(noise={}), pretraining_inputs(toy_task), tmp_path / "pgc")
    job = toy_run(optimizer="adam", learning_rate=1e-3, word_dropout=0.1), replace(toy_task, pretrained=pgc)
    whole = train_on_gpu(*job, tmp_path / "whole")
    interrupt(monkeypatch, 7, *job, tmp_path / "resumed", device=GPU.type)
    found, expected = (read_tensors(folder / WEIGHTS) for folder in (train_on_gpu(*job, tmp_path / "resumed"), whole))
    for key in expected:  # a key's bias has only rounding for a gradient, which Adam scales up
        assert "key.bias" in key or torch.allclose(found[key], expected[key], atol=1e-4), key


@pytest.mark.parametrize("family", BUILDERS)
def test_a_published_translator_is_fine_tuned_and_gives_the_cpus_results(family, tiny_checkpoint, tmp_path):
    fetch_backbone(str(tiny_checkpoint(family)[0]), "en", "de", tmp_path / "backbone")
    run = toy_run("transformer", updates=3, optimizer="adam", precision="bf16", relative_rate=True)
    tuned = train_on_gpu(run, on_backbone(tmp_path / "backbone", tmp_path / "ids"), tmp_path / "tuned")
    found, expected = (Translator(TrainedModel.load(tuned, device)) for device in (GPU, CPU))
    np.testing.assert_allclose(found.score([SOURCES], [TARGETS]), expected.score([SOURCES], [TARGETS]), atol=1e-2)
    search = {"beam": 2, "context": 1, "precision": "fp32"}
    assert found.translate([SOURCES[:2]], **search) == expected.translate([SOURCES[:2]], **search)


def test_a_worker_of_torchrun_trains_with_nccl(toy_task, tmp_path, monkeypatch):
    monkeypatch.setenv("NCCL_SOCKET_IFNAME", "lo")
    paths = {"ids": toy_task.ids, "source-text": toy_task.source_text, "target-text": toy_task.target_text}
    flags = [f"--{key}={path}" for key, path in (paths | {"output": tmp_path / "model", "device": GPU.type}).items()]
    launch = "import sys; from docmt.training.launch import torchrun; sys.exit(torchrun(sys.argv[1:], 1))"
    subprocess.run(
        [sys.executable, "-c", launch, "train", f"--settings={toy_run().model_dump_json()}", *flags], check=True
    )
    record = json.loads((tmp_path / "model/run.json").read_text())
    assert (record["status"], record["device"]) == ("finished", GPU.type)


def test_a_full_gpu_gets_advice():
    with pytest.raises(DocmtError, match=r"out of memory\. Ask for less"), explain_memory("Ask for less."):
        torch.empty(2**44, device=GPU)
