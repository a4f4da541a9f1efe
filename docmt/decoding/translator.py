"""Raw documents in, raw translations out."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from docmt.checkpoints.backbones import open_model
from docmt.corpus.documents import as_lists
from docmt.decoding.documents import Ids, translate_ids
from docmt.decoding.guided import with_context
from docmt.decoding.scoring import score_documents
from docmt.decoding.settings import Search
from docmt.errors import DocmtError
from docmt.models.folder import TrainedModel
from docmt.nn.device import choose_device
from docmt.nn.rows import ALL
from docmt.settings import validate
from docmt.text.base import Tokenizer
from docmt.text.carrying import Carried, Lacking, carry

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


def warn_of_lacking(trained: TrainedModel, subject: str, documents: Iterable[Iterable[str]]) -> None:
    lacking = Lacking(trained.source_text)
    lacking.count(sentence for document in documents for sentence in document)
    lacking.warn(subject, CARRIED)


def warn_of_cuts(trained: TrainedModel, rows: Iterable[Ids]) -> None:
    limit = trained.model.longest_source
    if count := sum(len(row) > limit for row in rows):
        log.warning("%d source sentences were cut to the model's limit of %d pieces", count, limit)


class Translator:
    """A trained model with its text processing. A document is a list of raw sentences."""

    def __init__(self, trained: TrainedModel) -> None:
        self._trained = trained

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        device: str = "auto",
        model_class: str | None = None,
        *,
        source_language: str | None = None,
        target_language: str | None = None,
    ) -> "Translator":
        """`path` is a model folder or, with the two languages, a transformers folder or a Hugging Face name.

        `model_class` is needed for a model of your own, since a folder never makes docmt import code.
        """
        optional = {"model_class": model_class, "source_language": source_language, "target_language": target_language}
        name = os.fspath(path) if isinstance(path, os.PathLike) else path
        for key, value in {"path": name, "device": device, **optional}.items():
            if not isinstance(value, str) and not (value is None and key in optional):
                raise DocmtError(f"{key} must be a string, not {value!r}.")
        try:
            return cls(open_model(name, choose_device(device), source_language, target_language, model_class))
        except OSError as error:
            raise DocmtError(f"{error.filename or name}: {error.strerror or error}") from None

    def translate(
        self,
        documents: Iterable[Iterable[str]],
        beam: int = 5,
        overlap: int = 0,
        *,
        length_penalty: float = 0.6,
        batch_sentences: int = 96,
        precision: str = "fp32",
        context: int = 0,
        engine: str = "docmt",
    ) -> list[list[str]]:
        """One translation a sentence. `overlap` sentences are kept as context after each cut.

        With `context`, a sentence model is guided by that many earlier sentences and their translations.
        """
        settings = {"beam": beam, "overlap": overlap, "length_penalty": length_penalty, "precision": precision}
        settings |= {"batch_sentences": batch_sentences, "context": context, "engine": engine}
        search = validate(Search, settings, "translate")
        sources = as_lists(documents, "documents")
        warn_of_lacking(self._trained, "The input", sources)
        encoded = [encode_document(self._trained, document) for document in sources]
        translations = zip(encoded, translate_encoded(self._trained, encoded, search), strict=True)
        return [document.written(ids, self._trained.target_text) for document, ids in translations]

    def score(self, documents: Iterable[Iterable[str]], translations: Iterable[Iterable[str]]) -> list[list[float]]:
        """The log-probability, in nats, of each sentence's translation in its context."""
        sources, targets = as_lists(documents, "documents"), as_lists(translations, "translations")
        if len(sources) != len(targets):
            raise DocmtError(f"there are {len(sources)} documents but {len(targets)} translations.")
        for number, (source, target) in enumerate(zip(sources, targets, strict=True), 1):
            if len(source) != len(target):
                raise DocmtError(f"document {number} has {len(source)} sentences, but its translation {len(target)}.")
        trained = self._trained
        source_ids = [[trained.source_text.encode(sentence) for sentence in document] for document in sources]
        target_ids = [[trained.target_text.encode(sentence) for sentence in document] for document in targets]
        warn_of_cuts(trained, [row for document in source_ids for row in document])
        scores = iter(score_documents(trained.model, source_ids, target_ids).tolist())
        return [[next(scores) for _ in document] for document in sources]
