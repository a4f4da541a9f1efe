import html
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from docmt.cli.main import main
from docmt.reporting.html.samples import mark_differences
from docmt.reporting.tables.catalogue import SWEEP_VIEWS, TABLES


def test_the_page_is_whole_bounded_and_self_contained(folder, odd):
    assert main(["report", str(folder)]) == 0
    page = (folder / "report.html").read_text("utf-8")
    assert "ted: differences and intervals" in page and "Over seeds" in page
    for name in (
        *set(TABLES) - {"differences", *SWEEP_VIEWS},
        "distance",
        "curves",
        "corpora",
        "translations",
        "setup",
    ):
        assert f'id="{name}"' in page
    assert page.count('<p class="warning">Overlap: ') == 2
    assert odd not in page and html.escape(odd) in page
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="([^"]*)', page))
    assert page.count("<mark>Er</mark>") == page.count("<mark>Sie</mark>") == 120  # where no script runs: 60 a task
    assert "100 (12.5%)" in page and "torch 2.11.0" in page


def test_chinese_is_compared_by_character():
    assert mark_differences("他来了", "她来了")[1] == [("她", True), ("来了", False)]


@settings(max_examples=50)
@given(st.text("ab 中.\n"), st.text("ab 中.\n"))
def test_marking_loses_no_text_and_leaves_the_same_unmarked(first, second):
    sides = mark_differences(first, second)
    assert ["".join(text for text, _ in side) for side in sides] == [first, second]
    assert len({"".join(text for text, differs in side if not differs) for side in sides}) == 1
