"""What a config starts from: presets of size and schedule, and the systems that have a name already."""

from typing import Any

from docmt.models import MODELS

Overrides = dict[str, Any]

_QUICK: Overrides = {
    "batch_tokens": 1024,
    "optimizer": "muon",
    "learning_rate": 1e-2,
    "muon_rate": 6e-3,
    "warmup": 0.1,
    "decay": "linear",
    "weight_decay": 0.01,
    "clip": 1.0,
    "validate_every": 500,
    "patience": None,
    "average": 2,
    "save_minutes": 2,
}

# On a backbone. Rates are relative to each tensor's scale, so that they suit any family.
_ON_BACKBONE: Overrides = {"dropout": 0.0, "context_layers": 1, "context_merge": "add", "context_input": "encoder"}
_FINE_TUNING: Overrides = {
    "updates": 300,
    "batch_tokens": 512,
    "learning_rate": 1e-3,
    "relative_rate": True,
    "train_embeddings": False,
    "warmup": 0.1,
    "decay": "linear",
    "clip": 1.0,
    "label_smoothing": 0.0,
    "validate_every": 1000,
    "patience": None,
    "average": 1,
    "save_minutes": 5,
    "frozen_share": 0,
}
_BACKBONE = {"backbone size": _ON_BACKBONE, "backbone": _FINE_TUNING}

# `paper` is the defaults of Size and Schedule, and the PGC paper's pre-training.
PRESETS: dict[str, dict[str, Overrides]] = {
    "paper": {
        **_BACKBONE,
        "size": {},
        "default": {},
        "pretraining": {
            "updates": 500_000,
            "batch_tokens": 8192,
            "warmup": 16_000,
            "validate_every": 10_000,
            "patience": None,
        },
    },
    "laptop": {
        **_BACKBONE,
        "size": {
            "width": 128,
            "heads": 4,
            "ffn": 256,
            "encoder_layers": 2,
            "decoder_layers": 2,
            "context_layers": 1,
            "norm": "pre",
            "rotary": True,
            "dropout": 0.0,
        },
        "default": {**_QUICK, "updates": 3000, "frozen_share": 0.1, "restart": False},
        "pretraining": {**_QUICK, "updates": 3000},
    },
}

# Each changes the variant `pgc`.
PRETRAINING: dict[str, Overrides] = {
    "pgc": {},
    "pgc-dae": {"gap_ratio": 0},
    "pgc-gap10": {"gap_ratio": 0.1},
    "pgc-gap30": {"gap_ratio": 0.3},
    "pgc-sentence": {"model": "transformer", "gap_ratio": 0},
}

_SWITCHES = {"context_mask": True, "segments": True, "reversed_positions": True}
_BERT_ROWS: dict[str, Overrides] = {
    "nobert": {"pretrained": False},
    "nobert-prev": {"pretrained": False, "context": "previous"},
    "nobert-doc": {"pretrained": False, "context": "document"},
    "bert-prev": {"context": "previous"},
    "bert-prev-switches": {"context": "previous", **_SWITCHES},
    "bert-doc": {"context": "document"},
    "bert-doc-mask": {"context": "document", "context_mask": True},
    "bert-doc-mask-seg": {"context": "document", "context_mask": True, "segments": True},
    "bert-doc-switches": {"context": "document", **_SWITCHES},
    "bert-doc-switches-deep": {"context": "document", **_SWITCHES, "layers": "all"},
    "bert-doc-switches-deep-mlm": {"context": "document", **_SWITCHES, "layers": "all", "mlm": True},
}

SYSTEMS: dict[str, Overrides] = {
    **{name: {"model": name} for name in MODELS},
    **{name: {"model": "bert", "options": options} for name, options in _BERT_ROWS.items()},
}
