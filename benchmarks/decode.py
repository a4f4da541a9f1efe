"""Beam search in sentences a second, beside CTranslate2 with the same weights, text and threads.

    python benchmarks/decode.py --json
    python benchmarks/decode.py --device cuda --random-text --precision bf16

Weights are random, so every search is held to 24 steps. `same_output` is the share of sentences on which the
peer agrees with us. Models that decode in order are compared with our sentence model on the same documents.
"""

import argparse
import json
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from harness import ROOT, Figures, alternate, isolated, parser_for, peer_python, ratios_of, report, run_peer
from workload import (
    SIZES,
    VOCABULARY,
    Documents,
    add_arguments,
    build,
    documents_of,
    load_text,
    peak_megabytes,
    set_up,
    wait_for,
)

from docmt.decoding.documents import translate_ids
from docmt.decoding.settings import Search
from docmt.models.base import Model
from docmt.nn.positions import sinusoids
from docmt.nn.size import Size
from docmt.text.symbols import BOS, EOS, UNK

STEPS, BEAM = 24, 5
IN_ORDER = ("han", "mcn")
LAYOUTS = ("threads", "workers")  # CTranslate2's cores: within one batch, or a batch each
RATIOS = {
    **{f"decode_{size}": ([size], [f"ct2_{size}_float32_{layout}" for layout in LAYOUTS]) for size in SIZES},
    **{f"decode_{size}_int8": ([f"{size}_int8"], [f"ct2_{size}_int8_workers"]) for size in SIZES},
    "decode_in_order": (IN_ORDER, ["small_documents"]),
}


def build_translator(name: str, size: Size, vocabulary: int, arguments: argparse.Namespace) -> Model:
    model = build(name, size, vocabulary, arguments).eval()
    with torch.no_grad():
        model.target_embedding.weight[[BOS, EOS]] = 0  # a random model would otherwise repeat them, or end early
    return model


def time_ours(name: str, size: str, documents: Documents, arguments: argparse.Namespace, saved: Path) -> Figures:
    model = build_translator(name, SIZES[size], VOCABULARY[size], arguments)
    search = Search(beam=BEAM, precision=arguments.precision, batch_sentences=arguments.batch_sentences)
    with patch("docmt.decoding.batches.length_limit", lambda lengths: np.full_like(lengths, STEPS - 1)):
        translate_ids(model, [documents[0][:2]], search)
        wait_for(model.device)
        start = time.perf_counter()
        outputs = [ids for document in translate_ids(model, documents, search) for ids in document]
        seconds = time.perf_counter() - start
    if any(len(ids) != STEPS - 1 for ids in outputs):
        raise RuntimeError("a search ended early, so the work was not the peer's")
    saved.write_text(json.dumps(outputs))
    return {"sentences_per_second": len(outputs) / seconds, "peak_mb": peak_megabytes(model.device)}


def write_peer_task(size: str, documents: Documents, arguments: argparse.Namespace, folder: Path) -> None:
    from safetensors.torch import save_file

    model, shape = build_translator("transformer", SIZES[size], VOCABULARY[size], arguments), SIZES[size]
    sentences = [sentence for document in documents for sentence in document]
    positions = sinusoids(torch.arange(max(map(len, sentences)) + STEPS), shape.width, torch.float32)
    save_file({**model.state_dict(), "positions": positions}, folder / "weights.safetensors")
    task = {"layers": shape.encoder_layers, "heads": shape.heads, "beam": BEAM, "steps": STEPS, "sentences": sentences}
    (folder / "task.json").write_text(json.dumps(task | {"unk": UNK, "bos": BOS, "eos": EOS}))


def time_peer(python: Path, compute_type: str, layout: str, threads: int, folder: Path) -> Figures:
    workers = threads if layout == "workers" else 1
    script = ROOT / "benchmarks/peers/ctranslate2_decoding.py"
    command = [python, script, compute_type, str(workers), str(threads // workers)]
    output, peak = run_peer(command, threads // workers, folder)
    result, ours = json.loads(output.splitlines()[-1]), json.loads((folder / "ours.json").read_text())
    same = [theirs[: STEPS - 1] == ids for theirs, ids in zip(result["outputs"], ours, strict=True)]
    return {"sentences_per_second": len(ours) / result["seconds"], "peak_mb": peak, "same_output": np.mean(same)}


def main() -> None:
    parser = parser_for(__doc__)
    add_arguments(parser)
    parser.add_argument("--small", type=int, default=12, help="documents that `small` translates")
    parser.add_argument("--base", type=int, default=4, help="documents that `base` translates")
    parser.add_argument("--in-order", type=int, default=48, help="documents that the models in order translate")
    parser.add_argument("--batch-sentences", type=int, default=Search().batch_sentences, help="of our search")
    parser.add_argument("--no-peers", action="store_true", help="implied on a GPU")
    parser.set_defaults(precision="fp32")
    arguments = parser.parse_args()
    setting = set_up(arguments)
    counts = {"small": arguments.small, "base": arguments.base, "in_order": arguments.in_order}
    needed = filter({"small": arguments.small or arguments.in_order, "base": arguments.base}.get, SIZES)
    texts = {size: documents_of(isolated(load_text, arguments, VOCABULARY[size]).source) for size in needed}

    with tempfile.TemporaryDirectory() as scratch:
        cases = {}
        for size in filter(counts.get, SIZES):
            documents, folder = texts[size][: counts[size]], Path(scratch, size)
            folder.mkdir()
            ours = partial(isolated, time_ours, "transformer", size, documents)
            cases[size] = partial(ours, arguments, folder / "ours.json")
            if setting["device"] == "cpu":
                in_int8 = argparse.Namespace(**vars(arguments) | {"precision": "int8"})
                cases[f"{size}_int8"] = partial(ours, in_int8, folder / "int8.json")
            if setting["device"] == "cpu" and not arguments.no_peers:
                isolated(write_peer_task, size, documents, arguments, folder)
                for kind in (("float32", "threads"), ("float32", "workers"), ("int8", "workers")):
                    measure = partial(time_peer, peer_python(), *kind, arguments.threads, folder)
                    cases["_".join(("ct2", size, *kind))] = measure
        if arguments.in_order:
            documents = texts["small"][: arguments.in_order]
            for case, name in {"small_documents": "transformer", **{name: name for name in IN_ORDER}}.items():
                cases[case] = partial(isolated, time_ours, name, "small", documents, arguments, Path(scratch, case))
        summary = alternate(cases, arguments.rounds)
    report(arguments, summary, ratios_of(summary, "sentences_per_second", RATIOS), setting | {"documents": counts})


if __name__ == "__main__":
    main()
