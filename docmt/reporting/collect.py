"""Gathers the files of single runs into scores.csv, runs.csv and comparisons.csv."""

import logging
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from docmt.errors import DocmtError, suggest
from docmt.evaluation.metrics.statistics import GENERATED_METRICS, SCORE_COLUMNS, Statistics, load_statistics
from docmt.evaluation.probe_files import GENERATED, ITEMS, accuracy_statistics, read_items
from docmt.evaluation.significance import compare
from docmt.files import read_record, write_text
from docmt.reporting.results import COMPARISONS, GIVEN_ORIGINS, RUNS, SCORES, Results, read_csv
from docmt.reporting.tables.catalogue import baseline_of, is_tested, paper_baselines
from docmt.spreadsheets import csv_text

log = logging.getLogger(__name__)


def collect(folder: Path, runs: Sequence[str], pretrained: Sequence[str], resamples: int) -> None:
    """`runs` are TASK/SYSTEM/seedN and `pretrained` are LANGUAGE/VARIANT. Nothing else is read."""
    results = Results(folder)
    run_rows = [_translation_run(results, run) for run in dict.fromkeys(runs)]
    scores = [score for run in run_rows for score in _scores(results, run)]
    run_rows += [_pretraining_run(folder, run) for run in dict.fromkeys(pretrained)]
    _write(folder / "scores.csv", scores, SCORES)
    _write(folder / "runs.csv", run_rows, [*RUNS, "search"])
    (folder / "comparisons.csv").unlink(missing_ok=True)  # if testing fails, old tests must not stay beside new scores
    _write(folder / "comparisons.csv", _comparisons(results, scores, resamples), COMPARISONS)


def _write(path: Path, rows: list[dict[str, Any]], columns: Iterable[str]) -> None:
    write_text(path, csv_text(list(columns), (map(row.get, columns) for row in rows)))


def _read_run(path: Path) -> dict[str, Any]:
    record = read_record(path / "run.json", "run")
    if record.get("status") not in ("finished", "diverged"):
        raise DocmtError(f"{path / 'run.json'}: its status is neither 'finished' nor 'diverged'.")
    return record | {"dev_loss": min(record.get("dev_loss", {}).values(), default=None)}  # of the weights kept


def _translation_run(results: Results, run: str) -> dict[str, Any]:
    tasks = results.tasks
    match = re.fullmatch(r"([^/]+)/([^/]+)/seed(0|[1-9][0-9]*)/?", run)
    if not match:
        raise DocmtError(f"run {run!r}: expected TASK/SYSTEM/seedN, such as en-de/transformer/seed1.")
    task, system, seed = match.groups()
    if task not in tasks:
        raise DocmtError(f"run {run!r}: unknown task {task!r}. {suggest(task, tasks)}")
    path = results.folder / "translations" / run / "decoding.json"
    decoding = read_record(path, "decoding") if path.is_file() else {}
    if decoding.get("origin") in GIVEN_ORIGINS:
        row = {"status": "finished", "model": decoding["origin"]}
    else:
        row = _read_run(results.model_folder(task, system, seed))
        row["sentences_per_second"] = decoding.get("sentences_per_second")
    row["search"] = " ".join(f"{key}={value}" for key, value in decoding.get("search", {}).items())
    names = {"language": tasks[task].get("source"), "task": task, "system": system, "seed": int(seed)}
    return {**row, **names, "kind": "translation"}


def _pretraining_run(folder: Path, run: str) -> dict[str, Any]:
    match = re.fullmatch(r"([^/]+)/([^/]+)/?", run)
    if not match:
        raise DocmtError(f"pre-trained model {run!r}: expected LANGUAGE/VARIANT, such as en/pgc.")
    names = {"kind": "pretraining", "language": match[1], "system": match[2]}
    return {**_read_run(folder / "pretrained" / run), **names}


def _scores(results: Results, run: dict[str, Any]) -> list[dict[str, Any]]:
    if run["status"] == "diverged":
        return []
    names = {key: run[key] for key in ("task", "system", "seed")}
    paths = [results.scores_folder(**names, metric=metric) / "scores.csv" for metric in ("", *results.added_metrics)]
    probes = results.probes_folder(**names) / "scores.csv"
    # An outside system may have the folder of an earlier config, or of a model that once had its name.
    is_probed = run["system"] in results.manifest.get("outside_probed", {}).get(run["task"], [])
    if probes.is_file() and (run.get("model") not in GIVEN_ORIGINS or is_probed):
        paths.append(probes)
    return [names | row for path in paths for row in read_csv(path, SCORE_COLUMNS).to_dict("records")]


def pairs(
    systems: Iterable[str], asked: Sequence[tuple[str, str]] = (), baseline: Callable[[str], str] = baseline_of
) -> list[tuple[str, str]]:
    """The (baseline, system) pairs worth testing among these systems."""
    present = list(systems)
    found = []
    for system in present:
        baselines = [baseline(system)]
        if "+" in system:  # a pre-trained system is also tested against its model's baseline
            baselines.append(baseline(baselines[0]))
        if baselines[-1] not in present:
            baselines.append(baseline(baselines[-1]))
        baselines += paper_baselines(system)
        baselines += [first for first, other in asked if other == system]
        found += [(other, system) for other in dict.fromkeys(baselines) if other in present and other != system]
    return found


def _suite_statistics(probes: Path) -> dict[str, Statistics]:
    """Empty if the probe stored no outcomes of single items."""
    suites = read_items(probes / ITEMS) if (probes / ITEMS).is_file() else {}
    return {name: accuracy_statistics(*found) for name, found in suites.items()}


def _comparisons(results: Results, scores: list[dict[str, Any]], resamples: int) -> list[dict[str, Any]]:
    # (task, split, metric) -> system -> its seeds
    tested: dict[tuple[str, str, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for score in scores:
        task, system, split, metric = (score[key] for key in ("task", "system", "split", "metric"))
        if is_tested(system, split, metric) and not math.isnan(score["value"]):
            tested[task, split, metric][system].append(score["seed"])
    suites = cache(_suite_statistics)

    def runs(task: str, system: str, split: str, metric: str) -> list[Statistics]:
        seeds = tested[task, split, metric][system]
        if metric in GENERATED_METRICS:
            folders = [results.probes_folder(task, system, seed) / GENERATED for seed in seeds]
            return [load_statistics(one, split, metric) for one in folders] if all(map(Path.is_dir, folders)) else []
        if metric != "accuracy":
            return [load_statistics(results.scores_folder(task, system, seed, metric), split, metric) for seed in seeds]
        probes = [suites(results.probes_folder(task, system, seed)) for seed in seeds]
        return [probe[split] for probe in probes] if all(split in probe for probe in probes) else []

    rows, untested = [], set[str]()
    for (task, split, metric), seeds in tested.items():
        asked = [(results.chosen(task, first), results.chosen(task, other)) for first, other in results.settings.pairs]
        for baseline, system in pairs(seeds, asked, partial(results.baseline, task)):
            before, after = (runs(task, name, split, metric) for name in (baseline, system))
            if split not in ("dev", "test") and not (
                before and after and len({r.signature for r in before + after}) == 1
            ):
                untested |= {f"{task}/{baseline}", f"{task}/{system}"}
                continue
            test = compare(before, after, resamples)
            numbers = (test.baseline, test.system, test.difference, test.low, test.high, test.p_value)
            counts = (len(before), len(after), resamples)
            over_seeds = [round(bound, 6) for bound in test.over_seeds or (math.nan, math.nan)]
            row = (task, baseline, system, split, metric, *(round(n, 6) for n in numbers), *counts, *over_seeds)
            rows.append(dict(zip(COMPARISONS, row, strict=True)))
    if untested:
        log.warning(
            f"Some differences on suites are not tested, since the probes of {', '.join(sorted(untested))} hold no "
            f"verdicts on the same items. Delete their folders under {results.folder / 'probes'} and run again."
        )
    return rows
