"""Each recipe builds its whole DAG as it stands, and runs, shrunk, on tiny files from a local server."""

import csv
import hashlib
import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from docmt.cli.main import main
from docmt.corpus.jsonl import read_documents
from docmt.experiment.config.checks import load_config
from tests.in_process import run_in_process, stale_results
from tests.workflow import releases

MODELS = ("doct", "han", "san", "mcn", "pgc4nmt")
TRIO = ("transformer", "pgc4nmt", "pgc4nmt+pgc")
SUITES = ("deixis", "lex_cohesion", "ellipsis_infl", "ellipsis_vp")
FEW_UPDATES = {"updates": 4, "batch_tokens": 64, "validate_every": 2, "warmup": 2}
SHRUNK = {
    "shards": 1,
    "sizes": {
        "default": {"width": 16, "heads": 2, "ffn": 16}
        | dict.fromkeys(["encoder_layers", "decoder_layers", "context_layers"], 1)
    },
    "schedules": {"default": FEW_UPDATES, "pretraining": FEW_UPDATES},
    "decoding": {"beam": 1},
}


@pytest.fixture(scope="module")
def localise(tmp_path_factory):
    """A function that points a recipe's addresses at a server here, and gives it those files' checksums."""
    folder, files = tmp_path_factory.mktemp("server"), releases.public_files()
    releases.write_files(folder, files)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def rewrite(text):
            for address, content in files.items():
                checksum = hashlib.md5(content, usedforsecurity=False).hexdigest()
                text = re.sub(rf"(?<=//{re.escape(address)}: md5:)\w+", checksum, text)
            return re.sub("https?://", f"http://127.0.0.1:{server.server_port}/", text)

        yield rewrite
        server.shutdown()


@pytest.fixture
def project(new_project):
    project = new_project()
    releases.write_files(project.folder / "data", releases.supplied_files())
    return project


@pytest.fixture
def run_shrunk(project, localise, repository, monkeypatch):
    def run(recipe, in_process=True, **changes):
        text = (repository / f"recipes/{recipe}.yaml").read_text(encoding="utf-8")
        monkeypatch.chdir(project.folder)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        config = yaml.safe_load(localise(text)) | SHRUNK | changes
        for task in config["tasks"].values():
            task["keep_overlap"] = True  # every stand-in corpus has the same four sentences
        if in_process:
            run_in_process(config | {"device": "cpu"})
        else:
            project.configure(config)
            project.run()
        return project.folder / "results" / recipe

    return run


def under(folder, paths):
    return {path.removeprefix(f"{folder}/") for path in paths if path.startswith(f"{folder}/")}


def runs(tasks, systems):
    return {f"{task}/{system}/seed1" for task in tasks for system in systems}


def tables(paths):
    return {name.partition(".")[0] for name in under("tables", paths)}


def tst(first, last):
    return [f"tst{year}" for year in range(first, last + 1)]


def assert_read(results, task, splits, references=1, monolingual=False):
    """The training sets were read whole, and each split holds just the documents named."""
    sizes = json.loads((results / f"statistics/{task}.json").read_bytes())["splits"]
    for split in ["train", "mono"] if monolingual else ["train"]:
        assert sizes[split]["documents"] == releases.TRAINING_DOCUMENTS
        assert sizes[split]["sentences"] == 4 * releases.TRAINING_DOCUMENTS
    for split, names in splits.items():
        documents = list(read_documents(results / f"documents/{task}/{split}.jsonl"))
        assert [document.id for document in documents] == names
        for document in documents:
            sides = [[line.replace(" .", ".") for line in side] for side in (document.source, *document.references)]
            assert sides == [releases.SENTENCES[task[:2]], *[releases.SENTENCES[task[3:5]]] * references]


def table_rows(results, name):
    assert main(["table", str(results), name]) == 0
    with (results / f"tables/{name}.csv").open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if row["status"] == "finished"]


def test_pgc_paper_needs_the_runs_of_its_tables_and_no_others(project):
    written = project.would_write("tables", "--configfile", "recipes/pgc-paper.yaml")
    compared = ["transformer", *(model + variant for model in MODELS for variant in ("", "+pgc", "+pgc-dae"))]
    assert under("models", written) == (
        runs(["zh-en", "en-es", "en-de-ted", "en-de-news"], compared)
        | runs(["en-ru"], TRIO)
        | runs(["zh-en"], [f"{model}+pgc-sentence" for model in MODELS])
        | runs(["zh-en"], [f"{model}+pgc-gap{ratio}" for model in ("pgc4nmt", "san") for ratio in (10, 30)])
    )
    chinese = {f"zh/pgc{variant}" for variant in ("", "-dae", "-sentence", "-gap10", "-gap30")}
    assert under("pretrained", written) == {"en/pgc", "en/pgc-dae", *chinese}
    assert tables(written) == {"pgc_figure4", "pgc_figure5", *(f"pgc_table{n}" for n in (1, 2, 3, 4))}


def test_bert_paper_needs_the_runs_of_its_tables_and_no_others(project):
    written = project.would_write("tables", "--configfile", "recipes/bert-paper.yaml")
    compared = ["nobert", "bert-doc-switches", "bert-doc-switches-deep", "bert-doc-switches-deep-mlm"]
    ablations = ["nobert-prev", "nobert-doc", "bert", "bert-prev", "bert-prev-switches"]
    ablations += ["bert-doc", "bert-doc-mask", "bert-doc-mask-seg"]
    assert under("models", written) == runs(["zh-en", "fr-en", "es-en"], compared) | runs(["zh-en"], ablations)
    assert not under("pretrained", written)
    assert tables(written) == {"bert_table1", "bert_table2", "bert_table3"}


def test_ted_needs_no_file_of_the_user(new_project):
    written = new_project().would_write("all", "tables", "--configfile", "recipes/ted.yaml")
    assert len(under("downloads", written)) == 3
    assert under("models", written) == runs(["en-de"], TRIO)


def test_pgc_on_a_backbone_is_compared_with_the_published_context_model(repository):
    context, pgc = (
        load_config(yaml.safe_load((repository / f"recipes/{name}.yaml").read_bytes()))
        for name in ("subtitles", "subtitles-pgc")
    )
    published = context.system("pgc4nmt", "en-de")
    assert pgc.system("t5", "en-de") == published
    assert pgc.system("t5+pgc", "en-de").run == published.run


def test_the_paper_recipes_have_the_published_settings(repository):
    pgc, bert = (
        load_config(yaml.safe_load((repository / f"recipes/{name}-paper.yaml").read_bytes()))
        for name in ("pgc", "bert")
    )
    run = pgc.pretraining_run("pgc")[0]
    assert (run.size.context_layers, run.size.encoder_layers, run.size.decoder_layers) == (4, 6, 6)
    assert (run.schedule.updates, run.schedule.batch_tokens, pgc.decoding.beam) == (500_000, 8192, 5)
    schedule = bert.system("bert-doc-switches").run.schedule
    assert (schedule.updates, schedule.batch_tokens) == (300_000, 3072)
    assert (bert.decoding.beam, bert.decoding.length_penalty) == (4, 1)


def test_plan_says_which_licensed_file_goes_where(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["plan", "--configfile", "recipes/pgc-paper.yaml"]) == 1
    assert f"(LDC2009T27), and put its data in {tmp_path / 'data/gigaword-zh'}" in capsys.readouterr().out


def test_ted_context_downloads_its_suite_too_and_pretrains_only_on_the_backbone(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["plan", "all", "tables", "--configfile", "recipes/ted-context.yaml"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert sum("/WIT3/" in line for line in lines) == 3 and sum("/ContraPro/" in line for line in lines) == 5
    assert ["t5-small" in line for line in lines if line.startswith("pretrained/")] == [True]


def test_pgc_paper_runs_from_raw_chinese_to_its_tables(project, run_shrunk):
    releases.write_files(project.folder / "suites", releases.voita_suites())
    systems = {"pgc4nmt+pgc": {"tasks": ["zh-en"]}, "transformer": {"tasks": ["en-ru"]}}
    results = run_shrunk("pgc-paper", systems=systems, suites_root="suites")

    nist = {"dev": ["mt06"]} | {name: [name] for name in ("mt02", "mt03", "mt04", "mt05", "mt08")}
    assert_read(results, "zh-en", nist, references=4, monolingual=True)
    for task, dev, test in [
        ("en-es", ["dev2010"], tst(2010, 2012)),
        ("en-de-ted", ["dev2010", *tst(2010, 2015)], tst(2016, 2017)),
        ("en-de-news", ["newstest2015-ende"], ["newstest2016-ende"]),
        ("en-ru", ["1"], ["1"]),
    ]:
        assert_read(results, task, {"dev": dev, "test": test}, monolingual=True)

    sample = (results / "samples/zh/pgc.txt").read_text(encoding="utf-8")
    assert "这" in sample
    assert "這" not in sample
    (bleu,) = (row for row in table_rows(results, "pgc_table1") if row["metric"] == "bleu")
    assert (bleu["task"], bleu["system"], bleu["published"]) == ("zh-en", "pgc4nmt+pgc", "42.74")
    assert {row["split"] for row in table_rows(results, "pgc_table3")} == set(SUITES)


def test_bert_paper_runs(project, run_shrunk):
    releases.write_bert(project.folder / "data/google-bert/bert-base-chinese")
    results = run_shrunk("bert-paper", systems={"bert-doc-switches-deep-mlm": {"tasks": ["zh-en"]}})
    for task, last in (("zh-en", 2013), ("fr-en", 2010), ("es-en", 2012)):
        assert_read(results, task, {"dev": ["dev2010"], "test": tst(2010, last)})
    rows = {row["metric"]: row for row in table_rows(results, "bert_table1")}
    assert float(rows["encoder_layers"]["value"]) == 2
    assert rows["bleu"]["published"] == "20.72"


def test_ted_runs(run_shrunk):
    results = run_shrunk("ted", in_process=False, systems=["transformer"])
    assert_read(results, "en-de", {"dev": ["dev2010"], "test": tst(2016, 2017)})
    rows = table_rows(results, "pgc_table1")
    assert [(row["system"], row["metric"]) for row in rows] == [
        ("transformer", "bleu"),
        ("transformer", "meteor"),
    ]
    assert not any(row.get("published") for row in rows)


def test_plan_goes_on_without_a_suite_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["plan", "--configfile", "recipes/t5-small.yaml"]) == 1
    printed = capsys.readouterr().out
    assert "contrapro-dev.jsonl" in printed and "models/en-de/concat/seed1" in printed


def test_pgc_paper_has_an_optional_row_of_back_translation(project, repository, monkeypatch):
    monkeypatch.chdir(project.folder)
    text = (repository / "recipes/pgc-paper.yaml").read_text(encoding="utf-8")
    config = yaml.safe_load(text.replace("# back-translated:", "back-translated:"))
    needed = stale_results(config, "results/pgc-paper/models/zh-en/back-translated/seed1")
    assert len(under("synthetic/zh-en/gigaword-back/translated", needed)) == config["shards"]
    assert {"ids/zh-en/train/target", "ids/zh-en/with/gigaword-back/target"} <= needed


def test_monolingual_needs_no_file_of_the_user(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["plan", "all", "tables", "--configfile", "recipes/monolingual.yaml"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert sum("https://" in line for line in lines) == 16
    assert sum(line.startswith("models/") for line in lines) == 10


def test_monolingual_has_the_checksums_of_the_published_files(repository, shared):
    config = load_config(yaml.safe_load((repository / "recipes/monolingual.yaml").read_bytes()))
    for download in config.corpus_downloads():
        [file] = (shared / "formats").glob(f"*/{download.url.rpartition('/')[2]}")
        algorithm, digest = download.checksum.split(":")
        assert hashlib.new(algorithm, file.read_bytes()).hexdigest() == digest
