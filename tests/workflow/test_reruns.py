"""Results are never stale and never lost. Each test changes its own copy of one trained model."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from docmt.cli.main import main
from docmt.experiment.workflow_files import workflow_root
from docmt.settings import merged
from tests.tiny_task import toy_documents

RUN = "en-de/transformer/seed1"
MODEL = f"results/kept/models/{RUN}"
CONFIG = {
    "name": "kept",
    "preset": "cpu",
    "data_root": "my <word> {data}",
    "corpora": {"toy": {"source": "toy.en", "target": "toy.de"}},
    "tasks": {
        "en-de": {"source": "en", "target": "de", "train": "toy", "dev": "toy", "test": "toy", "keep_overlap": True}
    },
    "sizes": {"default": {"width": 8, "heads": 2, "ffn": 8, "encoder_layers": 1, "decoder_layers": 1}},
    "schedules": {"default": {"updates": 2, "batch_tokens": 16}},
    "systems": ["transformer"],
}


def with_schedule(**changes):
    return merged(CONFIG, {"schedules": {"default": changes}})


def trained(written):
    return {path for path in written if path.startswith("models/")}


@pytest.fixture(scope="module")
def original(new_project):
    project = new_project()
    project.configure(CONFIG)
    (project.folder / CONFIG["data_root"]).mkdir()
    for language, documents in zip(("en", "de"), toy_documents(8, 0), strict=True):
        (project.folder / CONFIG["data_root"] / f"toy.{language}").write_text("\n\n".join(map("\n".join, documents)))
    project.run(MODEL)
    return project


@pytest.fixture
def project(original, tmp_path, monkeypatch):
    """As `cp -r` leaves it: with new dates, in no useful order. And without Snakemake's records."""
    folder = shutil.copytree(original.folder, tmp_path / "copy", ignore=shutil.ignore_patterns(".snakemake"))
    for age, path in enumerate(sorted(folder.rglob("*"))):
        os.utime(path, (time.time() - age, time.time() - age))
    monkeypatch.chdir(folder)
    return replace(original, folder=folder)


@pytest.fixture
def plan(project):
    """In a process of its own, since a process counts as part of a run until it ends."""
    command = [sys.executable, "-m", "docmt", "plan"]
    return lambda: re.search(rf"models/{RUN} +[\d,]+ +[\d,]+ +(.*)", subprocess.check_output(command, text=True))[1]


def weights(project):
    return (project.folder / MODEL / "weights.safetensors").read_bytes()


def test_a_copy_with_its_corpus_moved_and_other_hardware_makes_nothing_again(project):
    (project.folder / CONFIG["data_root"]).rename("elsewhere")
    project.configure(with_schedule(accumulate=2) | {"data_root": "elsewhere", "threads": 2, "shards": 3})
    assert project.would_write(MODEL) == set()


def test_another_corpus_with_the_same_size_and_date_reruns_what_depends_on_it(project, plan):
    assert plan() == "current"
    corpus = project.folder / CONFIG["data_root"] / "toy.de"
    status = corpus.stat()
    corpus.write_text(corpus.read_text().replace("nimm", "hebe"))
    os.utime(corpus, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert re.fullmatch(r"to train again: the content of .*toy\.de changed", plan())
    assert {f"models/{RUN}", "shards/en-de/raw", "text/target/en-de"} <= project.would_write(MODEL)


def test_a_changed_setting_trains_that_run_again_under_plain_snakemake_too(project, plan):
    project.configure(with_schedule(updates=3))
    assert plan() == "to train again: schedule.updates changed"
    command = [sys.executable, "-m", "snakemake", MODEL, "-n", "-s", workflow_root() / "Snakefile"]
    printed = subprocess.check_output([*command, "--configfile", "config.yaml"], text=True, stderr=subprocess.STDOUT)
    assert re.findall(r"rule (\w+):", printed) == ["train"]


def test_deleted_ids_are_made_again_for_a_new_seed_alone(project):
    for name in ("ids", "shards"):
        shutil.rmtree(f"results/kept/{name}")
    assert project.would_write(MODEL) == set()
    project.configure(CONFIG | {"seeds": [1, 2]})
    written = project.would_write()
    assert trained(written) == {"models/en-de/transformer/seed2"}
    assert "ids/en-de/train/source" in written and "text/target/en-de" not in written


def test_a_failed_training_keeps_the_finished_model_and_shows_its_own_error(project, plan):
    before = weights(project)
    project.configure(with_schedule(updates=3))
    shutil.rmtree("results/kept/resume")
    (project.folder / "results/kept/resume").write_text("")  # nothing can be written there, as on a full disk
    failed = project.start(MODEL)
    assert failed.returncode == 1 and "Traceback" not in failed.stdout and len(failed.stdout) < 1000
    assert re.search(r"The job train failed.*\ndocmt: error: results/kept/resume", failed.stdout)
    assert weights(project) == before
    project.configure(CONFIG)
    assert plan() == "current"


def test_a_diverged_training_does_not_cost_the_finished_model(project):
    before = weights(project)
    project.configure(with_schedule(learning_rate=1e30, muon_rate=1e30, updates=4))
    assert "Diverged" in project.run(MODEL)
    project.configure(CONFIG)
    project.run(MODEL)
    assert weights(project) == before


def test_a_quick_try_keeps_the_model_which_comes_back_without_training(project, plan):
    before = weights(project)
    project.run(MODEL, "--no-hooks", "--config", "schedules={default: {updates: 1}}")
    tried = weights(project)
    assert plan() == "current, and kept under previous/"
    assert trained(project.would_write()) == set() and weights(project) == tried != before
    assert "Nothing to be done" in project.run(MODEL) and weights(project) == before
    assert "Nothing to be done" in project.run(MODEL, "--config", "schedules={default: {updates: 1}}")
    assert weights(project) == tried


def test_a_model_without_its_weights_is_trained_again(project, plan):
    (project.folder / MODEL / "weights.safetensors").unlink()
    assert plan() == "to train again: its weights.safetensors is missing"
    assert project.would_write(MODEL) == {f"models/{RUN}"}


def test_a_forced_job_takes_all_that_follows_from_it_along(project):
    assert project.would_write(MODEL, "--forcerun", "learn_target_text") == {
        "text/target/en-de",
        *(f"ids/en-de/{split}/target" for split in ("train", "dev")),
        f"models/{RUN}",
    }


def test_a_killed_run_goes_on_once_none_of_its_jobs_is_alive(project, plan):
    before = weights(project)
    project.configure(with_schedule(updates=10**7))
    command = [sys.executable, "-m", "docmt", "run", MODEL]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as run:
        try:
            while not (project.folder / f"results/kept/curves/models/{RUN}/progress.json").exists():
                assert run.poll() is None
                time.sleep(0.1)
            run.kill()
            refused = project.start(MODEL)
        finally:
            os.killpg(run.pid, signal.SIGKILL)
    assert refused.returncode == 1 and "lock" in refused.stdout
    project.configure(CONFIG)
    assert plan() == "current" and weights(project) == before
    project.configure(with_schedule(updates=3))
    project.run(MODEL)
    assert plan() == "current" and weights(project) != before
    assert not (project.folder / "results/kept/previous/models").exists()


def test_touch_takes_the_users_word_that_a_result_is_current(project, plan):
    before = weights(project)
    project.configure(with_schedule(updates=3))
    project.run(MODEL, "--touch")
    assert plan() == "current" and weights(project) == before


def test_weights_whose_end_is_zeroed_are_refused(project, capsys):
    (project.folder / MODEL / "weights.safetensors").write_bytes(weights(project)[:-4] + bytes(4))
    assert main(["translate", MODEL, os.devnull]) == 1
    assert f"{MODEL}/weights.safetensors: damaged" in capsys.readouterr().err
