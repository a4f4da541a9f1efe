import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml


@dataclass
class Project:
    """A user's working folder."""

    folder: Path

    def configure(self, config, name="config.yaml"):
        (self.folder / name).write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
        return name

    def start(self, *arguments, **variables):
        """`docmt run` in a process of its own, since Snakemake keeps global state."""
        offline = {"HF_HUB_OFFLINE": "1", "no_proxy": "127.0.0.1", "CUDA_VISIBLE_DEVICES": ""}
        return subprocess.run(
            [sys.executable, "-m", "docmt", "run", *arguments, "--cores", "1"],
            cwd=self.folder,
            env={**os.environ, **offline, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )

    def run(self, *arguments, **variables):
        done = self.start(*arguments, **variables)
        assert done.returncode == 0, done.stdout[-5000:]
        return done.stdout

    def would_write(self, *arguments):
        """The outputs of a dry run's jobs; those of results/NAME/ without that part."""
        lines = re.findall(r"^ +output: (.*)$", self.run(*arguments, "--dry-run"), re.MULTILINE)
        return {re.sub(r"^results/[^/]+/", "", path) for line in lines for path in line.split(", ")}


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    return lambda: Project(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).resolve().parents[2]
