"""What the report's script needs to set any two systems side by side: sentences, gains and suite items."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from docmt.corpus.jsonl import read_documents
from docmt.evaluation.probe_files import GAIN_COLUMNS, GAINS, ITEMS, MARKER, read_items
from docmt.evaluation.suites.contrastive import Outcome
from docmt.evaluation.suites.items import Item
from docmt.files import read_record
from docmt.reporting.html.samples import chosen_pair, named_test_sets, translated_documents
from docmt.reporting.results import Results, read_csv


@dataclass(frozen=True)
class Tab:
    """A set or a suite. In `content`, a list with an entry for each system is in the order of `Panel.labels`."""

    kind: Literal["sentences", "items"]
    name: str
    size: str
    content: dict[str, Any]


@dataclass(frozen=True)
class Panel:
    task: str
    source: str
    target: str
    labels: dict[str, str]  # of each system
    pair: list[str]  # shown first
    tabs: list[Tab]


@dataclass(frozen=True)
class _Run:
    system: str
    translations: Path
    probe: Path
    has_model: bool

    @cached_property
    def gains(self) -> pd.DataFrame | None:
        return read_csv(self.probe / GAINS, GAIN_COLUMNS) if (self.probe / GAINS).is_file() else None

    def lacks(self, what: str) -> str:
        if not self.has_model:
            return f"{self.system} has no model, so it has no {what}."
        if not self.probe.is_dir():
            return f"{self.system} was not probed, so it has no {what}."
        folder = Path(*self.probe.parts[-4:]).as_posix()
        return (
            f"The stored probe of {self.system} has no {what}. "
            f"Delete {folder} and run the workflow again: nothing is trained for that."
        )


def _rounded(value: float | None) -> float | None:
    return round(value, 3) if value is not None and math.isfinite(value) else None


def _gains(run: _Run, split: str, places: list[tuple[str, int]]) -> tuple[list[float | None] | None, str]:
    """The gain of each of these sentences, or why there are none."""
    if (run.probe / MARKER).is_file() and not read_record(run.probe / MARKER, "probes").get("has_gains", True):
        return None, f"The gains of {run.system} were not measured, since gain_sentences is 0."
    if run.gains is not None:
        if run.gains.empty and run.has_model:
            return None, f"{run.system} reads no context, so it gains nothing from it."
        rows = run.gains[run.gains["split"] == split].head(len(places))
        if list(zip(rows["document"], rows["sentence"], strict=True)) == places:
            return list(map(_rounded, rows["gain"])), ""
    return None, run.lacks("gains for these sentences")


def _sentences(documents: Path, runs: list[_Run], shown: int, total: int) -> Tab:
    split, outputs = documents.stem, [run.translations / documents.name for run in runs]
    present = [path for path in outputs if path.is_file()]
    every = (
        (document, index, dict(zip(present, translated, strict=True)))
        for document, translated in translated_documents(documents, present)
        for index in range(len(document.source))
    )
    sentences: list[dict[str, Any]] = [
        {
            "document": document.id,
            "number": index + 1,
            "source": document.source[index],
            "references": [reference[index] for reference in document.references],
            "translations": [translated[path][index] if path in translated else None for path in outputs],
        }
        for document, index, translated in islice(every, shown)
    ]
    places = [(sentence["document"], sentence["number"]) for sentence in sentences]
    systems = []
    for run, path in zip(runs, outputs, strict=True):
        gains, note = _gains(run, split, places) if path in present else (None, f"{run.system} has no {path.name}.")
        systems.append({"name": run.system, "gains": gains, "note": note})
    cut = f"This page holds the first {shown:,} of {total:,} sentences. Raise tables.sample_sentences for more."
    content = {"sentences": sentences, "systems": systems, "notes": [cut] if shown < total else []}
    return Tab("sentences", split, _counted(shown, "sentence"), content)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def share_out(budget: int, sizes: Mapping[str, int]) -> dict[str, int]:
    """How many sentences of each split to show. Test sets share the budget equally, and dev gets what is left."""
    shares, tests = {}, sorted((split for split in sizes if split != "dev"), key=sizes.__getitem__)
    for done, split in enumerate(tests):
        shares[split] = min(sizes[split], budget // (len(tests) - done))
        budget -= shares[split]
    return {split: shares.get(split, min(size, budget)) for split, size in sizes.items()}


def _sets(results: Results, task: str, runs: list[_Run]) -> Iterator[Tab]:
    splits = (*named_test_sets(results, task), "dev")
    paths = {split: results.folder / "documents" / task / f"{split}.jsonl" for split in splits}
    sizes = {
        split: sum(len(document.source) for document in read_documents(path))
        for split, path in paths.items()
        if path.is_file()
    }
    for split, shown in share_out(results.settings.sample_sentences, sizes).items():
        if shown:
            yield _sentences(paths[split], runs, shown, sizes[split])


def _suites(results: Results, task: str, runs: list[_Run]) -> Iterator[Tab]:
    items: dict[str, list[Item]] = {}
    outcomes: dict[tuple[str, str], list[Outcome]] = {}
    for run in (run for run in runs if (run.probe / ITEMS).is_file()):
        for suite, (own_items, own_outcomes) in read_items(run.probe / ITEMS).items():
            if items.setdefault(suite, own_items) == own_items:  # or the suite was changed between two probes
                outcomes[suite, run.system] = [one._replace(margin=_rounded(one.margin)) for one in own_outcomes]
    for suite in results.splits(task, "accuracy"):
        systems = []
        for run in runs:
            found = outcomes.get((suite, run.system))
            note = "" if found else run.lacks("verdicts on these items")
            systems.append({"name": run.system, "outcomes": found, "note": note})
        texts = [item.as_ranked() for item in items.get(suite, [])]
        size = _counted(len(texts), "item") if texts else "suite"
        yield Tab("items", suite, size, {"items": texts, "systems": systems, "notes": []})


def side_by_side(results: Results, task: str) -> Panel:
    """From each system's first finished seed."""
    runs, labels = [], {}
    for system, seed in results.first_seeds(task).items():
        size, place = results.measure(task, system, "", "parameters"), Path(task, system, f"seed{seed}")
        translations, probe = (results.folder / kind / place for kind in ("translations", "probes"))
        runs.append(_Run(system, translations, probe, has_model=size.mean > 0))
        labels[system] = f"{system}, seed {seed}" if size.seeds + size.diverged > 1 else system
    source, target = (results.tasks[task].get(side, "") for side in ("source", "target"))
    tabs = [*_sets(results, task, runs), *_suites(results, task, runs)]
    return Panel(task, source, target, labels, chosen_pair(results, task), tabs)
