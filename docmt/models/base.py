"""What training and search need from a model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from docmt.corpus.store import TokenStore
from docmt.models.options import NoOptions
from docmt.nn.fast.incremental import History, IncrementalState
from docmt.nn.fast.loss import OutputProjection
from docmt.nn.fast.shared_prefix import decode_shared_prefixes
from docmt.nn.keys import Scope, TeacherForcing
from docmt.nn.layers import Embedding
from docmt.nn.rows import ALL, Batch, Rows, to_device
from docmt.nn.rows import Memories as Memories
from docmt.nn.size import Size
from docmt.nn.stack import Stack
from docmt.settings import Settings
from docmt.text.base import Frame


@dataclass(frozen=True)
class Reach:
    """Which other sentences the translation of sentence i depends on. `ALL` means all of them."""

    before: int = 0  # sources i - before .. i - 1
    after: int = 0  # sources i + 1 .. i + after
    targets: int = 0  # translations i - targets .. i - 1; if any, sentences are decoded in order


@dataclass(frozen=True)
class Blueprint:
    """Everything that is needed to build a model. It is stored with the weights."""

    size: Size
    options: Any  # an instance of the model's `Options`
    source_vocabulary: int
    target_vocabulary: int
    encoder: dict[str, Any] = field(default_factory=dict)  # what `PublishedEncoderModel.describe_encoder` returned
    source_frame: Frame = field(default_factory=Frame)
    target_frame: Frame = field(default_factory=Frame)


class Candidates(NamedTuple):
    """[T, K] next tokens and their log-probabilities."""

    tokens: Tensor
    log_p: Tensor


Chooser = Callable[[Tensor, int], Candidates]  # from [T, d] states to their K likeliest tokens, the best first


class Model(nn.Module):
    """A subclass gives `reach` and `encode`. The decoder is the standard one unless it says otherwise."""

    Options: ClassVar[type[Settings]] = NoOptions
    # The parts that a PGC checkpoint fills, wherever the names of their parameters match.
    pgc_parts: tuple[str, ...] = ("source_embedding", "encoder", "context_encoder", "gate")

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.blueprint, self.size, self.options = blueprint, blueprint.size, blueprint.options
        self.target_embedding = Embedding(blueprint.target_vocabulary, self.size, blueprint.target_frame.start)
        self.decoder = self.build_decoder()
        blocks, table = self.size.blocks, self.target_embedding.weight.detach()
        # These two exist only where they are used, so that a user's model can have parts with the same names.
        if not blocks.tied_output:
            self.output_table = nn.Parameter(table.clone())
        if blocks.output_bias:
            self.output_bias = nn.Parameter(table.new_zeros(len(table)))

    def build_decoder(self) -> Stack:
        return Stack.plain(self.size, self.size.decoder_layers, "own", "source")

    @property
    def reach(self) -> Reach:
        raise NotImplementedError

    def encode(self, source: Rows) -> Memories:
        """Everything that the decoder reads. The standard decoder reads the memory named "source"."""
        raise NotImplementedError

    def decode(self, scope: Scope, memories: Memories) -> Tensor:
        """[T, d] states for the output layer."""
        x = self.target_embedding(scope.tokens, scope.positions)
        return self.decoder(x, own=scope.own_prefix(self.size.rotary), source=scope.read(memories["source"]))

    @property
    def token_scorer(self) -> OutputProjection:
        table = self.target_embedding.weight if self.size.blocks.tied_output else self.output_table
        return OutputProjection(table, self.output_bias.detach() if self.size.blocks.output_bias else None)

    @property
    def device(self) -> torch.device:
        return self.target_embedding.weight.device

    @property
    def rows_stand_alone(self) -> bool:
        """Whether a source row holds all its context, so that sentences can be batched freely."""
        return self.reach == Reach()

    @property
    def longest_source(self) -> int:
        """The most tokens of one sentence that the encoder can read."""
        return ALL

    def source_row(self, source: TokenStore, index: int) -> np.ndarray:
        """The encoder's input for one sentence."""
        return self.in_source_frame(source.sentence(index))

    def in_source_frame(self, sentence: np.ndarray) -> np.ndarray:
        frame = self.blueprint.source_frame
        return np.concatenate([np.array(frame.before, np.int64), sentence, frame.after])

    def target_row(self, target: TokenStore, index: int) -> np.ndarray:
        """The target tokens between BOS and EOS: a language tag, if the model has one, and the sentence."""
        return np.concatenate([np.array(self.blueprint.target_frame.before, np.int64), target.sentence(index)])

    def regroup(self, source: Rows) -> Rows:
        """A model can override this to cut the documents of a batch into smaller ones."""
        return source

    def forward(self, batch: Batch) -> Tensor:
        """[T, d] teacher-forced states, one for each label."""
        source = self.regroup(batch.source)
        return self.decode(TeacherForcing(batch.target.regroup(source.document_offsets)), self.encode(source))

    def states_at(self, batch: Batch, rows: np.ndarray, prefix_rows: np.ndarray) -> Tensor:
        """What `forward` gives for the labels of `rows`, with the work that `prefix_rows` share done once."""
        index = to_device(batch.target.spans[rows].indices(), self.device)
        if type(self).forward is not Model.forward:
            return self(batch)[index]
        source = self.regroup(batch.source)
        return decode_shared_prefixes(
            self.encode, self.decode, source, batch.target.regroup(source.document_offsets), prefix_rows, index
        )

    def loss(self, batch: Batch, smoothing: float) -> Tensor:
        """The label-smoothed cross-entropy, summed over the batch."""
        return self.token_scorer.loss(self(batch), batch.labels, smoothing, batch.weights)

    def translations_reread(self, source: Rows) -> np.ndarray | None:
        """[R] how many earlier translations each row reads, if the search needs their tokens and not their states."""
        return None

    def begin(self, history: History, rows: np.ndarray, beam: int, memories: Memories) -> IncrementalState:
        """The incremental state in which the search starts to translate these rows."""
        return IncrementalState(history, rows, beam)

    def next_tokens(self, scope: IncrementalState, memories: Memories, output: Chooser, count: int) -> Candidates:
        """At least the `count` likeliest continuations of each hypothesis in the search."""
        return output(self.decode(scope, memories), count)


class PublishedEncoderModel(Model):
    """A model whose encoder and source tokenizer come from a published checkpoint.

    Its `Options` extend `PublishedEncoderOptions`, which is how the workflow knows to fetch that checkpoint.
    """

    @classmethod
    def describe_encoder(cls, config: dict[str, Any], tokenizer: Any) -> dict[str, Any]:
        """What the model keeps of the checkpoint's config and tokenizer, as `Blueprint.encoder`."""
        raise NotImplementedError

    def convert_encoder(self, folder: Path, weights: dict[str, Tensor]) -> dict[str, Tensor]:
        """The weights of the checkpoint in `folder`, under this model's names."""
        raise NotImplementedError
