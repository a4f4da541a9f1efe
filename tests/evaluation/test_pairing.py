"""Which column is the output, which row belongs to which sentence, and output that was made for another set."""

import json
from pathlib import Path
from random import Random

import pytest

import docmt
from docmt.cli.main import main
from docmt.corpus.jsonl import write_documents
from docmt.corpus.lines import read_lines
from docmt.evaluation.pairing import unrelated_stretch
from docmt.testbed.documents import draw_document

ROWS = [
    {"doc_id": "a", "id": 1, "source": "Ja.", "reference": "Yes.", "gpt4": "Yeah."},
    {"doc_id": "a", "id": 2, "source": "Es regnet heute.", "reference": "It rains today.", "gpt4": "Today it rains."},
    {"doc_id": "b", "id": 3, "source": "Der Laden ist zu.", "reference": "The shop is shut.", "gpt4": "It is shut."},
    {"doc_id": "b", "id": 4, "source": "Ja.", "reference": "It is.", "gpt4": "Indeed."},
]
IN_ORDER, SHUFFLED = (0, 1, 2, 3), (3, 1, 0, 2)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(name, columns, order=IN_ORDER):
    """A column is a key of ROWS, or HEADING=KEY."""
    pairs = [(column.partition("=")[0], column.rpartition("=")[2]) for column in columns.split()]
    rows = [{heading: ROWS[place][key] for heading, key in pairs} for place in order]
    lines = [",".join(map(str, row)) for row in [rows[0], *map(dict.values, rows)]]
    content = {"csv": lines, "jsonl": map(json.dumps, rows), "txt": lines[1:]}[name.rpartition(".")[2]]
    Path(name).write_text("\n".join(content), encoding="utf-8")
    return name


@pytest.fixture
def score(capsys):
    def run(hypothesis, reference, *options, language="en"):
        files = ["--hyp", hypothesis, "--ref", reference]
        status = main(["score", *files, "--lang", language, "--json", "--metrics", "chrf", *options])
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)["chrf"]["value"]

    return run


@pytest.fixture
def expected(score):
    value = score(table("out.txt", "gpt4"), table("ref.txt", "reference"))
    assert 20 < value < 60
    return value


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
@pytest.mark.parametrize(
    "columns", ["source reference gpt4", "doc_id id han=gpt4 source reference", "de=source ref_en=reference x=gpt4"]
)
def test_the_output_is_the_column_that_is_not_the_reference(score, expected, name, columns):
    assert score(table(name, columns), name) == score(name, "ref.txt") == expected


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("source reference gpt4 deepl=gpt4", "whether the output is 'gpt4' or 'deepl'"),
        ("source target=reference gpt4", "whether the output is 'target' or 'gpt4'"),
        ("de=source en=reference gpt4", "whether the output is 'en' or 'gpt4'"),
        ("id source reference", "no column that could be the output. The columns are: 'id', 'source', 'reference'"),
        ("source translation=reference gpt4", "whether the output is 'translation' or 'gpt4'"),
        ("source translation=reference", "would be the same text"),
    ],
)
def test_an_unclear_column_is_asked_for(score, expected, columns, message):
    refusal = score(table("t.csv", columns), "t.csv")
    assert message in refusal and "--hyp-column" in refusal
    assert "gpt4" not in columns or score("t.csv", "t.csv", "--hyp-column", "gpt4") == expected


@pytest.mark.parametrize("name", ["hyp.csv", "hyp.jsonl"])
@pytest.mark.parametrize(
    "keys", ["id", "segment_id=id source", "doc_id source", "doc_id id", "doc_id de=source", "doc_id input=source"]
)
def test_rows_in_another_order_are_paired(score, expected, name, keys):
    reference = table("ref.csv", f"{keys} reference", (0, 1, 2, 3))
    assert score(table(name, f"{keys} mt=gpt4", SHUFFLED), reference) == expected


def test_sources_pair_rows_wherever_they_are_known(score, expected):
    table("hyp.csv", "source mt=gpt4", (2, 0, 1))
    right = score(table("out.txt", "gpt4", (0, 1, 2)), table("ref.txt", "reference", (0, 1, 2)))
    assert score("hyp.csv", "ref.txt", "--src", table("src.txt", "source", (0, 1, 2))) == right
    assert score("hyp.csv", table("ref.csv", "source reference", (1, 2, 0))) == right
    corpus = docmt.read_corpus("src.txt", "ref.txt")
    assert docmt.score("hyp.csv", corpus, "en").value["chrf"] == pytest.approx(right, abs=1e-4)
    Path("hyp.csv").write_text(Path("hyp.csv").read_text().replace("zu.", "ZU ."))
    assert score("hyp.csv", "ref.csv") == right


@pytest.mark.parametrize(
    ("output", "order", "reference", "message"),
    [
        (
            "source",
            SHUFFLED,
            "source",
            "line 4: the rows are in another order than ref.csv, and this source is repeated",
        ),
        ("id", SHUFFLED, "source", "not in the order of their ids"),
        ("id", (0, 1, 1, 3), "id", "line 4: ref.csv has no sentence left with the id '2'"),
        ("id source=reference", IN_ORDER, "id source", "line 2: ref.csv has no sentence left with the source 'Yes.'"),
    ],
)
def test_rows_that_cannot_be_paired_are_refused(score, output, order, reference, message):
    assert message in score(table("hyp.csv", f"{output} mt=gpt4", order), table("ref.csv", f"{reference} reference"))


@pytest.mark.parametrize(
    ("ids", "is_refused"),
    [
        ("s2 s0 s3 s1", True),
        ("20 0 30 10", True),
        ("s8 s9 s10 s20", False),
        ("1 2 1 2", False),
        ("f3a 0c2 9be 77d", False),
    ],
)
def test_numbered_rows_out_of_order_are_not_scored_by_position(score, expected, ids, is_refused):
    Path("hyp.csv").write_text(
        "id,hyp\n" + "\n".join(f"{n},{row['gpt4']}" for n, row in zip(ids.split(), ROWS, strict=True))
    )
    found = score("hyp.csv", "ref.txt")
    assert "not in the order of their ids" in found if is_refused else found == expected


def test_a_variety_chooses_the_column(score, expected):
    assert score("out.txt", table("ref.csv", "de=source en-US=gpt4 en-GB=reference"), language="en-GB") == expected
    [document] = docmt.read_corpus("ref.csv", source_language="de", target_language="en-GB")
    assert document.references == [[row["reference"] for row in ROWS]]


def test_output_for_another_set_of_the_same_size_is_refused(capsys):
    source, reference = draw_document(Random(1), 60)
    write_documents("test.jsonl", [docmt.Document("1", source, [reference])])

    def imported(sentences, options=""):
        Path("out.de").write_text("\n".join(sentences), encoding="utf-8")
        given = f"--translations={{test: {{file: out.de{options}}}}}"
        return (
            main(["import-translations", given, "--target-language=de", "--splits=test=test.jsonl", "--output=o"]) == 0
        )

    other = draw_document(Random(2), 60)[1]
    assert imported(reference) and imported(source) and imported(["Ja."] * 60)
    assert not imported(other) and "does not look like a translation of the test set" in capsys.readouterr().err
    assert not imported(reference[:25] + reference[28:] + other[:3])  # one short document has left the set
    assert imported(other, ", unchecked: true")


@pytest.mark.parametrize(
    ("output", "reference"),
    [("ted.baseline.en", "ted.ref.en"), ("subs.han.en", "subs.ref2.en"), ("wmt22.hyp.de", "wmt22.ref.de")],
)
def test_real_output_passes_until_it_is_shifted(shared, output, reference):
    outputs, references = (list(read_lines(shared / "metrics" / name)) for name in (output, reference))
    assert unrelated_stretch(outputs, references, None) is None
    assert 480 < unrelated_stretch(outputs[:500] + outputs[507:] + outputs[:7], references, None) < 530
