"""CTranslate2 with the weights of our sentence model. Runs in the peers' environment, in the task's folder.

python ctranslate2_decoding.py COMPUTE_TYPE WORKERS THREADS_EACH
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2.specs import TransformerSpec
from safetensors.numpy import load_file


def convert(task: dict[str, Any], folder: Path) -> None:
    weights = load_file("weights.safetensors")
    spec = TransformerSpec.from_config(task["layers"], task["heads"], pre_norm=False)

    def linear(target: Any, *names: str) -> None:
        target.weight, target.bias = (
            np.concatenate([weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias")
        )

    def sublayer(target: Any, name: str, linears: list[Any], groups: list[list[str]]) -> None:
        target.layer_norm.gamma, target.layer_norm.beta = weights[f"{name}.norm.weight"], weights[f"{name}.norm.bias"]
        for layer, group in zip(linears, groups, strict=True):
            linear(layer, *(f"{name}.function.{part}" for part in group))

    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights["positions"]
        for index, layer in enumerate(stack.layer):
            name, own, ffn = f"{side}.layers.{index}", layer.self_attention, layer.ffn
            sublayer(own, f"{name}.own", own.linear, [["query", "key", "value"], ["output"]])
            sublayer(ffn, f"{name}.ffn", [ffn.linear_0, ffn.linear_1], [["expand"], ["contract"]])
            if side == "decoder":
                source = layer.attention
                sublayer(source, f"{name}.source", source.linear, [["query"], ["key", "value"], ["output"]])
    spec.encoder.embeddings[0].weight = weights["source_embedding.weight"]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["target_embedding.weight"]
    vocabulary = [str(token) for token in range(len(weights["target_embedding.weight"]))]
    spec.register_source_vocabulary(vocabulary)
    spec.register_target_vocabulary(vocabulary)
    spec.config.unk_token, spec.config.eos_token = str(task["unk"]), str(task["eos"])
    spec.config.bos_token = spec.config.decoder_start_token = str(task["bos"])
    spec.validate()
    spec.optimize()
    folder.mkdir()
    spec.save(str(folder))


def main() -> None:
    compute_type, workers, threads = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    task, folder = json.loads(Path("task.json").read_text()), Path("converted")
    if not folder.exists():
        convert(task, folder)
    translator = ctranslate2.Translator(
        str(folder), compute_type=compute_type, inter_threads=workers, intra_threads=threads
    )
    sentences = [[str(token) for token in (*sentence, task["eos"])] for sentence in task["sentences"]]
    options = {
        "beam_size": task["beam"],
        "max_batch_size": 32,
        "min_decoding_length": task["steps"],
        "max_decoding_length": task["steps"],
    }
    translator.translate_batch(sentences[:2], **options)
    start = time.perf_counter()
    results = translator.translate_batch(sentences, **options)
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "outputs": [list(map(int, result.hypotheses[0])) for result in results]}))


if __name__ == "__main__":
    main()
