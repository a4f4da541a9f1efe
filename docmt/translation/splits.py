"""The decoding stage: a model's translations of a task's dev and test sets."""

import json
import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from docmt.corpus.jsonl import read_documents
from docmt.decoding.batches import precision_of
from docmt.decoding.settings import Search
from docmt.files import atomic_folder, write_record, write_text
from docmt.models.folder import TrainedModel
from docmt.systems.base import Progress
from docmt.systems.model import ModelSystem
from docmt.translation.pipeline import translate_documents
from docmt.translation.settings import AS_GIVEN

MARKER = "decoding.json"


def translate_split(
    trained: TrainedModel,
    search: Search,
    sources: Sequence[Sequence[str]],
    tokenized: bool,
    progress: Progress = int,
    subject: str | None = None,
) -> list[dict[str, Any]]:
    """For each document, its `translation`, and in `tokenized` the model's own words, which the papers' BLEU counts."""

    def words(ids: Sequence[int] | None) -> str | None:
        found = None if ids is None else trained.target_text.decode_words(ids)
        return None if found is None else " ".join(found)

    system = ModelSystem(trained, search, tokenized)
    return [
        {"translation": [line.text for line in document], "tokenized": [words(line.ids) for line in document]}
        for document in translate_documents(system, sources, AS_GIVEN, progress=progress, subject=subject)
    ]


def decode_splits(
    trained: TrainedModel | None,
    splits: Mapping[str, Path],
    tokenized: Collection[str],
    search: Search,
    output: Path,
) -> None:
    """`trained` is None for a run that diverged. Only sources are read: no reference reaches the decoder."""
    with atomic_folder(output, MARKER) as folder:
        if trained is None:
            write_record(folder / MARKER, "decoding", {"status": "diverged"})
            return
        sentences, seconds = 0, 0.0
        for split, path in splits.items():
            names, sources = zip(*((document.id, document.source) for document in read_documents(path)), strict=True)
            count, started = sum(map(len, sources)), time.perf_counter()
            with tqdm(total=count, desc=split, unit="sentence", disable=None) as bar:
                outputs = translate_split(trained, search, sources, split in tokenized, bar.update, f"The {split} set")
            sentences, seconds = sentences + count, seconds + time.perf_counter() - started
            records = ({"id": name, **record} for name, record in zip(names, outputs, strict=True))
            write_text(folder / f"{split}.jsonl", "".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records))
        speed = {"sentences": sentences, "seconds": seconds, "sentences_per_second": sentences / seconds}
        used = search.model_dump() | {"precision": precision_of(search, trained.model.device)}
        write_record(folder / MARKER, "decoding", {"status": "finished", **speed, "search": used})
