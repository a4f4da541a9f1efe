import pytest

from docmt.corpus.containers import disk_file
from docmt.corpus.formats.base import InputFile
from docmt.corpus.formats.detection import READERS, detect_format
from docmt.corpus.sentences import split_sentences
from docmt.corpus.spec import FORMATS
from docmt.errors import DocmtError


@pytest.fixture
def text(tmp_path):
    def text(content, *languages):
        (tmp_path / "f").write_text(content, encoding="utf-8")
        return InputFile(disk_file(tmp_path / "f"), None, *languages)

    return text


def columns(text):
    return [passage.columns for passage in READERS[detect_format(text)](text)]


def test_every_format_has_a_reader():
    assert list(READERS) == list(FORMATS)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("", "blank-line"),
        ("<i>Hello</i>\nthere", "blank-line"),
        ("{\\an8}Hello\nthere", "blank-line"),
        ("Write <seg id=1> here.\nOr <d> there.", "blank-line"),
        ("one\ttab\nin\nthree lines", "blank-line"),
        ("call my_eos now", "blank-line"),
        ("a\nb\n<d>\nc", "d-marker"),
        ("alone\na _eos b", "eos"),
        ("a\tb\n\nc\td", "tsv"),
        ("2019\tYear\n2020\tYear", "tsv"),
        ("20190101\tSGkuCg==\tSGku", "news-crawl"),
        ('\n{"id": 1, "source": ["a"]}', "jsonl"),
        ("<url>u</url>\nHello", "iwslt-tags"),
        ('<doc docid="1">\n<url>u</url>\nHello', "iwslt-tags"),
        ("<DOC docid=1>\n<seg>Hello</seg>", "sgml"),
        ('<?xml version="1.0"?>\n<mteval>', "sgml"),
        ('<?xml version="1.0"?>\n<dataset id="x">', "wmt-xml"),
        ('<DOC id="x" type="story" >\n<TEXT>', "gigaword"),
        ("<CHAPTER ID=1>\nOpening", "europarl"),
    ],
)
def test_detection(text, content, name):
    assert detect_format(text(content)) == name


def test_tabs_are_text_when_another_file_holds_the_target(text):
    assert detect_format(text("a\tb"), alone=False) == "blank-line"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<?xml version="1.0"?>\n<TS>', "does not read"),
        ('[\n{"source": []},\n]', "line [23]: not JSON"),
        ("a\tb\nc\td\ne\n", "line 3: expected source, tab, target"),
        ('// exported\n{"source": ["a"]}', "line 1: not JSON"),
        ("a\tb\tc\n", "line 1: .* 3 column"),
        ('{"source": ["a"]}\n{"source": [', "line 2: not JSON"),
        ('{"source": ["a"], "references": [["a", "b"]]}', "line 1: the source has 1"),
        ('{"source": ["a"], "references": ["a"]}', "list of sentences"),
        ('{"source": ["\\ud800"]}', "half a character"),
        ("20190101\tSGku\tSGku\n20190101\t???\tx", "line 2: expected a date"),
        ("<srcset>\n<doc docid=1>\n<seg id=1>a\n<seg id=2>b</seg>", "line 3: <seg> and </seg>"),
        ("<srcset>\n<doc docid=1>\n<seg id=1>a</seg>", "line 2: this <doc> is never closed"),
        ('<DOC id="1">\n<TEXT>\nText', "line 1: this <DOC> is never closed"),
        ('<!DOCTYPE d [<!ENTITY e "x">]>\n<dataset><doc>&e;</doc></dataset>', "expands none"),
        ("<dataset>\n<doc>\n</dataset>", "line 3: not well-formed"),
    ],
)
def test_refusals(text, content, message):
    with pytest.raises(DocmtError, match=message):
        columns(text(content))


def test_sgml_is_lenient_and_unescapes_once(text):
    content = "<srcset><DOC docid=a><seg id=1>R&D &amp;lt; ?a&copy=1 &e;\n1 < 2</seg><seg id=2/></DOC></srcset>"
    assert columns(text(content)) == [[["R&D &lt; ?a&copy=1 &e; 1 < 2", ""]]]


def test_sgml_references_may_be_sets_or_systems(text):
    document = "<doc docid=a sysid={}><seg id=1>{}</seg></doc>"
    first, second, third = document.format("r", "A"), document.format("s", "B"), document.format("r", "C")
    assert columns(text(f"<refset>{first}{second}</refset><refset>{third}</refset>")) == [[["A"], ["B"], ["C"]]]


def test_wmt_xml_follows_the_languages(text):
    version = '<{0} lang="{1}"><seg id="1">{1}</seg></{0}>'.format
    body = version("src", "en") + version("ref", "de") + version("ref", "cs") + version("hyp", "de")
    content = f'<dataset><doc id="a">{body}</doc><doc id="b" testsuite="x">{body}</doc></dataset>'
    assert columns(text(content, "en", "cs")) == [[["en"], ["cs"]]]
    assert columns(text(content, "de", "en")) == [[["de"], ["en"]]]
    with pytest.raises(DocmtError, match="several languages"):
        columns(text(content))


def test_tsv_from_a_spreadsheet(text):
    content = 'Source\tTarget\n"Say ""hi"""\t"Hallo"\t\n\tb\n\t\nc\td\n'
    assert columns(text(content)) == [[['Say "hi"', ""], ['"Hallo"', "b"]], [["c"], ["d"]]]


def test_tsv_with_every_cell_quoted(text):
    assert columns(text('"a"\t"A"\n"b"\t""\n"c"\t"C"')) == [[["a", "b", "c"], ["A", "", "C"]]]


def test_gigaword_unwraps_and_splits(text):
    story = '<DOC id="x">\n<DATELINE>\nParis\n</DATELINE>\n<TEXT>\n<P>\n{}\n</P>\n</TEXT>\n</DOC>\n'.format
    content = story("Mr. Li came\nhome. He\nslept.") + story("他回\n家了。他睡\n了。")
    assert columns(text(content)) == [[["Mr. Li came home.", "He slept."]], [["他回家了。", "他睡了。"]]]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Dr. J. Smith paid 3.5 dollars in the U.S. Senate.", '"Why?" he asked.', "No."]),
        ("en", ["See No. 5 now!", "``It works.''", "(Really.)", "Yes..."]),
        ("de", ["Am 3. Mai kam z.B. Prof. Weiß.", "„Gut.“", "Ende"]),
        ("es", ["Hola.", "¿Qué tal?"]),
        ("zh", ["他说：“好。”", "真的?", "是3.5！"]),
        ("xx", ["One.", "Two."]),
        ("en", []),
    ],
)
def test_sentence_splitting(language, sentences):
    assert split_sentences(("" if language == "zh" else " ").join(sentences), language) == sentences
