"""Eole's sentence Transformer on our token ids, with the quickest settings that we know for a CPU."""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from harness import Figures, run_peer
from workload import Text

from docmt.nn.size import Size

SINUSOIDS = "SinusoidalInterleaved"
SPECIAL_COUNT = 4  # Eole adds its own
# The line that Eole logs for an update, as in "bsz: 3541/3977/120; 870/977 tok/s".
UPDATE = re.compile(r"bsz: *\d+/ *(\d+)/ *\d+; *\d+/ *(\d+) tok/s")


def _write_ids(path: Path, sentences: Iterable[Iterable[int]]) -> None:
    path.write_text("".join(" ".join(map(str, ids)) + "\n" for ids in sentences))


def write_task(
    folder: Path, text: Text, size: Size, batch_tokens: int, precision: str, positions: str = SINUSOIDS, **changes: Any
) -> None:
    """`changes` are to Eole's `training` settings."""
    folder.mkdir()
    for name, store in (("source", text.source), ("target", text.target)):
        _write_ids(folder / name, map(store.sentence, range(len(store))))
    (folder / "vocabulary").write_text("".join(f"{token}\t1\n" for token in range(SPECIAL_COUNT, text.vocabulary)))
    model = {
        "architecture": "transformer",
        "layers": size.encoder_layers,
        "heads": size.heads,
        "hidden_size": size.width,
        "transformer_ff": size.ffn,
        "share_embeddings": True,
        "share_decoder_embeddings": True,
        "embeddings": {"word_vec_size": size.width, "position_encoding_type": positions},
    }
    if positions == "Rotary":
        model["embeddings"]["normalize"] = True  # by √width, as its sinusoids do
        model["rope_config"] = {"rotary_interleave": True}
    training = {
        "model_path": "model",
        "compute_dtype": precision,
        "self_attn_backend": "pytorch",
        "batch_type": "tokens",
        "batch_size": batch_tokens,
        "bucket_size": len(text.source),
        "normalization": "tokens",
        "num_workers": 0,
        "optim": "adam",
        "learning_rate": 1e-4,
        "max_grad_norm": 0,
        "param_init_method": "xavier_uniform",
        "dropout": [size.dropout],
        "attention_dropout": [0.0],
        "log_attention_entropy": False,
        "label_smoothing": 0.1,
        "train_steps": 5 if size.width < 512 else 3,
        "save_checkpoint_steps": 0,
        **changes,
    }
    config = {
        "seed": 1,
        "src_vocab": "vocabulary",
        "share_vocab": True,
        "src_vocab_size": text.vocabulary,
        "tgt_vocab_size": text.vocabulary,
        "report_every": 1,
        "data": {"text": {"path_src": "source", "path_tgt": "target"}},
    }
    (folder / "config.yaml").write_text(json.dumps(config | {"model": model, "training": training}))


def train(python: Path, folder: Path, threads: int) -> tuple[int, float, float]:
    """The target tokens and seconds of all updates but the first, which reads the data, and the peak memory."""
    log, peak = run_peer([python.with_name("eole"), "train", "-config", "config.yaml"], threads, folder)
    if not (updates := [(int(tokens), int(speed)) for tokens, speed in UPDATE.findall(log)][1:]):
        sys.exit(f"{log}\nEole reported no speed.")
    return sum(tokens for tokens, _ in updates), sum(tokens / speed for tokens, speed in updates), peak


def measure(python: Path, folder: Path, threads: int) -> Figures:
    tokens, seconds, peak = train(python, folder, threads)
    return {"tokens_per_second": tokens / seconds, "peak_mb": peak}


def translate(python: Path, folder: Path, sentences: list[list[int]], threads: int) -> list[list[int]]:
    """Greedy search with the model that `train` left, and our length limit."""
    _write_ids(folder / "dev", sentences)
    options = {"model_path": "model", "src": "dev", "output": "output", "beam_size": 1, "self_attn_backend": "pytorch"}
    options |= {"batch_size": 64, "batch_type": "sents", "max_length": 2 * max(map(len, sentences)) + 10}
    (folder / "predict.yaml").write_text(json.dumps(options))
    run_peer([python.with_name("eole"), "predict", "-config", "predict.yaml"], threads, folder)
    lines = zip((folder / "output").read_text().splitlines(), sentences, strict=True)
    return [[int(word) for word in line.split() if word.isdigit()][: 2 * len(ids) + 10] for line, ids in lines]
