"""`docmt score` on files that are not plain lines, and on text that needs care."""

import json
from pathlib import Path

import pytest
import sacrebleu

from docmt.cli.main import main
from docmt.evaluation.settings import Scoring

REF = {"a": ["The shop is shut on Sundays.", "It opens at nine, they say."], "b": ["We walked home in the rain."]}
HYP = {"a": ["The shop is shut on Sunday.", "It opens at nine, we hear."], "b": ["We walked home in the dark."]}


def plain(documents):
    return "\n\n".join(map("\n".join, documents.values()))


def segments(sentences):
    return "".join(f'<seg id="1">{sentence}</seg>\n' for sentence in sentences)


def sgml(documents):
    body = "".join(f'<doc sysid="x" docid="{name}">\n{segments(one)}</doc>\n' for name, one in documents.items())
    return f"<refset>\n{body}</refset>"


def memory(sources):
    return "".join(f'msgid "{source}"\nmsgstr "{source.upper()}"\n\n' for source in sources)


TABLE = "doc_id;source;reference;mt\n" + "".join(
    f"{name};?;{ref};{hyp}\n" for name in REF for ref, hyp in zip(REF[name], HYP[name], strict=True)
)
WMT = "<dataset>{}</dataset>".format(
    "".join(
        f'<doc id="{name}"><src lang="de">{segments("?" * len(REF[name]))}</src>'
        f'<ref lang="en">{segments(REF[name])}</ref>'
        f'<hyp system="x" lang="en">{segments(HYP[name])}</hyp>'
        f'<hyp system="y" lang="en">{segments(REF[name])}</hyp></doc>'
        for name in REF
    )
)
DECODED = "\n".join(json.dumps({"id": name, "translation": one, "tokenized": one}) for name, one in HYP.items())


@pytest.fixture
def score(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(hypothesis, reference, *options, language="en"):
        Path("hyp").write_text(hypothesis, encoding="utf-8")
        Path("ref").write_text(reference, encoding="utf-8")
        status = main(["score", "--hyp", "hyp", "--ref", "ref", "--lang", language, "--json", *options])
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return run


@pytest.mark.parametrize(
    ("hypothesis", "reference", "options"),
    [
        (sgml(HYP), sgml(REF), []),
        (sgml(dict(reversed(HYP.items()))), sgml(REF), []),
        (plain(HYP).replace("\n\n", "\n"), sgml(REF), []),
        (sgml(HYP), plain(REF), []),
        ("<d>\n" + plain(HYP).replace("\n\n", "\n\n<d>\n"), plain(REF), []),
        (TABLE, TABLE, []),
        (TABLE.replace(";mt", ";ours"), TABLE, ["--hyp-column", "ours"]),
        (WMT, WMT, ["--hyp-column", "x"]),
        (DECODED, WMT, []),
    ],
    ids=range(9),
)
def test_markup_is_never_scored(score, hypothesis, reference, options):
    expected = score(plain(HYP), plain(REF))
    assert "dbleu" in expected
    assert score(hypothesis, reference, *options) == expected


@pytest.mark.parametrize(
    ("hypothesis", "reference", "message"),
    [
        (sgml({"a": HYP["a"]}), sgml(REF), "hyp lacks document 'b'"),
        (sgml({"a": HYP["b"], "b": HYP["a"]}), sgml(REF), "its document 1 does not look like a whole"),
        (sgml({"a": HYP["a"]}), plain(REF), "hyp has 2 sentences, but ref has 3"),
        (sgml(HYP) + sgml(HYP), plain(REF), "holds 2 translations"),
        (WMT, WMT, "the systems here are 'x', 'y'"),
        (plain(HYP), WMT.replace('"en"', '"fr"'), "de to fr, but en is wanted"),
        ("a\nb", "doc_id,source\n1,x\n1,y", "no column is known to hold the en text"),
        (memory("ab"), memory("ac"), "ref has no sentence left with the source 'b'"),
        ("<html>\n<p>a", "a\nb", "HTML"),
    ],
    ids=range(9),
)
def test_files_that_do_not_match_are_refused(score, hypothesis, reference, message):
    assert message in score(hypothesis, reference)


def test_the_shared_sgml_case(shared, score):
    hypothesis, reference = ((shared / f"cases/scoring/{side}.sgm").read_text() for side in ("hyp", "ref"))
    assert round(score(hypothesis, reference)["sacrebleu"]["value"], 2) == 33.93


@pytest.mark.parametrize(
    ("language", "hypothesis", "reference"),
    [
        ("th", "ฉันชอบกินข้าวผัด", "ฉันชอบกินข้าวต้ม"),
        ("ja", "今日は雨が降る", "明日は雨が降る"),
        ("lo", "ຂ້ອຍມັກກິນເຂົ້າ", "ຂ້ອຍມັກກິນປາ"),
    ],
)
def test_unspaced_languages_are_scored_by_character(score, language, hypothesis, reference):
    scores = score(hypothesis, reference, language=language)
    assert scores["sacrebleu"]["value"] == round(
        sacrebleu.corpus_bleu([hypothesis], [[reference]], tokenize="char").score, 4
    )
    assert "tok:char" in scores["sacrebleu"]["signature"] and "words:char" in scores["bleu"]["signature"]
    assert min(one["value"] for one in scores.values()) > 40


def test_choosing_a_tokeniser(score, monkeypatch):
    scores = score(plain(HYP), plain(REF), "--bleu-tokenizer", "char")
    assert all("tok:char" in scores[metric]["signature"] for metric in ("sacrebleu", "dbleu"))
    assert "Did you mean 'intl'" in score("a", "a", "--bleu-tokenizer", "int")
    assert "bleu_tokenizer" not in Scoring().model_dump()  # or an upgrade would change stored configs
    monkeypatch.setitem(sacrebleu.metrics.bleu._TOKENIZERS, "absent", "not_installed.Tokenizer")
    assert "cannot load its tokeniser absent" in score("a", "a", "--bleu-tokenizer", "absent")


def test_tokenised_text_gets_a_warning(score, caplog):
    spaced = plain(HYP).replace(".", " .")
    score(spaced, plain(REF), "--tokenized")
    score("Quoi ? Non !", "Quoi ? Oui !", language="fr")
    assert not caplog.text
    score(spaced, plain(REF))
    assert [message[:37] for message in caplog.messages] == ["hyp: 3 of 3 sentences look tokenised,"]


@pytest.mark.parametrize(("words", "message"), [(5001, "5,001 words"), (448, "limit of 200,000")])
def test_what_meteor_cannot_search_still_gets_the_other_scores(score, caplog, words, message):
    text = "Fine.\n" + "no " * words
    scores = score(text, text, "--tokenized")
    assert [one["value"] for one in scores.values()] == [100, 100, 100, None]
    assert message in scores["meteor"]["signature"] and "hyp: sentence 2" in caplog.text
    assert "error: hyp: sentence 2" in score(text, text, "--tokenized", "--metrics", "meteor")


@pytest.mark.parametrize(("language", "text"), [("th", "ฉันชอบกินข้าวผัด"), ("km", "ខ្ញុំចូលចិត្តបាយ"), ("zh", "我们今天去公园")])
def test_ter_counts_characters_where_there_are_no_spaces(score, language, text):
    ter = score(text[:-1], text, "--metrics", "ter", language=language)["ter"]
    assert ter["value"] == round(100 / len(text), 4) and ("words:char" in ter["signature"]) == (language != "zh")
    assert "TER's limit" in score(text * 200, text, "--metrics", "ter", language=language)
