"""The jobs that a config implies, and the fingerprints by which their stored results are known."""

import json
from pathlib import Path

import pytest

from docmt.cli.main import main
from docmt.errors import DocmtError
from docmt.experiment.adoption import adopt
from docmt.experiment.config.baselines import all_baselines
from docmt.experiment.config.checks import load_config
from docmt.experiment.jobs.data import DataJobs
from docmt.experiment.jobs.models import ModelJobs
from docmt.experiment.ledger import Ledger, with_needs
from docmt.experiment.stamps import write_stamp
from docmt.reporting.collect import pairs
from docmt.settings import merged

T5 = "google-t5/t5-small"
CONFIG = {
    "name": "x",
    "preset": "cpu",
    "corpora": {"toy": {"source": "toy.en", "target": "toy.de"}},
    "tasks": {"t": {"source": "en", "target": "de", "train": "toy", "dev": "toy", "test": "toy"}},
}


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("toy.en").write_text("One.\nTwo.\n")
    Path("toy.de").write_text("Eins.\nZwei.\n")


def config(**changes):
    return load_config(merged(CONFIG, changes))


def jobs(**changes):
    return ModelJobs(DataJobs(config(**changes)))


def fingerprint(job):
    return Ledger("results/x").stamp(job)["fingerprint"][:12]


@pytest.mark.parametrize(
    ("changes", "system", "expected"),
    [
        ({"preset": "paper"}, "han+pgc", "ff3dea8d80b7"),
        ({"preset": "laptop"}, "concat", "807fd1e56a51"),
        ({"preset": "cpu"}, "mcn+pgc", "84c8e9c94333"),
        ({"preset": "gpu"}, "doct", "7471e5c1cba1"),
        ({"tasks": {"t": {"backbone": T5}}}, "san+pgc", "adb2f90ec86e"),
        ({"tasks": {"t": {"bert": "google-bert/bert-base-cased"}}}, "bert-doc", "7ee4096f2cbe"),
    ],
)
def test_fingerprints_stay_what_users_have_stored(changes, system, expected):
    """If this fails, an upgrade would train every model again."""
    assert fingerprint(jobs(**changes).train("t", system, "1")) == expected


def test_systems_with_and_without_a_backbone_share_a_task():
    found = jobs(tasks={"t": {"backbone": T5}}, systems={"han": None, "own": {"model": "han", "backbone": None}})
    on, own = (found.train("t", name, "1") for name in ("han", "own"))
    assert [path.split("/")[2] for path in (need.path for need in on.needs)] == ["backbones", *["ids"] * 4]
    assert not {need.path for need in on.needs} & {need.path for need in own.needs}
    assert on.settings["size"]["context_merge"] == "widen" and "width" not in on.settings["size"]
    assert on.settings["schedule"]["relative_rate"] and "relative_rate" not in own.settings["schedule"]
    assert found.evaluate("t", "han", "1").needs[1] is found.evaluate("t", "own", "1").needs[1]


def test_a_resolved_config_with_a_backbone_gives_the_same_runs():
    first = config(systems={"han+pgc": {"backbone": T5}, "doct": None}, schedules={"default": {"updates": 7}})
    again = load_config(first.resolved())
    assert [first.system(name, "t") for name in first.systems] == [again.system(name, "t") for name in first.systems]
    assert first.system("han+pgc", "t").run.schedule.updates == 7


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ({"backbone": T5, "size": {"width": 64}}, "the backbone sets width"),
        ({"backbone": T5, "start_from": "transformer"}, "must be that of transformer"),
        ({"backbone": T5, "model": "bert"}, "has its own encoder"),
        ({"schedule": {"updates": 0}}, "random weights"),
        ({"decoding": {"context": 1}}, "for sentence models"),
        ({"decoding": {"bean": 1}}, "Did you mean 'beam'"),
        ({"baseline": "transfomer"}, "Did you mean 'transformer'"),
    ],
)
def test_a_system_that_cannot_work_is_refused(system, message):
    with pytest.raises(DocmtError, match=message):
        config(systems={"transformer": None, "han": system})


def test_exact_text_cannot_be_lower_cased():
    with pytest.raises(DocmtError, match="set `text: moses`"):
        config(tasks={"t": {"casing": "lowercase"}})


def test_baselines_follow_from_what_the_systems_are():
    systems = {
        "bert-like": {"model": "han"},
        "bert-like+pgc": None,
        "raw": {"model": "transformer", "backbone": T5, "schedule": {"updates": 0}},
        "tuned": {"model": "transformer", "backbone": T5},
        "plain": {"model": "transformer"},
        "windows": {"model": "concat", "backbone": T5},
        "chosen": {"model": "doct", "baseline": "windows"},
    }
    found = all_baselines(config(systems=systems))["t"]
    expected = {
        "bert-like": "plain",
        "bert-like+pgc": "bert-like",
        "windows": "tuned",
        "raw": "tuned",
        "chosen": "windows",
    }
    assert {name: found[name] for name in expected} == expected
    assert {("plain", "bert-like+pgc"), ("tuned", "windows")} <= set(pairs(systems, baseline=found.get))


def test_scores_follow_a_model_that_was_trained_again():
    found = jobs()
    scores, model = found.evaluate("t", "han", "1"), found.train("t", "han", "1")
    for job in with_needs([scores]):
        Path(job.path).mkdir(parents=True)
        write_stamp("results/x", job.path, Ledger("results/x").stamp(job))
    assert Ledger("results/x").is_current(scores)
    write_stamp("results/x", model.path, Ledger("results/x").stamp(model))
    assert Ledger("results/x").is_current(model) and not Ledger("results/x").is_current(scores)


@pytest.mark.parametrize("replaced", [False, True])
def test_results_without_fingerprints_are_taken_over_only_for_the_text_that_made_them(replaced):
    data = jobs().data
    made = [data.shard("t"), data.documents("t", "dev")]
    assert [main(job.command) for job in made] == [0, 0]
    if replaced:
        Path("toy.de").write_text("Drei.\nVier.\n")
    adopt(data.config)
    assert json.loads(Path(made[0].path, "fingerprint.json").read_text())["fingerprint"]
    assert [Ledger("results/x").is_current(job) for job in made] == [not replaced] * 2
