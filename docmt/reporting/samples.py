"""Test documents with two systems' translations side by side."""

import difflib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from docmt.corpus.jsonl import read_documents
from docmt.errors import DocmtError
from docmt.reporting.results import Results

SENTENCES_PER_DOCUMENT = 30
CHARACTERS_PER_SENTENCE = 1000
# Words, but single characters in scripts that put no space between words.
TOKEN = re.compile(r"[^\W\u3040-\u30ff\u3400-\u9fff]+|\s+|.", re.DOTALL)

Marked = list[tuple[str, bool]]  # stretches of a sentence, and whether each differs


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


def _chosen_runs(results: Results, task: str) -> list[tuple[str, str]]:
    """The configured pair; otherwise the baseline, and the best other system on dev. First seeds."""
    runs = results.runs[(results.runs["task"] == task) & (results.runs["status"] == "finished")]
    seeds = runs.groupby("system")["seed"].first().to_dict()
    pair = list(results.settings.side_by_side or ())
    if not pair or not all(system in seeds for system in pair):
        systems = [system for system in results.systems(task) if system in seeds]
        pair = sorted(systems, key=lambda system: results.baseline(task, system) != system)[:1]
        others = [system for system in systems if system not in pair]
        pair += sorted(others, key=lambda system: -results.measure(task, system, "dev", "bleu").mean)[:1]
    return [(system, seeds[system]) for system in pair]


def _translations(path: Path) -> Iterator[list[str]]:
    with path.open("rb") as stream:
        for number, line in enumerate(stream, 1):
            try:
                yield json.loads(line)["translation"]
            except (ValueError, KeyError, TypeError):
                raise DocmtError(f"{path}, line {number}: not a translated document.") from None


def _excerpts(documents: Path, outputs: list[Path], budget: int) -> Iterator[Excerpt]:
    streams = [_translations(path) for path in outputs]
    for document in read_documents(documents):
        if budget <= 0:
            return
        translated = [next(stream, []) for stream in streams]
        for path, translation in zip(outputs, translated, strict=True):
            if len(translation) != len(document.source):
                raise DocmtError(f"{path}: does not line up with {documents} at document {document.id!r}.")
        sentences = []
        for index, source in enumerate(document.source[: min(budget, SENTENCES_PER_DOCUMENT)]):
            texts = [_cut(translation[index]) for translation in translated]
            marked = mark_differences(texts[0], texts[-1])[: len(texts)]
            reference = document.references[0][index] if document.references else ""
            sentences.append(Sentence(_cut(source), _cut(reference), marked))
        budget -= len(sentences)
        yield Excerpt(document.id, documents.stem, len(document.source), sentences)


def sample(results: Results, task: str) -> Sample:
    """The first documents of each test set, so that the choice flatters no system."""
    runs = _chosen_runs(results, task)
    folders = [results.folder / "translations" / task / system / f"seed{seed}" for system, seed in runs]
    splits = [split for split in results.splits(task, "bleu") if split != "dev"]
    if len(splits) > 1:
        splits.remove("test")  # the pool of the others
    excerpts: list[Excerpt] = []
    for split in splits:
        documents = results.folder / "documents" / task / f"{split}.jsonl"
        outputs = [folder / f"{split}.jsonl" for folder in folders]
        if all(path.is_file() for path in (documents, *outputs)):
            excerpts += _excerpts(documents, outputs, max(1, results.settings.sample_sentences // len(splits)))
    return Sample(task, runs, excerpts)
