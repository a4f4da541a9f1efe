"""The base class of every metric beyond the standard five. A built-in one has a line in `ADDED_METRICS`."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from docmt.corpus.documents import Document
from docmt.errors import DocmtError, suggest
from docmt.evaluation.metrics.statistics import STANDARD_METRICS, Statistics
from docmt.files import file_digest
from docmt.plugins import import_class, source_file
from docmt.settings import Settings

ADDED_METRICS = {
    "ter": "docmt.evaluation.metrics.ter.Ter",
    "comet": "docmt.evaluation.metrics.comet.Comet",
    "doc-comet": "docmt.evaluation.metrics.comet.DocComet",
    "term-accuracy": "docmt.evaluation.metrics.terminology.TermAccuracy",
    "consistency": "docmt.evaluation.metrics.terminology.Consistency",
}

Value = float | tuple[float, float]


class Metric:
    """A subclass defines `score`, which gives each sentence a number or a (numerator, denominator) pair.

    The corpus score is the mean of the numbers, or the sum of the numerators divided by that of the denominators.
    """

    class Options(Settings):
        pass

    heading: ClassVar[str] = ""  # of its column; default: its name
    higher_is_better: ClassVar[bool] = True
    per_document: ClassVar[bool] = False  # `score` gives one value for a document, not a list
    reads_source: ClassVar[bool] = True
    uses_device: ClassVar[bool] = False  # its jobs get a GPU wherever decoding does

    def __init__(self, options: Any, language: str, device: str = "cpu") -> None:
        self.options, self.language, self.device = options, language, device

    @classmethod
    def files(cls, options: Any) -> list[Path]:
        """Data files that the scores depend on. A change to one makes the workflow score again."""
        return []

    @staticmethod
    def fetch(options: Any) -> None:
        """Download what the metric needs. The workflow calls this as it starts, where there is a network."""

    def score(self, document: Document, translation: list[str]) -> Sequence[Value] | Value:
        """A value for each sentence."""
        raise NotImplementedError("define score(self, document, translation)")

    def score_all(self, documents: list[Document], translations: list[list[str]]) -> Sequence[Any]:
        """`score` for each document. Override it to batch over the test set."""
        return [self.score(*pair) for pair in zip(documents, translations, strict=True)]

    def signature(self) -> str:
        kind = type(self)
        fields = {"class": kind.__name__, **self.options.model_dump(mode="json")}
        if files := deciding_files(kind, self.options):
            fields["code"] = "+".join(file_digest(file)[:8] for file in files)
        return "|".join(f"{key}:{value}" for key, value in fields.items())


def metric_class(name: str) -> type[Metric]:
    """The class with this name in `ADDED_METRICS`, or at this dotted path."""
    if name not in ADDED_METRICS and "." not in name:
        hint = suggest(name, [*STANDARD_METRICS, *ADDED_METRICS])
        raise DocmtError(f"unknown metric {name!r}. {hint} Or name a class: module.Class.")
    return import_class(ADDED_METRICS.get(name, name), Metric, "metric")


def deciding_files(kind: type[Metric], options: Any) -> list[Path]:
    """The user's code and data behind a metric. Ours is left out, or every upgrade would score everything again."""
    own = [base for base in kind.__mro__ if issubclass(base, Metric) and not base.__module__.startswith("docmt.")]
    files = [*filter(None, map(source_file, own)), *map(Path, kind.files(options))]
    if missing := [file for file in files if not file.is_file()]:
        raise DocmtError(f"{missing[0]}: not found, and {kind.__name__} needs it.")
    return list(dict.fromkeys(files))


@contextmanager
def blamed_on(kind: type[Metric]) -> Iterator[None]:
    """Turn an exception in a metric's code into a message that names its file and line."""
    try:
        yield
    except DocmtError:
        raise
    except Exception as error:
        file = source_file(kind)
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) == file]
        place = f"{file}, line {lines[-1]}: " if lines else ""
        raise DocmtError(f"{place}the metric {kind.__name__} failed: {type(error).__name__}: {error}") from error


def _rows(metric: Metric, document: Document, values: Any) -> np.ndarray:
    """(segments, 2): what each adds to the score's numerator and denominator."""
    count = 1 if metric.per_document else len(document.source)
    try:
        rows = np.array([values] if metric.per_document else list(values), dtype=float)
    except (TypeError, ValueError):
        rows = np.empty(0)
    if rows.shape not in ((count,), (count, 2)) or not np.isfinite(rows).all():
        wanted = "the whole of it" if metric.per_document else f"each of its {count} sentences"
        raise DocmtError(
            f"The metric {type(metric).__name__} gave {values!r:.80} for document {document.id!r}. "
            f"It must give a finite number, or a pair of them, for {wanted}."
        )
    return rows if rows.ndim == 2 else np.column_stack([rows, np.ones(count)])


def statistics_of(metric: Metric, name: str, documents: list[Document], translations: list[list[str]]) -> Statistics:
    with blamed_on(type(metric)):
        scored = zip(documents, metric.score_all(documents, translations), strict=True)
        rows = np.concatenate([_rows(metric, document, values) for document, values in scored])
        signature = f"nrefs:{len(documents[0].references)}|{metric.signature()}"
    signature += "|unit:document" if metric.per_document else ""
    return Statistics(name, metric.language, rows, signature, metric.higher_is_better)
