"""What a released docmt stored still opens, and gives what it gave. record.py made the archives."""

import json
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import yaml

from docmt import DocmtError, Translator
from docmt.cli.main import main
from docmt.models.folder import WEIGHTS, read_tensors
from docmt.settings import merged

RESULTS = Path("results/old")
RUN = "en-de/han/seed1"


@pytest.fixture(scope="module", params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name[:7])
def unpacked(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(autouse=True)
def expected(unpacked, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(unpacked, tmp_path / "project"))
    return json.loads(Path("expected.json").read_text())


def test_models_translate_and_score_as_they_did(expected):
    assert len(expected["systems"]) == len(list(RESULTS.glob("models/*/*/seed1"))) > 5
    for name, then in expected["systems"].items():
        translator = Translator.load(RESULTS / f"models/en-de/{name}/seed1", "cpu", "lookback.Lookback")
        found = translator.translate(expected["documents"], beam=2, as_given=True)
        # A full stop that the vocabulary lacks is no longer carried over with a space before it.
        assert found == [[line.replace(" .", ".") for line in document] for document in then["translations"]], name
        scores = translator.score(expected["documents"], then["translations"])
        np.testing.assert_allclose(np.concatenate(scores), np.concatenate(then["scores"]), rtol=1e-5, err_msg=name)


def test_an_interrupted_run_ends_where_it_would_have(expected, caplog):
    assert main([*expected["resume"], "--output=interrupted"]) == 0
    assert "Resuming at update 3" in caplog.text
    found, then = (read_tensors(Path(folder, WEIGHTS)) for folder in ("interrupted", "uninterrupted"))
    for name in (name for name in then if "key.bias" not in name):  # whose gradient is rounding alone
        torch.testing.assert_close(found[name], then[name], atol=1e-3, rtol=0)


def test_the_plug_in_model_trains_on_the_prepared_corpus_as_it_did(expected):
    then = json.loads((RESULTS / "models/en-de/lookback/seed1/run.json").read_text())
    data = [flag for flag in expected["resume"] if flag.startswith(("--ids", "--source", "--target", "--device"))]
    start = f"--start-from={RESULTS}/models/en-de/transformer/seed1"
    assert main(["train", f"--settings={json.dumps(then['settings'])}", *data, start, "--output=again"]) == 0
    assert json.loads(Path("again/run.json").read_text())["dev_loss"] == pytest.approx(then["dev_loss"], abs=1e-3)


def test_the_manual_still_shows_a_plug_in_model_that_loads_those_weights(expected):
    manual = (Path(__file__).parents[2] / "docs/adding-a-model.md").read_text(encoding="utf-8")
    Path("manual.py").write_text(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    translator = Translator.load(RESULTS / "models/en-de/lookback/seed1", "cpu", "manual.Lookback")
    assert (
        translator.translate(expected["documents"], beam=2, as_given=True)
        == expected["systems"]["lookback"]["translations"]
    )


def test_translations_get_the_scores_that_they_got():
    references = [f"{split}={RESULTS}/documents/en-de/{split}.jsonl" for split in ("dev", "test")]
    arguments = [f"--translations={RESULTS}/translations/{RUN}", f"--text-model={RESULTS}/text/target/en-de"]
    assert main(["evaluate", *arguments, "--output=again", "--splits", *references]) == 0
    found, then = (pd.read_csv(folder / "scores.csv") for folder in (Path("again"), RESULTS / "scores" / RUN))
    pd.testing.assert_frame_equal(found.drop(columns="signature"), then.drop(columns="signature"))


def test_stored_scores_give_the_same_tables_and_a_report(expected):
    then = {name: pd.read_csv(RESULTS / name) for name in ("scores.csv", "comparisons.csv")}
    runs = [f"en-de/{name}/seed1" for name in yaml.safe_load(Path("config.yaml").read_text())["systems"]]
    resamples = f"--resamples={then['comparisons.csv']['resamples'][0]}"
    assert main(["collect", str(RESULTS), "--runs", *runs, "--pretrained", "en/pgc", resamples]) == 0
    for name, frame in then.items():
        assert len(frame.merge(pd.read_csv(RESULTS / name))) == len(frame) > 0
    assert main(["report", str(RESULTS)]) == 0


def test_weights_whose_end_is_zeroed_are_refused_even_without_a_checksum():
    path = RESULTS / "models" / RUN / WEIGHTS
    path.write_bytes(path.read_bytes()[:-64] + bytes(64))
    with pytest.raises(DocmtError, match=r"weights\.safetensors: damaged"):
        Translator.load(path.parent)


def would_run():
    """The results that a run would make, but for the tables and those that a later release has corrected."""
    command = [sys.executable, "-m", "docmt", "run", "--dry-run"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout
    outputs = re.findall(rf"^ +output: {RESULTS}/(\w+/\S+)$", done.stdout, re.MULTILINE)
    return {path for path in outputs if not re.search("/(copy|other)/", path)}  # importing paired tables wrongly


def results_of(system):
    found = {str(path.relative_to(RESULTS)) for path in RESULTS.glob(f"**/en-de/{system}/seed1")}
    assert len(found) >= 4  # its model, translations, probes and scores
    return found


def test_the_workflow_makes_nothing_again_but_for_changed_settings_or_code():
    config = yaml.safe_load(Path("config.yaml").read_text())
    config["decoding"]["overlap"] = 0  # the default of these releases
    changed = merged(config, {"systems": {"han": {"schedule": {"updates": 21}}}})
    Path("config.yaml").write_text(yaml.safe_dump(changed, sort_keys=False))
    assert would_run() == results_of("han")
    Path("config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    shutil.rmtree(".snakemake")
    Path("lookback.py").write_text(Path("lookback.py").read_text() + "# edited\n")
    assert would_run() == results_of("lookback")
