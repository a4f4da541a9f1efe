"""Translating documents of token ids, window by window.

A model that reads its own translations would take a long document one sentence at a time. So its windows are
searched side by side where that can be done, each after a draft of the sentences before it.
"""

from collections.abc import Sequence
from itertools import chain, pairwise, zip_longest

from docmt.decoding.batches import Ids, search_windows
from docmt.decoding.settings import Search
from docmt.decoding.windows import Window, windows
from docmt.decoding.workers import Report
from docmt.models.base import Model

# For a model that reads a few sentences. Short windows fill a batch, but each of them costs a draft.
SHORTEST_WINDOW = 5  # times the sentences that it reads

Part = tuple[int, Window]  # of the document with this number


class _Job:
    """Documents, and their translations so far."""

    def __init__(
        self,
        model: Model,
        documents: Sequence[Sequence[Ids]],
        translated: Sequence[Sequence[Ids]],
        search: Search,
        report: Report,
        stretch: int,
    ) -> None:
        self.model, self.documents, self.search, self.stretch = model, documents, search, stretch
        self.given = [len(given) for given in translated]
        self.results = [
            [*given, *[[]] * (len(document) - len(given))]
            for document, given in zip(documents, translated, strict=True)
        ]
        self.sentences = sum(map(len, documents)) - sum(self.given)  # to translate
        self._report, self._unreported = report, self.sentences

    def report(self, count: int) -> None:
        """Drafts are counted too, but never beyond the number of sentences."""
        count = min(count, self._unreported)
        self._unreported -= count
        self._report(count)

    def plan(self, overlap: int, size: int | None = None) -> list[list[Part]]:
        return [
            [(number, window) for window in windows(self.model, len(document), self.given[number], overlap, size)]
            for number, document in enumerate(self.documents)
        ]

    def translate(self, parts: Sequence[Part], drafting: bool = False) -> list[list[Ids]]:
        """Returns each window's translations, with those that were its context. `drafting` translates these too."""
        if not parts:
            return []
        sources = [self.documents[number][first:end] for number, (first, _, end) in parts]
        contexts = [
            self.results[number][first : min(start, self.given[number]) if drafting else start]
            for number, (first, start, _) in parts
        ]
        found = search_windows(self.model, sources, contexts, self.search, self.report, self.stretch)
        whole = [context + rest for context, rest in zip(contexts, found, strict=True)]
        for (number, (first, start, end)), translations in zip(parts, whole, strict=True):
            self.results[number][start:end] = translations[start - first :]
        return whole


def _side_by_side(job: _Job, reach: int) -> None:
    """Where a draft was wrong, the sentence after it is translated again. The result is that of going in order."""
    targets = job.model.reach.targets
    size = max(SHORTEST_WINDOW * reach, job.sentences // job.search.batch_sentences) + reach
    parts = list(chain(*job.plan(reach, min(size, job.model.size.max_sentences))))
    read: list[dict[int, list[Ids]]] = [{} for _ in job.documents]  # by sentence, the translations that it saw
    redone: set[tuple[int, int]] = set()
    found = job.translate(parts, drafting=True)
    while parts:
        for (number, (first, start, end)), seen in zip(parts, found, strict=True):
            read[number] |= {index: seen[: index - first][-targets:] for index in range(start, end)}
        parts = []
        for number, results in enumerate(job.results):
            stale = [index for index, seen in read[number].items() if seen != results[max(0, index - targets) : index]]
            # The first is sure to have its final context. Others get one try, which limits the work that can be wasted.
            hopeful = [
                index
                for earlier, index in pairwise(stale)
                if index - earlier > targets and (number, index) not in redone
            ]
            parts += [(number, Window(max(0, index - reach), index, index + 1)) for index in stale[:1] + hopeful]
        redone |= {(number, window.start) for number, window in parts}
        found = job.translate(parts)


def translate_ids(
    model: Model,
    documents: Sequence[Sequence[Ids]],
    search: Search,
    translated: Sequence[Sequence[Ids]] = (),
    report: Report = int,
    stretch: int = 1,
) -> list[list[Ids]]:
    """One translation for each sentence. `translated` may already give each document's first ones.

    Windows overlap only by a number that `search` states. The length limit is that of sources `stretch` times as long.
    """
    job = _Job(model, documents, translated or [()] * len(documents), search, report, stretch)
    overlap, reach = 0 if search.overlap == "auto" else search.overlap, max(model.reach.before, model.reach.targets)
    if not overlap or not model.reach.targets:
        job.translate(list(chain(*job.plan(overlap))))
    elif not model.reach.after and reach <= min(overlap, model.size.max_sentences // 3):  # a cut changes nothing
        _side_by_side(job, reach)
    elif search.fast:  # so many drafts are never all right, so they stay the context
        job.translate(list(chain(*job.plan(overlap))), drafting=True)
    else:
        for wave in zip_longest(*job.plan(overlap)):
            job.translate(list(filter(None, wave)))
    return job.results
