"""A system with a `sweep` stands for one system for each combination of its values."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

from docmt.errors import DocmtError, suggest

SWEPT_KEYS = ("model", "options", "size", "schedule", "backbone", "start_from", "decoding")
MOST_POINTS = 200

Values = dict[str, Any]  # by dotted key


class Point(NamedTuple):
    """One combination of a sweep's values. None of these names has a `+variant`."""

    name: str
    parent: str
    values: Values
    trained_as: str  # points that differ only in their decoding share this one's model


def _as_number(value: Any) -> Any:
    """YAML reads 1e-4 as a string, and 0 and 0.0 must name the same run."""
    with suppress(ValueError):
        if isinstance(value, str | float) and math.isfinite(number := float(value)):
            return int(number) if number.is_integer() and abs(number) < 1e15 else number
    return value


def value_label(value: Any) -> str:
    if isinstance(value, list):
        return "_".join(map(value_label, value))
    text = str(value).lower() if value is None or isinstance(value, bool) else str(_as_number(value))
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", text.rstrip("/").rpartition("/")[2].replace("e+", "e"))


def _name(parent: str, values: Values) -> str:
    """A point's name. It depends only on its own values, so adding a value to the sweep renames nothing."""
    short = [key.rpartition(".")[2] for key in values]
    keys = [word if short.count(word) == 1 else key for word, key in zip(short, values, strict=True)]
    return "-".join(
        [parent, *(f"{key}-{value_label(value)}" for key, value in zip(keys, values.values(), strict=True))]
    )


def _check(sweep: Mapping[str, list[Any]], where: str) -> None:
    for key, values in sweep.items():
        if (group := key.partition(".")[0]) not in SWEPT_KEYS or not re.fullmatch(r"\w+(\.\w+)?", key, re.ASCII):
            hint = suggest(group, SWEPT_KEYS)
            raise DocmtError(f"{where}: {key!r} cannot be swept. Name a key such as schedule.updates. {hint}")
        if key == "decoding" or (key != group and group in sweep) or any(isinstance(value, dict) for value in values):
            raise DocmtError(f"{where}: sweep single keys of `{group}`, such as {group}.KEY: [1, 2].")
        labels = list(map(value_label, values))
        if twice := next((label for label in labels if labels.count(label) > 1), None):
            raise DocmtError(f"{where}: two values of {key} would both be named {twice}.")
    if (count := math.prod(map(len, sweep.values()))) > MOST_POINTS:
        raise DocmtError(f"{where}: has {count:,} combinations, and at most {MOST_POINTS} are allowed.")


def sweep_points(parent: str, sweep: Mapping[str, list[Any]], where: str) -> list[Point]:
    _check(sweep, where)
    points = []
    for combination in product(*sweep.values()) if sweep else ():
        values = dict(sorted(zip(sweep, combination, strict=True), key=lambda pair: pair[0]))
        points.append(Point(_name(parent, values), parent, values, _name(parent, training_values(values))))
    return points


def training_values(values: Values) -> Values:
    return {key: value for key, value in values.items() if not key.startswith("decoding.")}


def as_layer(values: Values) -> dict[str, Any]:
    """Turn dotted keys into the nested settings of a system."""
    layer: dict[str, Any] = {}
    for key, value in values.items():
        group, dot, inner = key.partition(".")
        layer[group] = layer.get(group, {}) | {inner: value} if dot else value
    return layer
