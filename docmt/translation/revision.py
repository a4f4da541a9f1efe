"""What follows a segment's first translation: it is checked, tried again, held to the user's terms, and restored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from docmt.files import content_digest
from docmt.systems.base import Request, Translation
from docmt.translation.attempts import Attempt, alternatives
from docmt.translation.findings import Finding
from docmt.translation.journal import Journal
from docmt.translation.markup.inline import Inlines, render
from docmt.translation.markup.placeholders import SourceSegment, tidy
from docmt.translation.segments import Segmenter, join
from docmt.translation.settings import Handling
from docmt.translation.terminology.consistency import make_consistent, wanted_terms
from docmt.translation.terminology.glossary import Term
from docmt.translation.terminology.steering import Demands, steer

_Question = tuple[str, tuple[str, ...]]  # a sentence, and the instructions for it


@dataclass
class SegmentTask:
    """A segment on its way through the pipeline."""

    segment: SourceSegment
    line: int
    breaks_show: bool
    demands: Demands
    key: str = ""  # in the journal
    translation: Translation | None = None  # the first attempt, which later sentences have as context
    result: Inlines | None = None  # set from the start if the translation was given
    findings: list[Finding] = field(default_factory=list)


class Reviser:
    def __init__(self, segmenter: Segmenter, handling: Handling, journal: Journal | None) -> None:
        self._segmenter, self._system, self._handling, self._journal = segmenter, segmenter.system, handling, journal

    def key(self, *parts: object) -> str:
        """For the journal."""
        return content_digest([self._system.fingerprint, *parts])[:32] if self._journal else ""

    def _ask(self, questions: Iterable[_Question], retry: bool) -> dict[_Question, Translation]:
        """Each sentence without context, and once."""
        keys = {(text, told): self.key(retry, text, told) for text, told in questions}
        earlier = self._journal.earlier if self._journal else {}
        new = [(text, told) for (text, told), key in keys.items() if text and key not in earlier]
        results = (
            self._system.translate([Request([text], (), [told]) for text, told in new], retry=retry) if new else []
        )
        found = {question: translation for question, [translation] in zip(new, results, strict=True)}
        if self._journal:
            self._journal.record({keys[question]: translation for question, translation in found.items()})
        return {question: found.get(question) or earlier.get(key, Translation("")) for question, key in keys.items()}

    def _translate_phrases(self, phrases: Iterable[str]) -> dict[str, str]:
        found = self._ask(((text, ()) for text in phrases if text), retry=False)
        return {text: tidy(translation.text).rstrip(".。") for (text, _), translation in found.items()}

    def _try(self, attempts: list[Attempt]) -> None:
        questions = [[(text, one.instructions) for text in one.sent.values()] for one in attempts]
        found = self._ask((question for group in questions for question in group), retry=True)
        for attempt, group in zip(attempts, questions, strict=True):
            attempt.receive({text: found[text, told] for text, told in group}, self._system)

    def _best_attempts(self, tasks: list[SegmentTask]) -> list[Attempt]:
        """A second attempt replaces the first only if it has fewer problems."""
        groups = []
        for task in tasks:
            first = Attempt([task.segment])
            first.receive({task.segment.text: task.translation or Translation("")}, self._system)
            retries = first.problems and not self._handling.as_given
            groups.append([first, *alternatives(first, self._segmenter)] if retries else [first])
            for attempt in groups[-1]:
                attempt.instructions = task.demands.instructions
        self._try([attempt for group in groups for attempt in group[1:]])
        return [min(group, key=lambda attempt: len(attempt.problems)) for group in groups]

    def _recurring_terms(self, document: Sequence[SegmentTask], attempts: list[Attempt]) -> list[list[Term]]:
        """For each task that has an attempt, the terms in which it departs from the rest of its document."""
        given = {index for index, task in enumerate(document) if task.result is not None}
        texts = (attempt.text for attempt in attempts)
        translations = [next(texts) if task.result is None else render(task.result) for task in document]
        sentences = [task.segment.text for task in document]
        wanted = wanted_terms(sentences, translations, given, self._system, self._translate_phrases)
        return [wanted.get(index, []) for index in range(len(document)) if index not in given]

    def _evidence_for_styles(self, attempts: list[Attempt]) -> dict[str, str]:
        """Translations of each styled phrase and, where that does not show its place, of its sentence without it."""
        pairs = [pair for attempt in attempts for pair in attempt.translations.items()]
        styled = [(phrase, translation.text) for segment, translation in pairs for phrase in segment.phrases]
        alone = self._translate_phrases(phrase.words for phrase, _ in styled)
        unclear = (phrase.rest for phrase, text in styled if not phrase.is_evident(text, alone))
        return self._translate_phrases(unclear) | alone

    def _restore(self, task: SegmentTask, attempt: Attempt, phrases: dict[str, str]) -> None:
        language = self._system.target_language
        restored = {
            segment: segment.restore(translation.text, phrases, language, task.breaks_show)
            for segment, translation in attempt.translations.items()
        }
        is_copy = all(inlines is segment.source and not segment.has_terms for segment, inlines in restored.items())
        task.result = task.segment.source if is_copy else join(attempt.layout, restored, language)
        if problems := attempt.problems | task.demands.problems(attempt):
            source = tidy("".join(inline.text or inline.raw or "" for inline in task.segment.source))
            task.findings = [Finding(task.line, *problem, source) for problem in problems.items()]

    def revise(self, documents: Sequence[Sequence[SegmentTask]]) -> None:
        """Give each task its result. For consistent terms, the documents must be whole."""
        tasks = [task for document in documents for task in document if task.result is None]
        demands = [task.demands for task in tasks]
        attempts = steer(self._best_attempts(tasks), demands, self._segmenter, self._try)
        if self._handling.consistent:
            remaining, terms = iter(attempts), list[list[Term]]()
            for document in documents:
                count = sum(task.result is None for task in document)
                terms += self._recurring_terms(document, list(islice(remaining, count)))
            attempts = make_consistent(attempts, demands, terms, self._segmenter, self._try)
        attempts = list(map(Demands.readdressed, demands, attempts))
        phrases = self._evidence_for_styles(attempts)
        for task, attempt in zip(tasks, attempts, strict=True):
            self._restore(task, attempt, phrases)
