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


@pytest.mark.parametrize("preset", ["cpu", "gpu"])
def test_context_enters_through_the_gate_unless_a_sentence_model_is_there_to_spoil(preset):
    config = load_config(CONFIG | {"preset": preset})
    for one in (config, load_config(config.resolved())):
        merges = {name: one.system(name).run.size.context_merge for name in one.systems}
        assert merges == {"base": "gate", "pgc4nmt": "gate", "longer": "gate"} | dict.fromkeys(
            ("tuned", "again", "han"), "add"
        )


def test_from_nothing_cpu_has_the_model_of_laptop():
    cpu, laptop = (load_config(CONFIG | {"preset": name}).system("pgc4nmt").run.size for name in ("cpu", "laptop"))
    assert cpu == laptop


@pytest.mark.parametrize("begun_with", ["cpu", "cpu-add", "gpu-add"])
def test_a_results_folder_stays_current_under_the_preset_that_it_was_begun_with(
    begun_with, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    Path("toy.en").write_text("One.\nTwo.\n")
    Path("toy.de").write_text("Eins.\nZwei.\n")
    model, config = "results/x/models/t/tuned/seed1", CONFIG | {"preset": begun_with.removesuffix("-add")}
    run_in_process(config | {"preset": begun_with}, model)
    is_earlier = begun_with != config["preset"]
    if is_earlier:
        assert stale_results(config, model)  # the user has changed the preset
        Path("results/x", MARKER).unlink()  # an earlier release has made the folder
        run_in_process(config | {"preset": "laptop"}, "results/x/shards/t/raw")
    assert not stale_results(config, model)
    assert (f"now called `preset: {begun_with}`" in capsys.readouterr().err) == is_earlier
