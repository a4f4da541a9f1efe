"""Tiny float64 models and random documents, shared by the tests of models, training and search."""

import os

import numpy as np
import torch

from docmt.corpus.store import TokenStore
from docmt.models import MODELS, model_class
from docmt.models.base import Blueprint
from docmt.models.batches import TranslationExamples, units_of
from docmt.nn.size import Size
from docmt.text.symbols import SPECIAL_COUNT

VOCABULARY = 30
SIZE = {"width": 16, "heads": 2, "ffn": 24, "encoder_layers": 2, "decoder_layers": 2, "context_layers": 2}
BERT = {
    "vocab_size": VOCABULARY,
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 24,
    "cls": 2,
    "sep": 3,
    "mask": 4,
    "special": [0, 1, 2, 3, 4],
}
SWITCHES = {"segments": True, "reversed_positions": True, "context_mask": True}
PRE_NORM = {"norm": "pre", "rotary": True}
ADDING = {"context_merge": "add", "context_input": "encoder"}
WIDENING = ADDING | {"context_merge": "widen"}

# Name -> (model, options, size). Every model of the table is here, and any class named in DOCMT_TEST_MODELS.
DEFAULTS = {name: (name, {}, {}) for name in [*MODELS, *os.environ.get("DOCMT_TEST_MODELS", "").split()]}
VARIANTS = DEFAULTS | {
    **{f"{name}-pre": (model, {}, PRE_NORM) for name, (model, _, _) in DEFAULTS.items()},
    **{f"{name}-add": (name, {}, ADDING) for name in ("doct", "han", "san", "mcn", "pgc4nmt", "gtransformer")},
    **{f"{name}-widen": (name, {}, WIDENING) for name in ("doct", "san", "mcn", "pgc4nmt")},
    "han-widen": ("han", {"sentences": 2}, WIDENING | {"encoder_layers": 1}),
    "concat-text": ("concat", {"join": "text"}, {}),
    "concat-short": ("concat", {"sentences": 2, "max_tokens": 5}, {}),
    "concat-text-short": ("concat", {"join": "text", "max_tokens": 5}, {}),
    "doct-original": ("doct", {"form": "original"}, {}),
    "doct-global": ("doct", {"keep_global": True}, {}),
    "han-encoder": ("han", {"variant": "encoder", "sentences": 2}, {}),
    "han-decoder": ("han", {"variant": "decoder", "sentences": 2}, {}),
    "han-joint": ("han", {"sentences": 2}, {}),
    "han-original": ("han", {"form": "original"}, PRE_NORM),
    "han-global": ("han", {"sentences": 2, "keep_global": True}, {}),
    "san-online": ("san", {"context": "online"}, {}),
    "san-online-global": ("san", {"context": "online", "keep_global": True}, {}),
    "san-original": ("san", {"form": "original", "words": "sparsemax"}, {}),
    "mcn-original": ("mcn", {"form": "original"}, {}),
    "gtransformer-one": ("gtransformer", {"global_layers": 1}, {}),
    "bert-previous": ("bert", {"context": "previous"}, {}),
    "bert-document": ("bert", {"context": "document", "layers": "all", "mlm": True, **SWITCHES}, {}),
}


def build(model, options=None, size=None, randomise=True, seed=0):
    torch.manual_seed(seed)
    kind = model_class(model)
    shape = Size(**{**SIZE, "dropout": 0, **(size or {})})
    network = kind(Blueprint(shape, kind.Options(**options or {}), VOCABULARY, VOCABULARY, BERT))
    network.double().eval()
    with torch.no_grad():
        for parameter in network.parameters() if randomise else []:
            parameter.add_(torch.randn_like(parameter) * 0.15)
    return network


def variant(name, **changes):
    return build(*VARIANTS[name], **changes)


def documents(lengths, seed=0, longest=6):
    rng = np.random.default_rng(seed)
    return [
        [rng.integers(SPECIAL_COUNT, VOCABULARY, rng.integers(1, longest + 1)).tolist() for _ in range(length)]
        for length in lengths
    ]


def examples(model, sources, targets):
    source = TokenStore.of(sources)
    return TranslationExamples(model, source, TokenStore.of(targets), units_of(model, source))


def batch_of(model, sources, targets):
    pairs = examples(model, sources, targets)
    return pairs.batch(np.arange(len(pairs.units)), 0, model.device)


def states(model, sources, targets):
    """The teacher-forced states of each sentence."""
    batch = batch_of(model, sources, targets)
    with torch.no_grad():
        return model(batch).split(batch.target.spans.length.tolist())


def same(a, b):
    return a.shape == b.shape and torch.allclose(a, b, rtol=0, atol=1e-10)


def edited(document, index):
    """Other tokens in one sentence."""
    shifted = [SPECIAL_COUNT + (token + 1) % (VOCABULARY - SPECIAL_COUNT) for token in document[index]]
    return [*document[:index], shifted, *document[index + 1 :]]
