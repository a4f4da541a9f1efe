"""The decoding stage: a model's translations of a task's dev and test sets."""

import json
import time
from collections.abc import Collection, Mapping
from pathlib import Path

from tqdm import tqdm

from docmt.corpus.jsonl import read_documents
from docmt.decoding.settings import Search
from docmt.decoding.translator import encode_document, translate_encoded, warn_of_lacking
from docmt.files import atomic_folder, write_record, write_text
from docmt.models.folder import TrainedModel
from docmt.text.base import Tokenizer

MARKER = "decoding.json"


def _words(text: Tokenizer, ids: list[int]) -> str | None:
    words = text.decode_words(ids)
    return None if words is None else " ".join(words)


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
        text, sentences, seconds = trained.target_text, 0, 0.0
        for split, path in splits.items():
            names, sources = zip(*((document.id, document.source) for document in read_documents(path)), strict=True)
            warn_of_lacking(trained, f"The {split} set", sources)
            encoded = [encode_document(trained, source, split in tokenized) for source in sources]
            count, started = sum(map(len, sources)), time.perf_counter()
            with tqdm(total=count, desc=split, unit="sentence", disable=None) as bar:
                translations = translate_encoded(trained, encoded, search, bar.update)
            sentences, seconds = sentences + count, seconds + time.perf_counter() - started
            records = (
                {
                    "id": name,
                    "translation": source.written(document, text),
                    "tokenized": [_words(text, ids) for ids in document],
                }
                for name, source, document in zip(names, encoded, translations, strict=True)
            )
            write_text(folder / f"{split}.jsonl", "".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records))
        speed = {"sentences": sentences, "seconds": seconds, "sentences_per_second": sentences / seconds}
        write_record(folder / MARKER, "decoding", {"status": "finished", **speed, "search": search.model_dump()})
