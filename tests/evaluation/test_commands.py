"""`docmt score`, `compare` and `evaluate`, as a user runs them."""

import csv
import json
from pathlib import Path

import pytest

from docmt.cli.main import main
from docmt.corpus.documents import Document
from docmt.corpus.jsonl import write_documents
from docmt.files import write_record
from docmt.text.moses_bpe import MosesBpeTokenizer

REFERENCE = ["The café isn't open on Sundays.", "It opens at nine, they say.", "We walked home in the rain."]
HYPOTHESIS = ["The café isn't open on Sunday.", "It opens at nine, we hear.", "We walked home in the dark."]
A, B, C = HYPOTHESIS
DOCUMENTS = [*REFERENCE[:2], "", REFERENCE[2]]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, lines, encoding="utf-8", newline="\n"):
    Path(name).write_bytes("".join(line + newline for line in lines).encode(encoding))
    return name


@pytest.fixture
def score(capsys):
    def run(hypothesis, *references, options=(), language="en", **saved):
        arguments = [
            "score",
            "--hyp",
            write("hyp", hypothesis, **saved),
            "--lang",
            language,
            "--json",
            *options,
        ]
        for number, reference in enumerate(references):
            arguments += ["--ref", write(f"ref{number}", reference, **saved)]
        status = main(arguments)
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return run


def test_document_breaks_add_dbleu_and_change_nothing_else(score):
    flat, broken = score(HYPOTHESIS, REFERENCE), score([A, B, "", C], DOCUMENTS)
    assert list(broken) == ["bleu", "sacrebleu", "chrf", "dbleu", "meteor"]
    assert broken == flat | {"dbleu": broken["dbleu"]}
    for layout in (HYPOTHESIS, [*HYPOTHESIS, ""], ["", A, B, "", "", C, ""]):
        assert score(layout, DOCUMENTS) == broken


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")])
def test_files_score_the_same_however_they_were_saved(score, encoding, newline):
    saved = score(HYPOTHESIS, DOCUMENTS, options=["--encoding", "cp1252"], encoding=encoding, newline=newline)
    assert saved == score(HYPOTHESIS, DOCUMENTS)


@pytest.mark.parametrize("empty", range(3))
def test_an_empty_hypothesis_is_scored_not_dropped(score, empty):
    lines = [line if place != empty else "" for place, line in enumerate(REFERENCE)]
    flat = score(lines, REFERENCE)
    assert all(30 < result["value"] < 90 for result in flat.values())
    assert score([*lines[:2], "", lines[2]], DOCUMENTS)["bleu"] == flat["bleu"]


@pytest.mark.parametrize(
    ("hypothesis", "references", "message"),
    [
        ([A, B], [REFERENCE], "hyp has 2 lines, but ref0 has 3"),
        ([A, B, C, C], [REFERENCE], "hyp has 4 lines, but ref0 has 3"),
        ([], [REFERENCE], "hyp has 0 lines"),
        ([A, B, ""], [DOCUMENTS], "hyp has 3 lines, but ref0 has 4 (3 without"),
        ([A, "", B, "", C], [DOCUMENTS], "hyp has 5 lines"),
        ([C, "", A, B], [DOCUMENTS], "its document 1 does not look like a whole translation"),
        ([A, B, "", C], [REFERENCE], "the reference has no document breaks"),
        (HYPOTHESIS, [REFERENCE, REFERENCE[:2]], "ref1 has 2 lines"),
        (HYPOTHESIS, [REFERENCE, ["", "", ""]], "ref1: the reference is empty"),
        ([], [[]], "ref0: the reference is empty"),
    ],
)
def test_files_that_do_not_match_are_refused(score, hypothesis, references, message):
    assert message in score(hypothesis, *references)


def test_tokenisation_case_and_more_references(score):
    spaced = [line.replace(".", " .") for line in REFERENCE]
    assert score(spaced, REFERENCE)["bleu"]["value"] == 100
    assert score(spaced, REFERENCE, options=["--tokenized"])["bleu"]["value"] < 90
    shouted = [line.upper() for line in REFERENCE]
    assert score(shouted, REFERENCE)["bleu"]["value"] == 0
    assert {one["value"] for one in score(shouted, REFERENCE, options=["--lowercase"]).values()} == {100}
    for result in score(HYPOTHESIS, REFERENCE, HYPOTHESIS).values():
        assert result["value"] == 100 and "nrefs:2" in result["signature"]


def test_chinese_is_scored_by_character(score):
    result = score(["我们今天去公园"], ["我们明天去公园"], language="zh-CN", options=["--tokenized"])["sacrebleu"]
    assert "tok:zh" in result["signature"] and result["value"] > 40


def test_compare_tests_each_output_against_the_baseline(capsys):
    files = [
        write(name, lines * 10) for name, lines in [("base", HYPOTHESIS), ("same", HYPOTHESIS), ("ref", REFERENCE)]
    ]
    arguments = ["compare", "--baseline", "base", "--hyp", *files[1:], "--ref", "ref", "--lang", "en"]
    assert main([*arguments, "--json"]) == 0
    results = json.loads(capsys.readouterr().out)
    assert {one["p_value"] for one in results["same"].values()} == {1}
    assert all(one["p_value"] < 0.01 and one["low"] > 0 for one in results["ref"].values())
    assert main(arguments) == 0
    assert f"{results['ref']['chrf']['difference']:+.2f}" in capsys.readouterr().out


def test_compare_says_where_lower_is_better_and_what_it_could_not_test(capsys):
    files = [write(name, [A, line]) for name, line in (("base", B), ("ref", C), ("long", "no " * 1001))]
    arguments = ["--baseline", "base", "--hyp", *files[1:], "--ref=ref", "--lang=en", "--metrics", "chrf", "ter"]
    assert main(["compare", *arguments]) == 0
    rows = [line for line in capsys.readouterr().out.splitlines() if line.startswith(("chrf", "ter"))]
    assert [row.endswith("(lower is better)") for row in rows[:3]] == [False, True, False]
    assert "not scored: sentence 2 has 1,001 words" in rows[3]


def evaluate(splits, *options, casing="keep"):
    """`splits` maps a name to one document's hypotheses and references."""
    model = MosesBpeTokenizer.from_sentences("en", REFERENCE + HYPOTHESIS, 10, casing)
    model.save(Path("text"))
    Path("out").mkdir(exist_ok=True)
    for split, (lines, *references) in splits.items():
        write_documents(f"{split}.jsonl", [Document("d", ["?"] * len(references[0]), references)])
        output = {
            "id": "d",
            "translation": lines,
            "tokenized": [" ".join(model.words(line)) for line in lines],
        }
        write(f"out/{split}.jsonl", [json.dumps(output)])
    arguments = ["--translations", "out", "--text-model", "text", "--output", "scores", *options]
    if main(["evaluate", *arguments, "--splits", *(f"{split}={split}.jsonl" for split in splits)]):
        return None
    with Path("scores/scores.csv").open(encoding="utf-8") as stream:
        return {(row["split"], row["metric"]): row for row in csv.DictReader(stream)}


def test_the_pool_scores_as_the_joined_test_sets(score):
    rows = evaluate({"dev": ([A], [B]), "one": ([A, B], REFERENCE[:2]), "two": ([C], REFERENCE[2:])})
    assert {split for split, _ in rows} == {"dev", "one", "two", "test"}
    for metric, result in score(HYPOTHESIS, DOCUMENTS).items():
        assert float(rows["test", metric]["value"]) == result["value"]


def test_a_line_beyond_a_metrics_limit_leaves_only_that_score_empty():
    long = " ".join([A] * 1000)
    rows = evaluate({"dev": ([A], [A]), "test": ([B, long], [B, long])}, "--metrics", "chrf", "meteor", "ter")
    assert [float(rows[key]["value"]) for key in (("test", "chrf"), ("dev", "meteor"), ("dev", "ter"))] == [100, 100, 0]
    for metric, limit in (("meteor", "Meteor's limit is 5,000"), ("ter", "TER's limit is 1,000")):
        row = rows["test", metric]
        assert (
            row["value"] == "" and row["signature"].startswith("not scored: sentence 2") and limit in row["signature"]
        )


def test_test_sets_may_differ_in_their_number_of_references():
    rows = evaluate({"one": ([A], [A]), "two": ([B], [C], [B])})
    for metric in ("bleu", "chrf", "dbleu", "meteor"):
        assert float(rows["test", metric]["value"]) == 100 and "nrefs:var" in rows["test", metric]["signature"]


def test_a_lowercased_target_makes_only_paper_bleu_ignore_case():
    rows = evaluate({"test": ([A.lower()], [A])}, casing="lowercase")
    assert float(rows["test", "bleu"]["value"]) == 100 > float(rows["test", "sacrebleu"]["value"])
    assert "case:lc" in rows["test", "bleu"]["signature"]


def test_a_tokenised_reference_is_detokenised_for_standard_bleu():
    rows = evaluate({"test": ([A], ["The café isn &apos;t open on Sunday ."])}, "--pretokenized", "test")
    assert {float(row["value"]) for row in rows.values()} == {100}
    assert "reference:detokenized" in rows["test", "sacrebleu"]["signature"]


def test_a_translation_that_lost_a_sentence_is_refused(capsys):
    assert evaluate({"test": ([A, B], REFERENCE)}) is None
    assert "test.jsonl, line 1" in capsys.readouterr().err and not Path("scores").exists()


def test_a_diverged_model_gets_only_the_header():
    write_record(Path("out/decoding.json"), "decoding", {"status": "diverged"})
    assert evaluate({"test": ([A], [A])}) == {}
    assert Path("scores/scores.csv").read_text() == "split,metric,value,signature\n"
