"""BERT with large context (Li et al. 2019): one pre-trained encoder reads the context and the sentence."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np
import torch.nn.functional as F
from torch import Tensor
from transformers import BertConfig, BertForMaskedLM, logging

from docmt.corpus.store import TokenStore
from docmt.errors import DocmtError
from docmt.models.base import Blueprint, Memories, PublishedEncoderModel, Reach
from docmt.models.folder import Weights
from docmt.models.options import BertOptions
from docmt.nn.fast.bert import bert_states
from docmt.nn.keys import TeacherForcing
from docmt.nn.noise import corrupt
from docmt.nn.rows import ALL, Batch, Memory, Rows, Spans, to_device

MLM_RATE, MLM_LIMIT = 0.16, 20  # the share of subwords that are masked, and the most in one input
# Only these plain numbers of a checkpoint's config are kept: other keys can make the library fetch code.
ARCHITECTURE = (
    "vocab_size",
    "hidden_size",
    "num_hidden_layers",
    "num_attention_heads",
    "intermediate_size",
    "hidden_act",
    "max_position_embeddings",
    "type_vocab_size",
    "layer_norm_eps",
    "initializer_range",
)


def frame(context: np.ndarray, sentence: np.ndarray, limit: int, cls: int, sep: int) -> np.ndarray:
    """CLS context SEP sentence SEP, in at most `limit` subwords. The oldest context is cut first."""
    sentence = sentence[: limit - 2]
    room = min(len(context), limit - 3 - len(sentence))
    middle = [context[-room:], [sep]] if room > 0 else []
    return np.concatenate([[cls], *middle, sentence, [sep]]).astype(np.int64)


def context_part(row: np.ndarray, sep: int) -> np.ndarray:
    """A mask of the context and its SEP. The rest is what the paper calls the source part."""
    first_sep = int(np.argmax(row == sep))
    index = np.arange(len(row))
    return (index > 0) & (index <= first_sep) & (first_sep < len(row) - 1)


def reversed_positions(is_context: np.ndarray) -> np.ndarray:
    """Number the source part first, then the context part."""
    return np.argsort(np.argsort(is_context, kind="stable"))


def mlm_count(pieces: int) -> int:
    return min(MLM_LIMIT, pieces, max(1, int(MLM_RATE * pieces + 0.5)))


def architecture(config: dict[str, Any]) -> dict[str, Any]:
    return {key: config[key] for key in ARCHITECTURE if key in config}


def load_masked_lm(folder: Path, config: dict[str, Any], weights: Weights) -> tuple[Any, list[str]]:
    """The library's model with these weights, and the names of those missing. It knows their older names too."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    options: dict[str, Any] = {"state_dict": weights, "output_loading_info": True, "dtype": "float32"}
    try:
        loaded: Any = BertForMaskedLM.from_pretrained(None, config=BertConfig(**architecture(config)), **options)
    except (RuntimeError, ValueError) as error:
        raise DocmtError(f"{folder}: its weights do not fit its config.json ({error}).") from None
    return loaded[0], sorted(loaded[1]["missing_keys"])


class BertTranslator(PublishedEncoderModel):
    Options = BertOptions
    pgc_parts = ()

    @classmethod
    def describe_encoder(cls, config: dict[str, Any], tokenizer: Any) -> dict[str, Any]:
        symbols = {"cls": tokenizer.cls_id, "sep": tokenizer.sep_id, "mask": tokenizer.mask_id}
        return {**architecture(config), **symbols, "special": sorted(tokenizer.special_ids)}

    def convert_encoder(self, folder: Path, weights: Weights) -> Weights:
        return load_masked_lm(folder, self.blueprint.encoder, weights)[0].state_dict()

    def __init__(self, blueprint: Blueprint) -> None:
        encoder, options = blueprint.encoder, blueprint.options
        config = BertConfig(**architecture(encoder))
        config.num_hidden_layers = options.depth(config.num_hidden_layers)
        config.hidden_dropout_prob = config.attention_probs_dropout_prob = blueprint.size.dropout
        shape = {
            "width": config.hidden_size,
            "heads": config.num_attention_heads,
            "ffn": config.intermediate_size,
            "encoder_layers": config.num_hidden_layers,
        }
        super().__init__(dataclasses.replace(blueprint, size=blueprint.size.model_copy(update=shape)))
        language_model = BertForMaskedLM(config)
        self.bert = language_model.bert
        self.cls = language_model.cls if options.mlm else None  # named as in the checkpoint
        self.limit = min(options.max_pieces, config.max_position_embeddings)
        self.ordinary = np.setdiff1d(np.arange(blueprint.source_vocabulary), encoder["special"])

    @property
    def reach(self) -> Reach:
        return Reach(before={"none": 0, "previous": 1, "document": ALL}[self.options.context])

    @property
    def rows_stand_alone(self) -> bool:
        return True

    @property
    def longest_source(self) -> int:
        return self.limit - 2

    def source_row(self, source: TokenStore, index: int) -> np.ndarray:
        first = max(source.document_start(index), index - self.reach.before)
        context = source.tokens[source.sentence_offsets[first] : source.sentence_offsets[index]]
        encoder = self.blueprint.encoder
        return frame(context, source.sentence(index), self.limit, encoder["cls"], encoder["sep"])

    def _read(self, rows: list[np.ndarray], noisy: list[np.ndarray], masked: np.ndarray) -> tuple[Tensor, Memories]:
        """Encode the `noisy` rows. Returns the states at the indices `masked`, and the decoder's memory."""
        parts = [context_part(row, self.blueprint.encoder["sep"]) for row in rows]
        is_context = np.concatenate(parts)
        number = reversed_positions if self.options.reversed_positions else lambda part: np.arange(len(part))
        positions = np.concatenate([number(part) for part in parts])
        ids = np.stack([np.concatenate(noisy), is_context * int(self.options.segments), positions]).astype(np.int64)

        spans = Spans.packed(np.array([len(row) for row in rows]))
        shown = ~is_context if self.options.context_mask else np.ones_like(is_context)
        wanted = shown.copy()
        wanted[masked] = True
        states, place = bert_states(self.bert, ids, spans, wanted), np.cumsum(wanted) - 1
        guessed, memory = (states.index_select(0, to_device(place[part], self.device)) for part in (masked, shown))
        return guessed, {"source": Memory(memory, Spans.packed(np.add.reduceat(shown, spans.start, dtype=np.int64)))}

    def encode(self, source: Rows) -> Memories:
        rows = source.on_host()
        return self._read(rows, rows, np.zeros(0, np.int64))[1]

    def mask_pieces(self, row: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The corrupted row, and the indices to predict."""
        candidates = np.flatnonzero(~np.isin(row, self.blueprint.encoder["special"]))
        chosen = rng.permutation(candidates)[: mlm_count(len(candidates))]
        return corrupt(row, chosen, self.blueprint.encoder["mask"], self.ordinary, rng), chosen

    def loss(self, batch: Batch, smoothing: float) -> Tensor:
        if self.cls is None:
            return super().loss(batch, smoothing)
        rows = batch.source.on_host()
        masked = [
            self.mask_pieces(row, np.random.default_rng(seed)) for row, seed in zip(rows, batch.row_seeds, strict=True)
        ]
        starts = batch.source.spans.start
        index = np.concatenate([start + chosen for start, (_, chosen) in zip(starts, masked, strict=True)])
        states, memories = self._read(rows, [noisy for noisy, _ in masked], index)
        decoded = self.decode(TeacherForcing(batch.target), memories)
        translation = self.token_scorer.loss(decoded, batch.labels, smoothing, batch.weights)
        answers = batch.source.tokens[to_device(index, self.device)]
        return translation + F.cross_entropy(self.cls(states).to(translation.dtype), answers, reduction="sum")
