"""A results folder of made-up runs, in the layout that the workflow writes."""

import json
import shutil

import numpy as np
import pytest
import yaml

from docmt.cli.main import main
from docmt.corpus.documents import Document
from docmt.corpus.jsonl import write_documents
from docmt.evaluation.metrics.statistics import Statistics, save_statistics
from docmt.files import write_record, write_text
from docmt.reporting.tables.catalogue import TABLES, TableSettings, systems_for

ODD = "<script>x</script> & 50% $a_b$ | [中] #1"
CONFIGURED = ["transformer", "pgc4nmt", "pgc4nmt+pgc", "han", "NA"]
ALL = list(dict.fromkeys(s for name in TABLES for s in systems_for(name, TableSettings(), CONFIGURED)))
TABLE_SETTINGS = {"pairs": [["NA", "pgc4nmt"]]}
DIVERGED = {"ted/nobert-doc/seed1", "ted/san+pgc-gap30/seed1", "ted/han/seed2"}
TASKS = {
    "ted": {"source": "en", "target": "de", "bert": "tiny", "suites": ["deixis"], "paper": "pgc-en-de-ted"},
    "own": {"source": "zh", "target": "en", "bert": None, "suites": [], "paper": None},
}


def write_lines(path, records):
    write_text(path, "".join(json.dumps(record) + "\n" for record in records))


def write_model(folder, system, seed, diverged=False):
    costs = {"parameters": 2_500_000, "updates": 600, "epochs": 2.5, "seconds": 150.0}
    costs |= {} if diverged else {"dev_loss": {"best": 2.0 + seed, "averaged": 1.0 + seed}}
    shape = {"encoder_layers": 2 if "deep" in system else 1, "reads_target_context": system == "han"}
    status = "diverged" if diverged else "finished"
    write_record(folder / "run.json", "run", {"status": status, "seed": seed, **costs, **shape})
    losses = {u: 1 + (3 + len(system) / 8 + seed / 5) * 0.995**u for u in range(100, 700, 100)}
    lines = [{"update": u, "train_loss": x + 0.3, "dev_loss": x} for u, x in losses.items()]
    write_lines(folder / "metrics.jsonl", [lines[0], {"update": 150, "dev_loss": np.nan}] if diverged else lines)


def statistics(random, quality):
    totals = np.tile([20.0, 19, 18, 17], (40, 1))
    matched = random.binomial(totals.astype(int), quality ** np.arange(1, 5))
    bleu = np.column_stack([totals[:, 0], totals[:, 0], matched, totals])
    meteor = np.column_stack([matched[:, 0], totals[:, 0]] * 2 + [matched[:, 3], matched[:, 0]])
    rows = {"bleu": bleu, "sacrebleu": bleu, "dbleu": bleu[:9], "meteor": meteor, "chrf": bleu[:, [0, 1, 2]]}
    return {metric: Statistics(metric, "de", array, f"nrefs:1|of:{metric}") for metric, array in rows.items()}


def write_run(folder, run, random):
    task, system, seed = run.split("/")
    write_model(folder / "models" / run, system, int(seed[4:]), run in DIVERGED)
    quality = 0.7 if "+" in system or system.startswith("bert") else 0.5 if system == "NA" else 0.6
    splits = {} if run in DIVERGED else {split: statistics(random, quality) for split in ("dev", "test")}
    save_statistics(folder / "scores" / run, splits)
    if not splits:
        return
    write_record(folder / "translations" / run / "decoding.json", "decoding", {"sentences_per_second": 80.0})
    translation = [f"{'Er' if system == 'transformer' else 'Sie'} ist alt.", ODD] * 20
    documents = [{"id": f"talk{n}", "translation": translation} for n in range(20)]
    write_lines(folder / "translations" / run / "test.jsonl", documents)
    gain = -1e-7 if system == "transformer" else quality / 10
    scores = [
        "split,metric,value,signature",
        f"test,gain_alone,{gain},nats",
        f"test,gain_swapped,{gain},nats",
    ]
    suites = ["suite,group,key,items,accuracy,chance,ties"]
    for suite in ("deixis", ODD) if task == "ted" else ():
        scores += [f"{suite},accuracy,{100 * quality},strict", f"{suite},chance,33.3,strict"]
        suites += [f"{suite},distance,{d},100,{100 * quality + d},33.3,0" for d in (-1, -2, -10)]
    write_text(folder / "probes" / run / "scores.csv", "\n".join(scores))
    write_text(folder / "probes" / run / "suites.csv", "\n".join(suites))


def build(folder):
    config = {
        "name": "trial",
        "tasks": TASKS,
        "systems": {system: {} for system in CONFIGURED},
        "tables": TABLE_SETTINGS,
    }
    write_text(folder / "resolved-config.yaml", yaml.safe_dump(config, sort_keys=False))
    write_record(folder / "manifest.json", "manifest", {"versions": {"torch": "2.11.0"}})
    for task in TASKS:
        counts = {"documents": 20, "sentences": 800, "source_words": 2400, "target_words": 2400}
        overlap = {"test": {"sentences": 800, "in_train": 100, "in_monolingual": 0}}
        record = {"splits": {"train": counts, "test": counts}, "overlap": overlap, "dropped": {"empty": 3}}
        write_record(folder / f"statistics/{task}.json", "statistics", record | {"generated": task == "own"})
        documents = [Document(ODD, ["It is old.", ODD] * 20, [["Sie ist alt.", ODD] * 20])] * 20
        write_documents(folder / f"documents/{task}/test.jsonl", documents)
    runs = [f"ted/{system}/seed1" for system in ALL] + [f"ted/{system}/seed2" for system in CONFIGURED]
    runs += [f"own/{system}/seed1" for system in CONFIGURED[:3]]
    random = np.random.default_rng(1)
    for run in runs:
        write_run(folder, run, random)
    pretrained = ["en/pgc", "en/pgc-dae", "zh/pgc"]
    for model in pretrained:
        write_model(folder / "pretrained" / model, model, 1)
    assert main(["collect", str(folder), "--runs", *runs, "--pretrained", *pretrained, "--resamples", "300"]) == 0
    return folder


@pytest.fixture(scope="session")
def collected(tmp_path_factory):
    return build(tmp_path_factory.mktemp("results"))


@pytest.fixture
def folder(collected, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(collected, tmp_path / "results")


@pytest.fixture
def odd():
    """Text that means something in HTML, LaTeX and Markdown. It is a suite's name and a sentence."""
    return ODD
