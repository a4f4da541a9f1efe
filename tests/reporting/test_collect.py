import pytest

from docmt.cli.main import main
from docmt.reporting.collect import pairs
from docmt.reporting.results import Results


def test_the_tidy_files_hold_every_run(collected):
    results = Results(collected)
    assert (collected / "scores.csv").read_text("utf-8").startswith("task,system,seed,split,metric,value,signature\n")
    assert "NA" in results.systems("ted")
    assert "nobert-doc" in results.systems("ted") and "nobert-doc" not in set(results.scores["system"])
    assert list(results.pretraining["system"]) == ["pgc", "pgc-dae", "pgc"]
    test = results.comparison("ted", "pgc4nmt", "pgc4nmt+pgc", "test", "bleu")
    before, after = (results.measure("ted", s, "test", "bleu").mean for s in ("pgc4nmt", "pgc4nmt+pgc"))
    assert test["difference"] == pytest.approx(after - before, abs=1e-3)
    assert 0 < test["low"] < test["difference"] < test["high"] and test["system_seeds"] == 2
    assert results.comparison("ted", "transformer", "han", "test", "meteor")["system_seeds"] == 1


def test_each_system_is_tested_against_its_baselines():
    assert set(pairs(["transformer", "han", "han+pgc", "nobert", "bert-doc"])) == {
        ("transformer", "han"),
        ("han", "han+pgc"),
        ("transformer", "han+pgc"),
        ("transformer", "nobert"),
        ("nobert", "bert-doc"),
    }


def test_the_summary_is_printed(folder, capsys):
    runs = ["ted/transformer/seed1", "ted/transformer/seed2", "ted/nobert-doc/seed1", "own/pgc4nmt/seed1"]
    assert main(["collect", str(folder), "--runs", *runs]) == 0
    printed = capsys.readouterr().out
    for text in ("Paper BLEU", "Standard BLEU", " ± ", "diverged", "chance", "33.3", "own is generated"):
        assert text in printed and text in (folder / "summary.md").read_text("utf-8")
    assert "nrefs:1|of:sacrebleu" in printed and "-0.000" not in printed and "han " not in printed


@pytest.mark.parametrize("given", [["--runs", "ted/nobert-doc/seed1"], ["--pretrained", "en/pgc"]])
def test_no_scores_at_all_still_give_a_summary_and_a_report(folder, given):
    assert main(["collect", str(folder), *given]) == 0
    assert main(["report", str(folder)]) == 0
    assert Results(folder).scores.empty


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ("ted/han", "TASK/SYSTEM/seedN"),
        ("tedd/han/seed1", "'ted'?"),
        ("ted/han/seed9", "run.json: not found"),
    ],
)
def test_a_wrong_run_is_named_and_nothing_is_lost(collected, capsys, run, message):
    before = (collected / "scores.csv").read_bytes()
    assert main(["collect", str(collected), "--runs", run]) == 1
    assert message in capsys.readouterr().err
    assert (collected / "scores.csv").read_bytes() == before
