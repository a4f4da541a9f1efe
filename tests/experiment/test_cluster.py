"""Runs that span machines, without any. scripts/slurm-test.sh has a real SLURM."""

import asyncio
import errno
import logging
from pathlib import Path

import pytest

from docmt.cli.progress import ProgressFilter
from docmt.experiment import locks
from docmt.experiment.adapter import QUEUED, noticing_ended_jobs


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(locks, "_held", held := {})
    yield
    for file in held.values():
        file.close()


@pytest.mark.parametrize(
    ("reported", "queued", "expected"),
    [
        ("RUNNING", {}, "RUNNING"),
        ("CANCELLED by 1000", {}, "CANCELLED"),
        ("PREEMPTED", {}, "CANCELLED"),
        ("PREEMPTED", {"7": "PENDING"}, "PENDING"),
        ("PREEMPTED", None, "PREEMPTED"),  # squeue failed
        ("NODE_FAIL", {}, "FAILED"),
        ("NODE_FAIL", {"7": "PENDING"}, "PENDING"),
    ],
)
def test_a_stopped_job_counts_as_ended_unless_it_is_queued_again(reported, queued, expected):
    async def query(command, logger):
        return queued if command == QUEUED else {"7": reported}, 0.5

    assert asyncio.run(noticing_ended_jobs(query)("sacct", None)) == ({"7": expected}, 0.5)


def test_a_clusters_run_counts_as_alive_though_nothing_holds_a_lock():
    locks.claim("one.a", on_cluster=True)
    assert [locks.join(name) for name in ("one.a", locks.ANY_EXPERIMENT, "two")] == [False, False, True]


def test_a_run_is_known_to_be_dead_on_its_own_host_only(monkeypatch):
    locks.claim("one", on_cluster=False)
    assert locks.join("one")
    monkeypatch.setattr("socket.gethostname", lambda: "another host")
    assert not locks.join("one")


def test_without_file_locks_a_run_is_alone_unless_another_has_claimed_the_experiment(monkeypatch):
    def unsupported(file, operation):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", unsupported)
    assert locks.join("one")
    locks.claim("one", on_cluster=False)
    assert not locks.join("one")


@pytest.fixture
def failure(capsys):
    """What is shown of a job that ends with this message, having written these logs."""

    def show(message, **logs):
        Path("own").write_text("docmt: error: of an earlier attempt\n")
        progress, job = ProgressFilter(), {"jobid": 1, "rule_name": "train", "levelno": logging.INFO}
        progress.filter(logging.makeLogRecord(job | {"event": "job_info", "log": ["own"]}))
        for name, text in logs.items():
            Path("new").write_text(text)
            Path("new").replace(name)
        names = list(dict.fromkeys(["own", *logs]))
        progress.filter(logging.makeLogRecord(job | {"event": "job_error", "log": names, "rule_msg": message}))
        return capsys.readouterr().err.splitlines()

    return show


ENDED = "SLURM-job '7' failed, SLURM status is: 'TIMEOUT'. Reason: Unknown."


def test_a_remote_failure_shows_slurms_verdict_and_our_error_once(failure):
    shown = failure(ENDED, own="Update 1\n" + "docmt: error: stopped\n" * 2, slurm="Building DAG\n")
    assert shown == ["The job train failed. SLURM's job 7 ended as TIMEOUT. From own:", "docmt: error: stopped"]


def test_a_job_that_never_began_shows_slurms_log(failure):
    assert failure(ENDED, slurm="python: not found\n")[1:] == ["python: not found"]


def test_a_refused_job_shows_why(failure):
    reason = "SLURM sbatch failed. The error message was 'invalid account'."
    assert failure(f"{reason}\n    sbatch call:\n        sbatch --wrap") == [f"The job train failed. {reason}"]
