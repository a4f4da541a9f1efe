import pytest

from docmt.errors import DocmtError
from docmt.settings import parse_yaml


def aliases(levels, value):
    return "a0: &a0 {k: v}\n" + "".join(f"a{n + 1}: &a{n + 1} {value.replace('*', f'*a{n}')}\n" for n in range(levels))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: " + "[" * 5000, "line 1: nested more than 50 levels"),
        (aliases(100, "[*]"), "line 50: nested more than 50 levels"),
        (aliases(40, "[*, *]"), r"line \d+: holds more than 100,000 values"),
        (aliases(20, "{<<: [*, *, *]}"), "holds more than 100,000 values"),
        ("a: &a [*a]", "inside its own anchor"),
        ("a: 2024-13-45", "not valid YAML"),
    ],
    ids=range(6),
)
def test_refusals(text, message):
    with pytest.raises(DocmtError, match=message):
        parse_yaml(text, "config")


def test_ordinary_aliases_work():
    assert parse_yaml("a: &a {x: 1}\nb: {<<: *a, y: 2}\nc: *a", "") == {
        "a": {"x": 1},
        "b": {"x": 1, "y": 2},
        "c": {"x": 1},
    }
