"""The five standard metrics of a translation and any added ones, each as per-segment statistics with a signature."""

import logging
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from docmt import __version__
from docmt.corpus.documents import Document
from docmt.errors import DocmtError
from docmt.evaluation.metrics.base import Metric, blamed_on, statistics_of
from docmt.evaluation.metrics.meteor import Meteor
from docmt.evaluation.metrics.statistics import RESEGMENTED, STANDARD_METRICS, SegmentTooLongError, Statistics
from docmt.evaluation.settings import Scoring
from docmt.evaluation.words import CHINESE_LANGUAGES, UNSPACED_LANGUAGES

log = logging.getLogger(__name__)

BLEU_TOKENIZERS = dict.fromkeys(UNSPACED_LANGUAGES, "char") | dict.fromkeys(CHINESE_LANGUAGES, "zh")


class Segment(NamedTuple):
    hypothesis: str
    references: list[str]  # one for each translator; "" where that one left the sentence out


@dataclass(frozen=True)
class SystemOutput:
    """A system's output for one test set, beside the references."""

    text: list[Segment]  # raw
    words: list[Segment]  # tokenised
    document_lengths: list[int] | None  # None where the breaks are unknown
    text_note: str = ""  # for the signatures: how `text` and `words` were made
    words_note: str = ""
    name: str = "the translation"  # for messages
    sources: list[str] | None = None
    document_ids: list[str] | None = None
    resegmented: bool = False


def pool(parts: list[SystemOutput]) -> SystemOutput:
    """Several test sets as one."""
    return SystemOutput(
        [segment for part in parts for segment in part.text],
        [segment for part in parts for segment in part.words],
        [length for part in parts for length in part.document_lengths or [len(part.text)]],
        max(part.text_note for part in parts),
        max(part.words_note for part in parts),
        "the test sets together",
        sources=[source for part in parts for source in part.sources or []] or None,
        resegmented=any(part.resegmented for part in parts),
    )


def _present(references: list[str]) -> list[str]:
    return [reference for reference in references if reference] or [""]


def _join_documents(segments: list[Segment], lengths: list[int]) -> list[Segment]:
    """A segment for each document. A reference with gaps is used only if none is complete."""
    documents, start = [], 0
    for length in filter(None, lengths):
        hypotheses, references = zip(*segments[start : start + length], strict=True)
        translators = list(zip(*references, strict=True))
        complete = [sentences for sentences in translators if all(sentences)] or translators
        documents.append(Segment(" ".join(hypotheses), [" ".join(sentences) for sentences in complete]))
        start += length
    return documents


def _sacrebleu(name: str, metric: BLEU | CHRF, language: str, segments: list[Segment]) -> Statistics:
    references = [_present(segment.references) for segment in segments]
    streams = [
        [texts[number] if number < len(texts) else None for texts in references]
        for number in range(max(map(len, references)))
    ]
    # sacreBLEU's own significance tests use this method; nothing public gives chrF's statistics.
    rows = metric._extract_corpus_statistics([segment.hypothesis for segment in segments], streams)  # type: ignore[arg-type]
    return Statistics(name, language, np.array(rows, dtype=float), str(metric.get_signature()))


def _meteor(meteor: Meteor, output: SystemOutput) -> Statistics:
    references = [_present(segment.references) for segment in output.words]
    statistics = meteor.measure([segment.hypothesis for segment in output.words], references)
    counts = set(map(len, references))
    count = counts.pop() if len(counts) == 1 else "var"
    return replace(statistics, signature=f"nrefs:{count}|{statistics.signature}|docmt:{__version__}")


def _standard_bleu(tokenize: str | None, lowercase: bool) -> BLEU:
    try:
        return BLEU(lowercase, force=True, tokenize=tokenize)
    except (ImportError, RuntimeError, OSError) as error:  # some need a package, or download a model
        cause = " ".join(str(error).split())
        raise DocmtError(f"sacreBLEU cannot load its tokeniser {tokenize}: {cause}") from None


def load_metrics(names: Iterable[str], language: str, settings: Scoring, device: str = "cpu") -> dict[str, Metric]:
    """An instance of each named metric that is not one of the standard five."""
    loaded = {}
    for name in (name for name in names if name not in STANDARD_METRICS):
        kind, options = settings.added(name)
        with blamed_on(kind):
            loaded[name] = kind(options, language, device)
    return loaded


def _added(name: str, metric: Metric, output: SystemOutput) -> Statistics:
    text, sources = output.text, output.sources
    if metric.reads_source and sources is None:
        raise DocmtError(f"The metric {name} reads the source. Give it too: --src FILE, or in Python as documents.")
    lengths = output.document_lengths or [len(text)]
    ids = output.document_ids or [str(number) for number in range(1, len(lengths) + 1)]
    documents, outputs = [], []
    for document, (start, end) in zip(ids, pairwise(accumulate(lengths, initial=0)), strict=True):
        if segments := text[start:end]:
            references = map(list, zip(*(segment.references for segment in segments), strict=True))
            documents.append(Document(document, sources[start:end] if sources else [""] * len(segments), [*references]))
            outputs.append([segment.hypothesis for segment in segments])
    return statistics_of(metric, name, documents, outputs)


def measure(
    outputs: list[SystemOutput],
    language: str,
    settings: Scoring,
    *,
    lowercase_words: bool = False,
    lowercase_text: bool = False,
    metrics: Collection[str] = STANDARD_METRICS,
    added: Mapping[str, Metric] | None = None,
    skip_too_long: bool = False,
) -> list[dict[str, Statistics]]:
    """The statistics of each output, by metric. Outputs come together so that Meteor's tables are read once.

    A segment beyond a metric's limit is an error or, with `skip_too_long`, leaves that metric unscored.
    """
    segments = (segment for output in outputs for segment in output.words)
    sentences = [text for one in segments for text in (one.hypothesis, *one.references)]
    meteor = Meteor(language, settings, sentences) if "meteor" in metrics else None
    paper = BLEU(lowercase_words, force=True, tokenize="none", smooth_method="none")
    standard = _standard_bleu(settings.bleu_tokenizer or BLEU_TOKENIZERS.get(language), lowercase_text)
    added = added or {}

    def statistics(name: str, output: SystemOutput) -> Statistics:
        note = output.text_note
        if name in added:
            found = _added(name, added[name], output)
        elif name == "meteor" and meteor:
            found, note = _meteor(meteor, output), output.words_note
        elif name == "bleu":
            found, note = _sacrebleu(name, paper, language, output.words), output.words_note
        elif name == "dbleu":
            documents = _join_documents(output.text, output.document_lengths or [])
            found, note = _sacrebleu(name, standard, language, documents), f"unit:document|{note}"
        else:
            scorer = CHRF(lowercase=lowercase_text) if name == "chrf" else standard
            found = _sacrebleu(name, scorer, language, output.text)
        return replace(found, signature=f"{found.signature}|{note}".rstrip("|") + RESEGMENTED * output.resegmented)

    results: list[dict[str, Statistics]] = [{} for _ in outputs]
    for output, scores in zip(outputs, results, strict=True):
        for name in (*(name for name in STANDARD_METRICS if name in metrics), *added):
            if name == "dbleu" and not output.document_lengths:
                continue
            try:
                scores[name] = statistics(name, output)
            except SegmentTooLongError as error:
                if not skip_too_long:
                    raise DocmtError(f"{output.name}: {error}. Put a sentence on each line.") from None
                log.warning("%s: %s, so it has no %s score.", output.name, error, name)
                scores[name] = Statistics.unscored(name, language, str(error))
    return results
