import io
import zipfile

import pytest
from lxml import etree

from docmt.corpus import containers
from docmt.errors import DocmtError
from tests.translation.samples import WORD, word_file, word_paragraph, word_run
from tests.translation.stand_in import StandIn, translate_path

NOTE = '<w:r><w:footnoteReference w:id="2"/></w:r>'


def parts(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {
            name: etree.tostring(etree.fromstring(archive.read(name)), method="c14n") for name in archive.namelist()
        }


@pytest.fixture
def translated(tmp_path):
    def translate(content, function):
        (tmp_path / "a.docx").write_bytes(content)
        translate_path(StandIn(function), tmp_path / "a.docx", output=tmp_path / "b.docx")
        return parts((tmp_path / "b.docx").read_bytes())

    return translate


def field(instruction, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{mark}"/></w:r>' for mark in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{word_run(result)}{end}"


def link(text):
    return f'<w:hyperlink w:anchor="top">{word_run(text, "<w:u/>")}</w:hyperlink>'


def test_runs_links_and_fields_follow_their_words(translated):
    table = {"Read the red book on page X1.": "Auf Seite X1 das Buch in Rot lesen.", "red": "rot", "book": "Buch"}
    start, page = ["Re", '<w:proofErr w:type="spellEnd"/>', "ad the "], field("PAGE", "7")
    source = word_paragraph(*start, word_run("red", "<w:b/>"), " ", link("book"), " on page ", page, ".", NOTE)
    target = word_paragraph(
        "Auf Seite ", page, " das ", link("Buch"), " in ", word_run("Rot", "<w:b/>"), " lesen.", NOTE
    )
    assert translated(word_file(source), table.get) == parts(word_file(target))


def test_every_part_is_translated_and_a_copy_is_the_same(translated):
    def document(case):
        text = word_paragraph("<w:pPr><w:keepNext/></w:pPr>", word_run(case("Some words"), "<w:i/>"))
        box = f"<w:r><w:pict><w:txbxContent>{text}</w:txbxContent></w:pict></w:r>"
        control = f"<w:sdt><w:sdtPr/><w:sdtContent>{word_run(case('Name'))}</w:sdtContent></w:sdt>"
        body = f"<w:tbl><w:tr><w:tc>{text}</w:tc></w:tr></w:tbl>" + word_paragraph(case("Box"), box)
        body += word_paragraph(control) + word_paragraph(field('HYPERLINK "a.html"', case("Home")))
        notes = f"<w:footnotes {WORD}><w:footnote>{text}</w:footnote></w:footnotes>"
        return word_file(body, header1=f"<w:hdr {WORD}>{text}</w:hdr>", footnotes=notes, styles="<a>Kept</a>")

    assert translated(document(str), str.upper) == parts(document(str.upper))
    assert translated(document(str), str) == parts(document(str))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"plain words", "not a Word document"),
        (word_file("")[:-30], "damaged"),
        (word_file("<w:p>"), "document.xml, line 1: not well-formed"),
        (word_file(word_paragraph("&e;"), '<!DOCTYPE d [<!ENTITY e SYSTEM "own.txt">]>'), "entities"),
        (word_file(" " * 2_000_000), "expands to over 500 times"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused(translated, monkeypatch, content, message):
    monkeypatch.setattr(containers, "FREE_EXPANSION_BYTES", 1 << 20)
    with pytest.raises(DocmtError, match=message):
        translated(content, str)
