"""The tables and the report never keep old scores. This experiment only scores outside systems, so it is quick."""

import resource
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from docmt.experiment.adapter import WRITE_TEST_BYTES
from tests.in_process import run_in_process

CONFIG = {
    "name": "x",
    "preset": "cpu",
    "corpora": {name: {"source": f"{name}.en", "target": f"{name}.de"} for name in ("train", "dev", "test")},
    "tasks": {"t": {"source": "en", "target": "de", "train": "train", "dev": "dev", "test": "test"}},
    "systems": {"copy": {}, "other": {"translations": {"test": "other.de"}, "baseline": "copy"}},
    "scoring": {"metrics": {"size": {"metric": "size_metric.Size"}}, "resamples": 10},
    "tables": {"include": ["differences", "tuning"]},
}
METRIC = """import docmt
from size_helper import size

class Size(docmt.Metric):
    higher_is_better = True

    def score(self, document, translation):
        return [size(sentence) for sentence in translation]
"""
FILES = {
    **{f"{name}.en": f"We {name} a small dog.\nIt likes to {name}.\n" for name in ("train", "dev", "test")},
    **{f"{name}.de": f"Wir {name}en einen kleinen Hund.\nEr {name}t gern.\n" for name in ("train", "dev", "test")},
    "other.de": "Wir testen einen Hund.\nEr mag es.\n",
    "size_metric.py": METRIC,
    "size_helper.py": "size = len\n",
}
COLLECTED = {"scores.csv", "runs.csv", "comparisons.csv", "summary.md", "report.html"}
TABLES = {f"tables/{name}.{suffix}" for name in ("differences", "tuning") for suffix in ("md", "csv", "tex")}


@pytest.fixture(scope="module")
def original(new_project):
    project = new_project()
    project.configure(CONFIG)
    for name, text in FILES.items():
        (project.folder / name).write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project.folder)
        run_in_process(CONFIG, "tables")
    return project


@pytest.fixture
def project(original, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(original.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__")))
    return replace(original, folder=tmp_path / "copy")


def views():
    return {name for name in COLLECTED | TABLES if Path("results/x", name).exists()}


def test_one_target_also_rebuilds_the_other_tables_and_the_report(project):
    assert views() == COLLECTED | TABLES and project.would_write("tuning") == set()
    shutil.copy("test.de", "other.de")
    without_runs = [Path("results/x/tables", name) for name in ("pgc_table4.md", "sweeps.csv")]
    for table in without_runs:
        table.write_text("Of runs that are gone.")
    project.run("tuning")
    assert views() == COLLECTED | TABLES and not any(table.exists() for table in without_runs)
    assert 100 in set(pd.read_csv("results/x/tables/differences.csv")["system_value"])
    assert "Er testt gern." in Path("results/x/report.html").read_text("utf-8")


def test_a_file_as_the_target_removes_the_tables_that_it_outdates(project):
    shutil.copy("test.de", "other.de")
    Path("results/x/tables/mine.md").write_text("The user's own.")
    project.run("results/x/translations/t/other/seed1")
    assert views() == set() and Path("results/x/tables/mine.md").exists()


@pytest.mark.parametrize(
    ("file", "text"),
    [("size_helper.py", "size = str.isupper\n"), ("size_metric.py", METRIC.replace("True", "False"))],
    ids=["imported module", "higher_is_better"],
)
def test_editing_a_metrics_code_scores_with_it_again_and_records_it_again(project, file, text):
    Path(file).write_text(text)
    scores = {f"metrics/size/t/{system}/seed1" for system in CONFIG["systems"]}
    assert project.would_write() == scores | {"resolved-config.yaml", "manifest.json"} | COLLECTED | TABLES


def run_with_files_of_at_most(size, *arguments):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    command = [sys.executable, "-B", "-m", "docmt", *arguments]
    return subprocess.run(command, preexec_fn=limit, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@pytest.mark.parametrize("command", ["run", "plan"])
def test_a_full_disk_is_one_line(project, command):
    done = run_with_files_of_at_most(0, command)
    assert (done.returncode, done.stdout) == (1, f"docmt: error: {project.folder}: File too large\n")


def test_a_folder_that_cannot_be_written_is_one_line(project):
    shutil.rmtree(".snakemake")
    Path(".snakemake").write_text("")  # permissions would not stop root
    done = project.start()
    assert (done.returncode, done.stdout) == (1, f"docmt: error: {project.folder}: File exists\n")


def test_a_disk_that_fills_during_a_run_gives_no_traceback(project):
    done = run_with_files_of_at_most(WRITE_TEST_BYTES, "run", "--forcerun", "record", "--cores", "1")
    assert done.returncode == 1 and "File too large" in done.stdout
    assert "Traceback" not in done.stdout and len(done.stdout.splitlines()) < 6
