"""report.html: one page that needs no other file and no network."""

import base64
import gzip
import hashlib
import json
import re
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from docmt.files import write_text
from docmt.reporting.html.corpus_table import corpus_table
from docmt.reporting.html.curves import learning_curves
from docmt.reporting.html.distance import by_distance
from docmt.reporting.html.gaining_tokens import gaining_tokens
from docmt.reporting.html.samples import sample
from docmt.reporting.html.side_by_side import side_by_side
from docmt.reporting.plotting import Chart
from docmt.reporting.results import Results
from docmt.reporting.tables.catalogue import TABLES, is_figure
from docmt.reporting.tables.differences import differences_table
from docmt.reporting.tables.figures import CHARTS
from docmt.reporting.tables.formats import table_texts, to_csv
from docmt.reporting.tables.grid import Grid, GridColumn, GridRow
from docmt.reporting.tables.table import Table
from docmt.reporting.tables.views import VIEWS, NothingToShow, summary

# Shown even if some of their systems were not run. The other tables are ablations, which need every row.
USEFUL_IN_PART = ("pgc_table1", "pgc_table2", "pgc_table3", "context")
SCRIPTS = ("marks.js", "cells.js", "find.js", "sentences.js", "items.js", "panel.js")  # each may use those before it
SENTENCES_WITHOUT_SCRIPTS = 120
DOWNLOADS = {"tex": ("LaTeX", "application/x-tex"), "csv": ("CSV", "text/csv"), "md": ("Markdown", "text/markdown")}


def _named_views(results: Results) -> dict[str, Table | Chart]:
    views: dict[str, Table | Chart] = {}
    for name in (name for name in TABLES if name != "differences"):  # the page has them all, task by task
        wanted = set(results.systems_of(name))
        complete = any(wanted <= set(results.systems(task)) for task in results.tasks_of(name))
        asked_for = (results.folder / "tables" / f"{name}.csv").exists()
        if complete or asked_for or name in USEFUL_IN_PART:
            with suppress(NothingToShow):
                views[name] = CHARTS[name](results) if is_figure(name) else VIEWS[name](results)
    return views


def _by_test_set(results: Results, task: str) -> Table:
    grid = Grid(results, "test sets", [[GridRow(system, (system,), task) for system in results.systems(task)]])
    grid.add(GridColumn("bleu", split, heading=split) for split in results.splits(task, "bleu"))
    return grid.table(f"{task}: paper BLEU on each set", ["System"])


def _comparisons(results: Results, task: str) -> Table:
    return differences_table(results, [task], results.systems(task), f"{task}: differences and intervals")


def _data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _as_image(chart: Chart) -> str:
    """An image and not inline SVG, so that nothing in it can act on the page."""
    return _data_url(chart.render("svg", captioned=False), "image/svg+xml")


def _downloads(view: Table | Chart, name: str) -> list[tuple[str, str, str]]:
    """The (label, file name, address) of each file that a reader can save. They are those of `docmt table`."""
    name = name or re.sub(r"[^A-Za-z0-9]+", "-", view.title).strip("-").lower() or "table"
    if isinstance(view, Table):
        texts = table_texts(view, name)
    else:
        texts = {"csv": to_csv(view.records)} if view.records else {}
    return [
        (label, f"{name}.{suffix}", _data_url(texts[suffix].encode(), media_type))
        for suffix, (label, media_type) in DOWNLOADS.items()
        if suffix in texts
    ]


def _packed(content: Any) -> str:
    """Gzipped JSON in Base64, so that no text in it can close its script element."""
    text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def _resource(name: str) -> str:
    return resources.files("docmt.reporting.html").joinpath(name).read_text(encoding="utf-8")


def write_report(results: Results) -> Path:
    tasks = results.tasks_run()
    scored = [task for task in tasks if results.splits(task, "bleu")]
    details = [view(results, task) for task in scored for view in (_by_test_set, _comparisons, gaining_tokens)]
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"image": _as_image, "packed": _packed, "downloads": _downloads}
    script = "\n".join(_resource(f"browser/{name}") for name in SCRIPTS)
    page = environment.from_string(_resource("report.html.j2")).render(
        results=results,
        tasks=tasks,
        summaries=[summary(results, task) for task in tasks],
        details=[table for table in details if table.rows],
        views=_named_views(results),
        distances=[found for task in tasks if (found := by_distance(results, task))],
        curves=learning_curves(results),
        corpora=[corpus_table(results.corpora, task) for task in results.corpora.tasks],
        samples=[shown for task in scored if (shown := sample(results, task, SENTENCES_WITHOUT_SCRIPTS)).excerpts],
        panels=[panel for task in scored if (panel := side_by_side(results, task)).tabs],
        panel_style=_resource("browser/panel.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        config=results.config_text,
        versions=results.manifest.get("versions", {}),
    )
    path = results.folder / "report.html"
    write_text(path, page)
    return path
