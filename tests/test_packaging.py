import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from docmt import __version__
from docmt.cli.main import main
from docmt.cli.run import snakemake_arguments
from docmt.experiment.workflow_files import python_command, workflow_root

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
SNAKEFILE = ["--snakefile", str(ROOT / "Snakefile")]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    folder = tmp_path / "it's empty"
    folder.mkdir()
    monkeypatch.chdir(folder)


def test_the_version_is_the_same_everywhere():
    assert PROJECT["version"] == __version__


def test_every_dependency_is_pinned_to_an_allowed_version():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = {canonicalize_name(line.split("==")[0]): line.split("==")[1] for line in lines if "==" in line}
    for wanted in map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier


def test_the_conda_environment_has_a_tested_version_of_every_library_that_jobs_use():
    *conda, pip = yaml.safe_load((ROOT / "envs/docmt.yaml").read_text())["dependencies"]
    renamed = {"pytorch": "torch", "matplotlib-base": "matplotlib", "huggingface_hub": "huggingface-hub"}
    entries = (re.split(">=|==|=", entry) for entry in conda + pip["pip"] if entry != "pip")
    lowest = {renamed.get(name, name): version for name, version in entries}
    for needed in (Requirement(entry) for entry in PROJECT["dependencies"] if "snakemake" not in entry):
        assert needed.specifier and needed.specifier.contains(lowest[needed.name]), needed


@pytest.mark.parametrize("name", ["default", "slurm"])
def test_profiles_parse_and_rerun_half_written_outputs(name):
    from snakemake.cli import parse_args

    _, options = parse_args(snakemake_arguments(["--workflow-profile", name]))
    assert options.rerun_incomplete and not options.keep_incomplete
    assert (options.executor == "slurm") == (name == "slurm")


def test_jobs_need_no_path_and_ignore_the_users_python_files():
    Path("argparse.py").write_text("raise SystemExit('shadowed')")
    command = f"{python_command(use_conda=False)} -m docmt --version"
    assert __version__ in subprocess.check_output(command, shell=True, text=True, env={"PATH": ""})


def test_conda_jobs_reach_docmt_and_nothing_else():
    Path("bin").mkdir()
    Path("bin/python").write_text(f'#!/bin/sh\nls "$PYTHONPATH"\nexec "{sys.executable}" -S "$@"\n')
    Path("bin/python").chmod(0o755)  # -S leaves it no installed packages, so no docmt of its own
    assert python_command(use_conda=True) == python_command(use_conda=True)
    output = subprocess.check_output(
        f"{python_command(use_conda=True)} -m docmt --version",
        shell=True,
        text=True,
        env={"PATH": f"{Path('bin').absolute()}:{os.defpath}"},
    )
    assert output.splitlines() == ["docmt", f"docmt {__version__}"]


def test_run_uses_the_local_config_unless_another_is_named():
    assert snakemake_arguments(["tables", "-n"]) == [*SNAKEFILE, "tables", "-n"]
    Path("config.yaml").write_text("name: mine")
    Path("other.yaml").write_text("name: other")
    assert snakemake_arguments(["tables"]) == ["--configfile", "config.yaml", *SNAKEFILE, "tables"]
    assert snakemake_arguments(["--configfile=other.yaml"]) == [*SNAKEFILE, "--configfile", "other.yaml"]


@pytest.mark.parametrize(
    ("option", "name", "path", "file"),
    [
        ("--workflow-profile", "slurm", "profiles/slurm", "profiles/slurm/config.yaml"),
        ("--workflow-profile", "profiles/slurm", "profiles/slurm", "profiles/slurm/config.yaml"),
        ("--configfile", "./recipes/europarl.yaml", "recipes/europarl.yaml", "recipes/europarl.yaml"),
    ],
)
def test_run_prefers_the_users_files_to_the_packaged_ones(option, name, path, file):
    assert snakemake_arguments([option, name]) == [*SNAKEFILE, option, str(workflow_root() / path)]
    Path(file).parent.mkdir(parents=True)
    Path(file).write_text("cores: 1")
    assert snakemake_arguments([option, name]) == [*SNAKEFILE, option, path]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--workflow-profile", "slrum"], "Did you mean 'slurm'?"),
        (["--configfile", "recipes/europal.yaml"], "Did you mean 'recipes/europarl.yaml'?"),
        (["--configfile", "recipes/europarl.yaml", "tables"], "put it before --configfile"),
    ],
)
def test_run_refuses_what_it_cannot_find(arguments, advice, capsys):
    assert main(["run", *arguments]) == 1
    assert advice in capsys.readouterr().err


def test_init_never_overwrites(capsys):
    Path("config.yaml").write_text("mine")
    assert main(["init"]) == 1
    assert Path("config.yaml").read_text() == "mine"
    assert main(["init", "new folder/a.yaml"]) == 0
    assert "--configfile 'new folder/a.yaml'" in capsys.readouterr().out


@pytest.mark.parametrize("with_optional_settings", [False, True])
def test_the_initial_config_runs_once_its_corpora_exist(with_optional_settings):
    assert main(["init"]) == 0
    config = Path("config.yaml")
    if with_optional_settings:
        config.write_text(re.sub(r"(?m)^( *)# ( *[a-z-]+:)", r"\1\2", config.read_text()))
    Path("data").mkdir()
    for name in re.findall(r"\w+\.(?:en|de)\b", config.read_text()):
        Path("data", name).write_text("A sentence.\n")
    run = subprocess.run([sys.executable, "-m", "docmt", "run", "--dry-run"], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "results/my-experiment/models/en-de/pgc4nmt+pgc/seed1" in run.stdout + run.stderr
