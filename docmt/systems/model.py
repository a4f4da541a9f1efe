"""A docmt model or a published translator as a system. Here text becomes ids, and ids text."""

import logging
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial

import numpy as np

from docmt import __version__
from docmt.decoding.batches import Ids
from docmt.decoding.beam import length_limit
from docmt.decoding.documents import translate_ids
from docmt.decoding.guided import Guided
from docmt.decoding.scoring import score_documents
from docmt.decoding.settings import Search
from docmt.decoding.windows import Window, sliding_overlap, windows
from docmt.errors import DocmtError
from docmt.files import content_digest
from docmt.models.folder import TrainedModel
from docmt.systems.base import Progress, Request, System, Translation
from docmt.text.published import PublishedTokenizer

log = logging.getLogger(__name__)

LONGEST_SENTENCE = 256  # tokens. No model has learnt more, and search time grows with the square
CONTEXT_SENTENCES = 512  # no model reads further back
RETRY_STRETCH = 3  # a second try may be as long as the translation of a source this many times longer
CACHED_SENTENCES = 8192


class ModelSystem(System):
    """With `tokenized`, the text that it is given is already split into words by Moses."""

    def __init__(self, trained: TrainedModel, search: Search, tokenized: bool = False) -> None:
        if search.context and trained.name != "transformer":
            raise DocmtError(f"`context` is for sentence models, and this is a {trained.name}, which chooses its own.")
        self._trained, self._tokenized = trained, tokenized
        self._model = Guided(trained.model, search.context) if search.context else trained.model
        overlap = sliding_overlap(self._model) if search.overlap == "auto" else search.overlap
        self._overlap = max(overlap, search.context)
        self._search = search.model_copy(update={"overlap": self._overlap})
        self._source_ids = lru_cache(CACHED_SENTENCES)(partial(trained.source_text.encode, tokenized=tokenized))
        self.source_language, self.target_language = trained.source_text.language, trained.target_text.language
        self.reads_unknown = not isinstance(trained.source_text, PublishedTokenizer)
        reach = self._model.reach
        self.context_sentences = min(CONTEXT_SENTENCES, max(reach.before, reach.targets, self._overlap))

    @cached_property
    def fingerprint(self) -> str:
        trained = self._trained
        # A sample of each parameter tells two trainings apart, without hashing gigabytes.
        samples = [weight.flatten()[:: weight.numel() // 16 + 1].tolist() for weight in trained.model.parameters()]
        texts = [trained.source_text.digest, trained.target_text.digest]
        options = trained.model.options.model_dump(mode="json")
        search = self._search.model_dump(exclude={"batch_sentences"})
        return content_digest([__version__, trained.name, options, samples, texts, search, self._tokenized])

    def lacks(self, text: str) -> bool:
        return self._trained.source_text.lacks(text)

    def fits(self, sentence: str) -> bool:
        return len(self._source_ids(sentence)) <= min(LONGEST_SENTENCE, self._model.longest_source)

    def _windows(self, sentences: Sequence[str], start: int = 0) -> list[Window]:
        return list(windows(self._model, len(sentences), start, self._overlap))

    def ready(self, request: Request) -> int:
        done, size = len(request.translations), self._model.size.max_sentences
        if self._model.rows_stand_alone or done == len(request.sentences):
            return len(request.sentences)
        last = self._windows(request.sentences, done)[-1]
        return last.end if last.end - last.first == size else last.start

    def _target_ids(self, translation: Translation) -> Ids:
        if translation.ids is not None:
            return list(translation.ids)
        return self._trained.target_text.encode(translation.text, self._tokenized)

    def _translation(self, source: Ids, target: Ids, stretch: int) -> Translation:
        text = " ".join(self._trained.target_text.decode(target).splitlines())  # a model of bytes can break a line
        return Translation(text, target, bool(len(target) >= length_limit(np.array(stretch * len(source)))))

    def translate(
        self, requests: Sequence[Request], progress: Progress = int, *, retry: bool = False
    ) -> list[list[Translation]]:
        sources = [list(map(self._source_ids, request.sentences)) for request in requests]
        known = [list(map(self._target_ids, request.translations)) for request in requests]
        stretch = RETRY_STRETCH if retry else 1
        targets = translate_ids(self._model, sources, self._search, known, progress, stretch)
        return [
            [self._translation(*pair, stretch) for pair in list(zip(source, target, strict=True))[len(given) :]]
            for source, target, given in zip(sources, targets, known, strict=True)
        ]

    def score(self, documents: Sequence[Sequence[str]], translations: Sequence[Sequence[str]]) -> list[list[float]]:
        model = self._trained.model
        sources = [list(map(self._source_ids, document)) for document in documents]
        targets = [self._trained.target_text.encode_many(document, self._tokenized) for document in translations]
        if count := sum(len(ids) > model.longest_source for source in sources for ids in source):
            log.warning("%d source sentences were cut to the model's limit of %d subwords", count, model.longest_source)
        parts = [(number, window) for number, document in enumerate(documents) for window in self._windows(document)]
        sides = ([side[number][window.first : window.end] for number, window in parts] for side in (sources, targets))
        scores = iter(score_documents(model, *sides).tolist())
        results: list[list[float]] = [[] for _ in documents]
        for number, (first, start, end) in parts:
            results[number] += [next(scores) for _ in range(first, end)][start - first :]
        return results
