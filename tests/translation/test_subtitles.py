import html
import re

import pytest
import srt
from hypothesis import given, settings
from hypothesis import strategies as st

from docmt.errors import DocmtError
from tests.translation.stand_in import StandIn


def subrip(*texts, pause=0):
    times = [f"00:00:{n * (1 + pause):02},000 --> 00:00:{n * (1 + pause) + 1:02},000" for n in range(len(texts))]
    return "".join(f"{n + 7}\n{times[n]}\n{text}\n\n" for n, text in enumerate(texts))


def webvtt(*texts):
    return "WEBVTT\n\n" + re.sub(r"(?<=:\d\d),000", ".000", subrip(*texts))


def test_a_sentence_is_shared_out_at_its_comma_and_styles_stay_with_their_cue(translate):
    table = {
        "We waited for the night train, and it never came.": "Wir warteten auf den Nachtzug, und er kam überhaupt nie.",
        "Why?": "Warum?",
        "There was a strike.": "Es gab einen Streik.",
        "strike": "Streik",
    }
    source = ["{\\an8}<i>We waited for</i>\n<i>the night train,</i>", "and it never came."]
    target = ["{\\an8}<i>Wir warteten</i>\n<i>auf den Nachtzug,</i>", "und er kam überhaupt nie."]
    source.append("- Why?\n- ANNA: There was a <b>strike</b>.")
    target.append("- Warum?\n- ANNA: Es gab einen <b>Streik</b>.")
    assert translate(subrip(*source), "srt", table) == subrip(*target)


@pytest.mark.parametrize(
    ("cues", "pause", "sentences"),
    [
        (["We went to", "Paris."], 0, ["We went to Paris."]),
        (["We went to", "Paris."], 9, ["We went to", "Paris."]),
        (["I thought...", "...you knew."], 0, ["I thought... ...you knew."]),
        (["Well,", "- Stop."], 0, ["Well,", "Stop."]),
        (["[door opens]\nHello.", "ROME", "Hi."], 0, ["[door opens]", "Hello.", "Rome", "Hi."]),
        (["♪ Row the boat ♪", "♪ Down the stream ♪"], 0, ["Row the boat", "Down the stream"]),
        (["昨日、", "駅に行った", "雨だった"], 0, ["昨日、駅に行った", "雨だった"]),
        (["We", *["Ran. We"] * 9, "Ran."], 0, ["We Ran."] * 10),
        (["so on"] * 9, 0, [" ".join(["so on"] * 8), "so on"]),
    ],
)
def test_which_cues_make_a_sentence(translate, cues, pause, sentences):
    content = subrip(*cues, pause=pause)
    sent = []
    assert translate(content, "srt", lambda sentence: sent.append(sentence) or sentence, target="en") == content
    assert sent == sentences


@pytest.mark.parametrize(
    ("language", "shares"),
    [
        ("ja", ["電車を待ったが、", "来なかった。"]),
        ("th", ["เรารอรถไฟ", "แต่มันไม่มา"]),
        ("km", ["យើងរង់ចាំ", "រថភ្លើង។"]),
        ("lo", ["ພວກເຮົາ", "ລໍຖ້າລົດໄຟ"]),
    ],
)
def test_languages_without_spaces_are_cut_between_words(translate, language, shares):
    content = subrip("We waited,", "but in vain.")
    assert translate(content, "srt", lambda _: "".join(shares), target=language) == subrip(*shares)


def test_japanese_sentences_are_joined_without_a_space_and_english_ones_with(translate):
    assert translate(subrip("Yes. No."), "srt", {"Yes.": "はい。", "No.": "いや。"}, target="ja") == subrip(
        "はい。いや。"
    )
    assert translate(subrip("はい。いや。"), "srt", {"はい。": "Yes.", "いや。": "No."}, "ja", "en") == subrip(
        "Yes. No."
    )


def test_no_cue_is_left_empty(translate):
    content = subrip("Not on", "your life.")
    assert translate(content, "srt", lambda _: "Niemals.") == subrip("Niemals.", "Niemals.")
    assert translate(content, "srt", lambda _: "") == content


def test_webvtt_keeps_all_but_the_words(translate):
    content = (
        "WEBVTT - a talk\nKind: captions\n\nSTYLE\n::cue {{ color: red }}\n\nREGION\nid:left\n\nNOTE leave\nthis\n\n"
        "intro\n00:01.000 --> 00:02.000 line:0 region:left\n<v.loud Ann Lee>{}\n\n"
        "0:0:2.0 --> 0:0:3.54\n<v Bo>{}</v> <v Cy><c.red>{}</c></v>\n\n00:04.000 --> 00:05.000\n"
    ).format
    table = {"Salt & pepper,": "Salz & <b>Pfeffer,", "and oil": "und Öl", "now.": "jetzt -->"}
    expected = content("Salz &amp; &lt;b&gt;Pfeffer,", "und Öl", "jetzt --&gt;")
    assert translate(content("Salt &amp; pepper,", "and oil", "now."), "vtt", table) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("kind", "file"), [("srt", subrip), ("vtt", webvtt)])
def test_however_the_file_was_saved(translate, kind, file, encoding):
    content = file("Cafe\u0301 au\nlait.").replace("\n", "\r\n").encode(encoding)
    expected = file("Ein guter\nKaffee.").replace("\n", "\r\n")
    assert translate(content, kind, {"Café au lait.": "Ein guter Kaffee."}) == expected


@pytest.mark.parametrize(
    ("kind", "content", "line"),
    [
        ("srt", "\nHello\n", 2),
        ("srt", subrip("A.", "B.").replace("00,000 -->", "00,000 ->"), 2),
        ("srt", subrip("A.", "B.").replace("01,000 -->", "01,000 ->"), 6),
        ("srt", subrip("A.", "B.").replace("00:00:01,000 -->", "00:0x:01,000 -->"), 6),
        ("srt", subrip("A.") + "8\nB.\n", 5),
        ("srt", subrip("A.") + "8\n00:00:0", 6),
        ("srt", subrip("A.", "B.").replace("00:00:02", "9" * 20 + ":00:02"), 6),
        ("srt", subrip("A.", "é").encode("cp1252"), 7),
        ("vtt", subrip("A."), 1),
        ("vtt", webvtt("A.", "B.").replace("01.000 -->", "01 -->"), 8),
        ("vtt", webvtt("A.", "B.").replace("01.000 -->", "01.000 ->"), 8),
    ],
)
def test_a_malformed_file_names_its_line(translate, kind, content, line):
    with pytest.raises(DocmtError, match=f"file, line {line}: "):
        translate(content, kind, str)


@pytest.mark.parametrize(
    ("source", "table", "target"),
    [
        ("We are late\\Nand cold.", {"We are late and cold.": "Wir sind spät und kalt."}, "Wir sind spät\\Nund kalt."),
        ("Bus 9:15 -> Rome.", {"Bus 9:15 -> Rome.": "Bus 9:15 nach Rom."}, "Bus 9:15 nach Rom."),
        ("\n42", {}, "42"),
    ],
)
def test_subrip_as_players_read_it(translate, source, table, target):
    assert translate(subrip(source, "7"), "srt", table) == subrip(target, "7")


@pytest.mark.parametrize("reading", ["<rt>oh-sah-kah</rt>", "<rt>oh-sah-kah"])
def test_a_reading_stays_in_its_ruby(translate, reading):
    table = {"I like Osaka a lot.": "Osaka mag ich sehr.", "Osaka": "Osaka"}
    ruby = f"<ruby>Osaka{reading}</ruby>"
    assert translate(webvtt(f"I like {ruby} a lot."), "vtt", table) == webvtt(f"{ruby} mag ich sehr.")


def test_rolling_lines_are_translated_once_and_word_times_stay_in_their_cue(translate):
    def captions(first, second, word):
        timed = f"{second}<00:00:02.500><c> {word}</c>"
        return webvtt(first, first, f"{first}\n{timed}", f"{second} {word}")

    content = captions("we bake", "good", "bread")
    assert translate(content, "vtt", {"we bake good bread": "wir backen gutes Brot"}) == captions(
        "wir backen", "gutes", "Brot"
    )
    assert translate(content, "vtt", str) == content


def test_a_block_without_times_is_kept_and_reported(run):
    result = run(webvtt("Go.") + "Stray words.\n", StandIn(str.upper), "vtt")
    assert result.text == webvtt("GO.") + "Stray words.\n" and [one.line for one in result.findings] == [7]


WORDS = st.sampled_from(["we", "Go", "on,", "end.", "<i>so far</i>", "<b>a <u>b</u></b>", "🙂", "雨だ", "- Hi"])
LINES = st.lists(WORDS, min_size=1, max_size=4).map(" ".join)
CUES = st.lists(st.lists(LINES, min_size=1, max_size=2).map("\n".join), min_size=1, max_size=5)
NOISE = st.sampled_from([" ", " ", "\n\n", "<i>", "</b>", "{\\an8}", "-->", "&", "X1", "7", "Wort", "、"])
OUTPUTS = st.lists(NOISE | st.text(max_size=3), max_size=8).map("".join)


@settings(max_examples=150)
@given(CUES, st.sampled_from([("srt", subrip), ("vtt", webvtt)]), st.sampled_from(["de", "ja"]), st.data())
def test_any_translation_gives_the_same_cues_with_paired_tags(translate, cues, form, language, data):
    kind, file = form
    assert translate(file(*cues), kind, str) == file(*cues)
    output = translate(file(*cues), kind, lambda _: data.draw(OUTPUTS), target=language)
    found, expected = list(srt.parse(output.removeprefix("WEBVTT\n\n"))), list(srt.parse(subrip(*cues)))
    assert [(cue.index, cue.start, cue.end) for cue in found] == [(cue.index, cue.start, cue.end) for cue in expected]
    assert output.count("-->") == len(cues) and output.count("🙂") >= "".join(cues).count("🙂")
    assert kind == "vtt" or "{" not in output
    for cue in found:
        text = cue.content
        for _ in range(3):
            text = re.sub(r"<([ibu])>([^<>]+)</\1>", r"\2", text)
        assert html.unescape(text) and "<" not in text and "\n\n" not in text
