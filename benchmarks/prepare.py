"""Raw text to ids, beside the sacremoses and subword-nmt commands on the same text and cores.

    python benchmarks/prepare.py --json

Both normalise, tokenise, learn BPE and apply it, start-up included, and must give the same pieces.
Neither truecases: sacremoses's command cannot keep known spellings, so the pieces would differ.
`exact` is our other text model, with as many merges. Its pieces are its own.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from harness import Figures, alternate, find_corpus, parser_for, ratios_of, report, use_cores
from scale import preparation_jobs

from docmt.corpus.lines import read_lines
from docmt.corpus.store import TokenStore
from docmt.errors import DocmtError
from docmt.text.moses_bpe import load_text_model
from docmt.text.words import normalise

RATIOS = {"prepare": (["peer"], ["docmt"]), "prepare_exact": (["peer"], ["exact"])}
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


def run_ours(kind: str, arguments: argparse.Namespace, folder: Path) -> None:
    learning, corpora = [f"--merges={arguments.merges}", "--casing=keep"], [folder / "documents.txt"]
    steps = preparation_jobs(
        corpora, arguments.language, folder / kind, arguments.threads, learning, KEEP_EVERYTHING, kind
    )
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
            {moses} --processes {arguments.threads} tokenize |
            tee words.txt | {bpe} learn-bpe --symbols {arguments.merges} > codes.txt
        {bpe} apply-bpe --codes codes.txt --num-workers {arguments.threads} -i words.txt -o pieces.txt
    """
    result = subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=folder, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)


def differing_sentences(folder: Path) -> int:
    store, model = TokenStore.open(folder / "moses/ids"), load_text_model(folder / "moses/text")
    with (folder / "pieces.txt").open(encoding="utf-8") as lines:
        pairs = zip(range(len(store)), lines, strict=True)
        return sum(model.pieces(store.sentence(index).tolist()) != line.split() for index, line in pairs)


def timed(run: Callable[[argparse.Namespace, Path], None], arguments: argparse.Namespace, folder: Path) -> Figures:
    start = time.perf_counter()
    run(arguments, folder)
    return {"seconds": time.perf_counter() - start}


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", default=find_corpus("europarl-mono-en/mono.en.gz"))
    parser.add_argument("--language", default="en")
    parser.add_argument("--lines", type=int, default=200_000)
    parser.add_argument("--merges", type=int, default=8000)
    arguments = parser.parse_args()
    use_cores(arguments.threads)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        try:
            sentences = write_inputs(arguments.corpus, arguments.lines, folder)
        except DocmtError as error:
            sys.exit(str(error))
        tools = {"docmt": partial(run_ours, "moses"), "exact": partial(run_ours, "exact"), "peer": run_peer}
        summary = alternate(
            {tool: partial(timed, run, arguments, folder) for tool, run in tools.items()}, arguments.rounds
        )
        differing = differing_sentences(folder)
    setting = {"sentences": sentences, "merges": arguments.merges, "differing_sentences": differing}
    report(arguments, summary, ratios_of(summary, "seconds", RATIOS), setting)
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
