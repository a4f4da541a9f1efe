import os
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Tiny tensors gain nothing from threads, and lose much when the machine is busy.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Properties are seeded, and never fail for the time that they take.
settings.register_profile("docmt", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("docmt")


@pytest.fixture(scope="session")
def shared():
    """Real corpora, suites and reference scores. They belong to others, so they are not in the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "corpora").is_dir():
        pytest.skip("the folder of real data, ../shared, is absent")
    return folder


@pytest.fixture(scope="session")
def toy_task(tmp_path_factory):
    from tests.tiny_task import prepare_toy_task

    return prepare_toy_task(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="session")
def toy_pgc(toy_task, tmp_path_factory):
    """The folder of a briefly pre-trained PGC model."""
    from tests.tiny_task import pretraining_inputs, toy_run, train_toy

    return train_toy(toy_run(noise={}), pretraining_inputs(toy_task), tmp_path_factory.mktemp("pgc") / "model")


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory):
    """A family's name -> the folder of a tiny random checkpoint, and how transformers runs it."""
    from tests.tiny_checkpoints import write_checkpoint

    root = tmp_path_factory.mktemp("checkpoints")
    return cache(lambda family: (root / family, write_checkpoint(family, root / family)))


@pytest.fixture(scope="session")
def real_checkpoint():
    """A hub name -> its folder."""
    from docmt.checkpoints.hub import locate
    from docmt.errors import DocmtError

    def fetch(name):
        try:
            return locate(name, lambda folder: None)
        except DocmtError as error:
            pytest.skip(str(error))

    return fetch
