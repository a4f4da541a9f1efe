"""What docmt takes from Snakemake beyond its documented interface. Run these first on a new version of it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from docmt.experiment.adapter import read_jobs
from docmt.experiment.freshness.job import in_order

# a -> b -> c, where b also reads a file of the user's, some code and a download.
SNAKEFILE = """
import json, os
from docmt.experiment.adapter import Snakemake
from docmt.experiment.freshness.job import in_order

adapter = Snakemake(workflow)

def choose(targets):
    jobs = list(in_order(targets))
    seen = {job.rule: [[need.rule for need in job.needs], job.files, job.code, job.forced] for job in jobs}
    state = [adapter.targets(), adapter.runs_jobs(), adapter.uses_cluster(), adapter.uses_conda, adapter.on_node]
    open("seen.json", "w").write(json.dumps([seen, state], default=str))
    return [job for job in jobs if job.rule in os.environ["CHOSEN"].split()]

adapter.choose_jobs_with(choose, before=adapter.clear_locks)

inputflags: ancient

rule all:
    input: "c"
rule download:
    output: "download"
    shell: "touch {output}; echo {rule} >> ran"
rule a:
    output: "a"
    log: "a.log"
    params: settings={}
    shell: "touch {output}; echo {rule} >> ran"
use rule a as b with:
    input: "a", "own", "download", "code", code=["code"], unfingerprinted=["other"]
    output: "b"
    log: "b.log"
use rule a as c with:
    input: "b"
    output: "c"
    log: "c.log"
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(chosen, *arguments, missing=()):
    """The rules that ran. The files are dated so that Snakemake itself would run every one."""
    Path("Snakefile").write_text(SNAKEFILE)
    for age, name in enumerate(["own", "code", "other", "download", "a", "b", "c"]):
        if name not in missing:
            Path(name).touch()
            os.utime(name, (1e9 - age, 1e9 - age))
    command = [sys.executable, "-m", "snakemake", "all", "--cores=1", *arguments]
    subprocess.run(command, env=os.environ | {"CHOSEN": chosen}, check=True, capture_output=True)
    return Path("ran").read_text().split() if Path("ran").exists() else []


def test_chosen_jobs_run_in_order_with_the_downloads_that_they_need_despite_a_stale_lock():
    Path(".snakemake/locks").mkdir(parents=True)
    Path(".snakemake/locks/0.output.lock").write_text("b\n")
    assert run("b c", missing=["download"]) == ["download", "b", "c"]


def test_no_other_job_runs_even_if_its_input_is_made_again():
    assert run("a", missing=["a", "download"]) == ["a"]


def test_a_job_has_the_makers_of_its_inputs_its_files_and_its_code_and_is_forced_with_its_inputs():
    assert run("", "--dry-run", "--forcerun", "b") == []
    seen, state = yaml.safe_load(Path("seen.json").read_text())
    assert seen == {"a": [[], [], [], False], "b": [["a"], ["own", "code"], ["code"], True], "c": [["b"], [], [], True]}
    assert state == [["all"], False, False, False, False]


def test_no_other_module_imports_snakemake(repository):
    files = [*(repository / "docmt").rglob("*.py"), *(repository / "rules").iterdir(), repository / "Snakefile"]
    private = re.compile(r"^\s*(from|import) snakemake|\bworkflow\.\w", re.MULTILINE)
    assert [file.name for file in files if private.search(file.read_text("utf-8"))] == ["adapter.py"]


def test_the_slurm_profile_sends_every_rule_that_asks_for_a_gpu_to_the_gpu_partition(repository):
    rules = re.split(r"(?m)^(?:use rule \w+ as|rule) ", "".join(map(Path.read_text, repository.glob("rules/*"))))
    with_gpus = {re.match(r"\w+", rule)[0] for rule in rules if " gpu=" in rule}
    profile = (repository / "profiles/slurm/config.yaml").read_text()
    assert with_gpus == set(re.findall(r"(\w+): \{slurm_partition: my-gpu-partition\}", profile)) >= {"gpu_metric"}


def test_comet_is_fetched_as_the_run_starts_and_scores_on_a_gpu(new_project, repository):
    config = yaml.safe_load((repository / "tests/tiny.yaml").read_bytes()) | {"device": "cuda"}
    config |= {"scoring": {"metrics": ["comet", "ter"]}, "systems": {"han": {"schedule": {"select_by": "comet"}}}}
    rules = {job.wildcards.get("metric"): job.rule for job in in_order(read_jobs(config, ["all"]))}
    assert (rules["comet"], rules["ter"]) == ("gpu_metric", "added_metric")

    project = new_project()
    project.configure(config)
    jobs = dict(re.findall(r"^(?:local)?rule (\w+):\n((?: .*\n)+)", project.run("--dry-run"), re.MULTILINE))
    fetched = re.search(r"output: (\S+)", jobs["fetch_metric"])[1]
    assert "input:" not in jobs["fetch_metric"]
    assert fetched in jobs["train"] and fetched in jobs["gpu_metric"] and "gpu=1" in jobs["gpu_metric"]
    assert "fetched" not in jobs["added_metric"] and "gpu=" not in jobs["added_metric"]
