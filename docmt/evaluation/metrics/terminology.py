"""How well a translation keeps to a glossary, and to its own earlier choice of words. Neither reads the reference."""

from pathlib import Path
from typing import Any

from pydantic import field_validator

from docmt.corpus.documents import Document
from docmt.errors import DocmtError
from docmt.evaluation.metrics.base import Metric, Value
from docmt.text.languages import normalise_language
from docmt.translation.terminology.reading import read_glossary
from docmt.translation.terminology.recurring import Alignment, recurring_terms
from docmt.translation.terminology.words import has_term


class _WithSourceLanguage(Metric.Options):
    source_language: str

    @field_validator("source_language")
    @classmethod
    def _normalised(cls, code: str) -> str:
        try:
            return normalise_language(code)
        except DocmtError as error:
            raise ValueError(str(error)) from None


class TermAccuracy(Metric):
    """Of the glossary's terms in each sentence, the percentage whose translation the output has, in any inflection."""

    class Options(_WithSourceLanguage):
        glossary: Path

    heading = "Terms"

    def __init__(self, options: Any, language: str, device: str = "cpu") -> None:
        super().__init__(options, language, device)
        self._glossary = read_glossary(options.glossary, options.source_language, language)

    @classmethod
    def files(cls, options: Any) -> list[Path]:
        return [options.glossary]

    def score(self, document: Document, translation: list[str]) -> list[Value]:
        values: list[Value] = []
        for source, output in zip(document.source, translation, strict=True):
            terms = {found.term for found in self._glossary.find(source)}
            values.append((100 * sum(has_term(output, term.target, self.language) for term in terms), len(terms)))
        return values


class Consistency(Metric):
    """Of the nouns that recur in each document, the percentage that one word translates throughout."""

    class Options(_WithSourceLanguage):
        pass

    heading = "Consistency"
    per_document = True

    def score(self, document: Document, translation: list[str]) -> Value:
        terms = recurring_terms(document.source, self.options.source_language)
        alignment = Alignment(document.source, translation, self.options.source_language, self.language)
        return 100 * sum(map(alignment.is_consistent, terms)), len(terms)
