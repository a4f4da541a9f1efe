"""CTranslate2's search in place of ours, for a plain sentence model. The library is optional."""

import tempfile
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from docmt.decoding.beam import length_limit
from docmt.decoding.settings import Search
from docmt.decoding.workers import Report, worker_count
from docmt.errors import DocmtError
from docmt.models.base import Model
from docmt.models.transformer import Transformer
from docmt.nn.fast.inference_weights import weights_state
from docmt.nn.linear import joined_weights
from docmt.nn.rows import ALL
from docmt.text.symbols import EOS, SPECIAL_COUNT, UNK

BATCH = 32  # sentences: the size at which CTranslate2 is quickest on a CPU
POSITIONS = 4096  # rows of the exported table of position encodings
ACTIVATIONS = {"relu": "RELU", "gelu": "GELU", "gelu_tanh": "GELUTanh", "silu": "SWISH"}

_loaded: WeakKeyDictionary[Model, tuple[object, Any]] = WeakKeyDictionary()


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().float().numpy()


def _linear(spec: Any, *layers: nn.Linear) -> None:
    weight, bias = joined_weights(layers)
    spec.weight = _array(weight)
    if bias is not None:
        spec.bias = _array(bias)


def _norm(spec: Any, norm: Any) -> None:
    spec.gamma = _array(norm.weight)
    if isinstance(norm, nn.LayerNorm):
        spec.beta = _array(norm.bias)


def _attention(spec: Any, sublayer: Any) -> None:
    attention = sublayer.function
    query, key, value, output = attention.query, attention.key, attention.value, attention.output
    groups = [[query, key, value], [output]] if len(spec.linear) == 2 else [[query], [key, value], [output]]
    for linear, group in zip(spec.linear, groups, strict=True):
        _linear(linear, *group)
    _norm(spec.layer_norm, sublayer.norm)
    spec.queries_scale = attention.scale
    if (scores := attention.distance_scores) is not None:
        spec.relative_attention_bias = _array(scores.weight)
        spec.relative_attention_max_distance = np.int32(scores.farthest)


def _side(spec: Any, table: Any, embedding: Any, stack: Any) -> None:
    blocks = embedding.blocks
    table.weight, spec.scale_embeddings = _array(embedding.weight), blocks.embedding_scale
    if blocks.positions != "relative":
        spec.position_encodings.encodings = _array(embedding.encodings(torch.arange(POSITIONS)))
    if blocks.embedding_norm:
        _norm(spec.layernorm_embedding, embedding.norm)
    if spec.pre_norm:
        _norm(spec.layer_norm, stack.norm)
    for theirs, ours in zip(spec.layer, stack.layers, strict=True):
        _attention(theirs.self_attention, ours.own)
        if "source" in ours:
            _attention(theirs.attention, ours.source)
        _norm(theirs.ffn.layer_norm, ours.ffn.norm)
        _linear(theirs.ffn.linear_0, ours.ffn.function.expand)
        _linear(theirs.ffn.linear_1, ours.ffn.function.contract)
        if blocks.gated:
            _linear(theirs.ffn.linear_0_noact, ours.ffn.function.multiplier)


def convert(model: Transformer, folder: str) -> None:
    """Write `model` in CTranslate2's format. Its tokens are our ids, in digits."""
    from ctranslate2 import specs

    size, blocks, blueprint, output = model.size, model.size.blocks, model.blueprint, model.token_scorer
    spec = specs.TransformerSpec.from_config(
        (size.encoder_layers, size.decoder_layers),
        size.heads,
        pre_norm=size.norm == "pre",
        activation=specs.Activation[ACTIVATIONS[blocks.activation]],
        layernorm_embedding=blocks.embedding_norm,
        relative_attention_bias=blocks.positions == "relative",
        ffn_glu=blocks.gated,
        rms_norm=blocks.rms_norm,
    )
    _side(spec.encoder, spec.encoder.embeddings[0], model.source_embedding, model.encoder)
    _side(spec.decoder, spec.decoder.embeddings, model.target_embedding, model.decoder)
    spec.decoder.projection.weight = _array(output.table)
    if output.bias is not None:
        spec.decoder.projection.bias = _array(output.bias)
    spec.register_source_vocabulary(_names(range(blueprint.source_vocabulary)))
    spec.register_target_vocabulary(_names(range(blueprint.target_vocabulary)))
    spec.config.unk_token, spec.config.eos_token = str(UNK), str(EOS)
    spec.config.bos_token = spec.config.decoder_start_token = str(blueprint.target_frame.start)
    spec.config.layer_norm_epsilon = blocks.norm_epsilon
    spec.validate()
    spec.optimize()
    spec.save(folder)


def _names(ids: Sequence[int]) -> list[str]:
    return [str(index) for index in ids]


def _translator(model: Model, precision: str) -> Any:
    if type(model) is not Transformer or model.size.rotary:
        raise DocmtError(
            "the engine ctranslate2 runs only a `transformer` without context or rotary positions, such as a "
            "published translator. Choose the engine docmt."
        )
    if model.device.type != "cpu" or precision == "bf16":
        raise DocmtError("the engine ctranslate2 runs on the device cpu, in fp32 or int8.")
    try:
        import ctranslate2
    except ImportError:
        raise DocmtError("the engine ctranslate2 is not installed. Run: pip install ctranslate2") from None
    kind, threads = "int8" if precision == "int8" else "float32", torch.get_num_threads()
    state, workers = (kind, threads, weights_state(model)), worker_count(model.device, ALL)
    if model not in _loaded or _loaded[model][0] != state:
        with tempfile.TemporaryDirectory() as folder:
            convert(model, folder)
            cores = {"inter_threads": workers, "intra_threads": threads // workers}
            _loaded[model] = state, ctranslate2.Translator(folder, compute_type=kind, **cores)
        torch.set_num_threads(threads)  # the two libraries share OpenMP's setting
    return _loaded[model][1]


def translate_sentences(
    model: Model, sentences: Sequence[Sequence[int]], search: Search, report: Report, stretch: int
) -> list[list[int]]:
    translator, opening = _translator(model, search.precision), _names(model.blueprint.target_frame.before)
    order = sorted(range(len(sentences)), key=lambda index: -len(sentences[index]))
    limits = length_limit(stretch * np.array([len(sentence) for sentence in sentences]))
    size, waiting = min(BATCH, search.batch_sentences), []
    for first in range(0, len(order), size):
        batch = [
            _names(model.in_source_frame(np.array(sentences[i], np.int64)).tolist())
            for i in order[first : first + size]
        ]
        waiting += translator.translate_batch(
            batch,
            [opening] * len(batch) if opening else None,
            asynchronous=True,
            beam_size=search.beam,
            length_penalty=search.length_penalty,
            max_input_length=0,
            min_decoding_length=len(opening) + 1,
            max_decoding_length=len(opening) + int(limits[order[first]]),
            suppress_sequences=[[str(symbol)] for symbol in range(SPECIAL_COUNT) if symbol not in (EOS, UNK)],
            disable_unk=not model.blueprint.target_frame.writes_unknown,
        )
    found: list[list[int]] = [[] for _ in sentences]
    for index, result in zip(order, waiting, strict=True):
        found[index] = [int(name) for name in result.result().hypotheses[0][len(opening) :]][: limits[index]]
        report(1)
    return found
