"""Everything on one GPU, offline: the CUDA tests, then pre-training, fine-tuning and search at the paper's size.

    PYTHONPATH=. python benchmarks/gpu.py --json

The timings need only torch, NumPy, pydantic and PyYAML; the tests need docmt's `dev` extra.
The text is random ids.
`--rehearse` runs the same steps on a CPU with tiny layers, to check the script; its figures mean nothing.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import decode
import operators
import torch
import train
from harness import ROOT, isolated, processor
from workload import SIZES, VOCABULARY, documents_of, random_text

from docmt.errors import DocmtError
from docmt.nn.device import choose_device

PAPERS_VOCABULARY, TEST_SECONDS = 30_000, 240
# Case -> model, what its batches hold, and their target tokens unless --batch-tokens gives them.
TRAINING = {
    "pretraining": ("pgc4nmt", "pgc", train.PRETRAINING_TOKENS),
    "pretraining_large": ("pgc4nmt", "pgc", 32_768),
    "finetuning": ("pgc4nmt", "own", None),
    "finetuning_transformer": ("transformer", "own", None),
}
# Case -> model, and the sentences that it searches at once.
SEARCH = {
    "search_transformer": ("transformer", 96),
    "search_transformer_large": ("transformer", 960),
    "search": ("pgc4nmt", 96),
    "search_large": ("pgc4nmt", 960),
    "search_han": ("han", 96),
    "search_han_large": ("han", 960),
}
CASES = ("tests", *TRAINING, *SEARCH, "operators")


def run_tests() -> dict[str, Any]:
    command = [sys.executable, "-m", "pytest", "-q", "--numprocesses=4", "tests/test_cuda.py"]
    return {"passed": not subprocess.run(command, cwd=ROOT, stdout=sys.stderr, timeout=TEST_SECONDS).returncode}


def measure(name: str, arguments: argparse.Namespace) -> dict[str, Any]:
    if name == "operators":
        return {key: value for key, value in operators.count(arguments).items() if key in ("counts", "attention")}
    if arguments.rehearse:
        SIZES["base"] = SIZES["base"].model_copy(update=operators.NARROW)
    VOCABULARY["base"] = 500 if arguments.rehearse else PAPERS_VOCABULARY
    text = random_text(400, VOCABULARY["base"])
    if name in TRAINING:
        model, batches, tokens = TRAINING[name]
        tokens = 512 if arguments.rehearse else tokens or arguments.batch_tokens
        return train.time_ours((model, "base", batches), text, arguments, tokens)
    model, arguments.batch_sentences = SEARCH[name]
    documents = documents_of(text.source)[: 1 if arguments.rehearse else 192]
    with tempfile.TemporaryDirectory() as folder:
        figures = decode.time_ours(model, "base", documents, arguments, Path(folder, "outputs"))
    return {"tokens_per_second": figures["sentences_per_second"] * decode.STEPS, **figures}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=8, help="of each kind of training")
    parser.add_argument("--batch-tokens", type=int, default=4096, help="in fine-tuning")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--threads", type=int, default=4)
    parser.add_argument("--rehearse", action="store_true")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    arguments.device, arguments.precision = "cpu" if arguments.rehearse else "cuda", "auto"
    try:
        device = choose_device(arguments.device)
    except DocmtError as error:
        sys.exit(str(error))
    found, start = {}, time.perf_counter()
    for name in arguments.only:
        try:
            found[name] = run_tests() if name == "tests" else isolated(measure, name, arguments)
        except Exception as error:  # one failure must not hide the other figures
            found[name] = {"passed": False, "error": repr(error)}
        print(f"{name}: {found[name]}", file=sys.stderr if arguments.json else sys.stdout, flush=True)
    name = "cpu" if arguments.rehearse else torch.cuda.get_device_name(device)
    setting = {"device": name, "processor": processor(), "torch": torch.__version__}
    setting["seconds"] = time.perf_counter() - start
    print(json.dumps({"cases": found, "setting": setting}, indent=2) if arguments.json else setting)
    return 0 if all(figures.get("passed", True) for figures in found.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
