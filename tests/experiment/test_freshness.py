"""Which results count as current, on a small graph whose jobs only write a file."""

import json
import shutil
import sys
from dataclasses import replace
from importlib import import_module, invalidate_caches
from pathlib import Path

import pytest

from docmt.cli.main import main
from docmt.experiment.freshness import digests, previous
from docmt.experiment.freshness.fingerprints import Freshness
from docmt.experiment.freshness.job import Job, in_order
from docmt.experiment.freshness.stamps import STAMP, write_stamp
from docmt.experiment.freshness.user_code import discard_state_of_other_code, source_files
from docmt.files import write_record, write_text

ROOT = Path("results/x")
MODEL, CHILD, SCORES = "models/t/own/seed1", "models/t/child/seed1", "scores/t/own/seed1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus").write_text("text")
    Path("own.py").write_text("size = 1")
    (ROOT / "fingerprints").mkdir(parents=True)
    make(graph())


def job(place, settings=None, **more):
    return Job("rule", {}, [f"{ROOT}/{place}"], "log", settings or {}, **more)


def graph(updates=100, seeds=(1,)):
    """ids -> a model of the user's class -> its scores, and a built-in model that starts from it."""
    ids = job("ids/t", files=[Path("corpus")])
    settings = [{"updates": updates, "seed": seed} for seed in seeds]
    models = [job(f"models/t/own/seed{s['seed']}", s, needs=[ids], code=[Path("own.py")]) for s in settings]
    return [*models, job(SCORES, needs=models[:1]), job(CHILD, needs=models[:1])]


def stale(jobs):
    freshness = Freshness(str(ROOT))
    return {freshness.place(job) for job in freshness.to_run(jobs)}


def make(jobs):
    freshness = Freshness(str(ROOT))
    for job in freshness.to_run(jobs):
        previous.set_aside(ROOT, freshness.place(job))
        write_text(Path(job.path, "part"), "")
        if freshness.kind(job) == "model":
            write_text(Path(job.path, previous.WEIGHTS), json.dumps(job.settings))
            write_record(Path(job.path, "run.json"), "run", {"status": "finished"})
        write_stamp(ROOT, job.path, freshness.stamp(job))
    previous.settle_all(ROOT)


def as_an_earlier_release_stamped_them():
    for path in ROOT.rglob(STAMP):
        stamp = json.loads(path.read_text())
        path.write_text(json.dumps({key: value for key, value in stamp.items() if key not in ("code", "files")}))


def test_a_changed_corpus_makes_everything_again_and_a_rewritten_one_nothing():
    Path("corpus").write_text("text")
    assert stale(graph()) == set()
    Path("corpus").write_text("next")
    assert stale(graph()) == {"ids/t", MODEL, CHILD, SCORES}


def test_an_unchanged_corpus_is_not_read_again(monkeypatch):
    first, read = digests.FileDigests().of([Path("corpus")]), []
    monkeypatch.setattr(digests, "file_digest", read.append)
    assert digests.FileDigests().of([Path("corpus")]) == first and read == []


def test_deleted_data_is_made_again_only_for_a_job_that_has_to_run():
    shutil.rmtree(ROOT / "ids")
    assert stale(graph()) == set()
    assert stale(graph(seeds=(1, 2))) == {"ids/t", "models/t/own/seed2"}


def test_scores_follow_a_model_that_was_trained_again():
    make([replace(graph()[0], forced=True)])
    assert stale(graph()) == {SCORES}
    assert not (ROOT / "previous").exists()


def test_edited_code_makes_its_model_again_and_all_that_follows_from_it():
    Path("own.py").write_text("size = 2")
    assert stale(graph()) == {MODEL, CHILD, SCORES}
    assert Freshness(str(ROOT)).changes(graph()[-1]) == ["the code in own.py changed"]


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        (f"{MODEL}/{previous.WEIGHTS}", {MODEL, SCORES}),
        (f"{MODEL}/part", {MODEL, SCORES}),
        (f"{SCORES}/part", {SCORES}),
    ],
)
def test_a_result_that_lost_a_file_is_made_again(file, expected):
    (ROOT / file).unlink()
    assert stale(graph()) == expected


def test_an_earlier_releases_model_is_trained_again_without_its_weights():
    as_an_earlier_release_stamped_them()
    (ROOT / MODEL / previous.WEIGHTS).unlink()
    Freshness(str(ROOT)).complete_stamps(in_order(graph()))
    assert stale(graph()) == {MODEL, SCORES}


def test_an_earlier_releases_results_are_current_until_their_code_is_edited():
    as_an_earlier_release_stamped_them()
    Freshness(str(ROOT)).complete_stamps(in_order(graph()))
    assert stale(graph()) == set()
    Path("own.py").write_text("size = 2")
    assert stale(graph()) == {MODEL, CHILD, SCORES}


def test_every_replaced_model_is_kept_until_clean_deletes_it(capsys):
    for updates in (1, 2):
        make(graph(updates))
    assert stale(graph(100)) == stale(graph(1)) == {SCORES}
    kept = Freshness(str(ROOT)).kept(graph(100)[0])
    assert json.loads((kept / previous.WEIGHTS).read_text())["updates"] == 100

    assert main(["clean", str(ROOT), "--dry-run"]) == 0
    assert capsys.readouterr().out.count(MODEL) == 2 and kept.is_dir()
    assert main(["clean", str(ROOT)]) == 0
    assert stale(graph(100)) == {MODEL, CHILD, SCORES} and stale(graph(2)) == set()


def test_clean_spares_a_model_whose_replacement_has_not_finished():
    previous.set_aside(ROOT, MODEL)
    assert main(["clean", str(ROOT)]) == 0
    previous.settle_all(ROOT)
    assert stale(graph()) == set()


def test_clean_refuses_any_other_folder(capsys):
    write_text(notes := Path("mine/previous/2024/notes"), "")
    assert main(["clean", "mine"]) == 1
    assert "not the results folder" in capsys.readouterr().err and notes.exists()


def test_an_interrupted_training_resumes_only_under_the_same_code():
    write_text(state := ROOT / "resume" / MODEL / "state", "")
    for code, stays in [(["a"], True), (["a"], True), (["b"], False)]:
        discard_state_of_other_code(ROOT, MODEL, code)
        assert state.exists() == stays


def test_a_class_has_the_users_modules_that_it_imports_and_no_library(tmp_path, monkeypatch):
    files = {
        "mine/net.py": "import os, numpy, docmt.files\nfrom . import gate\nclass Net:\n  def f(self): import late.a.b",
        "mine/gate.py": "from constants import SIZE\ntry: import absent\nexcept ImportError: pass",
        "mine/unused.py": "",
        "constants.py": "SIZE = 1\nimport mine.gate",
        "late/__init__.py": "raise SystemExit('imported')",
        "late/a/b.py": "from ..c import *",
        "late/c.py": "",
    }
    for name, text in files.items():
        write_text(Path(name), text)
    monkeypatch.syspath_prepend(tmp_path)
    invalidate_caches()
    try:
        found = source_files(import_module("mine.net").Net)
    finally:
        for name in ("mine", "mine.net", "mine.gate", "constants"):
            del sys.modules[name]
    assert {str(file.relative_to(tmp_path)) for file in found} == files.keys() - {"mine/unused.py"}
