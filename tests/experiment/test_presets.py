from pathlib import Path

import pytest

from docmt.experiment.config.checks import load_config
from docmt.experiment.freshness.presets import MARKER
from tests.in_process import run_in_process, stale_results

CONFIG = {
    "name": "x",
    "preset": "cpu",
    "corpora": {"toy": {"source": "toy.en", "target": "toy.de"}, "english": {"source": "toy.en"}},
    "tasks": {"t": {"source": "en", "target": "de", "train": "toy", "dev": "toy", "test": "toy", "keep_overlap": True}},
    "languages": {"en": {"monolingual": "english"}},
    "sizes": {"default": {"width": 8, "heads": 2, "ffn": 8}},
    "schedules": {"default": {"updates": 1}},
    "systems": {
        "base": {"model": "transformer"},
        "pgc4nmt": {},
        "tuned": {"model": "pgc4nmt", "start_from": "base"},
        "again": {"model": "pgc4nmt", "start_from": "tuned"},
        "han": {"start_from": "transformer+pgc"},
        "longer": {"model": "pgc4nmt", "start_from": "pgc4nmt"},
    },
}


def test_context_enters_through_the_gate_unless_a_sentence_model_is_there_to_spoil():
    config = load_config(CONFIG)
    for one in (config, load_config(config.resolved())):
        merges = {name: one.system(name).run.size.context_merge for name in one.systems}
        assert merges == {"base": "gate", "pgc4nmt": "gate", "longer": "gate"} | dict.fromkeys(
            ("tuned", "again", "han"), "add"
        )
    assert config.system("pgc4nmt").run.size == load_config(CONFIG | {"preset": "laptop"}).system("pgc4nmt").run.size


@pytest.mark.parametrize("begun_with", ["cpu", "cpu-add"])
def test_a_results_folder_stays_current_under_the_preset_that_it_was_begun_with(begun_with, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("toy.en").write_text("One.\nTwo.\n")
    Path("toy.de").write_text("Eins.\nZwei.\n")
    model = "results/x/models/t/tuned/seed1"
    run_in_process(CONFIG | {"preset": begun_with}, model)
    if begun_with == "cpu-add":
        assert stale_results(CONFIG, model)  # the user has changed the preset
        Path("results/x", MARKER).unlink()  # an earlier release has made the folder
        run_in_process(CONFIG | {"preset": "laptop"}, "results/x/shards/t/raw")
    assert not stale_results(CONFIG, model)
