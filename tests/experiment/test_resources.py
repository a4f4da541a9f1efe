"""What jobs ask a cluster for. scripts/slurm-test.sh checks that it reaches SLURM."""

import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docmt import DocmtError
from docmt.experiment.config.checks import load_config, missing_inputs
from docmt.experiment.jobs.resources import LONGEST, SHORTEST, Requests, minutes

CONFIG = {
    "name": "x",
    "corpora": {"toy": {"source": "toy.en", "target": "toy.de"}},
    "tasks": {"t": {"source": "en", "target": "de", "train": "toy", "dev": "toy", "test": "toy"}},
}


class Wildcards(SimpleNamespace):
    def get(self, name):
        return getattr(self, name, None)


RUN = Wildcards(task="t", system="transformer", seed="1")


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language in ("en", "de"):
        write(f"toy.{language}", 3_000_000)


def write(path, size):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("wb") as file:
        file.truncate(size)


def requests(on_cluster=True, **changes):
    return Requests(load_config(CONFIG | changes), lambda: on_cluster)


@pytest.mark.parametrize(
    ("on_cluster", "changes", "gpus", "cpus"),
    [
        (True, {}, 2, 8),
        (True, {"threads": 6}, 2, 12),
        (True, {"device": "cpu"}, 0, 2),
        (False, {}, 0, 2),
        (False, {"device": "cuda"}, 2, 2),
    ],
)
def test_a_gpu_on_a_cluster_comes_with_cpus_to_feed_it(on_cluster, changes, gpus, cpus):
    asked = requests(on_cluster, **changes)
    assert (asked.gpus(2)(RUN), asked.threads(2)(RUN)) == (gpus, cpus)


@pytest.mark.parametrize(
    ("schedule", "changes", "expected"),
    [
        ({}, {}, 100),
        ({"updates": 12_000}, {}, 200),
        ({"batch_tokens": 20_000}, {}, 200),
        ({"batch_tokens": 100}, {}, 20),
        ({}, {"gpus": 2}, 50),
        ({}, {"sizes": {"default": {"width": 1024, "ffn": 4096}}}, 400),
        ({}, {"systems": {"transformer": {"backbone": "google-t5/t5-small"}}}, 400),
        ({"updates": 60}, {"device": "cpu", "threads": 4}, 50),
    ],
)
def test_a_trainings_time_follows_its_size(schedule, changes, expected):
    schedules = {"default": {"updates": 6000, "batch_tokens": 10_000} | schedule}
    assert requests(schedules=schedules, **changes).training_minutes(RUN, 1) == SHORTEST + expected


def test_the_papers_pretraining_asks_for_a_day_and_a_short_one_for_less():
    pgc = SimpleNamespace(language="en", variant="pgc")
    assert requests().pretraining_minutes(pgc, 1) == LONGEST
    assert requests(preset="laptop").pretraining_minutes(pgc, 1) == SHORTEST + 10


@pytest.mark.parametrize(("beam", "expected"), [(5, 20), (10, 40)])
def test_a_searchs_time_follows_its_test_sets_once_they_exist(beam, expected):
    class Inputs(list):
        model = "model"

    time, inputs = requests(decoding={"beam": beam}).search_minutes, Inputs(["model", "dev", "test"])
    assert time(RUN, inputs, 1) == SHORTEST
    write("model/weights.safetensors", 10**7)
    for split in ("dev", "test"):
        write(split, 1_200_000)
    assert time(RUN, inputs, 1) == SHORTEST + expected


def test_preparations_time_follows_its_text():
    write("shards/0/text", 9_000_000)
    assert requests().text_minutes(60)({}, ["shards", "absent"], 1) == SHORTEST + 3
    assert requests().text_minutes(16)({}, ["shards"], 1) == 16
    assert requests().text_minutes(60)({}, ["toy.en", "toy.de"], 1) == SHORTEST + 2


@given(st.floats(0, 1e9, allow_subnormal=False), st.integers(1, 100))
def test_each_attempt_asks_for_twice_the_time_up_to_a_day(seconds, attempt):
    assert SHORTEST <= minutes(seconds, attempt) <= LONGEST
    assert minutes(seconds, attempt + 1) == min(LONGEST, 2 * minutes(seconds, attempt))


@pytest.mark.parametrize(
    ("decoding", "expected"),
    [({}, (1, "cuda")), ({"precision": "int8"}, (0, "cpu")), ({"engine": "ctranslate2"}, (0, "cpu"))],
)
def test_a_search_that_needs_a_cpu_gets_one(decoding, expected):
    asked = requests(device="cuda", systems=["transformer"], decoding=decoding)
    assert (asked.search_gpus(RUN), asked.search_device(RUN)) == expected


def test_an_engine_that_cannot_run_is_refused_before_training(monkeypatch):
    config = CONFIG | {"systems": ["transformer"], "decoding": {"engine": "ctranslate2"}}
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    assert any("pip install ctranslate2" in problem for problem in missing_inputs(load_config(config)))
    with pytest.raises(DocmtError, match="fp32 or int8"):
        load_config(config | {"decoding": {"engine": "ctranslate2", "precision": "bf16"}})
