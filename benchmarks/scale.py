"""Time and peak memory of each preparation job, on a monolingual corpus and on ten copies of it.

    python benchmarks/scale.py --json

Copies add no new words, so this measures what grows with the text and not with its vocabulary.
"""

import argparse
import json
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import find_corpus, run_measured

MAX_TIME_GROWTH_PER_COPY = 1.1
MAX_MEMORY_GROWTH = 1.5
MAX_MEMORY_MB = 2000


def preparation_jobs(
    corpora: list[Path],
    language: str,
    folder: Path,
    shards: int,
    learning: list[str],
    cleaning: str = "{}",
    kind: str = "moses",
) -> dict[str, list[list[str]]]:
    """The workflow's commands by step. Those of one step may run side by side."""
    specs = {f"copy{index}": {"source": str(path.absolute())} for index, path in enumerate(corpora)}
    settings = json.dumps({"source": language, "corpora": specs})
    raw, text, ids = (str(folder / name) for name in ("raw", "text", "ids"))
    words = [str(folder / "words" / str(shard)) for shard in range(shards)]
    steps = {
        "shard": [[settings, f"--shards={shards}", "--output", raw]],
        "tokenize": [
            [raw, f"--shard={shard}", f"--text={kind}", "--cleaning", cleaning, "--output", words[shard]]
            for shard in range(shards)
        ],
        "learn": [[*words, *learning, "--output", text]],
        "encode": [[*words, "--text-model", text, "--output", ids]],
    }
    prepare = [sys.executable, "-m", "docmt", "prepare"]
    return {step: [[*prepare, step, *job] for job in jobs] for step, jobs in steps.items()}


def measure(command: list[str]) -> dict[str, float]:
    start = time.perf_counter()
    _, peak = run_measured(command)
    return {"seconds": time.perf_counter() - start, "peak_mb": peak}


def prepare(arguments: argparse.Namespace, copies: int) -> dict[str, dict[str, float]]:
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as folder, ThreadPoolExecutor(arguments.shards) as pool:
        learning = [f"--merges={arguments.merges}"]
        corpora = [arguments.corpus] * copies
        steps = preparation_jobs(corpora, arguments.language, Path(folder), arguments.shards, learning)
        return {
            f"{step} {index}" if len(jobs) > 1 else step: figures
            for step, jobs in steps.items()
            for index, figures in enumerate(pool.map(measure, jobs))
        }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, nargs="?", default=find_corpus("europarl-mono-en/mono.en.gz"))
    parser.add_argument("--language", default="en")
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--shards", type=int, default=2, help="run side by side; the same for both sizes")
    parser.add_argument("--merges", type=int, default=30000)
    parser.add_argument("--scratch", type=Path, help="folder for temporary files")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()

    small, large = prepare(arguments, 1), prepare(arguments, arguments.copies)
    time_growth = sum(job["seconds"] for job in large.values()) / sum(job["seconds"] for job in small.values())
    memory_growth = max(large[job]["peak_mb"] / small[job]["peak_mb"] for job in small)
    peak = max(job["peak_mb"] for job in (*small.values(), *large.values()))
    met = (
        time_growth <= MAX_TIME_GROWTH_PER_COPY * arguments.copies
        and memory_growth <= MAX_MEMORY_GROWTH
        and peak <= MAX_MEMORY_MB
    )
    if arguments.json:
        summary = {"time_growth": time_growth, "memory_growth": memory_growth, "peak_mb": peak, "met": met}
        print(json.dumps({"copies": arguments.copies, "small": small, "large": large, **summary}, indent=2))
    else:
        times = f"×{arguments.copies}"
        print(f"| Job | Seconds | Seconds {times} | Peak MB | Peak MB {times} |\n|---|---|---|---|---|")
        for job in small:
            cells = (f"{size[job][key]:.1f}" for key in ("seconds", "peak_mb") for size in (small, large))
            print(f"| {job} | {' | '.join(cells)} |")
        print(f"\nTime grew {time_growth:.2f} times, and a job's memory at most {memory_growth:.2f} times.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
