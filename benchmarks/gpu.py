"""Everything on one GPU, offline: the CUDA tests, then pre-training, fine-tuning and search at the paper's size.

    PYTHONPATH=. python benchmarks/gpu.py --json

The timings need only torch, NumPy, pydantic and PyYAML; the tests also pytest, hypothesis and transformers.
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
from harness import ROOT, isolated
from workload import SIZES, VOCABULARY, documents_of, random_text

from docmt.errors import DocmtError
from docmt.nn.device import choose_device

PAPERS_VOCABULARY, TEST_SECONDS = 30_000, 240
TRAINING = {
    "pretraining": ("pgc4nmt", "base", "pgc"),
    "finetuning": ("pgc4nmt", "base", "own"),
    "finetuning_transformer": ("transformer", "base", "own"),
}
SEARCH = {"search": "pgc4nmt", "search_transformer": "transformer", "search_han": "han"}


def run_tests() -> dict[str, Any]:
    command = [sys.executable, "-m", "pytest", "-q", "tests/models/test_every_model.py", "-k", "cuda or gpu"]
    return {"passed": not subprocess.run(command, cwd=ROOT, stdout=sys.stderr, timeout=TEST_SECONDS).returncode}


def measure(name: str, arguments: argparse.Namespace) -> dict[str, Any]:
    if name == "operators":
        return {key: value for key, value in operators.count(arguments).items() if key in ("counts", "attention")}
    if arguments.rehearse:
        SIZES["base"] = SIZES["base"].model_copy(update=operators.NARROW)
    VOCABULARY["base"] = 500 if arguments.rehearse else PAPERS_VOCABULARY
    text = random_text(400, VOCABULARY["base"])
    if name in TRAINING:
        return train.time_ours(TRAINING[name], text, arguments)
    documents = documents_of(text.source)[: 1 if arguments.rehearse else 96]
    with tempfile.TemporaryDirectory() as folder:
        figures = decode.time_ours(SEARCH[name], "base", documents, arguments, Path(folder, "outputs"))
    return {"tokens_per_second": figures["sentences_per_second"] * decode.STEPS, **figures}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=15, help="of each kind of training")
    parser.add_argument("--batch-tokens", type=int, default=4096, help="in fine-tuning")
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
    for name in ("tests", *TRAINING, *SEARCH, "operators"):
        try:
            found[name] = run_tests() if name == "tests" else isolated(measure, name, arguments)
        except Exception as error:  # one failure must not hide the other figures
            found[name] = {"passed": False, "error": repr(error)}
        print(f"{name}: {found[name]}", file=sys.stderr if arguments.json else sys.stdout, flush=True)
    name = "cpu" if arguments.rehearse else torch.cuda.get_device_name(device)
    setting = {"device": name, "torch": torch.__version__, "seconds": time.perf_counter() - start}
    print(json.dumps({"cases": found, "setting": setting}, indent=2) if arguments.json else setting)
    return 0 if all(figures.get("passed", True) for figures in found.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
