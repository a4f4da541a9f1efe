"""Writes a table or figure under tables/, and the summary."""

from pathlib import Path

from docmt.errors import DocmtError, suggest
from docmt.files import atomic_file, write_text
from docmt.reporting.results import Results
from docmt.reporting.tables.catalogue import TABLES, is_figure, table_files
from docmt.reporting.tables.formats import table_texts, to_csv, to_markdown, to_text
from docmt.reporting.tables.sweeps import sweep_table
from docmt.reporting.tables.views import VIEWS, summary


def write_table(results: Results, name: str) -> list[Path]:
    if name not in TABLES:
        raise DocmtError(f"unknown table {name!r}. {suggest(name, TABLES)}")
    if not results.tasks_of(name):
        raise DocmtError(
            f"{name} covers no task of {results.folder}: none has what it needs (see docs/tables.md), "
            f"or tables.tasks.{name} is empty."
        )
    if is_figure(name):
        from docmt.reporting.tables.figures import CHARTS  # matplotlib is slow to import

        chart = CHARTS[name](results)
        contents = {
            "pdf": chart.render("pdf"),
            "png": chart.render("png"),
            "csv": to_csv(chart.records).encode(),
        }
    else:
        table = VIEWS[name](results)
        contents = {suffix: text.encode() for suffix, text in table_texts(table, name).items()}
    paths = [results.folder / "tables" / file for file in table_files(name)]
    for path in paths:
        with atomic_file(path) as partial:
            partial.write_bytes(contents[path.suffix[1:]])
    return paths


def write_summary(results: Results) -> str:
    """Write summary.md, and return the same as plain text."""
    tables = [*filter(None, [sweep_table(results)]), *(summary(results, task) for task in results.tasks_run())]
    if not tables:  # only pre-training was asked for
        tables = [VIEWS["pgc_table2"](results)]
    write_text(results.folder / "summary.md", "\n".join(map(to_markdown, tables)))
    return "\n".join(map(to_text, tables))
