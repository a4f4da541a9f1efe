"""Checking the translation of a segment, and other ways to put the segment to a system if it fails."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import regex

from docmt.systems.base import System, Translation
from docmt.translation.checks import check
from docmt.translation.findings import Problem
from docmt.translation.markup.inline import Kind, outline, protect_spans
from docmt.translation.markup.placeholders import SourceSegment
from docmt.translation.numbers import NUMBER, changed_numbers, in_digits
from docmt.translation.segments import Layout, Segmenter, count_words

FEWEST_WORDS = 20  # a shorter sentence is cut only between clauses

_AMOUNT = regex.compile(rf"\p{{Sc}}?({NUMBER.pattern})")


@dataclass
class Attempt:
    """One way to translate some source tokens: their layout, and what the system is sent for each segment."""

    layout: Layout
    sent: dict[SourceSegment, str] = field(default_factory=dict)  # by default, the segment's text
    names: dict[str, str] = field(default_factory=dict)  # a code that is sent as it is -> its placeholder
    instructions: tuple[str, ...] = ()
    translations: dict[SourceSegment, Translation] = field(default_factory=dict)
    problems: dict[Problem, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.sent = {part: part.text for part in self.layout if isinstance(part, SourceSegment)} | self.sent

    @property
    def text(self) -> str:
        """The translation as plain text, with the terms that placeholders stand for."""
        return " ".join(segment.with_terms(translation.text) for segment, translation in self.translations.items())

    def edited(self, texts: Mapping[SourceSegment, str], system: System) -> "Attempt":
        """This attempt with other texts as its translations, checked again."""
        attempt = Attempt(self.layout, self.sent, self.names, self.instructions)
        for segment, old in self.translations.items():
            new = old if texts[segment] == old.text else replace(old, text=texts[segment], ids=None)
            attempt.translations[segment] = new
            attempt.problems |= _problems(segment, new, system)
        return attempt

    def receive(self, translations: Mapping[str, Translation], system: System) -> None:
        """Take the translations of what was sent, and check them."""
        codes = "|".join(map(regex.escape, sorted(self.names, key=len, reverse=True)))
        for segment, text in self.sent.items():
            translation = translations[text]
            if codes:  # one that the system has extended is no longer the same code
                named = regex.sub(rf"(?:{codes})(?![\w/]|\.\w)", lambda found: self.names[found[0]], translation.text)
                translation = replace(translation, text=named)
            self.translations[segment] = translation
            self.problems |= _problems(segment, translation, system)


def _without_placeholders(segment: SourceSegment, text: str) -> str:
    """For the checks, each is a word of ordinary length, and its digits are no number."""
    return segment.placeholder.sub("X" * 8, text)


def _problems(segment: SourceSegment, translation: Translation, system: System) -> dict[Problem, str]:
    if not segment.text:
        is_kept = any(inline.kind is Kind.PLACEHOLDER and inline.raw is not None for inline in segment.source)
        return {"untranslated": "left untranslated, since the model's vocabulary lacks its letters"} if is_kept else {}
    source, target = (_without_placeholders(segment, text) for text in (segment.text, translation.text))
    problems = check(source, replace(translation, text=target), system.source_language, system.target_language)
    if "empty" not in problems and (lost := segment.lost_codes(translation.text)):
        problems["placeholder"] = f"the translation lost {', '.join(lost)}, which is put back by its position"
    return problems


def alternatives(failed: Attempt, segmenter: Segmenter) -> Iterator[Attempt]:
    """Other attempts at the one segment of `failed`, the most faithful first."""
    [(segment, translation)], system = failed.translations.items(), segmenter.system
    if not segment.text or translation.doubt:  # a system that doubts its reply has asked again already
        return
    if "truncated" in failed.problems or system.context_sentences:  # with more room, and without the context
        yield Attempt([segment])
    if "number" in failed.problems:
        texts = (_without_placeholders(segment, text) for text in (segment.text, translation.text))
        source, target = texts
        changed = changed_numbers(source, target, system.source_language, system.target_language)
        amounts = [match.span() for match in _AMOUNT.finditer(outline(segment.source)) if match[1] in changed]
        if amounts:
            yield Attempt(
                [segmenter.segment(protect_spans(segment.source, amounts, Kind.PLACEHOLDER), segment.runs_on)]
            )
        else:
            yield Attempt([segment], {segment: in_digits(segment.text, system.source_language)})
    if "placeholder" in failed.problems:
        # A model that never saw placeholders may still copy the codes themselves.
        names = {text: name for name, text in segment.spellings().items() if not any(map(system.lacks, text))}
        texts_of = {name: text for text, name in names.items()}
        spelt = segment.placeholder.sub(lambda found: texts_of.get(found[0], found[0]), segment.text)
        if names and system.fits(spelt):
            yield Attempt([segment], {segment: spelt}, names)
    if halves := segmenter.halves(segment.source, segment.runs_on, count_words(segment.text) >= FEWEST_WORDS):
        yield Attempt(halves)
