import pytest

from docmt.cli.main import main
from docmt.evaluation.probe_files import ITEMS, item_records, write_items
from docmt.evaluation.suites.readers import Item, Suite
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


RUNS = [f"ted/{system}/seed{seed}" for system in ("pgc4nmt", "pgc4nmt+pgc") for seed in (1, 2)]


def write_verdicts(folder, run, rights, sources=range(100)):
    suite = Suite("deixis", [Item([f"Source {number}"], 0, [], ["a", "b"], 0) for number in sources])
    write_items(folder / "probes" / run / ITEMS, item_records(suite, [[right, 0.5] for right in rights]))


def suite_test(folder):
    assert main(["collect", str(folder), "--runs", *RUNS]) == 0
    return Results(folder).comparison("ted", "pgc4nmt", "pgc4nmt+pgc", "deixis", "accuracy")


def test_a_suite_is_tested_over_its_items_and_over_seeds(folder):
    for run, count in zip(RUNS, (70, 72, 50, 52), strict=True):
        write_verdicts(folder, run, [number < count for number in range(100)])
    test = suite_test(folder)
    assert (test["baseline_value"], test["system_value"], test["difference"]) == (71, 51, -20)
    assert (test["low"], test["high"]) == pytest.approx((-27.6, -12.4), abs=1)  # ± 1.96 standard errors
    assert (test["seed_low"], test["seed_high"]) == pytest.approx((-26.08, -13.92), abs=0.01)  # ± 4.303 · √2
    assert "\\*\\*↓" in (folder / "summary.md").read_text("utf-8")
    assert main(["table", str(folder), "differences"]) == 0
    assert "Accuracy, deixis" in (folder / "tables/differences.md").read_text("utf-8")


def test_items_of_one_source_count_as_one_piece_of_evidence(folder):
    for run in RUNS:
        write_verdicts(folder, run, ["+" in run] * 100, [number % 2 for number in range(100)])
    test = suite_test(folder)
    assert (test["difference"], test["p_value"]) == (100, 0.5)


@pytest.mark.parametrize("last", [None, range(1, 101)], ids=["no verdicts", "other items"])
def test_unlike_probes_are_not_compared_and_a_warning_says_so(folder, caplog, last):
    for run in RUNS[:-1]:
        write_verdicts(folder, run, [True] * 100)
    if last:
        write_verdicts(folder, RUNS[-1], [True] * 100, last)
    assert not suite_test(folder)
    assert "the probes of ted/pgc4nmt, ted/pgc4nmt+pgc hold no verdicts on the same items" in caplog.text
    assert Results(folder).comparison("ted", "pgc4nmt", "pgc4nmt+pgc", "test", "bleu")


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
