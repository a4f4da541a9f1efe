"""Scoring output from anywhere: on suites, with sentences that do not line up, and in two directions."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import docmt
from docmt.cli.main import main
from docmt.evaluation.resegmenting import resegment
from docmt.evaluation.suites import ctxpro
from docmt.evaluation.suites.catalogue import locate_suite
from docmt.evaluation.suites.items import Item, Suite
from docmt.evaluation.suites.own_context import Answer, own_context_scores

SOURCE = ["I see a car.", "It is red."]
VARIANTS = [
    Item(SOURCE, 1, [context], ["Er ist rot.", "Es ist rot."], correct)
    for context, correct in (("Ich sehe einen Wagen.", 0), ("Ich sehe ein Auto.", 1))
]


@pytest.fixture
def score(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code, printed = main(["score", "--json", *map(str, arguments)]), capsys.readouterr()
        return printed.err if code else json.loads(printed.out)

    return run


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (Answer("Da steht ein Auto.", "Es ist rot."), [100, 0]),
        (Answer("Da steht ein Auto.", "Er ist rot."), [0, 0]),
        (Answer("Ich sehe einen Wagen.", "Er ist rot."), [100, 0]),
        (Answer("Ich sehe eine Karre.", "Er ist rot."), [50, 100]),
    ],
)
def test_the_pronoun_must_agree_with_the_systems_own_noun(answer, expected):
    scores = own_context_scores(Suite("it", VARIANTS), {0: answer, 1: answer}, "de")
    assert [one.value for one in scores.values()] == expected


def test_with_one_variant_only_the_references_own_noun_decides():
    suite = Suite("it", [replace(VARIANTS[0], antecedent="Wagen")])
    for context, undecided in (("Da ist ein Wagen.", 0), ("Da ist ein Auto.", 100)):
        assert own_context_scores(suite, {0: Answer(context, "Er ist rot.")}, "de")["undecided"].value == undecided


@pytest.mark.parametrize("layout", ["lines", "paragraphs"])
def test_a_suite_goes_out_as_documents_and_comes_back_scored(score, layout):
    Path("it.jsonl").write_text("".join(json.dumps(item.as_ranked()) + "\n" for item in VARIANTS))
    assert main(["suite", "it.jsonl", "--lang=de", f"--format={layout}", "--output=source"]) == 0
    output = Path("source").read_text().replace(SOURCE[0], "Ich sehe ein Auto.").replace(SOURCE[1], "Er ist rot.", 1)
    Path("hyp").write_text(output.replace(SOURCE[1], "Es ist rot."), "utf-8-sig", newline="\r\n")
    assert score("--suite=it.jsonl", "--lang=de", "--hyp=hyp")["own_context"]["value"] == 50
    Path("hyp").write_text("Eins.\nZwei.\nDrei.\n")
    assert "each of its 2 items" in score("--suite=it.jsonl", "--lang=de", "--hyp=hyp")


@pytest.mark.parametrize(("kind", "published"), [("sentences", 7.83), ("contexts", 40.00)])
def test_deepl_gets_its_known_scores_on_ctxpro(score, shared, kind, published):
    output = shared / f"suites/ctxpro/deepl.auxiliary.opensubtitles.en-de.test.{kind}"
    found = score("--suite=ctxpro-auxiliary", "--lang=de", "--suites-root", shared / "suites", "--hyp", output)
    assert (
        found["own_context"]["low"]
        < round(found["own_context"]["value"], 2)
        == published
        < found["own_context"]["high"]
    )


def test_ctxpro_is_fetched_from_one_commit_into_one_folder(tmp_path):
    folders = {"data_root": tmp_path, "suites_root": None, "testbed": tmp_path, "cache": tmp_path}
    location = locate_suite("ctxpro-animacy-dev", "pl", "en", **folders)
    assert [download.url.removeprefix(ctxpro.REPOSITORY) for download in location.downloads] == [
        "/release/evalsets/animacy.opensubtitles.pl-en.dev.json",
        "/release/inputs/animacy.opensubtitles.pl-en.dev",
    ]
    assert location.files[1] == location.path.with_suffix("")
    with pytest.raises(docmt.DocmtError, match="en-pl, en-ru"):
        locate_suite("ctxpro-inflection", "en", "de", **folders)


sentences = st.lists(
    st.lists(st.sampled_from(["a", "Bo", "it's", "ja.", "?", "中文"]), min_size=1).map(" ".join), min_size=1
)


@given(sentences, sentences)
def test_resegmenting_restores_a_joined_reference_and_loses_nothing(references, others):
    assert resegment([" ".join(references)], references, "de") == references
    cut = resegment(others, references, "de")
    assert len(cut) == len(references) and "".join(cut).replace(" ", "") == "".join(others).replace(" ", "")


def test_a_cut_falls_at_the_end_of_a_sentence_where_the_words_do_not_say():
    references = ["Wir gingen heim", "Dort war niemand."]
    assert resegment(["Wir gingen nach Hause. Es war niemand da."], references, "de")[0] == "Wir gingen nach Hause."
    assert resegment(["我们回家了。那里没有人。"], ["我们回去了。", "没人在。"], "zh") == [
        "我们回家了。",
        "那里没有人。",
    ]


@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_paragraphs_score_100_against_their_own_sentences_and_say_so(score, between):
    documents = [["The shop is shut on Sundays.", "It opens at nine"], ["we walked home.", "It rained.", "All day."]]
    Path("ref").write_text("\n\n".join(map("\n".join, documents)))
    Path("hyp").write_text(between.join(map(" ".join, documents)))
    for one in score("--hyp=hyp", "--ref=ref", "--lang=en").values():
        assert one["value"] == 100 and one["signature"].endswith("|resegmented:mwer")
    assert main(["compare", "--baseline=ref", "--hyp=hyp", "--ref=ref", "--lang=en", "--metrics=chrf"]) == 0


def test_the_chat_baseline_is_scored_on_each_directions_rows(score, shared):
    table, output = (shared / "formats/wmt-chat" / name for name in ("valid.en-de.csv", "valid.en-de.baseline.txt"))
    for language, published in (("de", 66.24), ("en", 65.92)):
        found = score("--hyp", output, "--ref", table, "--lang", language, "--metrics=chrf")["chrf"]
        assert round(found["value"], 2) == published and f"rows:into-{language}" in found["signature"]
    with pytest.raises(docmt.DocmtError, match="goes both ways"):
        docmt.score(output, docmt.read_corpus(table, source_language="en", target_language="de"), "de")


def test_speakers_who_write_their_own_languages_are_not_read_as_one_direction(tmp_path):
    pair = ["We are going to the shop with them.", "Wir gehen jetzt mit ihnen zum Laden."]
    turns = [{"speaker": name, "source": pair[n], "target": pair[1 - n]} for n, name in enumerate("ab")]
    (tmp_path / "chat.json").write_text(json.dumps({"talk": turns}))
    with pytest.raises(docmt.DocmtError, match=r"'Wir gehen.* goes both ways"):
        docmt.read_corpus(tmp_path / "chat.json", source_language="en", target_language="de")
