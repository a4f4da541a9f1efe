import gzip

import pytest

from docmt.systems.base import Translation
from docmt.translation.checks import check
from docmt.translation.numbers import changed_numbers
from tests.translation.stand_in import StandIn

SHUT = "The gate is shut at night, and the key hangs in the office."


@pytest.mark.parametrize(
    ("source", "translation", "language", "problems"),
    [
        (SHUT, "Das Tor ist nachts zu, und der Schlüssel hängt im Büro.", "de", []),
        (SHUT, "大门晚上关闭，钥匙挂在办公室里。", "zh", []),
        (SHUT, "ประตูปิดตอนกลางคืน และกุญแจแขวนอยู่ในสำนักงาน", "th", []),
        (SHUT, " .", "de", ["empty"]),
        (SHUT, "Das Tor ist nachts zu.", "de", ["short"]),
        (SHUT, "大门关闭。", "zh", ["short"]),
        ("Quite safe.", "Das Hotel liegt in einer ruhigen Gegend am Meer.", "de", ["long"]),
        (SHUT, "Das Tor ist zu und zu und zu und zu und zu und zu und zu.", "de", ["repeating"]),
        (SHUT, "大门关闭大门关闭大门关闭大门关闭大门关闭", "zh", ["repeating"]),
        ("No, no, no, no, no, no, no.", "Nie, nie, nie, nie, nie, nie, nie.", "de", []),
        (SHUT, SHUT.replace("The gate", "Das Tor"), "de", ["untranslated"]),
        ("Anna Maria Lee, New York Times", "Anna Maria Lee, New York Times", "de", []),
        ("Oil is dear.", "\ufffdl ist teuer.", "de", ["character"]),
    ],
)
def test_what_a_small_model_does_wrong_is_found(source, translation, language, problems):
    assert list(check(source, Translation(translation), "en", language)) == problems


@pytest.mark.parametrize(
    ("source", "right", "wrong", "language"),
    [
        ("It costs $2,340.75.", "Es kostet 2.340,75 $.", "Es kostet $2,340,75.", "de"),
        ("It costs $2,340.75.", "Cela coûte 2 340,75 $.", "Cela coûte 234 075 $.", "fr"),
        ("We have 3,100,200.", "Wir haben 3100200.", "Wir haben 3100,200.", "de"),
        ("We have 5000.", "Wir haben 5.000.", "Wir haben 500.", "de"),
        ("Take 2.5 ml.", "Nimm 2,5 ml.", "Nimm 25 ml.", "de"),
        ("Take 5 of them.", "Nimm fünf davon.", "Nimm sechs davon.", "de"),
        ("Take 5 of them.", "Nimm 5 davon.", "Nimm welche davon.", "de"),
        ("Three hundred and twelve came.", "Dreihundertzwölf kamen.", "Dreihundertzwanzig kamen.", "de"),
        ("It has 1.5 million people.", "它有150万人。", "它有160万人。", "zh"),
        ("Come at 5:30 pm.", "Komm um 17.30 Uhr.", "Komm um 16.30 Uhr.", "de"),
        ("Due 24.09.2031.", "Fällig am 24. September 2031.", "Fällig am 25. September 2031.", "de"),
        ("Due 2031年9月24日.", "Fällig am 24. September 2031.", "Fällig am 24. September 2013.", "de"),
        ("It was built in 1987.", "بني عام ١٩٨٧.", "بني قديما.", "ar"),
    ],
)
def test_a_number_may_change_its_form_and_not_its_value(source, right, wrong, language):
    assert not changed_numbers(source, right, "en", language)
    assert changed_numbers(source, wrong, "en", language)


@pytest.mark.parametrize(
    ("source", "table", "expected"),
    [
        (SHUT, {SHUT: "Das Tor ist zu.", "The gate is shut at night,": "Das Tor ist nachts zu.",
                "and the key hangs in the office.": "und der Schlüssel hängt im Büro."},
         "Das Tor ist nachts zu, und der Schlüssel hängt im Büro."),
        ("Pay $2,340.75 by 3 May.", {"Pay $2,340.75 by 3 May.": "Zahle $2,340,75 bis 3. Mai.",
                                     "Pay X1 by 3 May.": "Zahle X1 bis 3. Mai."}, "Zahle $2,340.75 bis 3. Mai."),
        ("Forty-two came.", {"Forty-two came.": "Sechzig kamen.", "42 came.": "42 kamen."}, "42 kamen."),
        ("Now open %s again.", {"Now open X1 again.": "Nun öffne es erneut.",
                                "Now open %s again.": "%s nun erneut öffnen."}, "%s nun erneut öffnen."),
    ],
)  # fmt: skip
def test_a_second_try_mends_it(run, source, table, expected):
    result = run(source, StandIn(table.__getitem__))
    assert (result.text, result.findings) == (f"{expected}\n", [])


def test_a_translation_cut_at_the_limit_is_tried_with_more_room(run):
    outputs = iter([Translation("Guten Mor", truncated=True), "Guten Morgen."])
    system = StandIn(lambda _: next(outputs))
    assert run("Good morning.", system).text == "Guten Morgen.\n" and system.retried == ["Good morning."]


def test_a_system_that_reads_context_tries_again_without_it(run):
    outputs = iter(["", "Guten Morgen."])
    system = StandIn(lambda _: next(outputs))
    system.context_sentences = 1
    assert run("Good morning.", system).text == "Guten Morgen.\n"


def test_an_address_that_the_second_try_changes_is_not_taken(run):
    table = {"Read X1 first.": "Lies das zuerst.", "Read https://ex.org/a first.": "Lies https://ex.org/a/de zuerst."}
    result = run("Read https://ex.org/a first.", StandIn(table.get))
    assert "https://ex.org/a" in result.text.split() and [one.problem for one in result.findings] == ["placeholder"]


def test_a_test_set_is_translated_once_and_an_empty_translation_stays_empty(run):
    system = StandIn(lambda _: "")
    result = run(f"OPEN  {{it}}. {SHUT}\n42\n", system, as_given=True)
    assert (system.sent, system.retried, result.text) == ([f"OPEN  {{it}}. {SHUT}", "42"], [], "\n\n")


@pytest.mark.parametrize(
    ("kind", "content", "line"),
    [
        ("text", "Fine.\n\nIt is a fine and very long line that\nruns on. Bad.\n", 4),
        ("wrapped", "Fine.\n\n\n- It runs\n  on. Bad.\n", 5),
        ("jsonl", '{"source": ["Fine."]}\n\n{"source": ["Fine.", "Bad."]}\n', 3),
        ("markdown", "---\na: b\n---\n# Fine\n\n> Fine\n> too. Bad.\n", 7),
        ("srt", "1\n00:00:01,000 --> 00:00:02,000\n1\n\n2\n00:00:02,000 --> 00:00:03,000\n- Fine.\n- Bad.\n", 8),
        ("vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nIt runs\n\n00:02.000 --> 00:03.000\non\nand on. Bad.\n", 8),
    ],
)
def test_what_remains_is_named_by_its_line_in_the_file(run, kind, content, line):
    result = run(content, StandIn(lambda sentence: "" if sentence == "Bad." else sentence.upper()), kind)
    assert [(finding.line, finding.problem) for finding in result.findings] == [(line, "empty")]
    assert "Bad." in result.text


@pytest.mark.parametrize(("corpus", "source", "target"), [("europarl-fr-en", "en", "fr"), ("ntrex", "en", "zh")])
def test_human_translations_are_seldom_flagged(shared, corpus, source, target):
    files = (shared / "corpora" / corpus / f"test.{language}.gz" for language in (source, target))
    lines = (gzip.decompress(file.read_bytes()).decode().split("\n") for file in files)
    flagged = [bool(check(a, Translation(b), source, target)) for a, b in zip(*lines, strict=True) if a]
    assert sum(flagged) < 0.02 * len(flagged)
