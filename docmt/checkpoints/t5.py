"""T5 and Flan-T5. Where they scale otherwise than docmt, the factor is folded into the weights."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docmt.checkpoints.family import CheckpointConfig, LanguageTokens, WeightMapping, activation, has_own_output
from docmt.checkpoints.files import load_tokenizer
from docmt.checkpoints.tags import choose_code
from docmt.errors import DocmtError
from docmt.models.folder import Weights
from docmt.nn.size import Blocks, Size

EMBEDDING = ("shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight")
PROJECTIONS = {"query": "q", "key": "k", "value": "v", "output": "o"}


def _scales_output(config: CheckpointConfig) -> bool:
    return config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True))


def size(config: CheckpointConfig, weights: Weights) -> Size:
    kind = config.get("feed_forward_proj", "relu")
    blocks = Blocks(
        rms_norm=True,
        norm_epsilon=config.get("layer_norm_epsilon", 1e-6),
        activation=activation("gelu_new" if kind == "gated-gelu" else kind.removeprefix("gated-")),
        gated=kind.startswith("gated-"),
        biases=False,
        head_width=config["d_kv"],
        positions="relative",
        position_rows=config.get("relative_attention_num_buckets", 32),
        farthest=config.get("relative_attention_max_distance", 128),
        shared_embeddings=True,
        # transformers' versions write T5's `tie_word_embeddings` differently, so the weights decide.
        tied_output=_scales_output(config) and not has_own_output(weights, *EMBEDDING),
        output_bias=True,
    )
    return Size(
        width=config["d_model"],
        heads=config["num_heads"],
        ffn=config["d_ff"],
        encoder_layers=config["num_layers"],
        decoder_layers=config.get("num_decoder_layers") or config["num_layers"],
        norm="pre",
        blocks=blocks,
    )


def mappings(config: CheckpointConfig, size: Size) -> Iterator[WeightMapping]:
    yield WeightMapping("target_embedding.weight", EMBEDDING, size.width**-0.5)
    if not size.blocks.tied_output:
        yield WeightMapping(
            "output_table", ("lm_head.weight", *EMBEDDING), size.width**-0.5 if _scales_output(config) else 1
        )
    ffn = {"contract": "wo"} | ({"expand": "wi_0", "multiplier": "wi_1"} if size.blocks.gated else {"expand": "wi"})
    own, source = ("own", "SelfAttention", PROJECTIONS), ("source", "EncDecAttention", PROJECTIONS)
    for stack, depth, attentions in (
        ("encoder", size.encoder_layers, [own]),
        ("decoder", size.decoder_layers, [own, source]),
    ):
        yield WeightMapping(f"{stack}.norm.weight", (f"{stack}.final_layer_norm.weight",))
        distances = f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        yield WeightMapping(f"{stack}.layers.0.own.function.distance_scores.weight", (distances,))
        for layer in range(depth):
            for place, (role, module, parts) in enumerate([*attentions, ("ffn", "DenseReluDense", ffn)]):
                ours, theirs = f"{stack}.layers.{layer}.{role}", f"{stack}.block.{layer}.layer.{place}"
                yield WeightMapping(f"{ours}.norm.weight", (f"{theirs}.layer_norm.weight",))
                for part, name in parts.items():
                    scale = size.head_width**0.5 if part == "query" else 1
                    yield WeightMapping(f"{ours}.function.{part}.weight", (f"{theirs}.{module}.{name}.weight",), scale)


def with_prompt(config: CheckpointConfig, source: str, target: str, prompt: str) -> dict[str, Any]:
    """The config, with this prompt for a pair of bare languages."""
    tasks = {**(config.get("task_specific_params") or {}), f"translation_{source}_to_{target}": {"prefix": prompt}}
    return {**config, "task_specific_params": tasks}


def tokens(
    folder: Path, config: CheckpointConfig, source: str, target: str
) -> tuple[Any, LanguageTokens, LanguageTokens]:
    tasks = config.get("task_specific_params") or {}
    prompts = {
        m.groups(): tasks[m[0]]["prefix"] for m in map(re.compile(r"translation_(\w+)_to_(\w+)").match, tasks) if m
    }
    reads = choose_code(source, (first for first, _ in prompts), "source")
    writes = choose_code(target, (second for first, second in prompts if first == reads), "target")
    if not reads or not writes:
        known = ", ".join(map("→".join, prompts)) or "none: its config.json has no prompt under task_specific_params"
        raise DocmtError(
            f"does not translate {source}→{target}. Its pairs are {known}. "
            "If it knows this pair all the same, give it a prompt with `docmt fetch --prompt` or the key `prompt`."
        )
    tokenizer = load_tokenizer(folder, "T5Tokenizer")
    vocabulary, prompt = tokenizer.get_vocab(), tokenizer.tokenize(prompts[reads, writes].strip())
    return tokenizer, LanguageTokens(vocabulary, before=prompt), LanguageTokens(vocabulary, start=tokenizer.pad_token)
