"""Several processes train as one does."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.distributed as distributed

from docmt.models.folder import read_tensors, write_tensors
from docmt.training.parallel import Gradients, ProcessGroup
from docmt.training.settings import Schedule
from tests.tiny_models import DEFAULTS, documents, examples, variant
from tests.tiny_task import toy_run, train_toy

# Unequal shares, a share with no context at all, and a process with no work.
BATCHES = ([5, 1, 2], [6, 1], [1])


def all_gradients(group):
    found = {}
    for name in [*DEFAULTS, "bert-document"]:
        for frozen in (False, True):
            model = variant(name).train()
            for key, parameter in model.named_parameters():
                parameter.requires_grad_(not (frozen and key.split(".")[0] in ("encoder", "context_encoder", "bert")))
            gradients = Gradients(model, Schedule(precision="fp32", accumulate=1 + frozen), group)
            for step, lengths in enumerate(BATCHES):
                pairs = examples(model, documents(lengths, 1), documents(lengths, 2))
                gradients.accumulate(pairs, np.arange(len(pairs.units)), pairs.sizes, 0)
                learning = {key: p.grad for key, p in model.named_parameters() if p.grad is not None}
                found |= {f"{name}/{frozen}/{step}/{key}": gradient.clone() for key, gradient in learning.items()}
                model.zero_grad()
    return found


def member(rank, folder):
    distributed.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=2)
    write_tensors(folder / f"{rank}.safetensors", all_gradients(ProcessGroup(rank, 2)))
    distributed.destroy_process_group()


def test_two_processes_give_the_gradients_of_one(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")
    torch.multiprocessing.start_processes(member, (tmp_path,), nprocs=2, start_method="spawn")
    expected = all_gradients(ProcessGroup())
    for rank in (0, 1):
        torch.testing.assert_close(read_tensors(tmp_path / f"{rank}.safetensors"), expected, rtol=0, atol=1e-12)


def test_gpus_2_trains_through_torchrun(toy_task, toy_pgc, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")
    run = toy_run(size={"dropout": 0}, optimizer="adam", learning_rate=1e-3)
    paths = {"ids": toy_task.ids, "source-text": toy_task.source_text, "target-text": toy_task.target_text}
    flags = [f"--{key}={path}" for key, path in (paths | {"pretrained": toy_pgc, "output": tmp_path / "two"}).items()]
    command = [sys.executable, "-m", "docmt", "train", f"--settings={run.model_dump_json()}", *flags]
    subprocess.run([*command, "--gpus=2", "--device=cpu"], check=True)
    one = train_toy(run, replace(toy_task, pretrained=toy_pgc), tmp_path / "one")
    losses = [json.loads((folder / "run.json").read_text())["dev_loss"] for folder in (one, tmp_path / "two")]
    assert losses[1] == pytest.approx(losses[0], abs=1e-3)
