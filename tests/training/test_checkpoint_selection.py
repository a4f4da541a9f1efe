import json
from dataclasses import replace

import pytest
import torch

import docmt
from docmt.corpus.jsonl import write_documents
from docmt.models.folder import WEIGHTS, read_tensors
from docmt.training.checkpoint_selection import CheckpointSelector
from docmt.training.settings import ValidationSettings
from tests.tiny_task import toy_documents, toy_run, train_toy

SOURCES, TARGETS = toy_documents(4, 1)
DEV = [
    docmt.Document(str(n), source, [target]) for n, (source, target) in enumerate(zip(SOURCES, TARGETS, strict=True))
]


@pytest.fixture
def trained(toy_task, tmp_path):
    write_documents(tmp_path / "dev.jsonl", DEV)

    def train(name, judging=None, **schedule):
        inputs = replace(toy_task, judging=judging or ValidationSettings(dev=tmp_path / "dev.jsonl"))
        folder = train_toy(toy_run("transformer", **schedule), inputs, tmp_path / name)
        return folder, [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]

    return train


@pytest.mark.parametrize(("metric", "best"), [("chrf", max), ("ter", min)])
def test_the_kept_model_has_the_best_score_on_dev(trained, metric, best):
    folder, lines = trained("model", select_by=metric, average=1)
    translations = docmt.Translator.load(folder, "cpu").translate(SOURCES, beam=1)
    score = docmt.score(translations, DEV, "de", metrics=[metric]).loc[metric, "value"]
    assert len({line["dev_score"] for line in lines}) > 1
    assert score == pytest.approx(best(line["dev_score"] for line in lines))


def test_the_score_overrules_the_loss_and_the_loss_breaks_a_tie(trained, monkeypatch):
    by_loss, lines = trained("loss", average=1)
    assert lines[2]["dev_loss"] < lines[1]["dev_loss"] < lines[0]["dev_loss"]
    scores = iter([50, 50, 10, 20])  # the last is that of the average
    monkeypatch.setattr(CheckpointSelector, "measure", lambda *_: next(scores))
    folder, _ = trained("chosen", select_by="chrf")
    assert json.loads((folder / "run.json").read_text())["dev_loss"] == {"best": lines[1]["dev_loss"]}
    assert not torch.equal(*(read_tensors(one / WEIGHTS)["target_embedding.weight"] for one in (by_loss, folder)))


def test_a_suite_is_measured_without_disturbing_the_training(trained, tmp_path):
    item = {"source": ["take red"], "index": 0, "candidates": ["nimm rot", "halte rot rot rot"], "correct": 0}
    (tmp_path / "suite.jsonl").write_text(json.dumps(item))
    _, lines = trained("suite", ValidationSettings(suite=tmp_path / "suite.jsonl"), select_by="suite")
    assert lines[-1]["dev_score"] == 100
    assert [line["dev_loss"] for line in lines] == [line["dev_loss"] for line in trained("loss")[1]]
