"""The functions that `import docmt` offers, as docs/python.md describes them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from docmt.corpus import reader
from docmt.corpus.documents import Document, as_lists
from docmt.corpus.lines import clean_sentence
from docmt.corpus.spec import CorpusSpec
from docmt.errors import DocmtError
from docmt.evaluation import significance
from docmt.evaluation.metrics.base import Metric, blamed_on
from docmt.evaluation.metrics.standard import load_metrics, measure
from docmt.evaluation.metrics.statistics import STANDARD_METRICS, Statistics
from docmt.evaluation.pairing import BOTH_WAYS, goes_both_ways
from docmt.evaluation.plain_files import Output, plain_translations, read_output
from docmt.evaluation.scored_files import ReferenceOutline, read_scored_file, resegmented
from docmt.evaluation.settings import Scoring
from docmt.reporting.results import Results
from docmt.settings import validate
from docmt.text.languages import normalise_language, without_tag

FilePath = str | os.PathLike[str]
Hypotheses = FilePath | Iterable[Iterable[str]]  # a file, or the sentences of each document
Metrics = Sequence[str | type[Metric]] | None


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Raise a missing or unreadable file as a DocmtError, like all other bad input."""
    try:
        yield
    except OSError as error:
        raise DocmtError(f"{error.filename}: {error.strerror or error}") from None


def _variety(code: str) -> str:
    """A checked language code that keeps its script or region, by which readers choose among columns."""
    normalise_language(str(code))
    return without_tag(str(code))


def read_corpus(
    source: FilePath | list[FilePath],
    target: FilePath | list[FilePath] | None = None,
    *,
    source_language: str | None = None,
    target_language: str | None = None,
    **settings: Any,
) -> list[Document]:
    """The documents of files in any corpus format. `settings` are those of a corpus in a config."""
    spec = validate(CorpusSpec, {"source": source, "target": target, **settings}, "read_corpus")
    languages = [code and _variety(code) for code in (source_language, target_language)]
    with _plain_errors():
        return list(reader.read_corpus(spec, Path(), Path("downloads"), *languages))


def _check_corpus(corpus: Any) -> None:
    if not isinstance(corpus, Sequence) or not corpus or not all(isinstance(one, Document) for one in corpus):
        raise DocmtError("corpus must be a list of Document, as read_corpus(SOURCE, TARGET) gives it.")
    for document in corpus:
        lengths = set(map(len, as_lists([document.source, *document.references], f"document {document.id!r}")))
        if len(lengths) > 1 or not document.references or not document.source:
            raise DocmtError(f"document {document.id!r} must have sentences, and a reference for each.")


def _output(name: str, given: Hypotheses, corpus: Sequence[Document], variety: str) -> Output:
    outline, language = ReferenceOutline.of_documents("the corpus", corpus), normalise_language(variety)
    references = [clean_sentence(sentence) for document in corpus for sentence in document.references[0]]
    if isinstance(given, str | os.PathLike):
        file = read_scored_file(validate(CorpusSpec, {"source": os.fspath(given)}, name), variety, "output")
        return read_output(file, outline, references, language)._replace(name=name)
    documents = [list(map(clean_sentence, document)) for document in as_lists(given, name)]
    if len(documents) != len(corpus):
        raise DocmtError(f"{name} has {len(documents)} documents, but the corpus has {len(corpus)}.")
    if list(map(len, documents)) != outline.lengths:
        return Output(name, resegmented(name, documents, outline, references, language), resegmented=True)
    return Output(name, [sentence for document in documents for sentence in document])


def _measure(
    outputs: Mapping[str, Hypotheses],
    corpus: Sequence[Document],
    language: str,
    metrics: Metrics,
    scoring: Mapping[str, Any] | None,
    device: str,
) -> list[dict[str, Statistics]]:
    _check_corpus(corpus)
    variety, language = _variety(language), normalise_language(str(language))
    settings = validate(Scoring, scoring or {}, "scoring")
    wanted = [*STANDARD_METRICS, *settings.added_names] if metrics is None else metrics
    classes = [one for one in wanted if isinstance(one, type) and issubclass(one, Metric)]
    names = [one for one in wanted if isinstance(one, str)]
    if isinstance(wanted, str) or not wanted or len(classes) + len(names) < len(wanted):
        raise DocmtError("metrics must be a list of names, or of subclasses of docmt.Metric.")
    with _plain_errors():
        given = [_output(name, output, corpus, variety) for name, output in outputs.items()]
        added = load_metrics(names, language, settings, device)
    for kind in classes:
        with blamed_on(kind):
            added[kind.__name__] = kind(kind.Options(), language, device)
    references = [
        [clean_sentence(text) for one in corpus for text in (one.references[n:] or [[""] * len(one.source)])[0]]
        for n in range(max(len(document.references) for document in corpus))
    ]
    lengths, ids = [len(document.source) for document in corpus], [document.id for document in corpus]
    sources = [sentence for document in corpus for sentence in document.source]
    for output in given:
        if goes_both_ways(output.sentences, references[0], sources):
            raise DocmtError(f"{output.name}: {BOTH_WAYS}")
    translations = plain_translations(given, references, sources, lengths, language, tokenized=False)
    translations = [replace(one, document_ids=ids) for one in translations]
    return measure(translations, language, settings, metrics=names, added=added, skip_too_long=len(wanted) > 1)


def _by_metric(rows: dict[str, dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("metric")


def score(
    translations: Hypotheses,
    corpus: Sequence[Document],
    target_language: str,
    *,
    metrics: Metrics = None,
    scoring: Mapping[str, Any] | None = None,
    device: str = "auto",
) -> pd.DataFrame:
    """A row for each metric, with its `value` and `signature`."""
    [scores] = _measure({"translations": translations}, corpus, target_language, metrics, scoring, device)
    return _by_metric({name: {"value": one.value, "signature": one.signature} for name, one in scores.items()})


def compare(
    baseline: Hypotheses,
    system: Hypotheses,
    corpus: Sequence[Document],
    target_language: str,
    *,
    metrics: Metrics = None,
    scoring: Mapping[str, Any] | None = None,
    device: str = "auto",
) -> pd.DataFrame:
    """A row for each metric: both scores, their difference, its 95% interval and the paired bootstrap's p."""
    resamples = validate(Scoring, scoring or {}, "scoring").resamples
    before, after = _measure(
        {"baseline": baseline, "system": system}, corpus, target_language, metrics, scoring, device
    )
    rows = {}
    for name, one in before.items():
        rows[name] = significance.comparison_record(one, after[name], resamples)
    return _by_metric(rows).drop(columns="over_seeds")


def load_scores(results: FilePath) -> pd.DataFrame:
    """An experiment's scores.csv: a row for each task, system, seed, split and metric."""
    if not isinstance(results, str | os.PathLike):
        raise DocmtError(f"results must be the path of a folder, such as results/demo, not {results!r}.")
    with _plain_errors():
        return Results(Path(results)).scores
