"""The jobs that a config implies, and the fingerprints by which their stored results are known."""

import shutil
from pathlib import Path
from unittest.mock import patch

import pytest

from docmt.errors import DocmtError
from docmt.experiment.adapter import read_jobs
from docmt.experiment.config.baselines import all_baselines
from docmt.experiment.config.checks import load_config
from docmt.experiment.freshness.fingerprints import Freshness
from docmt.experiment.freshness.migration import migrate
from docmt.experiment.freshness.selections import Selections
from docmt.files import write_record
from docmt.reporting.collect import pairs
from docmt.settings import merged
from tests.in_process import run_in_process, stale_results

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


def job(place, **changes):
    [found] = read_jobs(merged(CONFIG, changes), [f"results/x/{place}"])
    return found


def fingerprint(job):
    return Freshness("results/x").stamp(job)["fingerprint"][:12]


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
    stored = {"settings": {"size": {"context_merge": "add"}}}  # as every run under the earlier `cpu` recorded it
    write_record(Path("results/x/models/t/transformer/seed1/run.json"), "run", stored)
    assert fingerprint(job(f"models/t/{system}/seed1", **changes)) == expected


def test_systems_with_and_without_a_backbone_share_a_task():
    changes = {"tasks": {"t": {"backbone": T5}}, "systems": {"han": None, "own": {"model": "han", "backbone": None}}}
    on, own = (job(f"models/t/{name}/seed1", **changes) for name in ("han", "own"))
    assert [need.path.split("/")[2] for need in on.needs] == ["backbones", *["ids"] * 4]
    assert not {need.path for need in on.needs} & {need.path for need in own.needs}
    assert on.settings["size"]["context_merge"] == "widen" and "width" not in on.settings["size"]
    assert on.settings["schedule"]["relative_rate"] and "relative_rate" not in own.settings["schedule"]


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
        ({"backbone": T5, "model": "bert"}, "cannot load another model"),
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


@pytest.mark.parametrize("replaced", [False, True])
def test_results_without_fingerprints_are_taken_over_only_for_the_text_that_made_them(replaced):
    made = ["results/x/shards/t/raw", "results/x/documents/t/dev.jsonl"]
    with patch.object(Selections, "_was_stored", return_value=True):  # as the first release, which left nothing out
        run_in_process(CONFIG, *made)
    shutil.rmtree("results/x/fingerprints")
    Path("results/x/selections.json").unlink()
    Path(made[0], "fingerprint.json").unlink()
    if replaced:
        Path("toy.de").write_text("Drei.\nVier.\n")
    migrate(config())
    assert Path(made[0], "fingerprint.json").is_file()
    assert len(stale_results(CONFIG, *made)) == (2 if replaced else 0)
