import csv
import gzip
import io
import json
import re
import zipfile

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from docmt.cli.main import main
from docmt.corpus.spec import CorpusSpec
from docmt.errors import DocmtError

ROWS = [("a", 'Say "hi", Ann.', "Grüß; sie."), ("a", "NA", "None"), ("b", "007", "1.50")]
DOCUMENTS = [("a", ['Say "hi", Ann.', "NA"], ["Grüß; sie.", "None"]), ("b", ["007"], ["1.50"])]
FLAT = [{"doc_id": name, "tgt": de, "src": en} for name, en, de in ROWS]
HUB = [{"id": n, "docId": name, "translation": {"de": de, "en": en}} for n, (name, en, de) in enumerate(ROWS)]
LISTS = [{"id": name, "en": en, "de": de} for name, en, de in DOCUMENTS]
TURNS = [
    {
        "id": name,
        "talk": [{"no": 1, "en_speaker": "A", "en_sentence": a, "de_sentence": b} for a, b in zip(en, de, strict=True)],
    }
    for name, en, de in DOCUMENTS
]


def delimited(rows=ROWS, header=("doc_id", "source", "target"), **dialect):
    csv.writer(stream := io.StringIO(), **dialect).writerows([header, *rows])
    return stream.getvalue()


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def workbook(**sheets):
    with pd.ExcelWriter(stream := io.BytesIO(), engine="openpyxl") as writer:
        for name, rows in sheets.items():
            sheet = writer.book.create_sheet(name)
            for row in rows:
                sheet.append(row)
    return stream.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return stream.getvalue()


SAVED = {
    "commas.csv": delimited,
    "no-suffix": delimited,
    "packed.csv.gz": lambda: gzip.compress(delimited().encode()),
    "titled.csv": lambda: "\ufeffsep=;\nOur export;;\n\n" + delimited(delimiter=";") + ";;\n",
    "unicode.txt": lambda: delimited(delimiter="\t").encode("utf-16"),
    "quoted.tsv": lambda: delimited(delimiter="\t", quoting=csv.QUOTE_ALL),
    "joined.csv": lambda: delimited(ROWS[:2]) + delimited(ROWS[2:]),
    "flat.jsonl": lambda: jsonl(FLAT),
    "hub.jsonl": lambda: jsonl(HUB),
    "hub.json": lambda: jsonl(HUB),
    "lists.jsonl": lambda: jsonl(LISTS),
    "turns.jsonl": lambda: jsonl(TURNS),
    "flat.json": lambda: json.dumps(FLAT),
    "turns.json": lambda: json.dumps({"data": TURNS}, indent=1),
    "by-id.json": lambda: json.dumps({record["id"]: record["talk"] for record in TURNS}),
    "hub.parquet": lambda: pd.DataFrame(HUB).to_parquet(),
    "turns.parquet.gz": lambda: gzip.compress(pd.DataFrame(TURNS).to_parquet()),
    "book.xlsx": lambda: workbook(Notes=[["Read me"]], Text=[["Export"], [], ["Doc", "English", "German"], *ROWS]),
    "merged.xlsx": lambda: workbook(One=[["Doc", "EN", "DE"], ROWS[0], (None, *ROWS[1][1:]), ROWS[2]]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_is_the_same_corpus_however_it_was_saved(read, name):
    assert read(name, SAVED[name]()) == DOCUMENTS


@pytest.mark.parametrize("name", ["commas.csv", "hub.parquet", "book.xlsx"])
def test_a_table_inside_an_archive(read, name):
    assert read("all.zip", zipped(name, SAVED[name]()), source=f"all.zip::{name}") == DOCUMENTS


cells = st.text("ab ,;|\"'\t\né中", min_size=1, max_size=8).filter(str.strip)


@settings(max_examples=60, database=None, suppress_health_check=list(HealthCheck))
@given(pairs=st.lists(st.tuples(cells, cells), min_size=1, max_size=4), separator=st.sampled_from(",;|"))
def test_any_cells_come_back(read, pairs, separator):
    sides = ([re.sub(" *\n", " ", cell).strip() for cell in side] for side in zip(*pairs, strict=True))
    assert read("t.csv", delimited(pairs, ("en", "de"), delimiter=separator)) == [("1", *sides)]


@pytest.mark.parametrize(
    "header",
    [
        "target,source",
        "TRG,Src",
        "Target text,Source text",
        "de-DE,en_GB",
        "deu_Latn,eng_Latn",
        "Deutsch,English (US)",
        "source_de,target_en",
        "textDe,textEn",
    ],
)
@pytest.mark.parametrize("separator", ",\t")
def test_columns_follow_their_names_and_not_their_order(read, header, separator):
    assert read("t", f"{header}\nJa,Yes\n".replace(",", separator)) == [("1", ["Yes"], ["Ja"])]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("source,en,de\nweb,a,A", {}, ("1", ["a"], ["A"])),
        ("src,ref1,ref2\na,A,B", {}, ("1", ["a"], ["A"], ["B"])),
        ("en,de\na,A", {"languages": ("de",)}, ("1", ["A"])),
        ('text\na\n"b, c"', {"languages": ("en",)}, ("1", ["a", "b, c"])),
        ("en,id\na,A", {"languages": ("en", "id")}, ("1", ["a"], ["A"])),
        ("id,source,target\n7,a,A", {"languages": ("en", "id")}, ("1", ["a"], ["A"])),
        ("en,pt-PT,pt-BR\na,A,B", {"languages": ("en", "pt-BR")}, ("1", ["a"], ["B"])),
        ("Y,X,Z\nA,a,d", {"columns": {"source": "x", "target": "Y", "document": "Z"}}, ("d", ["a"], ["A"])),
        ("d;A;a\nd;B;b", {"columns": {"source": 3, "target": 2, "document": 1}}, ("d", ["a", "b"], ["A", "B"])),
        ("It\tEs\nSource\tTarget", {"languages": ()}, ("1", ["It", "Source"], ["Es", "Target"])),
        ("English is hard\tGerman too", {}, ("1", ["English is hard"], ["German too"])),
        ('en\tde\n"a\nb"\tA\nc\tC', {}, ("1", ["a b", "c"], ["A", "C"])),
        ('en\tde\n"Go\t"Geh\nnow"\tjetzt"', {}, ("1", ['"Go', 'now"'], ['"Geh', 'jetzt"'])),
    ],
)
def test_choosing_columns(read, content, options, expected):
    assert read("t.csv", content, **options) == [expected]


def test_json_numbers_keep_their_spelling(read):
    assert read("t", '{"id": 7, "source": 1.50, "target": NaN}') == [("7", ["1.50"], [""])]


def test_a_chat_is_turned_to_the_tasks_direction(read, caplog):
    rows = [("en", "de", "Hi", "Hallo", "c"), ("de", "en", "Ja", "Yes", "c"), ("en", "fr", "No", "Non", "c")]
    content = delimited(rows, ("source_language", "target_language", "source", "reference", "doc_id"))
    assert read("t.csv", content) == [("c", ["Hi", "Yes"], ["Hallo", "Ja"])]
    assert "1 row(s) in the other direction were turned round; 1 row(s) in other languages" in caplog.text
    with pytest.raises(DocmtError, match="line 3: the languages change"):
        read("t.csv", languages=())
    with pytest.raises(DocmtError, match="en to de, but cs to uk is wanted"):
        read("t.csv", languages=("cs", "uk"))


def test_documents_without_ids(read, caplog):
    assert [one[1] for one in read("t.csv", "en,de\na,A\nb,B\n,\nc,C")] == [["a", "b"], ["c"]]
    assert [one[1] for one in read("t.csv", format="sentences")] == [["a"], ["b"], ["c"]]
    assert not caplog.text
    assert len(read("t.jsonl", jsonl([{"en": "a", "de": "A"}] * 2))) == 2
    assert "every document is a single sentence" in caplog.text
    assert len(read("t.csv", delimited([*ROWS, ROWS[0]]))) == 3
    assert "id comes back" in caplog.text


def test_a_table_may_be_one_side(read, tmp_path):
    (tmp_path / "de.csv").write_text("id,German\n1,A\n2,B\n")
    assert read("en.txt", "a\nb", target="de.csv") == [("1", ["a", "b"], ["A", "B"])]
    assert read("en.csv", "a, or so\nb", target="de.csv") == [("1", ["a, or so", "b"], ["A", "B"])]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv.gz", gzip.compress(b"a,A\nb,B", mtime=0), "line 1: .*columns are: 'a', 'A'"),
        ("t.tsv", "French\tGerman\na\tA", "no column is known to hold the en text.*'French', 'German'"),
        ("t.tsv", "en\tde\ta\tA\nen\tde\tb\tB", "line 1: .*found 4 column"),
        ("t.csv", "source,target,reference\na,A,B", "ambiguous whether the target is 'target' or 'reference'"),
        ("t.csv", "en-GB,en-US,de\na,b,A", "ambiguous whether the source is"),
        ("t.csv", 'en,de\n"a\nb",A\nc, d,C', "line 4: has 3 column"),
        ("t.csv", "en,de\na,A\nb", "line 3: has 1 column"),
        ("t.csv", 'en,de\na,A\nb,"B\nc,C', "line 3: a quoted cell does not end"),
        ("t.csv", "en,de\nä,A".encode("cp1252"), "line 2: .*encoding"),
        ("t.jsonl", '{"translation": {"en": "a", "fr": "A"}}', "hold the de text.*'translation.fr'"),
        ("t.json", '[{"en": "a", "de": "A"}, 3]', "record 2: expected an object"),
        ("t.json", '{"a":' * 5000, "nested too deeply"),
        ("t.parquet", b"PAR1\x15\x04", "damaged or cut short"),
        ("t.xlsx", zipped("xl/workbook.xml", "?"), "damaged or locked"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(read, name, content, message):
    with pytest.raises(DocmtError, match=message):
        read(name, content)


def test_columns_on_the_command_line(tmp_path, capsys):
    (path := tmp_path / "t.csv").write_text("X,Y,Z\nA,a,B\n")
    assert main(["convert", str(path), "--columns", "source=Y", "target=X", "target=Z"]) == 0
    assert json.loads(capsys.readouterr().out) == {"id": "1", "source": ["a"], "references": [["A"], ["B"]]}
    assert main(["convert", str(path), "--columns", "sorce=Y"]) == 1
    assert "Did you mean 'source'" in capsys.readouterr().err


def test_a_column_keeps_its_name_or_number_through_json():
    spec = CorpusSpec(source="a", columns={"source": 2, "target": "3"})
    assert CorpusSpec.model_validate_json(spec.model_dump_json(exclude_defaults=True)) == spec
