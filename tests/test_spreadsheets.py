import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from docmt.reporting.results import read_csv
from docmt.spreadsheets import csv_text, guarded, unguarded


@given(st.text("=+-@' \t\rA1(", max_size=5))
def test_text_is_no_formula_and_comes_back(text):
    cell = guarded(text)
    assert unguarded(cell) == text
    assert not cell.lstrip().startswith(tuple("=+-@")) or float(cell) == float(text)


def test_numbers_stay_numbers_and_our_reader_takes_the_guard_off(tmp_path):
    text = csv_text(["key", "value"], [["=1+1", -0.5], ["-2", float("nan")], ["@x", None]])
    assert list(csv.reader(io.StringIO(text)))[1:] == [["'=1+1", "-0.5"], ["-2", ""], ["'@x", ""]]
    (tmp_path / "table.csv").write_text(text)
    assert list(read_csv(tmp_path / "table.csv", {"key": str, "value": float})["key"]) == ["=1+1", "-2", "@x"]
