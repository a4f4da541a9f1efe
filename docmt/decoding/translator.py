"""Raw documents in, raw translations out."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from docmt.decoding.documents import Ids, translate_ids
from docmt.decoding.guided import with_context
from docmt.decoding.settings import Search
from docmt.models.folder import TrainedModel
from docmt.nn.rows import ALL
from docmt.text.base import Tokenizer
from docmt.text.carrying import Carried, carry

log = logging.getLogger(__name__)

CARRIED = "They were carried over as they are."
LONGEST_SENTENCE = 256  # tokens. No model has learnt more, and search time grows with the square


@dataclass(frozen=True)
class Encoded:
    """A document as the model reads it: a blank sentence gives no row, and a very long one several."""

    rows: list[Ids]
    counts: list[int]  # rows of each sentence
    carried: list[Carried] = field(default_factory=list)  # of each sentence

    def join(self, translations: Sequence[Ids]) -> list[Ids]:
        """From one translation a row to one a sentence."""
        remaining = iter(translations)
        return [[token for _ in range(count) for token in next(remaining)] for count in self.counts]

    def written(self, translations: Sequence[Ids], text: Tokenizer) -> list[str]:
        """Of one translation a sentence. A model that writes bytes could otherwise break a line."""
        lines = (" ".join(text.decode(ids).splitlines()) for ids in translations)
        return [carried.restore(line) for carried, line in zip(self.carried, lines, strict=True)]


def encode_document(trained: TrainedModel, sentences: Iterable[str], tokenized: bool = False) -> Encoded:
    limit = trained.model.longest_source
    rows, counts, carried = [], [], [carry(sentence, trained.source_text) for sentence in sentences]
    for sentence in carried:
        ids = trained.source_text.encode(sentence.shown, tokenized)
        step = LONGEST_SENTENCE if limit == ALL else ALL  # a model with a limit of its own cuts instead
        parts = [ids[start : start + step] for start in range(0, len(ids), step)]
        rows += parts
        counts.append(len(parts))
    return Encoded(rows, counts, carried)


def translate_encoded(
    trained: TrainedModel,
    documents: Sequence[Encoded],
    search: Search,
    report: Callable[[int], object] = int,
) -> list[list[Ids]]:
    warn_of_cuts(trained, [row for document in documents for row in document.rows])
    trained, search = with_context(trained, search)
    translations = translate_ids(trained.model, [document.rows for document in documents], search, report=report)
    return [document.join(rows) for document, rows in zip(documents, translations, strict=True)]


def warn_of_cuts(trained: TrainedModel, rows: Iterable[Ids]) -> None:
    limit = trained.model.longest_source
    if count := sum(len(row) > limit for row in rows):
        log.warning("%d source sentences were cut to the model's limit of %d pieces", count, limit)
