"""Killing a run loses nothing. DOCMT_TEST_KILLS=20 makes the SIGKILL test a long one."""

import errno
import logging
import multiprocessing
import os
import random
import signal
import time
from dataclasses import replace

import pytest

from docmt.errors import DocmtError
from docmt.models.folder import WEIGHTS
from docmt.training import state
from docmt.training.loop import Trainer
from tests.tiny_task import pretraining_inputs, toy_run, train_toy

KILLS = int(os.environ.get("DOCMT_TEST_KILLS", "3"))


def stop_at(monkeypatch, update, number=signal.SIGTERM):
    original = Trainer._update

    def update_and_signal(self, *arguments):
        original(self, *arguments)
        if self.progress.update == update:
            signal.raise_signal(number)

    monkeypatch.setattr(Trainer, "_update", update_and_signal)


def interrupt(monkeypatch, update, *job, number=signal.SIGTERM, device="cpu"):
    with monkeypatch.context() as patch, pytest.raises(DocmtError, match=f"signal at update {update}"):
        stop_at(patch, update, number)
        train_toy(*job, device=device)
    assert not job[2].exists()


def weights(folder):
    return (folder / WEIGHTS).read_bytes()


@pytest.fixture(scope="module")
def fine_tuning(toy_task, toy_pgc, tmp_path_factory):
    job = toy_run(), replace(toy_task, pretrained=toy_pgc)
    return job, weights(train_toy(*job, tmp_path_factory.mktemp("whole") / "model"))


@pytest.mark.parametrize(("update", "number"), [(3, signal.SIGTERM), (6, signal.SIGUSR1), (12, signal.SIGINT)])
def test_a_signal_saves_and_the_same_command_resumes(update, number, fine_tuning, tmp_path, monkeypatch, caplog):
    (job, expected), output = fine_tuning, tmp_path / "model"
    caplog.set_level(logging.INFO, "docmt")
    interrupt(monkeypatch, update, *job, output, number=number)
    assert weights(train_toy(*job, output)) == expected
    assert f"Resuming at update {update}" in caplog.text
    assert list(tmp_path.iterdir()) == [output]


@pytest.mark.parametrize("damaged", ["state-0000000009.safetensors", "state-0000000009.json", "weights-8.safetensors"])
def test_a_damaged_save_falls_back_to_the_one_before(damaged, fine_tuning, tmp_path, monkeypatch, caplog):
    (job, expected), output = fine_tuning, tmp_path / "model"
    caplog.set_level(logging.INFO, "docmt")
    interrupt(monkeypatch, 5, *job, output)
    interrupt(monkeypatch, 9, *job, output)
    [path] = tmp_path.rglob(damaged)
    content = bytearray(path.read_bytes())
    content[-20] ^= 1
    path.write_bytes(content)
    caplog.clear()
    assert weights(train_toy(*job, output)) == expected
    assert "is damaged" in caplog.text and "Resuming at update 5" in caplog.text


def test_changed_settings_start_afresh_and_say_why(fine_tuning, tmp_path, monkeypatch, caplog):
    ((run, inputs), expected), output = fine_tuning, tmp_path / "model"
    interrupt(monkeypatch, 5, toy_run(muon_rate=0.001), inputs, output)
    assert weights(train_toy(run, inputs, output)) == expected
    assert "changed since then: schedule.muon_rate" in caplog.text
    assert saved_update(output) == 5  # the other attempt is kept


def test_two_processes_never_share_one_state(tmp_path):
    with state.StateFolder(tmp_path, {}).held(), pytest.raises(DocmtError, match="another process"):
        state.StateFolder(tmp_path, {}).held().__enter__()


def test_a_full_disk_leaves_nothing_that_looks_finished(fine_tuning, tmp_path, monkeypatch):
    def full(path, tensors):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    (job, expected), output = fine_tuning, tmp_path / "model"
    for module in (state.__name__, "docmt.models.folder"):
        with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
            patch.setattr(f"{module}.write_tensors", full)
            train_toy(*job, output)
        assert not output.exists()
    assert weights(train_toy(*job, output)) == expected


def saved_update(output):
    saves = output.with_suffix(".resume").glob("*/state-*.json")
    return max((int(path.stem.removeprefix("state-")) for path in saves), default=0)


@pytest.mark.parametrize("kill", range(KILLS))
def test_sigkill_at_a_random_moment_changes_no_bit(kill, toy_task, toy_pgc, tmp_path):
    """In turn in pre-training, in the frozen stage and in the second one, which starts at update 12."""
    settings, rng = {"updates": 24, "save_minutes": 0}, random.Random(kill)
    job = toy_run(**settings), replace(toy_task, pretrained=toy_pgc)
    if kill % 3 == 0:
        job = toy_run(noise={}, **settings), pretraining_inputs(toy_task)
    after, output = rng.randint(*[(1, 18), (1, 8), (12, 18)][kill % 3]), tmp_path / "model"
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.tiny_task"])
    process = context.Process(target=train_toy, args=(*job, output))
    process.start()
    while process.is_alive() and saved_update(output) < after:
        time.sleep(0.002)
    time.sleep(rng.uniform(0, 0.03))
    process.kill()
    process.join()
    assert process.exitcode == -signal.SIGKILL and not output.exists()
    assert weights(train_toy(*job, output)) == weights(train_toy(*job, tmp_path / "whole"))
