"""A tiny COMET checkpoint in the published layout. Its weights are random, and the same on every machine."""

import json
import zlib

import numpy as np
import torch
import yaml
from tokenizers import Tokenizer, models, pre_tokenizers, processors

WIDTH, LAYERS, POSITIONS = 8, 2, 70
PIECES = ["<s>", "<pad>", "</s>", "<unk>", "▁", *"abcdefghijklmnopqrstuvwxyz."]
DESIGN = {
    "class_identifier": "regression_metric",
    "encoder_model": "XLM-RoBERTa",
    "pretrained_model": "xlm-roberta-large",
    "layer_transformation": "sparsemax",
    "layer_norm": False,
    "hidden_sizes": [12, 6],
}


def _shapes():
    model, square = "encoder.model", (WIDTH, WIDTH)
    tables = {"word": len(PIECES), "position": POSITIONS, "token_type": 1}
    shapes = {f"{model}.embeddings.{name}_embeddings.weight": (rows, WIDTH) for name, rows in tables.items()}
    parts = {"estimator.ff.0": (12, 6 * WIDTH), "estimator.ff.3": (6, 12), "estimator.ff.6": (1, 6)}
    parts[f"{model}.embeddings.LayerNorm"] = (WIDTH,)
    for layer in (f"{model}.encoder.layer.{number}" for number in range(LAYERS)):
        linear = [f"attention.self.{name}" for name in ("query", "key", "value")]
        linear += ["attention.output.dense", "intermediate.dense", "output.dense"]
        parts |= {f"{layer}.{name}": square for name in linear}
        parts |= {f"{layer}.{name}.LayerNorm": (WIDTH,) for name in ("attention.output", "output")}
    for name, shape in parts.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    mixture = ["gamma", *(f"scalar_parameters.{number}" for number in range(LAYERS + 1))]
    return shapes | {f"layerwise_attention.{name}": (1,) for name in mixture}


def write_comet(folder, **changes):
    (folder / "checkpoints").mkdir(parents=True)
    (folder / "hparams.yaml").write_text(yaml.safe_dump(DESIGN | changes))
    config = {"model_type": "xlm-roberta", "vocab_size": len(PIECES), "max_position_embeddings": POSITIONS}
    config |= {"hidden_size": WIDTH, "intermediate_size": WIDTH, "num_hidden_layers": LAYERS}
    (folder / "config.json").write_text(json.dumps(config | {"num_attention_heads": 2, "type_vocab_size": 1}))
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in PIECES], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.add_special_tokens(PIECES[:4])
    tokenizer.save(str(folder / "tokenizer.json"))
    weights = {}
    for name, shape in _shapes().items():
        noise = np.random.RandomState(zlib.crc32(name.encode())).normal(0, 0.4, shape)
        weights[name] = torch.tensor(noise + name.endswith(("Norm.weight", "gamma")), dtype=torch.float32)
    torch.save({"state_dict": weights}, folder / "checkpoints/model.ckpt")
    return folder
