"""An experiment with a test set, a suite and outside systems, and no training data."""

import json
from pathlib import Path

import pandas as pd
import pytest

import docmt
from docmt.experiment.config.checks import load_config
from tests.chat_server import asked_sentence, chat_server
from tests.in_process import run_in_process, stale_results

KEY = "sk-test-0123456789"
NOUNS = {"I see a door.": ("Ich sehe eine Tür.", "Sie"), "I see a window.": ("Ich sehe ein Fenster.", "Es")}
CANDIDATES = ["Sie ist zu.", "Es ist zu."]
CONFIG = {
    "name": "only",
    "corpora": {"set": {"source": "test.en", "target": "test.de"}},
    "tasks": {"en-de": {"source": "en", "target": "de", "test": "set", "suites": "it.jsonl"}},
}


def answer(body):
    if (sentence := asked_sentence(body)) in NOUNS:
        return NOUNS[sentence][0]
    return CANDIDATES["Tür" not in str(body["messages"])]


def test_outside_systems_get_the_tables_and_the_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in {"XDG_CACHE_HOME": tmp_path / "cache", "DOCMT_API_KEY": KEY, "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, str(value))
    Path("test.en").write_text("\n\n".join(f"{source}\nIt is shut." for source in NOUNS))
    Path("test.de").write_text("\n\n".join(f"{noun}\n{pronoun} ist zu." for noun, pronoun in NOUNS.values()))
    Path("joined.de").write_text("\n".join(f"{noun} {pronoun} ist zu." for noun, pronoun in NOUNS.values()))
    Path("prompt.j2").write_text("English: {{ sentence }}\nGerman:")
    items = [
        {
            "source": [source, "It is shut."],
            "index": 1,
            "target_context": [noun],
            "candidates": CANDIDATES,
            "correct": n,
        }
        for n, (source, (noun, _)) in enumerate(NOUNS.items())
    ]
    Path("it.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
    with chat_server(answer) as server:
        served = {"model": "mock", "endpoint": server.url, "prompt": "prompt.j2"}
        systems = {
            "alone": {"translator": served},
            "llm": {"translator": served, "decoding": {"context": 1}},
            "tool": {"translations": {"test": "joined.de", "it": "joined.de"}},
            "copy": None,
        }
        config = CONFIG | {"systems": systems}
        run_in_process(config, "tables")

    scores = docmt.load_scores("results/only").set_index(["metric", "system"]).sort_index()
    assert scores.value["own_context"].to_dict() == {"alone": 50, "llm": 100, "tool": 100, "copy": 0}
    assert scores.value["generated"].to_dict() == {"alone": 50, "llm": 100}
    assert scores.value["chrf", "tool"] == 100 and "resegmented" in scores.signature["chrf", "tool"]
    tests = pd.read_csv("results/only/comparisons.csv").query("metric == 'own_context'")
    assert dict(zip(tests.system, tests.difference, strict=True)) == {"llm": 50, "tool": 50, "copy": -50}
    summary = Path("results/only/summary.md").read_text()
    assert "0.0–100.0" in summary and "Paper BLEU (en-de test: tool)" in summary
    assert Path("results/only/report.html").exists() and Path("results/only/tables/context.tex").exists()
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]
    load_config(docmt.settings.read_yaml(Path("results/only/resolved-config.yaml")))

    served["parallel"] = 2
    assert not stale_results(config)
    Path("prompt.j2").write_text("{{ sentence }}")
    assert {place.split("/")[2] for place in stale_results(config)} == {"alone", "llm"}


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        ({"transformer": None}, "needs `train`"),
        ({"llm": {"translator": "some/model", "seeds": [1, 2]}}, "`seeds` does not apply"),
        ({"llm": {"translator": {"model": "m", "parallel": 2}}}, "needs an `endpoint`"),
        ({"tool": {"translations": {"test": "a", "ti": "b"}}}, "has no set 'ti'"),
    ],
)
def test_a_mistake_is_refused_before_any_job(systems, message):
    with pytest.raises(docmt.DocmtError, match=message):
        load_config(CONFIG | {"systems": systems})
