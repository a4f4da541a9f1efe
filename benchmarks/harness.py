"""Running measurements in turn, each in a process of its own, and reporting them."""

import argparse
import json
import multiprocessing
import os
import platform
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]

Figures = dict[str, float]
Summary = dict[str, dict[str, Figures]]  # case -> figure -> median, min and max


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", action="store_true")
    return parser


def find_corpus(name: str) -> Path:
    places = [ROOT / "data/corpora" / name, ROOT.parent / "shared/corpora" / name]
    return next(filter(Path.exists, places), places[0])


def use_cores(count: int) -> None:
    """Keep this process and its children to the same cores."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])


def peer_python() -> Path:
    """The interpreter of the peers' own environment, which is built if it is missing."""
    if subprocess.run(["make", "--silent", "peers"], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The peers could not be installed. Use --no-peers to measure docmt alone.")
    return ROOT / ".venv-peers/bin/python"


def run_measured(command: Sequence[str | Path], **options: Any) -> tuple[str, float]:
    """A command's output and its peak memory in MB."""
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **options, **pipes) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{output}\nA command failed; its message is above.")
    return output, megabytes(usage.ru_maxrss)


def run_peer(command: Sequence[str | Path], threads: int, folder: Path) -> tuple[str, float]:
    """A peer gets the heap settings that docmt gives itself."""
    tuning = {"OMP_NUM_THREADS": str(threads), "MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**34)}
    return run_measured(command, cwd=folder, env=os.environ | tuning)


def megabytes(max_rss: int) -> float:
    return max_rss * (1 if sys.platform == "darwin" else 1024) / 1e6


def isolated(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call in a new process, so that peak memory and caches are this call's alone."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def alternate(cases: Mapping[str, Callable[[], Figures]], rounds: int) -> Summary:
    """Each round measures every case once, so that a slow spell of the machine falls on all of them."""
    found: dict[str, list[Figures]] = {name: [] for name in cases}
    for number in range(1, rounds + 1):
        for name, measure in cases.items():
            found[name].append(figures := measure())
            shown = ", ".join(f"{key} {value:.4g}" for key, value in figures.items())
            print(f"Round {number}, {name}: {shown}", file=sys.stderr)

    def spread(values: list[float]) -> Figures:
        return {"median": statistics.median(values), "min": min(values), "max": max(values)}

    return {name: {key: spread([run[key] for run in runs]) for key in runs[0]} for name, runs in found.items()}


def ratios_of(summary: Summary, figure: str, pairs: Mapping[str, tuple[Sequence[str], Sequence[str]]]) -> Figures:
    """The lowest median of the first cases over the highest of the second, where all were measured."""

    def medians(names: Sequence[str]) -> list[float]:
        return [summary[name][figure]["median"] for name in names]

    measured = {ratio: pair for ratio, pair in pairs.items() if all(name in summary for side in pair for name in side)}
    return {ratio: min(medians(ours)) / max(medians(theirs)) for ratio, (ours, theirs) in measured.items()}


def processor() -> str:
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.exists() else []
    return names[0].partition(":")[2].strip() if names else platform.machine()


def report(arguments: argparse.Namespace, summary: Summary, ratios: Figures, setting: Mapping[str, Any]) -> None:
    setting = {"processor": processor(), "threads": arguments.threads, "rounds": arguments.rounds, **setting}
    if arguments.json:
        print(json.dumps({"ratios": ratios, "cases": summary, "setting": setting}, indent=2))
        return
    print(", ".join(f"{key}: {value}" for key, value in setting.items()), end="\n\n")
    for name, figures in summary.items():
        cells = ("{} {median:.4g} ({min:.4g} to {max:.4g})".format(key, **value) for key, value in figures.items())
        print(f"{name}: {', '.join(cells)}")
    print("".join(f"\n{name}: {value:.2f}" for name, value in ratios.items()))
