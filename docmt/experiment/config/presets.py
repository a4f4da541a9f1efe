"""The defaults that a config changes: presets of sizes and schedules, pre-training variants and built-in systems."""

from typing import Any

from docmt.models import MODELS

Overrides = dict[str, Any]

_MUON_SCHEDULE: Overrides = {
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

_ADDED_CONTEXT: Overrides = {"context_layers": 1, "context_merge": "add", "context_input": "encoder"}
# A gate would spoil a trained model. From nothing, though, context that is only added stays unread.
_ON_SENTENCE_MODEL: Overrides = {"context_merge": "add"}
# On a backbone. Rates are relative to each tensor's scale, so that they suit any family.
_ON_BACKBONE: Overrides = {"dropout": 0.0, **_ADDED_CONTEXT, "context_merge": "widen"}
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
_PAPERS_TEXT: Overrides = {"text": "moses", "generated_items": 0}
_EXACT_TEXT: Overrides = {"text": "exact", "generated_items": 1000}
_SMALL: Overrides = {
    "width": 128,
    "heads": 4,
    "ffn": 256,
    "encoder_layers": 2,
    "decoder_layers": 2,
    "context_layers": 1,
    "norm": "pre",
    "rotary": True,
    "dropout": 0.0,
}
_GPU_SCHEDULE: Overrides = _MUON_SCHEDULE | {
    "updates": 50_000,
    "batch_tokens": 8192,
    "learning_rate": 2e-3,
    "muon_rate": 2e-3,
    "warmup": 0.05,
    "validate_every": 2000,
    "average": 5,
    "save_minutes": 15,
}
_NO_FROZEN_STAGE: Overrides = {"frozen_share": 0, "restart": False}

# `paper` is the defaults of Size and Schedule, and the PGC paper's pre-training.
PRESETS: dict[str, dict[str, Overrides]] = {
    "paper": {
        "top": _PAPERS_TEXT,
        "size": {},
        "default": {},
        "pretraining": {
            "updates": 500_000,
            "batch_tokens": 8192,
            "warmup": 16_000,
            "validate_every": 10_000,
            "patience": None,
        },
        "backbone size": _ON_BACKBONE,
        "backbone": _FINE_TUNING,
    },
    "laptop": {
        "top": _PAPERS_TEXT,
        "size": _SMALL,
        "default": {**_MUON_SCHEDULE, "updates": 3000, "frozen_share": 0.1, "restart": False},
        "pretraining": {**_MUON_SCHEDULE, "updates": 3000},
        "backbone size": _ON_BACKBONE,
        "backbone": _FINE_TUNING,
    },
    "cpu": {
        "top": _EXACT_TEXT,
        "size": _SMALL,
        "on a sentence model": _ON_SENTENCE_MODEL,
        "default": {**_MUON_SCHEDULE, **_NO_FROZEN_STAGE, "updates": 3000},
        "pretraining": {**_MUON_SCHEDULE, "updates": 3000},
        "backbone size": _ON_BACKBONE,
        "backbone": _FINE_TUNING,
    },
    "gpu": {
        "top": _EXACT_TEXT,
        "size": {"norm": "pre", "rotary": True, "context_layers": 1},
        "on a sentence model": _ON_SENTENCE_MODEL,
        "default": _GPU_SCHEDULE | _NO_FROZEN_STAGE,
        "pretraining": _GPU_SCHEDULE,
        "backbone size": _ON_BACKBONE | {"dropout": 0.1},
        "backbone": _FINE_TUNING | {"updates": 3000, "batch_tokens": 4096, "validate_every": 500},
    },
}
PRESETS |= {f"{name}-add": PRESETS[name] | {"size": PRESETS[name]["size"] | _ADDED_CONTEXT} for name in ("cpu", "gpu")}

# How each built-in pre-training variant differs from `pgc`.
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
