"""The one path: paragraphs are segmented and protected, translated in batches, checked, and restored.

Input is translated as it arrives, with the same result as if it were translated at once.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from math import inf

from docmt.files import content_digest
from docmt.systems.base import Progress, Request, System, Translation
from docmt.translation.attempts import Attempt, alternatives
from docmt.translation.findings import Finding
from docmt.translation.formats.base import Paragraph, Section, Sections
from docmt.translation.inline import Inlines, Kind, literal, render
from docmt.translation.journal import Journal
from docmt.translation.placeholders import SourceSegment, tidy
from docmt.translation.segments import Layout, Segmenter, join
from docmt.translation.settings import Handling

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
class _Task:
    """A segment on its way through the pipeline."""

    segment: SourceSegment
    line: int
    breaks_show: bool
    key: str = ""  # in the journal
    translation: Translation | None = None  # the first attempt, which later sentences have as context
    result: Inlines | None = None
    findings: list[Finding] = field(default_factory=list)


@dataclass
class _OpenDocument:
    key: str
    done: list[_Task] = field(default_factory=list)  # as many as the system reads as context
    waiting: list[_Task] = field(default_factory=list)

    def request(self, count: int | None = None) -> Request:
        sentences = [task.segment.text for task in self.done + self.waiting[:count]]
        return Request(sentences, [task.translation for task in self.done if task.translation])


def _tasks(paragraph: Paragraph, layout: Layout) -> Iterator[_Task]:
    line, cue_lines = paragraph.line, iter(paragraph.cue_lines)
    for part in layout:
        if isinstance(part, SourceSegment):
            yield _Task(part, line, paragraph.breaks_show)
        for inline in part.source if isinstance(part, SourceSegment) else part:
            if inline.kind is not Kind.TEXT:
                line = next(cue_lines) if inline.kind is Kind.CUE else line + (inline.raw or "").count("\n")


class Pipeline:
    """Translates one file, or one set of documents."""

    def __init__(
        self, system: System, handling: Handling, progress: Progress = int, journal: Journal | None = None
    ) -> None:
        self._system, self._handling, self._progress, self._journal = system, handling, progress, journal
        self._segmenter = Segmenter(system, handling)
        self._documents: list[_OpenDocument] = []  # the last is still arriving
        self._unchecked: list[_Task] = []
        self._sections: deque[tuple[Section, list[Layout], list[list[_Task]]]] = deque()
        self._document_count = 0
        self.segment_count = 0  # read so far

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
                self._start_document()
        self._start_document()
        yield from self._translate_ready()

    def _key(self, *parts: object) -> str:
        return content_digest([self._system.fingerprint, *parts])[:32] if self._journal else ""

    def _start_document(self) -> None:
        self._document_count += 1
        self._documents.append(_OpenDocument(self._key(self._document_count)))

    def _read(self, section: Section) -> list[_Task]:
        layouts, tasks = list[Layout](), list[list[_Task]]()
        for paragraph in section.paragraphs:
            if paragraph.translation is None:
                layouts.append(self._segmenter.layout(paragraph.inlines))
                tasks.append(list(_tasks(paragraph, layouts[-1])))
                continue
            segment, given = self._segmenter.segment(paragraph.inlines), Translation(paragraph.translation)
            layouts.append([segment])
            tasks.append([_Task(segment, paragraph.line, False, translation=given, result=literal(given.text))])
        self._sections.append((section, layouts, tasks))
        self.segment_count += sum(map(len, tasks))
        return list(chain(*tasks))

    def _add(self, task: _Task) -> None:
        document = self._documents[-1]
        if task.translation and document.waiting:  # a given one must come before those for which it is context
            self._start_document()
            self._documents[-1].done = document.done[max(0, len(document.done) - self._system.context_sentences) :]
            document = self._documents[-1]
        task.key = document.key = self._key(document.key, task.segment.text, task.translation and task.translation.text)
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
        self._check_and_restore(self._unchecked)
        self._documents, self._unchecked = [arriving], []
        while self._sections and all(task.result is not None for task in chain(*self._sections[0][2])):
            section, layouts, groups = self._sections.popleft()
            yield section, list(map(self._join, section.paragraphs, layouts, groups))

    def _translate_alone(self, sentences: Iterable[str], retry: bool = False) -> dict[str, Translation]:
        """Each without context, and once."""
        keys = {text: self._key(retry, text) for text in sentences if text}
        earlier = self._journal.earlier if self._journal else {}
        new = [text for text, key in keys.items() if key not in earlier]
        results = self._system.translate([Request([text]) for text in new], retry=retry) if new else []
        found = {text: translation for text, [translation] in zip(new, results, strict=True)}
        if self._journal:
            self._journal.record({keys[text]: translation for text, translation in found.items()})
        return {"": Translation("")} | {text: found.get(text) or earlier[key] for text, key in keys.items()}

    def _best_attempts(self, tasks: list[_Task]) -> list[Attempt]:
        """A second attempt replaces the first only if it has fewer problems."""
        groups = []
        for task in tasks:
            first = Attempt([task.segment])
            first.receive({task.segment.text: task.translation or Translation("")}, self._system)
            retries = first.problems and not self._handling.as_given
            groups.append([first, *alternatives(first, self._segmenter)] if retries else [first])
        others = [attempt for group in groups for attempt in group[1:]]
        translations = self._translate_alone((text for one in others for text in one.sent.values()), retry=True)
        for attempt in others:
            attempt.receive(translations, self._system)
        return [min(group, key=lambda attempt: len(attempt.problems)) for group in groups]

    def _translate_phrases(self, attempts: list[Attempt]) -> dict[str, str]:
        """Each styled phrase alone and, where that does not show its place, its sentence without it."""

        def translate(texts: Iterable[str]) -> dict[str, str]:
            return {text: tidy(one.text).rstrip(".。") for text, one in self._translate_alone(texts).items() if text}

        pairs = [pair for attempt in attempts for pair in attempt.translations.items()]
        styled = [(phrase, translation.text) for segment, translation in pairs for phrase in segment.phrases]
        alone = translate(phrase.words for phrase, _ in styled)
        return translate(phrase.rest for phrase, text in styled if not phrase.is_evident(text, alone)) | alone

    def _check_and_restore(self, tasks: list[_Task]) -> None:
        attempts, language = self._best_attempts(tasks), self._system.target_language
        phrases = self._translate_phrases(attempts)
        for task, attempt in zip(tasks, attempts, strict=True):
            restored = {
                segment: segment.restore(translation.text, phrases, language, task.breaks_show)
                for segment, translation in attempt.translations.items()
            }
            is_copy = all(inlines is segment.source for segment, inlines in restored.items())
            task.result = task.segment.source if is_copy else join(attempt.layout, restored, language)
            if attempt.problems:
                source = tidy("".join(inline.text or inline.raw or "" for inline in task.segment.source))
                task.findings = [Finding(task.line, *problem, source) for problem in attempt.problems.items()]

    def _join(self, paragraph: Paragraph, layout: Layout, tasks: list[_Task]) -> TranslatedParagraph:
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
