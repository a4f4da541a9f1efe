"""Other tools' output, added metrics, `select_by` and sweeps in one experiment, whose jobs run in this process."""

import copy
import json
import re
import shutil
import subprocess
import sys
from functools import reduce
from pathlib import Path

import pandas as pd
import pytest
import yaml

import docmt
from docmt.cli.main import main
from docmt.experiment.config.baselines import all_baselines
from docmt.experiment.config.checks import check_runs, load_config
from docmt.experiment.jobs.runs import runs_for
from docmt.reporting.results import Results
from docmt.reporting.tables.views import summary
from docmt.settings import merged
from tests.in_process import run_in_process, stale_results
from tests.tiny_task import WORDS

MANUAL = Path(__file__).parents[2] / "docs/evaluation.md"
SOURCE = [[f"Take the {colour} one, please.", "Keep it for now."] for colour in WORDS] * 3
TARGET = [[f"Nehmen Sie bitte das in {colour}.", "Behalten Sie es für jetzt."] for colour in WORDS.values()] * 3
ITEM = {"source": ["Keep it."], "index": 0, "candidates": ["Behalten Sie es.", "Behalten Sie ihn."], "correct": 0}
CONFIG = {
    "name": "x",
    "preset": "laptop",
    "device": "cpu",
    "corpora": {name: {"source": "toy.en", "target": "toy.de"} for name in ("train", "dev", "test")},
    "tasks": {
        "t": {"source": "en", "target": "de", "train": "train", "dev": "dev", "test": "test", "keep_overlap": True}
    },
    "sizes": {"default": {"width": 16, "heads": 2, "ffn": 16, "encoder_layers": 1, "decoder_layers": 1}},
    "schedules": {"default": {"updates": 2, "batch_tokens": 64, "average": 1}},
    "decoding": {"beam": 1},
    "gain_sentences": 2,
    "scoring": {"metrics": {"ter": None, "formal": {"metric": "address.Formality"}}, "resamples": 300},
}
PAPER = {
    "tasks": {"t": {"suites": ["it.jsonl"]}},
    "systems": {
        "transformer": {"sweep": {"schedule.updates": [1, 12]}, "schedule": {"select_by": "ter"}},
        "searched": {"model": "transformer", "sweep": {"decoding.beam": [1, 2]}, "schedule": {"select_by": "it"}},
        "copy": {"baseline": "human"},
        "human": {"translations": {"test": "toy.de"}},
    },
}


def content(*changes):
    return reduce(merged, changes, copy.deepcopy(CONFIG))


def config(*changes):
    return load_config(content(*changes))


def would_write(*changes):
    return stale_results(content(*changes))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name, documents in {"toy.en": SOURCE, "toy.de": TARGET}.items():
            Path(name).write_text("\n\n".join(map("\n".join, documents)) + "\n", encoding="utf-8")
        Path("address.py").write_text(re.search(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1])
        Path("it.jsonl").write_text(json.dumps(ITEM))
        run_in_process(content(PAPER))
    yield folder
    del sys.modules["address"]


@pytest.fixture(autouse=True)
def results(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "project"))
    return Results(Path("results/x"))


def cells(results):
    table = summary(results, "t")
    return {row[0].text: dict(zip(table.headings, row, strict=True)) for row in table.rows}


def test_the_references_score_100_and_a_copy_gives_the_floor(results):
    scores = docmt.load_scores("results/x").query("split == 'test'").set_index(["system", "metric"])["value"]
    assert [scores["human", metric] for metric in ("bleu", "sacrebleu", "chrf", "dbleu", "ter")] == [100] * 4 + [0]
    assert scores["copy", "chrf"] == pytest.approx(
        docmt.score(SOURCE, docmt.read_corpus("toy.en", "toy.de"), "de").loc["chrf", "value"], abs=1e-3
    )
    assert "human" in Path("results/x/report.html").read_text("utf-8") and results.given == {"copy", "human"}


def test_tokenised_references_score_100_too():
    Path("tok.de").write_text(Path("toy.de").read_text("utf-8").replace(".", " ."), encoding="utf-8")
    system = {"human": {"translations": {"test": {"file": "tok.de", "tokenized": True}}}}
    shutil.rmtree("results/x/scores")
    corpora = {"test": {"target": "tok.de", "tokenized": True}}
    run_in_process(content({"systems": system, "corpora": corpora}), "results/x/scores.csv")
    assert set(docmt.load_scores("results/x").query("metric in ['bleu', 'sacrebleu']")["value"]) == {100}


def test_the_manuals_metric_has_a_column_a_signature_and_a_test(results):
    table = cells(results)
    assert [table[name]["Formal address"].text for name in ("human", "copy")] == ["100.00", "0.00"]
    assert table["copy"]["Formal address"].mark == "‡↓"
    assert results.comparison("t", "human", "copy", "test", "formal")["difference"] == -100
    assert "Formal address: nrefs:1\\|class:Formality\\|code:" in Path("results/x/summary.md").read_text("utf-8")
    assert main(["table", "results/x", "differences"]) == 0
    assert "Formal address, test" in Path("results/x/tables/differences.md").read_text("utf-8")


def test_an_error_rate_is_best_where_it_is_lowest(results):
    assert [name for name, row in cells(results).items() if row["TER"].best] == ["human"]
    assert cells(results)["copy"]["TER"].mark == "‡↓"


def test_the_best_of_a_sweep_is_marked_and_stands_for_it(results):
    ter = results.scores.query("split == 'dev' and metric == 'ter' and system.str.startswith('transformer')")
    best = ter.sort_values("value")["system"].iloc[0]
    assert ter["value"].nunique() == 2 and results.baseline("t", "human") == best
    assert results.comparison("t", best, "human", "test", "bleu")["p_value"] < 0.01
    for name in ("sweeps", "sweeps_figure"):
        lines = pd.read_csv(f"results/x/tables/{name}.csv")
        assert set(lines.query("sweep == 'transformer' and best")["system"]) == {best}
        assert "test" not in set(lines["split"])


def test_a_suite_that_chose_a_checkpoint_is_said_to_be_no_test(results):
    assert "No test score: it chose the checkpoint of searched-beam-1, searched-beam-2." in summary(results, "t").notes


def test_a_change_runs_only_what_it_affects(finished):
    def of(system, *kinds):
        return {
            f"{kind}/t/{system}/seed1" for kind in (*kinds, "translations", "scores", "metrics/ter", "metrics/formal")
        }

    def sweep(system, values):
        return would_write(PAPER, {"systems": {system: {"sweep": values}}})

    assert would_write(PAPER) == set()
    assert sweep("transformer", {"schedule.updates": [3, 12.0, 1]}) == of("transformer-updates-3", "models", "probes")
    assert sweep("searched", {"decoding.beam": [1, 2, 3]}) == of("searched-beam-3", "probes")
    added = would_write(PAPER, {"scoring": {"metrics": {"comet": None, "chrf": None}}})
    assert {path.partition("/t/")[0] for path in added} == {"metrics/comet"}
    shutil.copy("toy.de", "moved.de")
    moved = {"systems": {"human": {"translations": {"test": "moved.de"}}}}
    assert would_write(PAPER, moved) == set()
    Path("moved.de").write_text("Anders.")
    assert would_write(PAPER, moved) == of("human")
    metric, before = finished / "address.py", (finished / "address.py").read_text()
    metric.write_text(before + "# edited\n")
    edited = would_write(PAPER)
    metric.write_text(before)
    assert {path.partition("/t/")[0] for path in edited} == {"metrics/formal"}


@pytest.mark.parametrize("with_breaks", [True, False])
def test_a_file_that_is_too_short_is_refused_before_any_job(with_breaks, capsys):
    shutil.rmtree("results")
    lines = [line for line in Path("toy.de").read_text("utf-8").splitlines() if line or with_breaks]
    lines = lines[lines.index("") + 1 if with_breaks else 1 :]  # a document that lacks a line would be resegmented
    Path("short.de").write_text("\n".join(lines) + "\n", encoding="utf-8")
    given = CONFIG | {"systems": {"transformer": None, "llm": {"translations": {"test": "short.de"}}}}
    Path("config.yaml").write_text(yaml.safe_dump(given))
    message = f"systems.llm.translations: short.de has {len(lines)} lines, but the test set has 35 (24 without"
    assert main(["plan"]) == 1 and message in capsys.readouterr().out
    if with_breaks:
        done = subprocess.run([sys.executable, "-m", "docmt", "run"], capture_output=True, text=True)
        assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr
        assert not Path("results").exists()


def test_a_sweep_over_decoding_trains_one_model():
    shutil.rmtree("results")
    assert {path.split("/")[2] for path in would_write(PAPER) if path.startswith("models/")} == {
        "transformer-updates-1",
        "transformer-updates-12",
        "searched",
    }


def test_a_sweeps_names_values_and_baselines():
    swept = {"sweep": {"size.dropout": [0.0], "schedule.learning_rate": ["1e-4", 0.5]}}
    experiment = config({"systems": {"han": swept, "han+pgc": None, "san+pgc": {"sweep": {"size.dropout": [0.2]}}}})
    names = [f"han-learning_rate-{rate}-dropout-0" for rate in ("0.0001", "0.5")]
    assert experiment.system_names == [*names, *(f"{name}+pgc" for name in names), "san-dropout-0.2+pgc"]
    assert experiment.system(f"{names[0]}+pgc").run.schedule.learning_rate == 1e-4
    baselines = all_baselines(experiment)["t"]
    assert (baselines[f"{names[0]}+pgc"], baselines["san-dropout-0.2+pgc"]) == (names[0], "san")
    assert load_config(experiment.resolved()).system_names == experiment.system_names


def test_a_trained_system_may_still_be_called_copy():
    assert not config({"systems": {"copy": {"model": "han"}, "copy+pgc": None}}).given_names


def test_choosing_on_a_dev_set_that_is_also_the_test_set_gets_a_warning():
    experiment = config(PAPER, {"tasks": {"t": {"dev": "test"}}})
    assert "also a test set" in check_runs(experiment, runs_for(experiment, ["all"]))[0]


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        ({"han": {"schedule": {"select_by": "test"}}}, "a test set never chooses"),
        ({"han": {"schedule": {"select_by": "test/bleu"}}}, "a test set never chooses"),
        ({"han": {"schedule": {"select_by": "contrapro"}}}, "published test set"),
        ({"han": {"sweep": {"schedule.select_by": ["loss", "chrF"]}}}, "Did you mean 'chrf'"),
        ({"han": {"sweep": {"schedule.update": [1]}}}, "sweep.schedule: unknown key 'update'"),
        ({"han": {"sweep": {"seeds": [1]}}}, "cannot be swept"),
        ({"han": {"sweep": {"size.dropout": [0, 0.0]}}}, "both be named 0"),
        ({"han": {"sweep": {"size.dropout": []}}}, "at least 1 item"),
        ({"han": {"sweep": {"size.dropout": [0]}}, "han-dropout-0": {"model": "san"}}, "name of another system"),
        ({"han": {"sweep": {"size.dropout": [0]}}, "san": {"start_from": "han"}}, "such as han-dropout-0"),
        ({"han": {"start_from": "copy"}}, "no weights"),
        (["copy+pgc"], "cannot have a `\\+`"),
        ({"llm": {"translations": {"dev": "toy.de"}}}, "lacks test"),
        ({"llm": {"translations": {"tset": "toy.de"}}}, "Did you mean 'test'"),
        ({"llm": {"translations": {"test": "toy.de"}, "seeds": [2]}}, "`seeds` does not apply"),
    ],
)
def test_a_system_that_cannot_work_is_refused(systems, message):
    with pytest.raises(docmt.DocmtError, match=message):
        config({"systems": systems})


@pytest.mark.parametrize(
    ("metrics", "message"),
    [
        ({"commet": None}, "Did you mean 'comet'"),
        ({"comet": {"options": {"modle": "x"}}}, "Did you mean 'model'"),
        ({"accuracy": {"metric": "ter"}}, "of this name already"),
        ({"own": {"metric": "address.re"}}, "not a subclass"),
    ],
)
def test_a_metric_that_cannot_work_is_refused(metrics, message):
    with pytest.raises(docmt.DocmtError, match=message):
        config({"scoring": {"metrics": metrics}})
