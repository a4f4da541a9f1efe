"""The five metrics of a translation, each as per-segment statistics with a signature."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from docmt import __version__
from docmt.evaluation.meteor import Meteor
from docmt.evaluation.settings import Scoring
from docmt.evaluation.statistics import Statistics

# sacreBLEU's own choice for Japanese needs MeCab.
STANDARD_TOKENIZERS = {"zh": "zh", "ja": "char"}


class Segment(NamedTuple):
    hypothesis: str
    references: list[str]  # one for each translator; "" where that one left the sentence out


@dataclass(frozen=True)
class Translation:
    """A system's output for one test set, beside the references."""

    text: list[Segment]  # as people read it
    words: list[Segment]  # tokenised
    document_lengths: list[int] | None  # None where the breaks are unknown
    text_note: str = ""  # for the signatures: how `text` and `words` were made
    words_note: str = ""


def words_note(language: str) -> str:
    return "words:jieba" if language == "zh" else "words:moses"


def pool(parts: list[Translation]) -> Translation:
    """Several test sets as one."""
    return Translation(
        [segment for part in parts for segment in part.text],
        [segment for part in parts for segment in part.words],
        [length for part in parts for length in part.document_lengths or [len(part.text)]],
        max(part.text_note for part in parts),
        max(part.words_note for part in parts),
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


def _meteor(meteor: Meteor, segments: list[Segment]) -> Statistics:
    references = [_present(segment.references) for segment in segments]
    statistics = meteor.measure([segment.hypothesis for segment in segments], references)
    counts = set(map(len, references))
    count = counts.pop() if len(counts) == 1 else "var"
    return replace(statistics, signature=f"nrefs:{count}|{statistics.signature}|docmt:{__version__}")


def measure(
    translations: list[Translation],
    language: str,
    settings: Scoring,
    *,
    lowercase_words: bool = False,
    lowercase_text: bool = False,
) -> list[dict[str, Statistics]]:
    """Every metric of each translation. They come together so that Meteor's tables are read once."""
    segments = (segment for translation in translations for segment in translation.words)
    meteor = Meteor(language, settings, [text for one in segments for text in (one.hypothesis, *one.references)])
    paper = BLEU(lowercase_words, force=True, tokenize="none", smooth_method="none")
    standard = BLEU(lowercase_text, force=True, tokenize=STANDARD_TOKENIZERS.get(language))
    results = []
    for translation in translations:
        text, words = translation.text, translation.words
        scores = [
            (_sacrebleu("bleu", paper, language, words), translation.words_note),
            (_sacrebleu("sacrebleu", standard, language, text), translation.text_note),
            (_sacrebleu("chrf", CHRF(lowercase=lowercase_text), language, text), translation.text_note),
        ]
        if translation.document_lengths:
            documents = _join_documents(text, translation.document_lengths)
            note = f"unit:document|{translation.text_note}"
            scores.append((_sacrebleu("dbleu", standard, language, documents), note))
        scores.append((_meteor(meteor, words), translation.words_note))
        results.append(
            {one.metric: replace(one, signature=f"{one.signature}|{note}".rstrip("|")) for one, note in scores}
        )
    return results
