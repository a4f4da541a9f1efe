"""What a probe stores about single sentences and single suite items."""

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from docmt.errors import DocmtError
from docmt.evaluation.metrics.statistics import Statistics
from docmt.evaluation.suites.contrastive import Outcome, outcome
from docmt.evaluation.suites.readers import Item, Suite

GAINS, ITEMS = "gains.csv", "items.jsonl.gz"
GAIN_COLUMNS = {"split": str, "document": str, "sentence": int, "tokens": int, "gain": float}


def item_records(suite: Suite, scores: Sequence[Sequence[float]]) -> Iterator[dict[str, Any]]:
    """Each item with its outcome. The text is stored too, since the suite's file may later move or change."""
    for item, item_scores in zip(suite.items, scores, strict=True):
        yield {"suite": suite.name, **vars(item), **outcome(item, item_scores)._asdict()}


def write_items(path: Path, records: Iterable[dict[str, Any]]) -> None:
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    path.write_bytes(gzip.compress(lines.encode(), compresslevel=6, mtime=0))


def read_items(path: Path) -> dict[str, tuple[list[Item], list[Outcome]]]:
    """Each suite's items, and how the model did on them."""
    suites: dict[str, tuple[list[Item], list[Outcome]]] = {}
    as_item, as_outcome, number = TypeAdapter(Item).validate_python, TypeAdapter(Outcome).validate_python, 1
    try:
        with gzip.open(path) as lines:
            for record in map(json.loads, lines):
                items, outcomes = suites.setdefault(record["suite"], ([], []))
                items.append(as_item(record))
                outcomes.append(as_outcome([record[key] for key in Outcome._fields]))
                number += 1
    except (ValueError, KeyError, TypeError, EOFError, gzip.BadGzipFile, zlib.error):
        raise DocmtError(
            f"{path}, line {number}: not an item as `docmt probe` writes it. "
            "Delete its folder and run the workflow again."
        ) from None
    return suites


def accuracy_statistics(items: Sequence[Item], outcomes: Sequence[Outcome]) -> Statistics:
    """A row for each source, since a suite may ask about one several times, and those answers are not independent."""
    verdicts: dict[tuple[str, ...], list[bool]] = defaultdict(list)
    for item, one in zip(items, outcomes, strict=True):
        verdicts[tuple(item.source)].append(one.verdict == "right")
    rows = np.array([(100 * sum(rights), len(rights)) for rights in verdicts.values()], float)
    asked = json.dumps(
        [(item.source, item.index, item.target_context, item.candidates, item.correct) for item in items]
    )
    return Statistics("accuracy", "", rows, f"items:{zlib.crc32(asked.encode()):08x}")
