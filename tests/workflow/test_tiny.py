"""What the workflow promises, on one run of tests/tiny.yaml with a system added that cannot converge."""

import csv
import json
import re

import pytest
import yaml

from docmt.cli.main import main

FINISHING = ("transformer", "pgc4nmt+pgc")
UNSTABLE = {"model": "transformer", "schedule": {"learning_rate": 1e30, "muon_rate": 1e30}}
COLLECTED = {"scores.csv", "runs.csv", "comparisons.csv", "summary.md", "report.html"}
RECORDED = {"resolved-config.yaml", "manifest.json"}


def read_config(repository):
    config = yaml.safe_load((repository / "tests/tiny.yaml").read_bytes())
    return config | {"systems": {name: {} for name in config["systems"]} | {"unstable": UNSTABLE}}


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def folders_of(system):
    return {f"{kind}/en-de/{system}/seed1" for kind in ("models", "translations", "probes", "scores")}


@pytest.fixture
def config(repository):
    return read_config(repository)


@pytest.fixture(scope="module")
def project(new_project, repository):
    project = new_project()
    project.configure(read_config(repository))
    project.printed = project.run()
    return project


@pytest.fixture(scope="module")
def results(project):
    return project.folder / "results/tiny"


@pytest.fixture(scope="module")
def second_run(project):
    return project.run(PYTHONPROFILEIMPORTTIME="1")


def test_scores_have_the_promised_columns_and_metrics(results):
    rows = read_rows(results / "scores.csv")
    assert list(rows[0]) == ["task", "system", "seed", "split", "metric", "value", "signature"]
    metrics = ("bleu", "sacrebleu", "chrf", "dbleu", "meteor", "gain_alone", "gain_swapped")
    measures = [(split, metric) for split in ("dev", "test") for metric in metrics]
    measures += [("pronoun", metric) for metric in ("accuracy", "chance", "ties")]
    expected = [("en-de", system, "1", *measure) for system in FINISHING for measure in measures]
    expected += [("en-de", "transformer", "1", "pronoun", "ceiling")]
    expected += [("en-de", "pgc4nmt+pgc", "1", split, "gate_share") for split in ("dev", "test")]
    assert sorted(tuple(row.values())[:5] for row in rows) == sorted(expected)
    assert all(row["signature"] for row in rows if row["metric"] in ("bleu", "sacrebleu"))


def test_only_a_context_model_gains_from_context(results):
    rows = [row for row in read_rows(results / "scores.csv") if row["metric"].startswith("gain_")]
    largest = {s: max(abs(float(row["value"])) for row in rows if row["system"] == s) for s in FINISHING}
    assert largest["transformer"] < 1e-4 < largest["pgc4nmt+pgc"]


def test_the_run_ends_by_printing_the_table(project):
    table = project.printed.partition("tiny, en-de: test scores")[2]
    assert all(system in table for system in FINISHING)


def test_the_run_says_little_but_warns_and_says_where_things_are(project):
    lines = project.printed.splitlines()
    assert len(lines) < 40 and "jobid" not in project.printed
    assert any(re.match(r"docmt: warning: .*test: of \d+ sentences, \d+ also occur", line) for line in lines)
    assert any("Diverged" in line for line in lines)
    assert [line.split()[1] for line in lines[-3:]] == [
        f"results/tiny/{p}" for p in ("summary.md", "report.html", "models")
    ]
    assert "Building DAG" in project.run("--full-output")


def test_tensorboard_reads_the_curves(results):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    events = EventAccumulator(str(results / "curves/models/en-de/transformer/seed1")).Reload()
    lines = (results / "models/en-de/transformer/seed1/metrics.jsonl").read_text().splitlines()
    expected = [(line["update"], pytest.approx(line["dev_loss"])) for line in map(json.loads, lines)]
    assert [(point.step, point.value) for point in events.Scalars("dev_loss")] == expected


def test_the_report_shows_what_caps_a_model(results):
    assert "Their best possible accuracy is 33.3 for transformer" in (results / "report.html").read_text(
        encoding="utf-8"
    )


def test_each_run_records_its_search(results):
    [search] = [row["search"] for row in read_rows(results / "runs.csv") if row["system"] == "transformer"]
    assert "length_penalty=0.6" in search.split() and "fast=False" in search.split()


def test_a_diverged_system_is_shown_as_such_while_the_others_finish(results):
    status = {row["system"]: row["status"] for row in read_rows(results / "runs.csv")}
    assert status == {"unstable": "diverged", **dict.fromkeys(["pgc", *FINISHING], "finished")}
    lines = (results / "summary.md").read_text(encoding="utf-8").splitlines()
    marked = [line for line in lines if line.startswith("|") and "diverged" in line]
    assert len(marked) == 1
    assert "unstable" in marked[0]


def test_a_second_run_has_nothing_to_do(second_run):
    assert "Nothing to be done" in second_run


def test_building_the_dag_imports_nothing_heavy(second_run):
    imported = set(re.findall(r"^import time:.*\| +(\w+)", second_run, re.MULTILINE))
    assert {"snakemake", "docmt"} <= imported
    # Not pandas, which the SLURM plugin imports whenever Snakemake starts.
    assert not imported & {"torch", "transformers", "matplotlib", "sacremoses", "jieba"}


def test_changing_one_system_reruns_that_system_only(project, config):
    config["systems"]["pgc4nmt+pgc"] = {"schedule": {"updates": 41}}
    written = project.would_write("--configfile", project.configure(config, "changed.yaml"))
    assert written == folders_of("pgc4nmt+pgc") | COLLECTED | RECORDED


def test_a_table_collects_its_runs_even_if_the_config_does_not_list_them(project):
    printed = project.run("pgc_table4", "--dry-run", "--printshellcmds")
    [command] = re.findall(r"docmt collect .*", printed)
    assert {"en-de/san+pgc-sentence/seed1", "en-de/transformer/seed1"} <= set(command.split())


def test_a_table_that_no_task_can_fill_is_refused(project):
    done = project.start("bert_table1")
    assert done.returncode == 1
    assert "docmt: error: bert_table1: no task has" in done.stdout and "Traceback" not in done.stdout


def test_deleting_a_model_retrains_that_model_alone(project, results, tmp_path):
    model = results / "models/en-de/transformer/seed1"
    aside = model.rename(tmp_path / "model")
    try:
        assert project.would_write() == folders_of("transformer") | COLLECTED
    finally:
        aside.rename(model)


@pytest.mark.parametrize(
    ("keys", "value", "phrases"),
    [
        (("tasks", "en-de", "mergse"), 300, ["tasks.en-de", "'mergse'", "'merges'"]),
        (("corpora", "dev"), {"source": "dev.en", "target": "dev.de"}, ["corpora.dev", "dev.en: not found"]),
        (("tasks", "en-de", "target"), "xx", ["tasks.en-de.target", "'xx'"]),
    ],
    ids=["misspelt key", "missing file", "unknown language"],
)
def test_a_mistake_stops_the_run_before_any_job(new_project, config, keys, value, phrases):
    group = config
    for key in keys[:-1]:
        group = group[key]
    group[keys[-1]] = value
    project = new_project()
    project.configure(config)
    done = project.start()
    assert done.returncode == 1
    assert all(phrase in done.stdout for phrase in ["docmt: error:", *phrases]), done.stdout
    assert "Traceback" not in done.stdout
    assert not (project.folder / "results").exists()


def test_plan_lists_missing_inputs_runs_and_tokens(config, tmp_path, monkeypatch, capsys):
    config["corpora"]["dev"] = {"source": "dev.en", "target": "dev.de"}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert main(["plan"]) == 1
    printed = capsys.readouterr().out
    assert "corpora.dev: dev.en: not found" in printed
    assert dict(re.findall(r"^(\S+) +\d+ +([\d,]+) +to train$", printed, re.MULTILINE)) == {
        "pretrained/en/pgc": f"{20 * 256:,}",
        **{f"models/en-de/{system}/seed1": f"{40 * 256:,}" for system in config["systems"]},
    }


def test_plan_knows_what_is_trained(project, monkeypatch, capsys):
    monkeypatch.chdir(project.folder)
    assert main(["plan"]) == 0
    assert "0 of 4 runs to train" in capsys.readouterr().out
