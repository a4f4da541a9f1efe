"""PyTorch's answers are stood in for, as its source gives them."""

import os
import warnings

import pytest
import torch

from docmt.errors import DocmtError
from docmt.nn.allocation import reserve_gpus
from docmt.nn.device import choose_device

TOO_OLD = "The NVIDIA driver on your system is too old (found version 12020)"


@pytest.fixture(autouse=True)
def old_driver(monkeypatch, tmp_path):
    def is_available():
        warnings.warn(f"CUDA initialization: {TOO_OLD}", stacklevel=1)
        return False

    def init():
        raise RuntimeError(TOO_OLD)

    for name, answer in {"is_available": is_available, "init": init, "device_count": lambda: 2}.items():
        monkeypatch.setattr(torch.cuda, name, answer)
    for name in ("SLURM_JOB_ID", "SLURM_JOB_GPUS", "SLURM_STEP_GPUS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


@pytest.mark.parametrize(
    ("device", "variable"), [("auto", "SLURM_STEP_GPUS"), ("auto", "SLURM_JOB_GPUS"), ("cuda:1", "UNRELATED")]
)
def test_a_gpu_that_was_given_or_asked_for_must_work(monkeypatch, device, variable):
    monkeypatch.setenv(variable, "0")
    with pytest.raises(DocmtError, match="cannot use a GPU here: The NVIDIA driver on your system is too old"):
        choose_device(device)


def test_a_given_gpu_can_be_declined(monkeypatch):
    monkeypatch.setenv("SLURM_STEP_GPUS", "0")
    assert choose_device("cpu").type == "cpu"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert choose_device("auto").type == "cpu"


def test_a_workstation_falls_back_to_the_cpu_and_says_why(caplog):
    assert choose_device("auto").type == "cpu"
    assert TOO_OLD in caplog.text


@pytest.mark.parametrize("names", [["3", "1"], ["GPU-8f", "GPU-2c"], ["MIG-8f", "MIG-2c"], ["MIG-GPU-8f/1/0", "MIG-b"]])
def test_jobs_share_gpus_however_they_are_named(monkeypatch, names):
    if names[0].startswith("MIG"):
        monkeypatch.setattr(torch.cuda, "device_count", lambda: pytest.fail("CUDA started before the choice"))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", ",".join(names))
    with reserve_gpus("auto", 1):
        first = os.environ["CUDA_VISIBLE_DEVICES"]
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", ",".join(names))
        with reserve_gpus("auto", 1):
            assert [first, os.environ["CUDA_VISIBLE_DEVICES"]] == names
