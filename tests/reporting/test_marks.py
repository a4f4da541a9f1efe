"""A mark, or its absence, must not mislead."""

import numpy as np
import pandas as pd
import pytest
import yaml

from docmt.cli.main import main
from docmt.evaluation.metrics.statistics import STANDARD_METRICS, Statistics, save_statistics
from docmt.files import write_record, write_text
from docmt.reporting.results import Results
from docmt.reporting.tables.views import VIEWS, summary

TER = {"metrics": {"ter": {"heading": "TER", "higher_is_better": False}}}


def statistics(metric, quality):
    """Of 200 sentences of 100 words. A higher `quality` is better in every metric and every sentence."""
    matched, total = np.round(100 * quality) + np.arange(200) % 3, np.full(200, 100)
    columns = {
        "chrf": [total, total, matched],
        "meteor": [matched, total, matched, total, total / 10, total],
        "ter": [100 * (total - matched), total],
    }.get(metric, [total] * 2 + [matched] * 4 + [total] * 4)
    return Statistics(metric, "de", np.column_stack(columns).astype(float), metric)


@pytest.fixture
def collect(tmp_path):
    def run(systems, configured=None, unscored=(), **manifest):
        """`systems` gives each one's quality at each seed; None is a run that diverged."""
        config = {"tasks": {"t": {}}, "systems": configured or list(systems), "scoring": {"metrics": ["ter"]}}
        write_text(tmp_path / "resolved-config.yaml", yaml.safe_dump(config))
        write_record(tmp_path / "manifest.json", "manifest", TER | manifest)
        runs = {f"t/{name}/seed{seed}": one for name, seeds in systems.items() for seed, one in enumerate(seeds)}
        for name, quality in runs.items():
            write_record(tmp_path / f"models/{name}/run.json", "run", {"status": "finished" if quality else "diverged"})
            for folder, metrics in {"scores": STANDARD_METRICS, "metrics/ter": ["ter"]}.items() if quality else ():
                scores = {metric: statistics(metric, quality) for metric in metrics}
                if name in unscored and folder == "scores":
                    scores["meteor"] = Statistics.unscored("meteor", "de", "sentence 7 has 6,000 words")
                save_statistics(tmp_path / folder / name, {"dev": scores, "test": scores})
        assert main(["collect", str(tmp_path), "--runs", *runs]) == 0
        return Results(tmp_path)

    return run


def cell(table, system, heading):
    row = next(row for row in table.rows if system in [one.text for one in row[: table.label_columns]])
    return row[table.headings.index(heading)]


def notes(table):
    return " ".join(table.notes)


def test_a_difference_within_the_noise_of_seeds_gets_no_mark(collect):
    results = collect({"transformer": [0.5, 0.52, 0.54], "han": [0.51, 0.53, 0.56], "san": [0.7, 0.72, 0.74]})
    table, test = summary(results, "t"), results.comparison("t", "transformer", "han", "test", "bleu")
    assert test["seed_low"] < 0 < test["low"] and test["p_value"] > 0.4
    assert [cell(table, system, "Paper BLEU").mark for system in ("han", "san")] == ["", "‡"]
    assert "and the noise between seeds" in notes(table) and "cannot" not in notes(table)

    path = results.folder / "comparisons.csv"  # as it was stored when p came from the bootstrap alone
    pd.read_csv(path).assign(p_value=0.002).to_csv(path, index=False)
    assert cell(summary(Results(results.folder), "t"), "han", "Paper BLEU").mark == ""


def test_single_runs_are_said_to_leave_out_the_seeds(collect):
    assert "cannot cover the noise between seeds" in notes(summary(collect({"transformer": [0.5], "han": [0.6]}), "t"))
    mixed = summary(collect({"transformer": [0.5], "han": [0.6], "san": [0.6, 0.7]}), "t")
    assert "cannot cover the seeds for han, with" in notes(mixed)


def test_every_metric_is_tested_or_said_not_to_be(collect):
    results = collect({"transformer": [0.14], "han": [0.89]})
    table = VIEWS["context"](results)
    assert {cell(table, "han", heading).mark for heading in ("chrF", "d-BLEU", "Standard BLEU", "TER")} == {"‡"}
    assert "Not tested for significance: Standard BLEU, TER." in VIEWS["tuning"](results).notes


@pytest.mark.parametrize(("baseline", "reason"), [({"transformer": [None]}, "diverged"), ({}, "was not run")])
def test_a_score_without_a_baseline_is_shown_as_untested(collect, baseline, reason):
    results = collect({**baseline, "han": [0.6]})
    assert cell(summary(results, "t"), "han", "Paper BLEU").mark == "?"
    for table in (summary(results, "t"), VIEWS["pgc_table1"](results), VIEWS["differences"](results)):
        assert f"han, since transformer {reason}." in notes(table)


def test_a_sweep_stays_the_baseline_when_a_papers_table_trains_its_untuned_system(collect):
    values = {"transformer-a": {"x": "a"}, "transformer-b": {"x": "b"}}
    sweeps = {"transformer": {"values": values, "models": {}, "by": {"t": ["dev", "sacrebleu"]}}}
    systems = {"transformer-a": [0.5], "transformer-b": [0.7], "han": [0.6]}
    for untuned in ({}, {"transformer": [0.4]}):
        results = collect(systems | untuned, ["transformer", "han"], sweeps=sweeps)
        assert cell(summary(results, "t"), "han", "Paper BLEU").mark == "‡↓"
        assert "against transformer-b." in notes(VIEWS["pgc_table1"](results))


def test_differences_say_which_way_is_better(collect):
    results = collect({"transformer": [0.8, 0.81], "han": [0.1, 0.11]})
    table = VIEWS["differences"](results)
    shown = {row[3].text: (row[4].text, row[-1].text) for row in table.rows}
    assert shown["TER, test (lower is better)"] == ("+70.00", "worse") and shown["chrF, test"] == ("-70.00", "worse")
    assert [line["metric"] for line in table.records if not line["higher_is_better"]] == ["ter"]
    assert "TER: lower is better." in summary(results, "t").notes


def test_an_empty_cell_says_why(collect):
    results = collect({"transformer": [0.5], "han": [0.6], "san": [0.6]}, unscored=["t/han/seed0"])
    table = VIEWS["pgc_table1"](results)
    empty = cell(table, "HAN", "t: Meteor")
    assert (empty.text, empty.remark) == ("–", "too long a line")
    assert "No Meteor for han on t test: sentence 7 has 6,000 words." in table.notes and "Meteor: meteor" in table.notes
    assert cell(table, "HAN", "t: Paper BLEU").mark == cell(table, "SAN", "t: Meteor").mark == "‡"
    assert main(["report", str(results.folder)]) == 0


def test_overlap_with_the_training_data_is_stated_under_the_scores(collected):
    results = Results(collected)
    note = "Overlap: of the 800 sentences of ted test, there are 100 in the training data."
    assert all(note in table.notes for table in (summary(results, "ted"), VIEWS["pgc_table1"](results)))
