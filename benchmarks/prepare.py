"""Raw text to ids, beside the sacremoses and subword-nmt commands on the same text and cores.

    python benchmarks/prepare.py data/europarl-mono-en/mono.en.gz --json

Both normalise, tokenise, learn BPE and apply it, start-up included, and must give the same pieces.
Neither truecases: sacremoses's command cannot keep known spellings, so the pieces would differ.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from scale import preparation_jobs

from docmt.corpus.lines import read_lines
from docmt.corpus.store import TokenStore
from docmt.text.model import load_text_model
from docmt.text.tokenizer import normalise

KEEP_EVERYTHING = json.dumps({"max_words": 10**9, "max_characters": 10**9})
# The `sacremoses` command. Its flags for these three cannot switch them off in every version of click.
SACREMOSES = """
from sacremoses.cli import cli
normalize = {"normalize_quote_commas": False, "normalize_numbers": False}
cli(default_map={"normalize": normalize, "tokenize": {"xml_escape": False}})
"""


def write_inputs(corpus: Path, lines: int, folder: Path) -> int:
    """Ours with the blank lines between documents; the peer's without, since it has no use for them."""
    text = [normalise(line).strip() for line in islice(read_lines(corpus), lines)]
    (folder / "documents.txt").write_text("".join(f"{line}\n" for line in text), encoding="utf-8")
    (folder / "sentences.txt").write_text("".join(f"{line}\n" for line in text if line), encoding="utf-8")
    return sum(map(bool, text))


def run_ours(arguments: argparse.Namespace, folder: Path) -> None:
    learning, corpora = [f"--merges={arguments.merges}", "--casing=keep"], [folder / "documents.txt"]
    steps = preparation_jobs(corpora, arguments.language, folder, arguments.cores, learning, KEEP_EVERYTHING)
    for jobs in steps.values():
        processes = [subprocess.Popen(command) for command in jobs]
        codes = [process.wait() for process in processes]
        if any(codes):
            sys.exit("A job failed; its message is above.")


def run_peer(arguments: argparse.Namespace, folder: Path) -> None:
    moses = shlex.join([sys.executable, "-c", SACREMOSES, "--quiet", "--language", arguments.language])
    bpe = shlex.quote(str(Path(sys.executable).with_name("subword-nmt")))
    # Of several cores, the normaliser takes part of one beside the tokeniser's workers.
    script = f"""
        {moses} normalize < sentences.txt |
            {moses} --processes {arguments.cores} tokenize |
            tee words.txt | {bpe} learn-bpe --symbols {arguments.merges} > codes.txt
        {bpe} apply-bpe --codes codes.txt --num-workers {arguments.cores} -i words.txt -o pieces.txt
    """
    result = subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=folder, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)


def differing_sentences(folder: Path) -> int:
    store, model = TokenStore.open(folder / "ids"), load_text_model(folder / "text")
    with (folder / "pieces.txt").open(encoding="utf-8") as lines:
        pairs = zip(range(len(store)), lines, strict=True)
        return sum(model.pieces(store.sentence(index).tolist()) != line.split() for index, line in pairs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a sentence a line, a blank line between documents")
    parser.add_argument("--language", default="en")
    parser.add_argument("--lines", type=int, default=100_000)
    parser.add_argument("--merges", type=int, default=8000)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.cores])

    seconds: dict[str, list[float]] = {"docmt": [], "peer": []}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sentences = write_inputs(arguments.corpus, arguments.lines, folder)
        for _ in range(arguments.rounds):
            for tool, run in (("docmt", run_ours), ("peer", run_peer)):
                start = time.perf_counter()
                run(arguments, folder)
                seconds[tool].append(time.perf_counter() - start)
        differing = differing_sentences(folder)
    times = {
        tool: {"median": statistics.median(rounds), "min": min(rounds), "max": max(rounds)}
        for tool, rounds in seconds.items()
    }
    ratio = times["peer"]["median"] / times["docmt"]["median"]
    if arguments.json:
        setting = {"sentences": sentences, "merges": arguments.merges, "cores": arguments.cores}
        result = {"ratios": {"prepare": ratio}, "seconds": times, "differing_sentences": differing}
        print(json.dumps({**result, **setting, "rounds": arguments.rounds}, indent=2))
    else:
        for tool, found in times.items():
            print(f"{tool}: {found['median']:.1f} s ({found['min']:.1f} to {found['max']:.1f})")
        print(f"prepare: {ratio:.2f} times as fast; {differing} of {sentences} sentences differ")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
