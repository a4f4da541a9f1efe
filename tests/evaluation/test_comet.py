import json
import os

import pytest
import torch

import docmt
from docmt.cli.main import main
from docmt.evaluation.metrics.comet import Comet
from tests.tiny_comet import write_comet

SOURCE = ["take the lamp.", "it is red.", "keep it.", "no."]
REFERENCE = ["nimm die lampe.", "sie ist rot.", "halte sie.", "nein."]
OUTPUT = ["nimm das licht.", "es ist rot.", "", "nein."]
OTHER_DESIGN = {"layer_transformation": "softmax", "layer_norm": True, "final_activation": "Sigmoid"}


def scores(folder, context, source=SOURCE, references=(REFERENCE,)):
    metric = Comet(Comet.Options(model=str(folder), context=context), "de")
    return metric.score_all([docmt.Document("1", source, list(references))], [OUTPUT])[0]


@pytest.mark.parametrize(
    ("design", "context", "expected"),
    [
        ({}, 0, [-95.8793, -94.9841, -97.3319, -87.2654]),
        ({}, 2, [-95.8793, -90.9871, -74.9714, -90.426]),
        (OTHER_DESIGN, 0, [26.7457, 26.5712, 26.4743, 28.4383]),
        (OTHER_DESIGN, 2, [26.7457, 27.9848, 30.7012, 28.7191]),
    ],
)
def test_scores_are_those_that_unbabel_comet_2_2_7_gave_for_this_checkpoint(tmp_path, design, context, expected):
    assert scores(write_comet(tmp_path, **design), context) == pytest.approx(expected, abs=1e-3)


def test_references_are_averaged_where_they_have_the_sentence(tmp_path):
    second = ["hol die lampe.", "", "", ""]
    first, other = (
        scores(write_comet(tmp_path / name), 0, references=[one]) for name, one in [("a", REFERENCE), ("b", second)]
    )
    both = scores(tmp_path / "a", 0, references=[REFERENCE, second])
    assert both == pytest.approx([(first[0] + other[0]) / 2, *first[1:]], abs=1e-3)


def test_what_is_too_long_loses_its_oldest_context(tmp_path):
    write_comet(tmp_path)
    early, late, own = (scores(tmp_path, 1, [f"{a}{'x' * 90}{b}", c, "", ""])[1] for a, b, c in ("aaa", "baa", "aab"))
    assert early == pytest.approx(late, abs=1e-3) and early != pytest.approx(own, abs=1e-2)


def test_fetching_finds_every_file_without_reading_the_weights(tmp_path):
    weights = write_comet(tmp_path) / "checkpoints/model.ckpt"
    weights.write_bytes(b"not read")
    Comet.fetch(Comet.Options(model=str(tmp_path)))
    weights.unlink()
    with pytest.raises(docmt.DocmtError, match=r"model\.ckpt"):
        Comet.fetch(Comet.Options(model=str(tmp_path)))


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"state_dict": Payload()}, write_comet(tmp_path) / "checkpoints/model.ckpt")
    with pytest.raises(docmt.DocmtError, match="would run code"):
        scores(tmp_path, 0)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"class_identifier": "xcomet_metric"}, "cannot run: class_identifier"),
        ({"hidden_sizes": [5]}, "estimator.ff.0"),
    ],
)
def test_another_kind_of_checkpoint_is_refused(tmp_path, design, message):
    with pytest.raises(docmt.DocmtError, match=message):
        scores(write_comet(tmp_path, **design), 0)


def test_the_command_needs_the_source_and_signs_the_score(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_comet(tmp_path / "tiny")
    for name, lines in {"src": SOURCE, "ref": REFERENCE, "hyp": OUTPUT}.items():
        (tmp_path / name).write_text("\n".join(lines))
    command = ["score", "--hyp=hyp", "--ref=ref", "--target-language=de", "--json", "--device=cpu"]
    command += ["--settings={metrics: {doc-comet: {options: {model: tiny}}}}"]
    assert main(command) == 1 and "--src FILE" in capsys.readouterr().err
    assert main([*command, "--src=src"]) == 0
    found = json.loads(capsys.readouterr().out)["doc-comet"]
    assert found["value"] == pytest.approx(-88.066, abs=1e-3)
    assert found["signature"].startswith("nrefs:1|model:tiny|weights:") and "|context:2|" in found["signature"]
