"""Plain text: sentences, wrapped lines, codes, capitals and long sentences."""

import textwrap

import pytest

from docmt import DocmtError
from docmt.translation.pipeline import translate_documents
from docmt.translation.segments import MOST_WORDS, count_words
from docmt.translation.settings import Handling
from tests.translation.stand_in import StandIn, translate_path


def swap(sentence):
    """A translation that keeps the length, the digits and the placeholders."""
    return sentence.translate(str.maketrans("aeiou", "eioua"))


def sent(run, content, kind=None, source="en", **handling):
    system = StandIn(swap, source)
    run(content, system, kind, **handling)
    return system.sent


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["The gate is shut.", "Ask Dr. Lee for the key!", "Is she in?"]),
        ("en", ["got it.", "see you at Tom's?", "bye"]),
        ("ur", ["یہ کتاب ہے۔", "وہ قلم ہے۔"]),
    ],
)
def test_a_line_is_split_and_joined_again(run, language, sentences):
    line, system = " ".join(sentences), StandIn(lambda sentence: f"({sentence})", language)
    assert run(f"{line}\n", system).text == " ".join(f"({sentence})" for sentence in sentences) + "\n"
    assert sent(run, line, split_sentences=False) == sent(run, line, as_given=True) == [line]


def test_sentences_are_joined_as_the_target_language_joins_them(run):
    assert run("Yes. No.\n", StandIn({"Yes.": "はい。", "No.": "いや。"}.get, target="ja")).text == "はい。いや。\n"


FERRY = "The ferry to the island leaves at nine on Monday and calls at Dover, where most of the crew live."


@pytest.mark.parametrize("width", [30, 45, 60, 80])
def test_wrapped_prose_is_noticed_and_keeps_its_lines(run, width):
    content = "Dear all,\n\n" + textwrap.fill(f"{FERRY} It is slow. {FERRY}", width) + "\n\nBest wishes\nAnna\n"
    system = StandIn(swap)
    result = run(content, system)
    assert system.sent == ["Dear all,", FERRY, "It is slow.", FERRY, "Best wishes", "Anna"]
    assert result.text.count("\n") == content.count("\n") and result.text.split() == swap(content).split()
    assert "layout" not in [finding.problem for finding in result.findings]
    assert sent(run, content, "lines")[1] == content.split("\n")[2]


def test_wrapped_chinese_is_noticed(run):
    sentences = ["渡轮星期一早上九点出发。", "它在多佛停靠之后继续开往海峡对面的小岛。", "船上的大多数人都住在那里。"]
    assert sent(run, "\n".join(textwrap.wrap("".join(sentences), 16)), source="zh") == sentences


@pytest.mark.parametrize(
    "lines",
    [
        ["Ferry strike enters its second week", FERRY, "It is slow.", "Nobody minds that very much."],
        ["resumption of the ferry service to the island", "the ferry leaves at nine .", "it is slow .", "we wait ."],
        ["Things to bring along on the ferry:", "- a warm coat and a woollen hat", "- something to read"],
        ["Open", "Save as", "Quit"],
    ],
)
def test_a_sentence_on_each_line_is_left_so_without_a_message(run, lines):
    system = StandIn(swap)
    assert not run("\n".join(lines), system).findings
    assert system.sent == [line.removeprefix("- ") for line in lines]


def test_text_that_could_be_either_gets_one_message(run):
    lines = ["Harbour board meets the owners of", "Dover Ferries about the Monday", "Island service"]
    content = "Hello.\n\n" + "\n\n".join(["\n".join(lines)] * 2)
    [finding] = run(content, StandIn(swap)).findings
    assert finding.line == 3 and "--format wrapped" in finding.message
    assert sent(run, content, "wrapped")[1] == " ".join(lines)
    assert not run(content, StandIn(swap), "lines").findings


def test_too_few_words_for_the_lines_keep_the_count_of_lines(run):
    assert run(textwrap.fill(FERRY, 40) + "\nNext.", StandIn(lambda _: "Ja.")).text == "Ja.\n\n\nJa.\n"


CODES = [
    *["https://ex.org/en/a-b?id=1&lang=en", "www.ex.org/en", "ex.com/en/shop", "https://de.ex.org/wiki/Öl_(Stoff)"],
    *["a.b+c@mail.ex.org", "/etc/open/file", "~/notes", "./run.sh", "docs/en/open.rst", "C:\\Program Files\\a\\b.exe"],
    *["{name}", "{0}", "{}", "{{ user.name }}", "${home}", "$HOME", "%{count}", "{% end %}", "%PATH%", "<name>"],
    *["%d", "%s", "%1$s", "%(count)d", "%.2f", "%@", "%1", "open_file", "notes.txt"],
]


@pytest.mark.parametrize("code", CODES)
def test_a_code_is_hidden_from_the_system_and_comes_back(run, code):
    system = StandIn(swap)
    assert run(f"Use {code} now, or {code}.", system).text == f"Usi {code} nuw, ur {code}.\n"
    assert system.sent == ["Use X1 now, or X2."]


@pytest.mark.parametrize("sentence", ["Up 5% or 20 % since 1/2/2020.", "He and/or she drove 50 km/h for $5."])
def test_prose_that_looks_like_a_code_is_not_one(run, sentence):
    assert sent(run, sentence) == [sentence]


def test_a_code_does_not_swallow_the_words_of_a_script_without_spaces(run):
    assert sent(run, "请打开my_file和https://ex.org/a查看{name}的文件。", source="zh") == ["请打开X1和X2查看X3的文件。"]


def test_paired_tags_stay_on_their_words(run):
    table = {"The red door is shut.": "Zu ist die rote Tür.", "red": "rot"}
    assert run("The <b>red</b> door is shut.", StandIn(table.get)).text == "Zu ist die <b>rote</b> Tür.\n"
    [[line]] = translate_documents(StandIn(table.get), [["The <b>red</b> door is shut."]], Handling())
    assert line.text == "Zu ist die <b>rote</b> Tür."


@pytest.mark.parametrize(
    ("sentence", "shown", "translation", "restored"),
    [
        ("♪ la la ♪", "la la", "li li", "♪ li li ♪"),
        ("We won 👨‍👩‍👧🎉", "We won", "Wir siegten", "Wir siegten 👨‍👩‍👧🎉"),
        ("Ask Łukasz for ₹500.", "Ask X1 for X2.", "X2 hat X1.", "₹500 hat Łukasz."),
        ("X1 met Łukasz", "X1 met Q1", "X1 traf ihn", "X1 traf ihn Łukasz"),
        ("我们看见了鼹鼠", "我们看见了X1", "We saw a X1", "We saw a 鼹鼠"),
        ("\x1b[31mStop it\x1b[0m", "Stop it", "Hör auf", "\x1b[31mHör auf\x1b[0m"),
        ("Say «yes»", "Say yes", "Sag ja", "Sag «ja»"),
    ],
)
def test_what_a_vocabulary_lacks_is_carried_over(run, sentence, shown, translation, restored):
    system = StandIn(lambda _: translation, lacked="Ł₹«»鼹")
    assert (run(sentence, system).text, system.sent) == (f"{restored}\n", [shown])


def test_a_sentence_that_the_model_cannot_read_is_kept_and_named(run, caplog):
    result = run("Fine.\nЖар.", StandIn(swap, lacked="Жар"))
    assert result.text == "Foni.\nЖар.\n"
    assert [(finding.line, finding.problem) for finding in result.findings] == [(2, "untranslated")]
    assert "3 characters that the model's vocabulary lacks, in 1 of 2 sentences" in caplog.text


@pytest.mark.parametrize(
    ("sentence", "table", "target", "expected"),
    [
        ("MR. LEE AND I WALK TO {town}.", {"Mr. lee and I walk to X1.": "Wir gehen zu Fuß nach X1."}, "de",
         "WIR GEHEN ZU FUSS NACH {town}."),
        ("TWO DOGS", {"Two dogs": "iki köpek"}, "tr", "İKİ KÖPEK"),
        ("WARNING: It is wet.", {"Warning: It is wet.": "Warnung: Es ist nass.", "Warning": "Warnung"}, "de",
         "WARNUNG: Es ist nass."),
        ("The EU and NATO met.", {"The EU and NATO met.": "EU und NATO tagten."}, "de", "EU und NATO tagten."),
        ("IT", {"IT": "EDV"}, "de", "EDV"),
        ("NATO开会了。", {"NATO开会了。": "NATO has met."}, "en", "NATO has met."),
    ],
)  # fmt: skip
def test_capitals_are_lowered_for_the_system_and_come_back(run, sentence, table, target, expected):
    assert run(sentence, StandIn(table.__getitem__, target=target)).text == f"{expected}\n"


@pytest.mark.parametrize(
    ("language", "clause"),
    [("en", "and the wheel turns, "), ("zh", "然后轮子转动，"), ("th", "แล้วล้อก็หมุนไป"), ("en", "on ")],
)
def test_a_long_sentence_reaches_the_system_in_parts(run, language, clause):
    parts = sent(run, clause * 90, source=language)
    assert len(parts) > 1 and max(map(count_words, parts)) <= MOST_WORDS
    assert "".join(parts).replace(" ", "") == (clause * 90).replace(" ", "")
    assert all(part.endswith(clause.strip()) for part in parts) or language == "th"


def test_parts_are_joined_into_one_sentence_and_fit_the_system_even_as_given(run):
    system = StandIn(lambda part: swap(part).rstrip(",.") + ".", longest=22)
    assert run("the wheel turns, the belt runs.", system, as_given=True).text == "thi whiil tarns, thi bilt rans.\n"
    run("o" * 100, system)
    assert max(map(len, system.sent)) <= 22 and "".join(system.sent[2:]) == "o" * 100


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.json", "Hello.", "JSON"),
        ("a.YML.gz", "Hello.", "YAML"),
        ("a.ipynb", "Hello.", "notebook"),
        ("a.csv", "id,text\n1,Hello", "CSV"),
        ("a", '\n{\n  "open": "Open it"\n}', "JSON"),
        ("a", '[{"open": "Open it"}]', "JSON"),
        ("a", '{\n "cells": []\n}', "notebook"),
        ("a.txt", "menu:\n  open: Open it\n", "YAML"),
        ("a.txt", "{\\rtf1\\ansi Open it}", "RTF"),
        ("a.txt", b"%PDF-1.7\n%\xe2\xe3\n", "PDF"),
        ("a", "<!DOCTYPE html>\n<p>Open it</p>", "--format html"),
        ("a", '# Menu\nmsgid "Open it"\nmsgstr ""', "--format po"),
        ("a.txt", "1\n00:00:01,000 --> 00:00:02,000\nOpen it", "--format srt"),
    ],
)
def test_a_structured_file_is_refused_by_name(tmp_path, name, content, kind):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(DocmtError, match=kind):
        translate_path(StandIn(), tmp_path / name)


@pytest.mark.parametrize(
    "content", ["{name} has left.\n", "[laughs] Fine.\n", "Anna: Hello.\nBo: Hi.\n", "note: it rains\n"]
)
def test_prose_is_not_refused(run, content):
    assert run(content, StandIn()).text == content


def test_a_format_that_is_named_overrides_the_refusal(run):
    assert run("to: Anna\nfrom: Bo\n", StandIn(swap), "lines").text == "tu: Anne\nfrum: Bu\n"
