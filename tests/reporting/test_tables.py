import shutil
import subprocess

import pandas as pd
import pytest

from docmt.cli.main import main
from docmt.errors import DocmtError
from docmt.reporting.results import Results
from docmt.reporting.tables.catalogue import (
    PAPER_TASKS,
    SWEEP_VIEWS,
    TABLES,
    TableSettings,
    table_files,
    tables_for,
    tasks_for,
)
from docmt.reporting.tables.figures import pgc_figure4
from docmt.reporting.tables.formats import escape_markdown, to_markdown
from docmt.reporting.tables.latex import SYMBOLS, to_latex
from docmt.reporting.tables.published import published
from docmt.reporting.tables.table import Table, TableCell
from docmt.reporting.tables.views import VIEWS


def rows(table):
    return {row[0].text: dict(zip(table.headings, row, strict=True)) for row in table.rows}


def test_tables_cover_the_tasks_that_can_fill_them():
    tasks = {"a": {"bert": "tiny"}, "b": {}}
    assert tasks_for("bert_table1", TableSettings(), tasks) == ["a"]
    assert tasks_for("pgc_table4", TableSettings(tasks={"pgc_table4": ["b"]}), tasks) == ["b"]
    assert set(TABLES) - set(tables_for(TableSettings(), tasks)) == {"pgc_table3"}
    with pytest.raises(DocmtError, match=r"tasks\.b\.bert"):
        tasks_for("bert_table1", TableSettings(tasks={"bert_table1": ["b"]}), tasks)


def test_every_table_is_written(folder):
    for name in (name for name in TABLES if name not in SWEEP_VIEWS):
        assert main(["table", str(folder), name]) == 0
        assert all((folder / "tables" / file).stat().st_size for file in table_files(name))
        assert pd.read_csv(folder / "tables" / f"{name}.csv")["value"].notna().any()


def test_table_1_shows_means_the_best_and_significance(collected):
    results = Results(collected)
    table = VIEWS["pgc_table1"](results)
    cells = {label: row["ted: BLEU, ours"] for label, row in rows(table).items()}
    seeds = results.scores.query("task == 'ted' and system == 'pgc4nmt+pgc' and split == 'test'")
    values = seeds.query("metric == 'bleu'")["value"]
    cell = cells["PGC4NMT + PGC"]
    assert (cell.text, cell.deviation, cell.mark) == (f"{values.mean():.2f}", f"{values.std():.2f}", "*")
    assert [c.text for c in cells.values() if c.best] == [max((c.text for c in cells.values()), key=float)]
    assert cells["HAN"].remark == "1 of 2 diverged"
    assert "Paper BLEU: nrefs:1|of:bleu" in table.notes
    worse = next(row for row in VIEWS["context"](results).rows if row[1].text == "NA")
    assert worse[2].mark == "†↓"


def test_differences_have_an_interval_over_seeds_where_there_are_several(collected):
    results = Results(collected)
    cells = [[cell.text for cell in row] for row in VIEWS["differences"](results).rows]
    shown = {tuple(row[:3]): row[4:] for row in cells if row[3] == "Standard BLEU, test"}
    test = results.comparison("ted", "NA", "pgc4nmt", "test", "sacrebleu")  # asked for by `tables.pairs`
    assert shown["ted", "pgc4nmt", "NA"][2:4] == [f"{test['seed_low']:+.2f} to {test['seed_high']:+.2f}", "2, 2"]
    assert test["seed_low"] < test["difference"] < test["seed_high"]
    assert shown["own", "pgc4nmt+pgc", "pgc4nmt"][2:] == ["–", "1, 1", "0.007", "better in these runs"]
    assert ("ted", "san+pgc", "san") not in shown


def test_the_tuning_table_shows_nothing_of_the_test_set(collected):
    table = VIEWS["tuning"](Results(collected))
    assert {line["split"] for line in table.records} == {"dev", ""}
    assert table.rows[0][table.headings.index("Loss")].text == "2.500"


def test_published_figures_appear_only_for_the_papers_task(collected):
    results = Results(collected)
    table = VIEWS["pgc_table1"](results)
    assert "own: Published" not in table.headings
    assert table.rows[0][2] == TableCell("[23.02]", published=True)
    assert all(line["value"] != line["published"] for line in table.records if "published" in line)
    assert not any("[" in cell.text for row in VIEWS["bert_table1"](results).rows for cell in row)
    results.tasks["ted"]["paper"] = "pgc-en-ru"
    text = to_markdown(VIEWS["pgc_table3"](results))
    assert r"*\[60.1\]*" in text and "at most 50.0" in text and "not measured here" in text
    assert {task for name in TABLES for task in published(name).values} == set(PAPER_TASKS)


def test_bert_rows_show_their_depth_and_divergence(collected):
    results = Results(collected)
    assert [row[1].text for row in VIEWS["bert_table1"](results).rows] == ["1", "1", "2", "2"]
    table = rows(VIEWS["bert_table3"](results))
    assert table["Baseline, large context"]["ted: Paper BLEU"].text == "diverged"
    assert table["BERT"]["ted: Paper BLEU"].text == f"{results.measure('ted', 'bert', 'dev', 'bleu').mean:.2f}"


def test_figure_4_is_scaled_by_doct_with_denoising_alone(collected):
    points = {p["system"]: p for p in pgc_figure4(Results(collected)).records if p["task"] == "ted"}
    unit = points["doct+pgc-dae"]["value"]
    assert len(points) == 10
    assert all(p["scaled_value"] == pytest.approx(p["value"] / unit, abs=1e-5) for p in points.values())


def test_markdown_keeps_text_as_text():
    assert escape_markdown("a|b\n<i>*c*_d") == r"a\|b \<i\>\*c\*\_d"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_alone_and_as_input(collected, tmp_path):
    text = (
        "[*"
        + "".join(map(chr, [*range(0x250), *range(0x370, 0x460), *range(0x1E00, 0x1F00)]))
        + "".join(SYMBOLS)
        + "中"
    )
    tables = {name: view(Results(collected)) for name, view in VIEWS.items() if name not in SWEEP_VIEWS}
    tables["odd"] = Table(
        "".join(SYMBOLS) + "ąάўå中", [(text[:99], "*")], [[[TableCell("[a")], [TableCell("*b")]]], notes=[text]
    )
    for name, table in tables.items():
        (tmp_path / f"{name}.tex").write_text(to_latex(table, name), encoding="utf-8")
    body = "".join(rf"\input{{{name}}}\clearpage" for name in tables)
    paper = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "paper.tex").write_text(paper)
    for name in ("paper", "pgc_table1"):
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", name]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        assert done.returncode == 0, done.stdout[-1500:]
        assert (tmp_path / f"{name}.pdf").exists()


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and pdftotext")
def test_latex_prints_european_letters_and_names_the_rest(tmp_path):
    table = Table("Δ BLEU", [("", "System")], [[[TableCell(name)] for name in ("Łódź-Malmå", "отсев", "中")]])
    (tmp_path / "t.tex").write_text(to_latex(table, "t"), encoding="utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "t"], cwd=tmp_path, capture_output=True, check=True)
    text = subprocess.check_output(["pdftotext", "t.pdf", "-"], cwd=tmp_path, text=True)
    assert text.count("U+") == 1 and "[U+4E2D]" in text and "∆ BLEU" in text
    assert "otsev" in text  # the Cyrillic font keeps each letter in the slot of its Latin transliteration
