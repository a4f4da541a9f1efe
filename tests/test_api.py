import json
import re
from pathlib import Path

import pytest
import sacrebleu

import docmt
from docmt.cli.main import main

SOURCE = [["Open the file now.", "It is in your home folder."], ["Select a table in the list."]]
REFERENCE = [["Öffnen Sie jetzt die Datei.", "Sie liegt in Ihrem Ordner."], ["Wählen Sie eine Tabelle in der Liste."]]
OUTPUT = [["Öffne jetzt die Datei.", "Sie liegt in Ihrem Ordner."], ["Wählen Sie eine Tabelle aus."]]
MANUAL = Path(__file__).parents[1] / "docs/python.md"


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, documents in {"test.en": SOURCE, "test.de": REFERENCE, "other.de": OUTPUT}.items():
        Path(name).write_text("\n\n".join(map("\n".join, documents)) + "\n", encoding="utf-8")
    return docmt.read_corpus(Path("test.en"), "test.de")


def test_the_functions_give_what_the_commands_print(corpus, capsys):
    options = ["--hyp=other.de", "--ref=test.de", "--target-language=de", "--json"]
    assert main(["score", *options]) == 0
    printed = json.loads(capsys.readouterr().out)
    for translations in (OUTPUT, "other.de"):
        assert docmt.score(translations, corpus, "de").round(4).to_dict("index") == printed
    assert main(["compare", "--baseline=test.en", *options]) == 0
    printed = json.loads(capsys.readouterr().out)["other.de"]
    found = docmt.compare(SOURCE, OUTPUT, corpus, "de").assign(over_seeds=None)
    assert found.to_dict("index") == printed


def test_the_manuals_example_runs(corpus, capsys):
    Path("results/mine").mkdir(parents=True)
    Path("results/mine/resolved-config.yaml").write_text("tasks: {}")
    Path("results/mine/scores.csv").write_text("task,system,seed,split,metric,value,signature\nt,NA,1,test,ter,7.25,\n")
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1])
    assert re.search(r"NA +7.25", capsys.readouterr().out)


def test_ter_is_sacrebleus(corpus):
    expected = sacrebleu.corpus_ter([s for d in OUTPUT for s in d], [[s for d in REFERENCE for s in d]]).score
    assert docmt.score(OUTPUT, corpus, "de", metrics=["ter"]).loc["ter", "value"] == pytest.approx(expected)


def test_a_class_may_score_whole_documents(corpus):
    class Sentences(docmt.Metric):
        per_document = True

        def score(self, document, translation):
            return len(translation)

    [(value, signature)] = docmt.score(OUTPUT, corpus, "de", metrics=[Sentences]).to_numpy()
    assert value == 1.5 and signature.endswith("|unit:document")


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda: [1.0], "each of its 2 sentences"),
        (lambda: [1.0, float("nan")], "finite number"),
        (lambda: None, "gave None for document '1'"),
        (lambda: 1 / 0, r"test_api.py, line \d+: the metric Faulty failed: ZeroDivisionError"),
    ],
)
def test_a_faulty_metric_is_named(corpus, result, message):
    class Faulty(docmt.Metric):
        def score(self, document, translation):
            return result()

    with pytest.raises(docmt.DocmtError, match=message):
        docmt.score(OUTPUT, corpus, "de", metrics=[Faulty])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda corpus: docmt.score(OUTPUT[0], corpus, "de"), "list of documents"),
        (lambda corpus: docmt.score(OUTPUT[::-1], corpus, "de"), "document 1 does not look like a whole"),
        (lambda corpus: docmt.score("absent.de", corpus, "de"), "not found"),
        (lambda corpus: docmt.score(OUTPUT, REFERENCE, "de"), "list of Document"),
        (lambda corpus: docmt.score(OUTPUT, docmt.read_corpus("test.en"), "de"), "a reference for each"),
        (lambda corpus: docmt.score(OUTPUT, corpus, "de", metrics="chrf"), "must be a list"),
        (lambda corpus: docmt.score(OUTPUT, corpus, "de", metrics=["commet"]), "Did you mean 'comet'"),
        (lambda corpus: docmt.read_corpus("test.en", fromat="tsv"), "Did you mean 'format'"),
        (lambda corpus: docmt.load_scores("."), "experiment's folder"),
    ],
)
def test_a_mistake_gets_a_message(corpus, call, message):
    with pytest.raises(docmt.DocmtError, match=message):
        call(corpus)
