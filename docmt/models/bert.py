"""BERT with large context (Li et al. 2019): one pre-trained encoder reads the context and the sentence."""

import dataclasses

import numpy as np
import torch.nn.functional as F
from torch import Tensor
from transformers import BertConfig, BertForMaskedLM

from docmt.checkpoints.bert import ARCHITECTURE, describe_checkpoint
from docmt.corpus.store import TokenStore
from docmt.models.base import Blueprint, Memories, Model, Reach
from docmt.models.bert_input import context_part, frame, mlm_count, reversed_positions
from docmt.models.options import BertOptions
from docmt.nn.bert import bert_states
from docmt.nn.keys import TeacherForcing
from docmt.nn.noise import corrupt
from docmt.nn.rows import ALL, Batch, Memory, Rows, Spans, to_device

__all__ = ["ARCHITECTURE", "BertTranslator", "describe_checkpoint"]


class BertTranslator(Model):
    Options = BertOptions
    pgc_parts = ()

    def __init__(self, blueprint: Blueprint) -> None:
        encoder, options = blueprint.encoder, blueprint.options
        config = BertConfig(**{key: encoder[key] for key in ARCHITECTURE if key in encoder})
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
        """The states of the `masked` pieces of `noisy`, and those that the decoder may see."""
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
