"""The five standard metrics of a translation and any added ones, each as per-segment statistics with a signature."""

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
from docmt.evaluation.metrics.statistics import STANDARD_METRICS, Statistics
from docmt.evaluation.settings import Scoring

METRICS = STANDARD_METRICS
# Scored by character, since we have nothing that finds their words. sacreBLEU's choice for Japanese needs MeCab.
UNSPACED_LANGUAGES = ("ja", "th", "lo", "km", "my", "bo", "dz", "shn", "ii", "yue", "wuu", "lzh")
STANDARD_TOKENIZERS = dict.fromkeys(UNSPACED_LANGUAGES, "char") | dict.fromkeys(("zh", "yue", "wuu", "lzh"), "zh")


class Segment(NamedTuple):
    hypothesis: str
    references: list[str]  # one for each translator; "" where that one left the sentence out


@dataclass(frozen=True)
class SystemOutput:
    """A system's output for one test set, beside the references."""

    text: list[Segment]  # as people read it
    words: list[Segment]  # tokenised
    document_lengths: list[int] | None  # None where the breaks are unknown
    text_note: str = ""  # for the signatures: how `text` and `words` were made
    words_note: str = ""
    name: str = "the translation"  # for messages
    sources: list[str] | None = None
    document_ids: list[str] | None = None


def words_note(language: str) -> str:
    return "words:jieba" if language == "zh" else "words:moses"


def pool(parts: list[SystemOutput]) -> SystemOutput:
    """Several test sets as one."""
    return SystemOutput(
        [segment for part in parts for segment in part.text],
        [segment for part in parts for segment in part.words],
        [length for part in parts for length in part.document_lengths or [len(part.text)]],
        max(part.text_note for part in parts),
        max(part.words_note for part in parts),
        sources=[source for part in parts for source in part.sources or []] or None,
    )


def _present(references: list[str]) -> list[str]:
    return [reference for reference in references if reference] or [""]


def _join_documents(segments: list[Segment], lengths: list[int]) -> list[Segment]:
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


def _meteor(meteor: Meteor, translation: SystemOutput) -> Statistics:
    references = [_present(segment.references) for segment in translation.words]
    statistics = meteor.measure([segment.hypothesis for segment in translation.words], references, translation.name)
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
    """Those of the names that are not standard."""
    loaded = {}
    for name in (name for name in names if name not in METRICS):
        kind, options = settings.added(name)
        with blamed_on(kind):
            loaded[name] = kind(options, language, device)
    return loaded


def _added(name: str, metric: Metric, translation: SystemOutput) -> Statistics:
    text, sources = translation.text, translation.sources
    if metric.reads_source and sources is None:
        raise DocmtError(f"The metric {name} reads the source. Give it too: --src FILE, or in Python as documents.")
    lengths = translation.document_lengths or [len(text)]
    ids = translation.document_ids or [str(number) for number in range(1, len(lengths) + 1)]
    documents, outputs = [], []
    for document, (start, end) in zip(ids, pairwise(accumulate(lengths, initial=0)), strict=True):
        if segments := text[start:end]:
            references = map(list, zip(*(segment.references for segment in segments), strict=True))
            documents.append(Document(document, sources[start:end] if sources else [""] * len(segments), [*references]))
            outputs.append([segment.hypothesis for segment in segments])
    return statistics_of(metric, name, documents, outputs)


def measure(
    translations: list[SystemOutput],
    language: str,
    settings: Scoring,
    *,
    lowercase_words: bool = False,
    lowercase_text: bool = False,
    metrics: Collection[str] = METRICS,
    added: Mapping[str, Metric] | None = None,
) -> list[dict[str, Statistics]]:
    """The metrics of each translation. They come together so that Meteor's tables are read once."""
    segments = (segment for translation in translations for segment in translation.words)
    sentences = [text for one in segments for text in (one.hypothesis, *one.references)]
    meteor = Meteor(language, settings, sentences) if "meteor" in metrics else None
    paper = BLEU(lowercase_words, force=True, tokenize="none", smooth_method="none")
    standard = _standard_bleu(settings.bleu_tokenizer or STANDARD_TOKENIZERS.get(language), lowercase_text)
    results = []
    for translation in translations:
        text, words = translation.text, translation.words
        last = [(_meteor(meteor, translation), translation.words_note)] if meteor else []  # it may refuse a line
        last += [(_added(name, one, translation), translation.text_note) for name, one in (added or {}).items()]
        jobs: list[tuple[str, BLEU | CHRF, list[Segment], str]] = [
            ("bleu", paper, words, translation.words_note),
            ("sacrebleu", standard, text, translation.text_note),
            ("chrf", CHRF(lowercase=lowercase_text), text, translation.text_note),
        ]
        if translation.document_lengths:
            documents = _join_documents(text, translation.document_lengths)
            jobs.append(("dbleu", standard, documents, f"unit:document|{translation.text_note}"))
        scores = [(_sacrebleu(name, one, language, rows), note) for name, one, rows, note in jobs if name in metrics]
        results.append(
            {one.metric: replace(one, signature=f"{one.signature}|{note}".rstrip("|")) for one, note in scores + last}
        )
    return results
