"""What a segment's translation must contain, and other ways to put the segment to a system if it does not.

A model mostly copies a word of the target language that it finds in its source, and inflects it too. So a missing
term is first written into the source. If that fails, a placeholder stands for it, and the term is not inflected.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from docmt.systems.base import System
from docmt.translation.attempts import Attempt
from docmt.translation.findings import Problem
from docmt.translation.markup.inline import Inline, Kind, outline, shared_styles
from docmt.translation.markup.placeholders import SourceSegment
from docmt.translation.segments import Segmenter
from docmt.translation.settings import Formality
from docmt.translation.terminology.formality import PRONOUNS, departs, readdressed
from docmt.translation.terminology.glossary import Glossary, Occurrence, Term
from docmt.translation.terminology.words import has_term

Try = Callable[[list[Attempt]], None]  # has the system translate some attempts


def _spelling(occurrence: Occurrence, text: str) -> str:
    """A term that maps to itself stays as the text spells it."""
    source, target = occurrence.term
    if source == target:
        return " ".join(text[occurrence.start : occurrence.end].split())
    return (
        target[:1].upper() + target[1:] if occurrence.start == 0 and text[0].isupper() and target.islower() else target
    )


@dataclass(frozen=True)
class Demands:
    """What the user asks of one segment."""

    segment: SourceSegment
    system: System
    glossary: Glossary
    formality: Formality | None = None

    @cached_property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(found.term for found in self.glossary.find(self.segment.text)))

    @cached_property
    def instructions(self) -> tuple[str, ...]:
        """For a system that can follow them."""
        told = [f'Translate "{term.source}" as "{term.target}".' for term in self.terms]
        if self.formality:
            told.append(f'Address the reader with the {self.formality} "{PRONOUNS[self.formality]}".')
        return tuple(told)

    def missing(self, attempt: Attempt) -> list[Term]:
        return [term for term in self.terms if not has_term(attempt.text, term.target, self.system.target_language)]

    def _has_wrong_address(self, attempt: Attempt) -> bool:
        source, language = self.segment.text, self.system.source_language
        return self.formality is not None and departs(self.formality, attempt.text, source, language)

    def problems(self, attempt: Attempt) -> dict[Problem, str]:
        problems: dict[Problem, str] = {}
        if missing := self.missing(attempt):
            problems["term"] = "the translation lacks " + ", ".join(f"“{new}” for “{old}”" for old, new in missing)
        if self._has_wrong_address(attempt):
            problems["formality"] = f"the translation's form of address is not {self.formality}"
        return problems

    def faults(self, attempt: Attempt) -> int:
        """The form of address does not count, since it is put right last."""
        return len(attempt.problems) + len(self.missing(attempt))

    def _written_in(self, text: str, terms: list[Term]) -> str:
        for found in reversed(self.glossary.find(text)):
            if found.term in terms and found.term.source != found.term.target:
                # An English plural shows the model that it has to make one.
                is_plural = found.is_inflected and self.system.source_language == "en" and text[found.end - 1] == "s"
                spelling = _spelling(found, text) + "s" * (is_plural and not found.term.target.endswith("s"))
                if not any(map(self.system.lacks, spelling)):
                    text = text[: found.start] + spelling + text[found.end :]
        return text

    def with_terms_in_source(self, best: Attempt) -> Iterator[Attempt]:
        if missing := self.missing(best):
            sent = {segment: self._written_in(text, missing) for segment, text in best.sent.items()}
            if sent != best.sent and all(map(self.system.fits, sent.values())):
                yield Attempt(best.layout, sent, best.names, self.instructions)

    def with_placeholders(self, best: Attempt, segmenter: Segmenter) -> Iterator[Attempt]:
        """For the missing terms, and for all, since a changed sentence may lose one that it had."""
        if not (missing := self.missing(best)):
            return
        text = outline(self.segment.source)
        for terms in dict.fromkeys([tuple(missing), tuple(self.terms)]):
            inlines = list(self.segment.source)
            for found in reversed(self.glossary.find(text)):
                run = inlines[found.start : found.end]
                if found.term in terms:
                    code = Inline(_spelling(found, text), None, Kind.PLACEHOLDER, shared_styles(run))
                    inlines[found.start : found.end] = [code, *(one for one in run if one.kind is Kind.CUE)]
            yield Attempt([segmenter.segment(inlines, self.segment.runs_on)], instructions=self.instructions)

    def readdressed(self, best: Attempt) -> Attempt:
        """With the form of address changed by rule, if it is wrong and the rules are sure."""
        if not self.formality or not self._has_wrong_address(best):
            return best
        language = self.system.source_language
        texts = {
            segment: readdressed(self.formality, translation.text, segment.text, language) or translation.text
            for segment, translation in best.translations.items()
        }
        return best.edited(texts, self.system)


def ways(segmenter: Segmenter) -> list[Callable[[Demands, Attempt], Iterator[Attempt]]]:
    """To get a missing term. Each is tried only for those that the one before left out."""
    return [Demands.with_terms_in_source, partial(Demands.with_placeholders, segmenter=segmenter)]


def steer(
    attempts: Sequence[Attempt], demands: Sequence[Demands], segmenter: Segmenter, translate: Try
) -> list[Attempt]:
    """For each attempt, one that has its terms."""
    for way in ways(segmenter):
        groups = [[best, *way(wanted, best)] for wanted, best in zip(demands, attempts, strict=True)]
        translate([attempt for group in groups for attempt in group[1:]])
        attempts = [min(group, key=wanted.faults) for wanted, group in zip(demands, groups, strict=True)]
    return list(attempts)
