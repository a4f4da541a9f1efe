"""The one path: paragraphs are segmented and protected, translated in batches, checked, and restored.

Input is translated as it arrives, with the same result as if it were translated at once.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from math import inf

from docmt.systems.base import Progress, Request, System, Translation
from docmt.translation.findings import Finding
from docmt.translation.formats.base import Paragraph, Section, Sections
from docmt.translation.journal import Journal
from docmt.translation.markup.inline import Inlines, Kind, literal, render
from docmt.translation.markup.placeholders import SourceSegment
from docmt.translation.revision import Reviser, SegmentTask
from docmt.translation.segments import Layout, Segmenter, join
from docmt.translation.settings import Handling
from docmt.translation.terminology.formality import check_language
from docmt.translation.terminology.glossary import Glossary
from docmt.translation.terminology.reading import read_glossary
from docmt.translation.terminology.steering import Demands

# Segments in each batch. Large ones are quicker, but the first are small so that a job stopped early keeps something.
GROWING_BATCHES, FULL_BATCH = (100, 200, 400, 800), 1000


@dataclass(frozen=True)
class TranslatedParagraph:
    inlines: Inlines
    findings: list[Finding]
    ids: Sequence[int] | None  # what a model wrote, if the paragraph is just that

    @property
    def text(self) -> str:
        return render(self.inlines)


@dataclass
class _OpenDocument:
    key: str
    done: list[SegmentTask] = field(default_factory=list)  # as many as the system reads as context
    waiting: list[SegmentTask] = field(default_factory=list)

    def request(self, count: int | None = None) -> Request:
        tasks = self.done + self.waiting[:count]
        known = [task.translation for task in self.done if task.translation]
        return Request([task.segment.text for task in tasks], known, [task.demands.instructions for task in tasks])


def _tasks(paragraph: Paragraph, layout: Layout, demands: Callable[[SourceSegment], Demands]) -> Iterator[SegmentTask]:
    line, cue_lines = paragraph.line, iter(paragraph.cue_lines)
    for part in layout:
        if isinstance(part, SourceSegment):
            yield SegmentTask(part, line, paragraph.breaks_show, demands(part))
        for inline in part.source if isinstance(part, SourceSegment) else part:
            if inline.kind is not Kind.TEXT:
                line = next(cue_lines) if inline.kind is Kind.CUE else line + (inline.raw or "").count("\n")


def glossary_for(system: System, handling: Handling) -> Glossary:
    """The user's terms, if any. A form of address that docmt cannot hold for this system is refused here too."""
    if handling.formality:
        check_language(system.target_language)
    if handling.glossary:
        return read_glossary(handling.glossary, system.source_language, system.target_language)
    return Glossary([], system.source_language)


class Pipeline:
    """Translates one file, or one set of documents."""

    def __init__(
        self, system: System, handling: Handling, progress: Progress = int, journal: Journal | None = None
    ) -> None:
        self._system, self._handling, self._progress, self._journal = system, handling, progress, journal
        self._segmenter = Segmenter(system, handling)
        self._reviser = Reviser(self._segmenter, handling, journal)
        self._glossary = glossary_for(system, handling)
        self._documents: list[_OpenDocument] = []  # the last is still arriving
        self._unchecked: list[SegmentTask] = []
        self._whole_documents: list[list[SegmentTask]] = [[]]  # only for consistent terms. The last is still arriving
        self._sections: deque[tuple[Section, list[Layout], list[list[SegmentTask]]]] = deque()
        self._document_count = 0
        self.segment_count = 0  # read so far

    def _demands(self, segment: SourceSegment) -> Demands:
        return Demands(segment, self._system, self._glossary, self._handling.formality)

    def warn_of_lacking(self, subject: str) -> None:
        self._segmenter.lacking.warn(subject, "They were carried over as they are.")

    def run(self, sections: Sections, at_once: bool = False) -> Iterator[tuple[Section, list[TranslatedParagraph]]]:
        """Each section with its translation, as soon as that is whole."""
        sizes: Iterator[float] = repeat(inf) if at_once else chain(GROWING_BATCHES, repeat(FULL_BATCH))
        room = next(sizes)
        self._start_document()
        for section in sections:
            if section is None:
                yield from self._translate_ready()
                continue
            for task in self._read(section):
                self._add(task)
                if not (room := room - 1):
                    yield from self._translate_ready()
                    room = next(sizes)
            if section.ends_document:
                self._end_document()
        self._end_document()
        yield from self._translate_ready()

    def _start_document(self) -> None:
        self._document_count += 1
        self._documents.append(_OpenDocument(self._reviser.key(self._document_count)))

    def _end_document(self) -> None:
        self._start_document()
        self._whole_documents.append([])

    def _read(self, section: Section) -> list[SegmentTask]:
        layouts, tasks = list[Layout](), list[list[SegmentTask]]()
        for paragraph in section.paragraphs:
            if paragraph.translation is None:
                layouts.append(self._segmenter.layout(paragraph.inlines))
                tasks.append(list(_tasks(paragraph, layouts[-1], self._demands)))
                continue
            segment, given = self._segmenter.segment(paragraph.inlines), Translation(paragraph.translation)
            layouts.append([segment])
            demands, result = self._demands(segment), literal(given.text)
            tasks.append([SegmentTask(segment, paragraph.line, False, demands, translation=given, result=result)])
        self._sections.append((section, layouts, tasks))
        self.segment_count += sum(map(len, tasks))
        return list(chain(*tasks))

    def _add(self, task: SegmentTask) -> None:
        document = self._documents[-1]
        if task.translation and document.waiting:  # a given one must come before those for which it is context
            self._start_document()
            self._documents[-1].done = document.done[max(0, len(document.done) - self._system.context_sentences) :]
            document = self._documents[-1]
        if self._handling.consistent:
            self._whole_documents[-1].append(task)
        given, instructions = task.translation and task.translation.text, task.demands.instructions
        task.key = document.key = self._reviser.key(document.key, task.segment.text, given, instructions)
        if not task.segment.text:
            task.translation = Translation("", ())
        elif self._journal and not document.waiting:
            task.translation = task.translation or self._journal.earlier.get(task.key)
        if task.segment.text:
            (document.done if task.translation else document.waiting).append(task)
        if task.translation and task.result is None:
            self._unchecked.append(task)
            self._progress(1)

    def _translate_ready(self) -> Iterator[tuple[Section, list[TranslatedParagraph]]]:
        *ended, arriving = self._documents
        del arriving.done[: max(0, len(arriving.done) - self._system.context_sentences)]
        counts = [len(document.waiting) for document in ended]
        counts.append(self._system.ready(arriving.request()) - len(arriving.done))
        ready = [(document, count) for document, count in zip(self._documents, counts, strict=True) if count]
        requests = [document.request(count) for document, count in ready]
        results = self._system.translate(requests, self._progress) if requests else []
        for (document, count), translations in zip(ready, results, strict=True):
            tasks, document.waiting = document.waiting[:count], document.waiting[count:]
            for task, translation in zip(tasks, translations, strict=True):
                task.translation = translation
            if self._journal:
                self._journal.record({task.key: one for task, one in zip(tasks, translations, strict=True)})
            document.done += tasks
            self._unchecked += tasks
        self._reviser.revise(self._whole_documents[:-1] if self._handling.consistent else [self._unchecked])
        del self._whole_documents[:-1]
        self._documents, self._unchecked = [arriving], []
        while self._sections and all(task.result is not None for task in chain(*self._sections[0][2])):
            section, layouts, groups = self._sections.popleft()
            yield section, list(map(self._join, section.paragraphs, layouts, groups))

    def _join(self, paragraph: Paragraph, layout: Layout, tasks: list[SegmentTask]) -> TranslatedParagraph:
        findings = [finding for task in tasks for finding in task.findings]
        if all(task.result is task.segment.source for task in tasks):
            return TranslatedParagraph(paragraph.inlines, findings, None)
        inlines = join(layout, {task.segment: task.result or [] for task in tasks}, self._system.target_language)
        first = tasks[0].translation
        return TranslatedParagraph(inlines, findings, first.ids if first and first.text == render(inlines) else None)


def translate_documents(
    system: System,
    documents: Sequence[Sequence[str]],
    handling: Handling,
    given: Sequence[Sequence[str]] = (),
    progress: Progress = int,
    subject: str | None = None,
) -> list[list[TranslatedParagraph]]:
    """One translation for each line of each document. A finding's line is counted within its document.

    `given` has, for each document, translations of its first lines, which are then context. With a `subject`, a
    warning that names it counts the characters that the system lacks.
    """
    sections = []
    for lines, known in zip(documents, given or [()] * len(documents), strict=True):
        numbered = enumerate(zip(lines, chain(known, repeat(None)), strict=False), 1)
        sections.append(
            Section([Paragraph(literal(text), line, translation=one) for line, (text, one) in numbered], str)
        )
    pipeline = Pipeline(system, handling, progress)
    results = [paragraphs for _, paragraphs in pipeline.run(sections, at_once=True)]
    if subject:
        pipeline.warn_of_lacking(subject)
    return results
