"""The config keys and weight names that Marian, M2M100 and mBART have in common."""

import logging
from collections.abc import Iterator
from typing import Any, Literal

from docmt.checkpoints.family import CheckpointConfig, WeightMapping, activation, has_own_output
from docmt.models.folder import Weights
from docmt.nn.size import Blocks, Size

log = logging.getLogger(__name__)

SHARED, SOURCE, TARGET = (f"model.{name}.weight" for name in ("shared", "encoder.embed_tokens", "decoder.embed_tokens"))
PROJECTIONS = {"query": "q_proj", "key": "k_proj", "value": "v_proj", "output": "out_proj"}
LEARNED_OFFSET = 2  # the first rows of a learned position table are never used


def size(config: CheckpointConfig, weights: Weights, norm: Literal["pre", "post"], **blocks: Any) -> Size:
    for key in ("attention_heads", "ffn_dim"):
        if config[f"encoder_{key}"] != config[f"decoder_{key}"]:
            raise ValueError(f"docmt needs the same {key} in the encoder and the decoder")
    if SOURCE in weights and TARGET in weights and not weights[SOURCE].equal(weights[TARGET]):
        blocks["shared_embeddings"] = False
    # Some Opus-MT checkpoints hold a stale lm_head beside the embedding that their config ties it to.
    if config.get("tie_word_embeddings", True) and has_own_output(weights, TARGET, SHARED):
        log.warning("The checkpoint's lm_head differs from the embedding that its config ties it to, and is ignored.")
    common = {
        "activation": activation(config["activation_function"]),
        "embedding_scale": config["scale_embedding"],
        "shared_embeddings": True,
        "tied_output": config.get("tie_word_embeddings", True) or not has_own_output(weights, TARGET, SHARED),
        "output_bias": True,
    }
    return Size(
        width=config["d_model"],
        heads=config["encoder_attention_heads"],
        ffn=config["encoder_ffn_dim"],
        encoder_layers=config["encoder_layers"],
        decoder_layers=config["decoder_layers"],
        norm=norm,
        blocks=Blocks(**common | blocks),
    )


def _modules(size: Size) -> Iterator[tuple[str, str]]:
    """docmt's name and the checkpoint's for each module that has a weight and a bias."""
    own, source = {"own": "self_attn"}, {"source": "encoder_attn"}
    for stack, side, depth, attentions in (
        ("encoder", "source", size.encoder_layers, own),
        ("decoder", "target", size.decoder_layers, own | source),
    ):
        if size.norm == "pre":
            yield f"{stack}.norm", f"model.{stack}.layer_norm"
        if size.blocks.embedding_norm:
            yield f"{side}_embedding.norm", f"model.{stack}.layernorm_embedding"
        for layer in range(depth):
            ours, theirs = f"{stack}.layers.{layer}", f"model.{stack}.layers.{layer}"
            for role, module in attentions.items():
                yield f"{ours}.{role}.norm", f"{theirs}.{module}_layer_norm"
                for part, name in PROJECTIONS.items():
                    yield f"{ours}.{role}.function.{part}", f"{theirs}.{module}.{name}"
            for part, name in {
                "norm": "final_layer_norm",
                "function.expand": "fc1",
                "function.contract": "fc2",
            }.items():
                yield f"{ours}.ffn.{part}", f"{theirs}.{name}"


def mappings(config: CheckpointConfig, size: Size) -> Iterator[WeightMapping]:
    if size.blocks.shared_embeddings:
        yield WeightMapping("target_embedding.weight", (SHARED, SOURCE, TARGET, "lm_head.weight"))
    else:
        yield WeightMapping("source_embedding.weight", (SOURCE,))
        yield WeightMapping("target_embedding.weight", (TARGET, "lm_head.weight"))
    if not size.blocks.tied_output:
        yield WeightMapping("output_table", ("lm_head.weight",))
    if size.blocks.positions == "learned":
        for stack, side in (("encoder", "source"), ("decoder", "target")):
            yield WeightMapping(
                f"{side}_embedding.positions", (f"model.{stack}.embed_positions.weight",), skip=LEARNED_OFFSET
            )
    for ours, theirs in _modules(size):
        yield from (WeightMapping(f"{ours}.{kind}", (f"{theirs}.{kind}",)) for kind in ("weight", "bias"))
