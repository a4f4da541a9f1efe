"""Eole's sentence Transformer on our token ids, with the quickest settings that we know for a CPU."""

import json
import re
import sys
from pathlib import Path

from harness import Figures, run_peer
from workload import Text

from docmt.nn.size import Size

SPECIAL_COUNT = 4  # Eole adds its own
# The line that Eole logs for an update, as in "bsz: 3541/3977/120; 870/977 tok/s".
UPDATE = re.compile(r"bsz: *\d+/ *(\d+)/ *\d+; *\d+/ *(\d+) tok/s")


def write_task(folder: Path, text: Text, size: Size, batch_tokens: int, precision: str) -> None:
    folder.mkdir()
    for name, store in (("source", text.source), ("target", text.target)):
        lines = (" ".join(map(str, store.sentence(index))) for index in range(len(store)))
        (folder / name).write_text("".join(f"{line}\n" for line in lines))
    (folder / "vocabulary").write_text("".join(f"{token}\t1\n" for token in range(SPECIAL_COUNT, text.vocabulary)))
    model = {
        "architecture": "transformer",
        "layers": size.encoder_layers,
        "heads": size.heads,
        "hidden_size": size.width,
        "transformer_ff": size.ffn,
        "share_embeddings": True,
        "share_decoder_embeddings": True,
        "embeddings": {"word_vec_size": size.width, "position_encoding_type": "SinusoidalInterleaved"},
    }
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


def measure(python: Path, folder: Path, threads: int) -> Figures:
    log, peak = run_peer([python.with_name("eole"), "train", "-config", "config.yaml"], threads, folder)
    updates = [(int(tokens), int(speed)) for tokens, speed in UPDATE.findall(log)][1:]  # the first reads the data
    if not updates:
        sys.exit(f"{log}\nEole reported no speed.")
    seconds = sum(tokens / speed for tokens, speed in updates)
    return {"tokens_per_second": sum(tokens for tokens, _ in updates) / seconds, "peak_mb": peak}
