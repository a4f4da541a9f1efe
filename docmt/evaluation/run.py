"""Scoring one system: the translations of `docmt decode` against each split's references."""

import json
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from docmt.corpus.documents import Document
from docmt.corpus.jsonl import read_documents
from docmt.corpus.lines import read_lines
from docmt.errors import DocmtError
from docmt.evaluation.metrics.standard import Segment, SystemOutput, load_metrics, measure, pool
from docmt.evaluation.metrics.statistics import STANDARD_METRICS, Statistics
from docmt.evaluation.settings import Scoring
from docmt.evaluation.words import UNSPACED_LANGUAGES, word_splitter
from docmt.files import read_record
from docmt.text.base import Tokenizer
from docmt.text.moses_bpe import MosesBpeTokenizer
from docmt.text.words import WordTokenizer


def _read_outputs(path: Path, documents: list[Document]) -> list[dict[str, Any]]:
    lines = [(number, line) for number, line in enumerate(read_lines(path), 1) if line]
    if len(lines) != len(documents):
        raise DocmtError(f"{path}: has {len(lines)} documents, but the references have {len(documents)}.")
    outputs = []
    for (number, line), document in zip(lines, documents, strict=True):
        try:
            output = json.loads(line)
            found = (output["id"], len(output["translation"]), len(output["tokenized"]))
        except (ValueError, KeyError, TypeError) as error:
            raise DocmtError(f"{path}, line {number}: not a document as `docmt decode` writes it ({error}).") from None
        if found != (document.id, len(document.source), len(document.source)):
            raise DocmtError(
                f"{path}, line {number}: is not the translation of document {document.id!r}, "
                f"which has {len(document.source)} sentences."
            )
        outputs.append(output)
    return outputs


def _language(model: Tokenizer | str) -> str:
    return model if isinstance(model, str) else model.language


def ignores_case(model: Tokenizer | str) -> bool:
    return isinstance(model, MosesBpeTokenizer) and model.lowercase


def _read_translation(path: Path, reference_path: Path, model: Tokenizer | str, pretokenized: bool) -> SystemOutput:
    documents = list(read_documents(reference_path))
    if not any(document.source for document in documents):
        raise DocmtError(f"{reference_path}: holds no sentences.")
    for document in documents:
        if {len(reference) for reference in document.references} != {len(document.source)}:
            raise DocmtError(f"{reference_path}: document {document.id!r} lacks a reference for each sentence.")
    return replace(beside_references(_read_outputs(path, documents), documents, model, pretokenized), name=str(path))


def beside_references(
    outputs: list[dict[str, Any]], documents: list[Document], model: Tokenizer | str, pretokenized: bool
) -> SystemOutput:
    """Pair `outputs`, as `docmt decode` or `docmt import-translations` writes them, with the documents' references."""
    split, note = word_splitter(_language(model), tokenized=False)
    moses = WordTokenizer(_language(model))
    # The papers score the words that the model was trained on, which are also truecased.
    cased = model if isinstance(model, MosesBpeTokenizer) and model.language not in UNSPACED_LANGUAGES else None

    def as_words(sentence: str, tokenized: bool = False) -> str:
        if cased:
            return " ".join(cased.words(sentence, tokenized))
        return split(as_text(sentence, tokenized))

    def as_text(sentence: str, tokenized: bool) -> str:
        return moses.detokenize(moses.tokenize(sentence, True)) if tokenized else sentence

    text, words = [], []
    for document, output in zip(documents, outputs, strict=True):
        written = output["tokenized"]  # the model's own words; None where it has a tokenizer of its own
        if cased and "given_tokens" in output:
            written = [as_words(sentence, True) for sentence in output["given_tokens"]]
        for raw, own, *references in zip(output["translation"], written, *document.references, strict=True):
            hypothesis = own if cased and own is not None else as_words(raw)
            words.append(Segment(hypothesis, [as_words(one, pretokenized) for one in references]))
            text.append(Segment(raw, [as_text(one, pretokenized) for one in references]))
    return SystemOutput(
        text,
        words,
        [len(document.source) for document in documents],
        "reference:detokenized" if pretokenized else "",
        f"{note}|casing:{cased.casing.mode}" if cased else note,
        sources=[source for document in documents for source in document.source],
        document_ids=[document.id for document in documents],
        resegmented=any(output.get("resegmented") for output in outputs),
    )


def evaluate_run(
    translations: Path,
    references: dict[str, Path],
    model: Tokenizer | str,
    pretokenized: list[str],
    settings: Scoring,
    metrics: Collection[str] = STANDARD_METRICS,
    device: str = "cpu",
) -> dict[str, dict[str, Statistics]]:
    """Each split's metrics, with several test sets also pooled as `test`; nothing if the model diverged.

    `model` is the target's tokenizer or, for a task that has no training data to learn one from, its language.
    """
    record = translations / "decoding.json"
    if record.exists() and read_record(record, "decoding").get("status") == "diverged":
        return {}
    tests = [split for split in references if split != "dev"]
    if len(tests) > 1 and "test" in tests:
        raise DocmtError("`test` names the pool of several test sets, so none of them can have that name.")
    language = _language(model)
    splits = {
        split: _read_translation(translations / f"{split}.jsonl", path, model, split in pretokenized)
        for split, path in references.items()
    }
    added = load_metrics(metrics, language, settings, device)
    if len(tests) > 1:
        splits["test"] = pool([splits[split] for split in tests])
    parts, lowercase = list(splits.values()), ignores_case(model)
    scores = measure(
        parts, language, settings, lowercase_words=lowercase, metrics=metrics, added=added, skip_too_long=True
    )
    return dict(zip(splits, scores, strict=True))
