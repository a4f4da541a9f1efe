"""Writing the testbed: four corpora and three suites that share no document."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from typing import Any

from docmt.files import atomic_folder, write_record, write_text
from docmt.testbed.documents import (
    DISTANCES,
    draw_document,
    draw_mirrored_items,
    monolingual_length,
    parallel_length,
)

RECORD = "testbed.json"
README = """\
GENERATED TEXT, written by `docmt testbed`. It shows whether a model uses its context.
Scores on it say nothing about the quality of real translation.

train, dev, test (.en, .de)  a sentence a line, a blank line between documents
mono.en                      longer documents, for pre-training
pronoun.jsonl                the gender of "it" follows an earlier noun
sense.jsonl                  the topic, named earlier or later, settles an ambiguous word
formality.jsonl              du or Sie stays as it was earlier in the translation
testbed.json                 the seed and sizes that give these files
"""

Seen = set[tuple[str, ...]]


def _draw_suite(random: Random, name: str, size: int, seen: Seen) -> list[dict[str, Any]]:
    items: list[dict[str, Any]] = []
    while len(items) < size:
        for distance in DISTANCES[name]:
            while True:
                group = draw_mirrored_items(random, name, distance)
                sources = {tuple(item["source"]) for item in group}
                if seen.isdisjoint(sources):
                    break
            seen |= sources
            items += group
    return items


def _draw_corpus(
    random: Random, size: int, length: Callable[[Random], int], seen: Seen
) -> list[tuple[list[str], list[str]]]:
    documents: list[tuple[list[str], list[str]]] = []
    while len(documents) < size:
        english, german = draw_document(random, length(random))
        if tuple(english) not in seen:
            seen.add(tuple(english))
            documents.append((english, german))
    return documents


def _write_documents(path: Path, documents: Iterable[list[str]]) -> None:
    write_text(path, "\n\n".join("\n".join(document) for document in documents) + "\n")


def write_testbed(
    output: Path, *, seed: int, documents: int, mono_documents: int, test_documents: int, items: int
) -> None:
    # Held-out parts are drawn first, each with its own generator, so they do not depend on the training size.
    sizes = {"test": test_documents, "dev": test_documents, "train": documents, "mono": mono_documents}
    seen: Seen = set()
    with atomic_folder(output.resolve(), RECORD) as folder:
        for name in DISTANCES:
            suite = _draw_suite(Random(f"{seed} {name}"), name, items, seen)
            lines = (json.dumps(item, ensure_ascii=False) + "\n" for item in suite)
            write_text(folder / f"{name}.jsonl", "".join(lines))
        for split, size in sizes.items():
            length = monolingual_length if split == "mono" else parallel_length
            corpus = _draw_corpus(Random(f"{seed} {split}"), size, length, seen)
            _write_documents(folder / f"{split}.en", (english for english, _ in corpus))
            if split != "mono":
                _write_documents(folder / f"{split}.de", (german for _, german in corpus))
        write_text(folder / "README.txt", README)
        write_record(folder / RECORD, "testbed", {"seed": seed, "documents": sizes, "items": items})
