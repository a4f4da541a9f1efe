import json
import random
import tarfile
from pathlib import Path

import pytest

from docmt.cli.main import main
from docmt.corpus.formats import base
from docmt.corpus.reader import read_corpus
from docmt.corpus.spec import CorpusSpec
from docmt.errors import DocmtError
from docmt.settings import validate


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    """A bar stands for a line end."""
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content.replace("|", "\n"), encoding="utf-8")


def documents(**settings):
    return list(read_corpus(CorpusSpec(**settings), Path(), Path("cache")))


def pairs(source, target, index=None, **settings):
    write({"s": source, "t": target, "i": index or ""})
    found = documents(source="s", target="t", documents=index and "i", **settings)
    return [" ".join(map(":".join, zip(d.source, *d.references, strict=True))) for d in found]


def talks(*names):
    return "<srcset>|" + "".join(f"<doc docid={n}>|<seg id=1>{n}</seg>|</doc>|" for n in names) + "</srcset>"


@pytest.mark.parametrize(
    ("source", "target", "settings", "expected"),
    [
        ("a|b||c", "A|B|C", {"format": "blank-line"}, ["a:A b:B", "c:C"]),
        ("|a|b|", "A|B|", {}, ["a:A b:B"]),
        ("|b|c|", "A|B||", {"empty_sentences": True}, [":A b:B c:"]),
        ("<d>|a||b|<d>|c", "A|B|C", {}, ["a:A b:B", "c:C"]),
        ("<d>|a||b", "A|X|B", {}, ["a:A :X b:B"]),
        ("<d>|a|b|<d>|c", "A|B||C", {}, ["a:A b:B", "c:C"]),
        ("a||c||d", "A|B|C||D", {"empty_sentences": True}, ["a:A :B c:C", "d:D"]),
        (talks("x", "y", "z"), "X||Z", {"empty_sentences": True}, ["x:X", "y:", "z:Z"]),
        ("a||c|", "A|B|C", {"format": "sentences"}, ["a:A", ":B", "c:C"]),
        ("a|||c", "A|C", {"format": "sentences"}, ["a:A", "c:C"]),
        ("a||c", "A|B|C", {"index": "x|x|y"}, ["a:A :B", "c:C"]),
        ("a||c", "A|B|C", {"index": "0|2", "empty_sentences": True}, ["a:A :B", "c:C"]),
        ("a|b||c", "A|B||C", {"index": "0|2"}, ["a:A b:B", "c:C"]),
        ("a||b||c", "A||B||C", {"max_documents": 2}, ["a:A", "b:B"]),
        ("<d>|a||b", "<d>|A||B", {"format": "blank-line"}, ["<d>:<d> a:A", "b:B"]),
        (talks("x", "y", "z"), talks("z", "x", "y"), {}, ["x:x", "y:y", "z:z"]),
    ],
)
def test_alignment(source, target, settings, expected):
    assert pairs(source, target, **settings) == expected


@pytest.mark.parametrize(
    ("source", "target", "settings", "message"),
    [
        ("|b|c|", "A|B||", {}, "^s, line 1: blank on this side only"),
        ("|b|c|", "A|B||", {"format": "sentences"}, "^s, line 1: blank on this side only"),
        ("|b|c|", "A|B||", {"index": "x|x"}, "^s, line 1: blank on this side only"),
        ("|b _eos c|d|", "A _eos B|C||", {"format": "eos"}, "^s, line 1: blank on this side only"),
        ("<d>||b|c|", "<d>|A|B||", {}, "^s, line 2: blank on this side only"),
        ("a|||c|d||e", "A||B|C|||E", {}, "^s, line 3: blank on this side only"),
        ("a|b||d|e", "A|C|D|E", {}, "^s, line 3: blank, but t has no blank lines.*format: blank-line"),
        ("a|b|c", "A|B", {}, "^t, line 3: .* s, line 3"),
        ("a|b||c", "A||B|C", {}, "^t, line 2: .* s, line 2.*empty_sentences"),
        ("a||b", "A||B||C", {}, "^t, line 5: s lacks"),
        ("a||c", "A|B|C", {}, "^s, line 2: .*ambiguous whether this is a document break or a missing"),
        ("a|b||c|d", "A|B|C", {}, "t has 3 sentences and s has 4.* line 4"),
        ("<d>|a|<d>|b|c", "<d>|A|B|<d>|C", {}, "^s, line 3: .* t, line 3"),
        ("<d>|a||c", "<d>||B|C", {}, "^t, line 2: .*ambiguous"),
        ("a|b|c", "A|B", {"format": "sentences"}, "^s, line 3: t has ended"),
        ("a|b|c", "A|B|C", {"index": "x|y"}, "s has 3 sentences and i has 2"),
        ("a|b|c", "A|B|C", {"index": "0|7"}, "^i, line 2: .*past the end"),
        ("a||c|d", "A|B|C|D", {"index": "0|2"}, "^s, line 2: .*ambiguous"),
        ("a|b|c", "A|B|C|D", {"index": "0|2"}, "^s, line 4: .* t, line 4"),
        (talks("x", "y"), talks("x", "z"), {}, "^s, line 6: t lacks document 'y'"),
        (talks("x"), talks("w", "x"), {}, "^t, line 3: s lacks document 'w'"),
        ("", "|", {}, "holds no sentences"),
    ],
)
def test_files_that_do_not_align(source, target, settings, message):
    with pytest.raises(DocmtError, match=message):
        pairs(source, target, **settings)


def test_warnings(caplog):
    assert pairs("a|b", "A|B") == ["a:A b:B"]
    assert "no document breaks" in caplog.text


def test_one_side_lends_its_breaks_only_to_sentences_of_like_lengths():
    source = ["x" * length for length in random.Random(1).choices(range(5, 150), k=61)]
    target = [sentence.upper() + "." for sentence in source]
    broken = "|".join([*source[:30], "", *source[31:]])
    assert len(pairs(broken, "|".join(target[:30] + target[31:]))) == 2
    for lost in (2, 58):  # the source lacks sentence 30, and the target another
        with pytest.raises(DocmtError, match=r"^s, line 31: .*ambiguous"):
            pairs(broken, "|".join(target[:lost] + target[lost + 1 :]))


def test_document_limit(monkeypatch):
    monkeypatch.setattr(base, "MAX_DOCUMENT_SENTENCES", 2)
    with pytest.raises(DocmtError, match="format: sentences"):
        pairs("a|b|c", "A|B|C")


def test_globs_pair_files_in_natural_order():
    write({"p10.en": "c||d", "p10.de": "C||D", "p2.en": "a||b", "p2.de": "A||B"})
    found = documents(source="p*.en", target=["p2.de", "p10.de"])
    assert [(d.id, d.source[0], d.references[0][0]) for d in found] == list(zip("1234", "abcd", "ABCD", strict=True))
    with pytest.raises(DocmtError, match=r"2 source file.*1 target"):
        documents(source="p*.en", target="p2.de")


def test_several_targets_are_references():
    write({"s": "a||b", "ref0": "A|B", "ref1": "X||Y"})
    assert [d.references for d in documents(source="s", target="ref?", format="blank-line")] == [
        [["A"], ["X"]],
        [["B"], ["Y"]],
    ]


def test_tsv_pairs_without_documents():
    write({"s": "a\tA|b\tB"})
    assert [d.source for d in documents(source="s", format="sentences")] == [["a"], ["b"]]


def test_a_table_without_a_header_is_not_taken_for_text():
    write({"pairs.csv": "a,A|b,B"})
    with pytest.raises(DocmtError, match="The columns are: 'a', 'A'"):
        documents(source="pairs.csv")


def test_each_side_may_have_its_own_encoding():
    write({"s": "é"})
    Path("t").write_bytes("ж".encode("cp1251"))
    [document] = documents(source="s", target="t", target_encoding="cp1251")
    assert (document.source, document.references) == (["é"], [["ж"]])


def test_folders_in_an_archive_are_read_without_unpacking():
    write(
        {
            "n/en/x.txt": "a|<P>|b",
            "n/en/y.txt": "c",
            "n/de/x.txt": "A|<P>|B",
            "n/de/y.txt": "C",
            "n/de/._x": "?",
        }
    )
    with tarfile.open("n.tgz", "w:gz") as archive:
        archive.add("n", "../up")
    found = documents(source="n.tgz::../up/en", target="n.tgz::../up/de/")
    assert [(d.id, d.source, d.references) for d in found] == [
        ("x", ["a", "b"], [["A", "B"]]),
        ("y", ["c"], [["C"]]),
    ]
    assert not Path("../up").exists()
    with pytest.raises(DocmtError, match=r"no member matches 'fr'.*up/de/x\.txt"):
        documents(source="n.tgz::fr")
    with pytest.raises(DocmtError, match=r"n\.tgz::path/inside"):
        documents(source="n.tgz")


def test_a_folder_of_marked_files_is_a_list_of_files():
    write({"f/1": talks("x", "y"), "f/2": talks("z")})
    assert [d.id for d in documents(source="f")] == ["x", "y", "z"]
    assert CorpusSpec(source="f").local_files(Path(), Path()) == [Path("f/1"), Path("f/2")]


def test_missing_files():
    write({"train.en": "a"})
    with pytest.raises(DocmtError, match=r"Did you mean 'train\.en'"):
        CorpusSpec(source="trian.en").local_files(Path(), Path())
    with pytest.raises(DocmtError, match=r"Get LDC2011T07, and put its afp\*\.gz in .*data/giga"):
        CorpusSpec(source="giga/afp*.gz", licensed="LDC2011T07").local_files(Path("data"), Path())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "give `source`"),
        ({"source": []}, "give a path"),
        ({"source": "a", "format": "sgm"}, "Did you mean 'sgml'"),
        ({"source": "a", "encoding": "base64"}, "not an encoding"),
        ({"source": "a", "checksums": {"a": "md5:0"}}, "ALGORITHM:HEX"),
        ({"source": "a", "checksums": {"b": "md5:" + "0" * 32}}, "not a URL of this corpus"),
        ({"source": "a", "generated": "dev"}, "no files of its own"),
    ],
)
def test_wrong_settings(settings, message):
    with pytest.raises(DocmtError, match=message):
        validate(CorpusSpec, settings, "corpus")


def test_convert_prints_what_it_can_read_again(capsys):
    write({"s": "ä|b||c", "t": "A|B||C"})
    assert main(["convert", "s", "t"]) == 0
    printed = capsys.readouterr().out
    assert printed.splitlines()[0] == '{"id": "1", "source": ["ä", "b"], "references": [["A", "B"]]}'
    write({"again": printed})
    assert main(["convert", "again", "--output", "out.jsonl"]) == 0
    assert Path("out.jsonl").read_text(encoding="utf-8") == printed


def test_convert_loses_and_leaves_nothing_when_it_fails():
    write({"s": "a||b|c", "t": "A||B"})
    assert main(["convert", "s", "t", "--output", "out.jsonl"]) == 1
    assert main(["convert", "s", "--output", "s"]) == 1
    assert sorted(path.name for path in Path().iterdir()) == ["s", "t"]
    assert Path("s").read_text() == "a\n\nb\nc"


def test_inspect(capsys):
    write({"s": "a b c\tA|same\tsame||d\t", "t": "x||y", "u": "x||y|z"})
    assert main(["inspect", "s", "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert [summary[key] for key in ("format", "documents", "sentences", "references")] == ["tsv", 2, 3, 1]
    assert summary["lengths"]["source_words"] == {"min": 1, "median": 1, "mean": 1.7, "max": 3}
    assert "empty on some side, first sentence 1 of document 2" in summary["problems"][1]
    assert main(["inspect", "t"]) == 0
    assert capsys.readouterr().out.split()[:4] == ["format", "blank-line", "documents", "2"]
    assert main(["inspect", "t", "u", "--json"]) == 1
    assert "line 4" in json.loads(capsys.readouterr().out)["error"]
