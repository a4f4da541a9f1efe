"""Accuracy on what a model writes, what caps a model, and ContraPro from its text files alone."""

import hashlib
import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
import torch

from docmt.checkpoints.backbones import open_model
from docmt.cli.main import main
from docmt.corpus.documents import Document
from docmt.corpus.jsonl import read_documents, write_documents
from docmt.evaluation.metrics.statistics import SCORE_COLUMNS
from docmt.evaluation.probe import score_suite, visible_part
from docmt.evaluation.probe_files import GAIN_COLUMNS, GAINS, ITEMS, read_items
from docmt.evaluation.suites.catalogue import locate_suite
from docmt.evaluation.suites.contrastive import ceiling, generated_right, judge
from docmt.evaluation.suites.readers import Item, load_suite
from docmt.models.base import Reach
from docmt.models.concat import Concat
from docmt.reporting.results import read_csv
from tests.tiny_task import WORDS, learning_run, toy_documents, train_toy


@pytest.mark.parametrize(
    ("translation", "right"),
    [
        ("Sie sagen, sie sei alt.", True),
        ("SIE ist, sagen sie, betagt", True),
        ("Sie sagen, er ist alt.", False),
        ("Sie sagen: alt.", False),
        ("", False),
    ],
)
def test_a_translation_is_judged_by_the_words_in_which_candidates_differ(translation, right):
    candidates = [f"Sie sagen, {pronoun} ist alt." for pronoun in ("er", "sie", "es")]
    assert generated_right(Item(["They say it is old."], 0, [], candidates, 1), translation) == right


def test_text_without_spaces_is_judged_by_characters():
    item = Item(["It sleeps."], 0, [], ["她在睡觉", "他在睡觉"], 0)
    assert generated_right(item, "她睡着了") and not generated_right(item, "他睡着了")


def test_a_probe_reports_generated_accuracy_and_the_tokens_that_gain(toy_task, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sources, targets = toy_documents(40, 7)
    write_documents(
        "dev.jsonl", [Document(str(n), s, [t]) for n, (s, t) in enumerate(zip(sources, targets, strict=True))]
    )
    write_documents("two.jsonl", [Document("cut", sources[0][:1], [targets[0][:1]]), *read_documents("dev.jsonl")])
    candidates = [f"halte {colour}" for colour in WORDS.values()]
    items = [
        {"source": s, "index": 1, "target_context": t[:1], "candidates": candidates, "correct": candidates.index(t[1])}
        for s, t in zip(sources, targets, strict=True)
    ]
    Path("suite.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
    found = {}
    for name in ("transformer", "concat"):
        model = train_toy(learning_run(name), toy_task, tmp_path / name)
        options = [
            *("--splits", "dev=dev.jsonl", "one=dev.jsonl", "two=two.jsonl"),
            "--suites=it=suite.jsonl",
            "--generated-items=40",
            f"--output={name}-probe",
        ]
        assert main(["probe", str(model), *options]) == 0
        scores = read_csv(Path(f"{name}-probe/scores.csv"), SCORE_COLUMNS).query("split == 'it'")
        tokens = json.loads(Path(f"{name}-probe/probes.json").read_text())["tokens"]
        found[name] = dict(zip(scores.metric, scores.value, strict=True)), {entry["token"] for entry in tokens}
        stored, outcomes = read_items(Path(f"{name}-probe", ITEMS))["it"]
        assert stored == load_suite("it", Path("suite.jsonl"), "en", "de").items
        assert 100 * sum(one.verdict == "right" for one in outcomes) / 40 == pytest.approx(found[name][0]["accuracy"])
    (alone, no_tokens), (windowed, tokens) = found.values()
    assert alone["generated"] <= alone["ceiling"] < 50 and not no_tokens
    assert windowed["generated"] == 100 and "ceiling" not in windowed and tokens >= set(WORDS.values())

    assert main(["probe", str(model), *options[:-2], "--gain-sentences=0", "--output=quick"]) == 0
    assert set(read_csv(Path("quick/scores.csv"), SCORE_COLUMNS).split) == {"it"}
    assert not json.loads(Path("quick/probes.json").read_text())["has_gains"]

    assert read_csv(Path("transformer-probe", GAINS), GAIN_COLUMNS).empty
    gains = read_csv(Path("concat-probe", GAINS), GAIN_COLUMNS)
    means = read_csv(Path("concat-probe/scores.csv"), SCORE_COLUMNS).set_index(["split", "metric"]).value
    pooled, by_place = gains.query("split != 'dev'"), gains.set_index(["split", "document", "sentence"]).gain
    assert pooled.gain.sum() / pooled.tokens.sum() == pytest.approx(means["test", "gain_alone"])
    assert gains.query("sentence == 1").gain.abs().max() < 1e-3 < gains.query("sentence == 2").gain.min()
    assert by_place["two"].drop("cut", level=0).to_dict() == pytest.approx(by_place["dev"].to_dict(), abs=1e-3)


def test_the_known_caps_of_a_model_that_reads_only_sources(shared):
    known = {
        "discevalmt-anaphora": ("discevalmt/anaphora.json", "fr", 50.5),
        "lex_cohesion": ("voita/lex_cohesion_test.json", "ru", 45.87),
    }
    for name, (file, language, cap) in known.items():
        suite = load_suite(name, shared / "suites" / file, "en", language)
        assert ceiling(suite, partial(visible_part, Reach(3, 3))) == pytest.approx(cap, abs=0.005)
        assert ceiling(suite, partial(visible_part, Reach(3, 0, 3))) > 95


def test_contrapro_is_downloaded_into_one_folder_and_read_without_its_json(shared, tmp_path):
    folders = {"data_root": tmp_path, "suites_root": None, "testbed": tmp_path, "cache": tmp_path}
    location = locate_suite("contrapro", "en", "de", **folders)
    location.path.parent.mkdir()
    for download, file in zip(location.downloads, location.files, strict=True):
        content = (shared / "suites/contrapro" / file.name).read_bytes()
        assert download.checksum == f"sha256:{hashlib.sha256(content).hexdigest()}" and "/c176756c" in download.url
        file.write_bytes(content)
    expected = load_suite("all", shared / "suites/contrapro/contrapro-all.jsonl", "en", "de").items
    assert load_suite("contrapro", location.path, "en", "de").items == [replace(item, type=None) for item in expected]


def test_untouched_t5_reads_a_window_on_discevalmt(shared, real_checkpoint):
    alone = open_model(str(real_checkpoint("google-t5/t5-small")), torch.device("cpu"), "en", "fr")
    model = Concat(replace(alone.model.blueprint, options=Concat.Options())).eval()
    model.load_state_dict(alone.model.state_dict())
    suite = load_suite("discevalmt-anaphora", shared / "suites/discevalmt/anaphora.json", "en", "fr")
    suite = replace(suite, items=suite.items[:48])
    found = [judge(suite, score_suite(each, suite))[0]["accuracy"] for each in (alone, replace(alone, model=model))]
    assert found[0] == 50 < found[1]
