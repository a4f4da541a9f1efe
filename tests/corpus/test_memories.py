"""TMX, XLIFF, gettext catalogues and subtitles."""

import gzip

import pytest

from docmt.corpus.formats import memories
from docmt.errors import DocmtError

TMX = """<?xml version="1.0" encoding="{}"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="en-GB"><prop type="file">no</prop></header><body>
<tu><prop type="x-Document">a</prop><tuv xml:lang="de-AT"><seg>Schön &amp;
  gut</seg></tuv>
<tuv xml:lang="EN-GB"><seg><bpt i="1">&lt;b></bpt>Well<ept i="1">&lt;/b></ept> and <hi>good</hi></seg></tuv></tu>
<tu><prop type="x-Document">a</prop><tuv xml:lang="en-GB"><seg>Alone</seg></tuv></tu>
<tu><prop type="x-Document">b</prop><tuv lang="en"><seg>Door</seg></tuv><tuv lang="de"><seg>Tür</seg></tuv></tu>
</body></tmx>"""
XLIFF_1 = """<?xml version="1.0" encoding="{}"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" source-language="en-GB" target-language="de"><body><group>
<trans-unit><source><g id="1">Well</g> and good<ph>%s</ph></source><target>Schön &amp; gut</target>
<alt-trans><target>Anders</target></alt-trans></trans-unit>
<trans-unit><source>Alone</source></trans-unit></group>
<trans-unit><source>Doubt</source><target state="needs-review-translation">Zweifel</target></trans-unit>
</body></file><file original="b" source-language="en" target-language="de"><body>
<trans-unit><source>Door.</source><seg-source><mrk mtype="seg" mid="1">Door</mrk>.</seg-source>
<target><mrk mtype="seg" mid="1">Tür</mrk>.</target></trans-unit></body></file></xliff>"""
XLIFF_2 = """<?xml version="1.0" encoding="{}"?>
<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de"><file id="a"><unit id="1">
<segment><source><pc id="1">Well</pc> and good<ph id="2"/></source><target>Schön &amp; gut</target></segment>
<ignorable><source> </source></ignorable><segment><source>Alone</source></segment></unit></file>
<file id="b"><unit id="1"><segment><source>Door</source><target>Tür</target></segment></unit></file></xliff>"""
PO = r"""# Notes
#, fuzzy
msgid ""
msgstr "Language: de_AT\nContent-Type: text/plain; charset={}\n"

#: a:1
msgid "Well "
"and good"
msgstr "Schön &\ngut"

msgid "Alone"
msgstr ""

#, fuzzy
msgid "Doubt"
msgstr "Zweifel"

#: b:1 a:9
msgctxt "house"
msgid "Door"
msgid_plural "Doors"
msgstr[0] "Tür"
msgstr[1] "Türen"

#~ msgid "Old"
#~ msgstr "Alt"
"""
MEMORIES = {"tmx": TMX, "xliff 1": XLIFF_1, "xliff 2": XLIFF_2, "po": PO}
DOCUMENTS = [("a", ["Well and good"], ["Schön & gut"]), ("b", ["Door"], ["Tür"])]

SRT = "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>It is\nlate.</i>\n\n2\n00:00:03,000 --> 00:00:04,000\n1 < 2\n"
VTT = "WEBVTT\n\nNOTE x\n\n00:01.040 --> 00:02.000 line:0\n<v Al>Es ist spät.\n\nb\n00:03.000 --> 00:04.000\n1 &lt; 2\n"


@pytest.mark.parametrize("name", MEMORIES)
@pytest.mark.parametrize(("encoding", "newline"), [("UTF-8", "\n"), ("UTF-16", "\r\n"), ("ISO-8859-1", "\r")])
def test_a_memory_however_it_was_saved(read, caplog, name, encoding, newline):
    content = MEMORIES[name].format(encoding).replace("\n", newline).encode(encoding)
    assert read("memory", gzip.compress(content)) == DOCUMENTS
    assert "1 untranslated entries were left out" in caplog.text
    assert ("1 fuzzy entries" in caplog.text) == (name in ("xliff 1", "po"))


@pytest.mark.parametrize("name", MEMORIES)
def test_a_memory_follows_the_languages(read, name):
    assert read("memory", MEMORIES[name].format("UTF-8"), ()) == DOCUMENTS
    assert read("memory", languages=("de", "en")) == [(name, de, en) for name, en, de in DOCUMENTS]
    assert [one[1] for one in read("memory", languages=("de",))] == [de for _, _, de in DOCUMENTS]
    with pytest.raises(DocmtError, match=r"languages are .*de.*, but en to fr is wanted"):
        read("memory", languages=("en", "fr"))
    with pytest.raises(DocmtError, match="holds both sides"):
        read("memory", target="memory")


def test_a_catalogue_read_in_batches(read, monkeypatch):
    monkeypatch.setattr(memories, "PO_BATCH_LINES", 1)
    assert read("m.po", PO.replace("\n", "\n\n"), ("de", "en")) == [(name, de, en) for name, en, de in DOCUMENTS]
    with pytest.raises(DocmtError, match="line 27: not the syntax"):
        read("m.po", PO + "stray")


def test_two_variants_of_a_language_must_be_told_apart(read):
    variants = "".join(f'<tuv xml:lang="{code}"><seg>{code}</seg></tuv>' for code in ("en", "pt-BR", "pt-PT"))
    with pytest.raises(DocmtError, match="ambiguous which of pt-BR, pt-PT"):
        read("m.tmx", f"<tmx><body><tu>{variants}</tu></body></tmx>", ("en", "pt"))
    assert read("m.tmx", None, ("en", "pt"), columns={"target": "pt-PT"}) == [("1", ["en"], ["pt-PT"])]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('<x id="1" ctype="lb"/>', "today open"),
        ('<x id="1" equiv-text="&#10;"/>', "today open"),
        ("<ph>&lt;br/></ph>", "today open"),
        (r'<ph type="x-rtf">\line</ph>', "today open"),
        ('<ph id="1" type="fmt" subType="xlf:lb"/>', "today open"),
        ('<ph id="1" dataRef="d1"/>', "today open"),
        ('<cp hex="000B"/>', "today open"),
        ('<bpt i="1">&lt;b></bpt>', "todayopen"),
        ('<x id="br"/>', "todayopen"),
    ],
)
def test_a_code_for_a_line_break_is_a_space(read, code, expected):
    data = '<originalData><data id="d1">&lt;br></data></originalData>'
    unit = f"<unit>{data}<segment><source>today{code}open</source><target>heute</target></segment></unit>"
    assert read("m.xlf", f'<xliff><file id="a">{unit}</file></xliff>') == [("a", [expected], ["heute"])]


def test_a_singular_is_paired_with_the_form_for_one(read):
    catalogue = 'msgid ""\nmsgstr "Plural-Forms: nplurals=3; plural={};"\n\nmsgid "One file"\nmsgid_plural "Files"\n'
    catalogue += 'msgstr[0] "none"\nmsgstr[1] "one"\nmsgstr[2] "many"\n'
    assert read("m.po", catalogue.format("n==0 ? 0 : n==1 ? 1 : 2")) == [("1", ["One file"], ["one"])]
    with pytest.raises(DocmtError, match=r"line 4: .*Plural-Forms is not valid"):
        read("m.po", catalogue.format("EXPRESSION"))


@pytest.mark.parametrize(
    "cue",
    [
        "In <ruby>Kyoto<rt>kyoh-toh</rt></ruby> now",
        "In <ruby>Kyo<rt.small>kyoh</rt>to<rt>toh</ruby> now",
        "In <ruby>Kyoto<rp>(</rp><rt>kyoh-toh</rt><rp>)</rp></ruby> now",
        r"In\NKyoto<br/>now",
    ],
)
def test_a_cue_has_no_readings_and_no_glued_lines(read, cue):
    assert read("f.vtt", f"WEBVTT\n\n00:01.000 --> 00:02.000\n{cue}\n", ("en",)) == [("1", ["In Kyoto now"])]


def test_subtitles_pair_cue_by_cue(read, tmp_path):
    (tmp_path / "de").write_text(VTT, encoding="utf-16", newline="\r\n")
    assert read("en", SRT, target="de") == [("1", ["It is late.", "1 < 2"], ["Es ist spät.", "1 < 2"])]
    with pytest.raises(DocmtError, match=r"de, line 9: cue 2 starts at 3 s, but at 63 s in .*en, line 7"):
        read("en", SRT.replace("00:03", "01:03").replace("00:04", "01:04"), target="de")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TMX.format("UTF-8")[:-30], "line 8: not well-formed"),
        ('<!DOCTYPE tmx [<!ENTITY e "x">]>\n<tmx><tu><tuv><seg>&e;</seg></tuv></tu></tmx>', "line 2: .*expands none"),
        ('msgid "a"\nmsgstr "cut', "line 2: .*not closed"),
        ('msgid "a"\nmsgstr "A"\nstray', "line 3: not the syntax"),
        (SRT.replace("00:00:04,000", "00:04"), "line 6: not a cue"),
        (VTT.replace("00:04.000", "4"), "line 9: .*Mend the times"),
    ],
    ids=range(6),
)
def test_damaged_files(read, content, message):
    with pytest.raises(DocmtError, match=message):
        read("file", content)
