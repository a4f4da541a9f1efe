"""Scoring one system: the translations of `docmt decode` against each split's references."""

import json
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from docmt.corpus.documents import Document
from docmt.corpus.jsonl import read_documents
from docmt.corpus.lines import read_lines
from docmt.errors import DocmtError
from docmt.evaluation.metrics.standard import (
    METRICS,
    UNSPACED_LANGUAGES,
    Segment,
    SystemOutput,
    load_metrics,
    measure,
    pool,
    words_note,
)
from docmt.evaluation.metrics.statistics import Statistics
from docmt.evaluation.plain_files import word_splitter
from docmt.evaluation.settings import Scoring
from docmt.files import read_record
from docmt.text.base import Tokenizer
from docmt.text.moses_bpe import MosesBpeTokenizer, load_text_model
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


def _words(model: Tokenizer) -> tuple[Callable[[str], str], str]:
    """What splits raw text for `bleu` and `meteor`, and its name. A Moses text model also cases the words."""
    if not isinstance(model, MosesBpeTokenizer) or model.language in UNSPACED_LANGUAGES:
        return word_splitter(model.language, tokenized=False)
    return lambda raw: " ".join(model.words(raw)), f"{words_note(model.language)}|casing:{model.casing.mode}"


def ignores_case(model: Tokenizer) -> bool:
    return isinstance(model, MosesBpeTokenizer) and model.lowercase


def _read_translation(path: Path, reference_path: Path, model: Tokenizer, pretokenized: bool) -> SystemOutput:
    documents = list(read_documents(reference_path))
    if not any(document.source for document in documents):
        raise DocmtError(f"{reference_path}: holds no sentences.")
    for document in documents:
        if {len(reference) for reference in document.references} != {len(document.source)}:
            raise DocmtError(f"{reference_path}: document {document.id!r} lacks a reference for each sentence.")
    return replace(beside_references(_read_outputs(path, documents), documents, model, pretokenized), name=str(path))


def beside_references(
    outputs: list[dict[str, Any]], documents: list[Document], model: Tokenizer, pretokenized: bool
) -> SystemOutput:
    """`outputs` are documents as `docmt decode` or `docmt import-translations` writes them."""
    (split, note), moses = _words(model), WordTokenizer(model.language)
    own_words = isinstance(model, MosesBpeTokenizer) and model.language not in UNSPACED_LANGUAGES
    text, words = [], []
    for document, output in zip(documents, outputs, strict=True):
        own = output["tokenized"]
        if "given_tokens" in output and isinstance(model, MosesBpeTokenizer):  # they still have to be cased
            own = [" ".join(model.words(one, True)) for one in output["given_tokens"]]
        for raw, tokenized, *references in zip(output["translation"], own, *document.references, strict=True):
            given = references
            if pretokenized:  # there is no raw reference, and the output is detokenised
                references = [moses.detokenize(moses.tokenize(one, True)) for one in given]
            split_references = list(map(split, references))
            if pretokenized and own_words and isinstance(model, MosesBpeTokenizer):
                split_references = [" ".join(model.words(one, True)) for one in given]
            # A system with a tokeniser of its own is split as the references are.
            words.append(Segment(tokenized if own_words and tokenized is not None else split(raw), split_references))
            text.append(Segment(raw, references))
    return SystemOutput(
        text,
        words,
        [len(document.source) for document in documents],
        "reference:detokenized" if pretokenized else "",
        note,
        sources=[source for document in documents for source in document.source],
        document_ids=[document.id for document in documents],
    )


def evaluate_run(
    translations: Path,
    references: dict[str, Path],
    text_model: Path,
    pretokenized: list[str],
    settings: Scoring,
    metrics: Collection[str] = METRICS,
    device: str = "cpu",
) -> dict[str, dict[str, Statistics]]:
    """Each split's metrics, with several test sets also pooled as `test`; nothing if the model diverged."""
    record = translations / "decoding.json"
    if record.exists() and read_record(record, "decoding").get("status") == "diverged":
        return {}
    tests = [split for split in references if split != "dev"]
    if len(tests) > 1 and "test" in tests:
        raise DocmtError("`test` names the pool of several test sets, so none of them can have that name.")
    model = load_text_model(text_model, "target")
    splits = {
        split: _read_translation(translations / f"{split}.jsonl", path, model, split in pretokenized)
        for split, path in references.items()
    }
    added = load_metrics(metrics, model.language, settings, device)
    if len(tests) > 1:
        splits["test"] = pool([splits[split] for split in tests])
    parts, lowercase = list(splits.values()), ignores_case(model)
    scores = measure(parts, model.language, settings, lowercase_words=lowercase, metrics=metrics, added=added)
    return dict(zip(splits, scores, strict=True))
