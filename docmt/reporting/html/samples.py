"""The first test documents with two systems' translations, for viewers that run no scripts."""

import difflib
import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from docmt.corpus.documents import Document
from docmt.corpus.jsonl import read_documents
from docmt.errors import DocmtError
from docmt.reporting.results import Results

SENTENCES_PER_DOCUMENT = 30
CHARACTERS_PER_SENTENCE = 1000
# Words, but single characters in scripts that put no space between words.
TOKEN = re.compile(r"[^\W\u3040-\u30ff\u3400-\u9fff]+|\s+|.", re.DOTALL)

Marked = list[tuple[str, bool]]  # stretches of a sentence, and whether each differs


class _Translated(BaseModel):
    translation: list[str]


@dataclass(frozen=True)
class Sentence:
    source: str
    reference: str
    translations: list[Marked]


@dataclass(frozen=True)
class Excerpt:
    id: str
    split: str
    length: int
    sentences: list[Sentence]


@dataclass(frozen=True)
class Sample:
    task: str
    runs: list[tuple[str, str]]  # (system, seed)
    excerpts: list[Excerpt]


def mark_differences(first: str, second: str) -> list[Marked]:
    sides = TOKEN.findall(first), TOKEN.findall(second)
    marked: list[Marked] = [[], []]
    # Spaces count as junk, or two different phrases would be chopped up at the spaces they share.
    matcher = difflib.SequenceMatcher(str.isspace, *sides, autojunk=False)
    for operation, *bounds in matcher.get_opcodes():
        for stretches, tokens, start, end in zip(marked, sides, bounds[::2], bounds[1::2], strict=True):
            if end > start:
                stretches.append(("".join(tokens[start:end]), operation != "equal"))
    return marked


def _cut(sentence: str) -> str:
    return sentence if len(sentence) <= CHARACTERS_PER_SENTENCE else sentence[:CHARACTERS_PER_SENTENCE] + "…"


def chosen_pair(results: Results, task: str) -> list[str]:
    """The configured pair; otherwise the baseline, and the best other system on dev."""
    systems = list(results.first_seeds(task))
    pair = list(results.settings.side_by_side or ())
    if pair and all(system in systems for system in pair):
        return pair
    dev = {system: results.measure(task, system, "dev", "bleu") for system in systems}
    pair = sorted(systems, key=lambda system: results.baseline(task, system) != system)[:1]
    others = [system for system in systems if system not in pair]
    return pair + sorted(others, key=lambda system: -dev[system].mean if dev[system].seeds else math.inf)[:1]


def named_test_sets(results: Results, task: str) -> list[str]:
    """The task's test sets. Where there are several, this leaves out `test`, which is their pool."""
    splits = [split for split in results.splits(task, "bleu") if split != "dev"]
    return [split for split in splits if split != "test"] or splits


def _translations(path: Path) -> Iterator[list[str]]:
    with path.open("rb") as stream:
        for number, line in enumerate(stream, 1):
            try:
                yield _Translated.model_validate(json.loads(line)).translation
            except ValueError:
                raise DocmtError(f"{path}, line {number}: not a translated document.") from None


def translated_documents(documents: Path, outputs: list[Path]) -> Iterator[tuple[Document, list[list[str]]]]:
    """Each document, with its translation in each of the `outputs`."""
    streams = [_translations(path) for path in outputs]
    for document in read_documents(documents):
        translated = [next(stream, []) for stream in streams]
        for path, translation in zip(outputs, translated, strict=True):
            if len(translation) != len(document.source):
                raise DocmtError(f"{path}: does not line up with {documents} at document {document.id!r}.")
        yield document, translated


def _excerpts(documents: Path, outputs: list[Path], budget: int) -> Iterator[Excerpt]:
    for document, translated in translated_documents(documents, outputs):
        if budget <= 0:
            return
        sentences = []
        for index, source in enumerate(document.source[: min(budget, SENTENCES_PER_DOCUMENT)]):
            texts = [_cut(translation[index]) for translation in translated]
            marked = mark_differences(texts[0], texts[-1])[: len(texts)]
            reference = document.references[0][index] if document.references else ""
            sentences.append(Sentence(_cut(source), _cut(reference), marked))
        budget -= len(sentences)
        yield Excerpt(document.id, documents.stem, len(document.source), sentences)


def sample(results: Results, task: str, sentences: int | None = None) -> Sample:
    """The first documents of each test set, so that the choice flatters no system."""
    seeds, splits = results.first_seeds(task), named_test_sets(results, task)
    runs = [(system, seeds[system]) for system in chosen_pair(results, task)]
    folders = [results.folder / "translations" / task / system / f"seed{seed}" for system, seed in runs]
    budget = min(sentences or results.settings.sample_sentences, results.settings.sample_sentences)
    excerpts: list[Excerpt] = []
    for split in splits:
        documents = results.folder / "documents" / task / f"{split}.jsonl"
        outputs = [folder / f"{split}.jsonl" for folder in folders]
        if all(path.is_file() for path in (documents, *outputs)):
            excerpts += _excerpts(documents, outputs, max(1, budget // len(splits)))
    return Sample(task, runs, excerpts)
