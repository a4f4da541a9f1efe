"""Files that look like something else."""

import io
import zipfile

import pytest

from docmt.errors import DocmtError


@pytest.mark.parametrize("content", ["One.\nWe write _eos here.\nThree.", "One.\n\nWe write _eos here."])
def test_one_mention_of_eos_is_a_word(read, caplog, content):
    assert "We write _eos here." in read("text", content)[-1][1]
    assert "format: eos" in caplog.text


def test_eos_with_many_short_documents(read):
    assert len(read("text", "a _eos b\n" * 2 + "c\n" * 8)) == 10


def test_tag_lines_in_a_folder_are_not_sentences(read):
    content = '<AUTHOR name="A. B.">\n<HEADLINE>\nNews\n<P>\n<i>So.</i>\n</P>\n'
    assert read("en/story.txt", content, source="en") == [("story", ["News", "<i>So.</i>"])]
    with pytest.raises(DocmtError, match=r"z\.csv: csv among the plain files"):
        read("en/z.csv", "en,de\na,A", source="en")


@pytest.mark.parametrize("languages", [("en", "fr"), ("cs", "de"), ("fr", "en"), ("de", "fr"), ("cs",)])
def test_wmt_xml_of_another_pair_is_refused(read, languages):
    versions = '<src lang="en"><seg>a</seg></src><ref lang="de"><seg>A</seg></ref>'
    assert read("f", f'<dataset><doc id="x">{versions}</doc></dataset>', ("eng", "de-AT")) == [("x", ["a"], ["A"])]
    with pytest.raises(DocmtError, match="its languages are en to de"):
        read("f", languages=languages)


def word_document():
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "<w/>")
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("f", b"%PDF-1.7\n", "a PDF"),
        ("f", word_document(), "a Word document"),
        ("f", b"\x28\xb5\x2f\xfd\x00", "Zstandard"),
        ("f", "{\\rtf1 Hello}", "RTF"),
        ("f", "[Script Info]\nTitle: x", "SubStation"),
        ("f", '<resources>\n<string name="a">A</string>\n</resources>', "root <resources>"),
        ("f", "<!DOCTYPE html>\n<p>Hello", "HTML"),
        ("de.yml", "hello: Hallo", "YAML"),
        ("notes.md", "| en | de |\n|---|---|\n| a | A |", "Markdown"),
    ],
    ids=range(9),
)
def test_other_formats_are_refused_by_name(read, name, content, kind):
    with pytest.raises(DocmtError, match=f"{kind}.*does not read"):
        read(name, content)


@pytest.mark.parametrize(
    "lines",
    [
        ["<i>Oh.</i>", "<i>No.</i>"],
        ["<ph>Save</ph> it.", "Click <ph>OK</ph>"],
        ["English, German", "and so on"],
        ["[Music]", "1"],
        ["# One", "msgid"],
        ["PAR1 is"],
    ],
)
def test_plain_text_stays_plain(read, lines):
    assert read("train.po", "\n".join(lines)) == [("1", lines)]


@pytest.mark.parametrize("name", ["chat.csv", "semicolons.csv", "flat.jsonl", "hub.jsonl", "messages.po", "memory.tmx"])
def test_shared_cases_agree(shared, read, name):
    found = read(str(shared / "cases/corpora" / name))
    assert [len(document[1]) for document in found] == [3, 2]
    for other in ("swapped.tsv", "named.tsv"):
        [(_, source, target)] = read(str(shared / "cases/corpora" / other))
        assert (source, target) == (found[0][1] + found[1][1], found[0][2] + found[1][2])
