"""Choosing the monolingual documents to translate, and dealing them out to shards."""

import hashlib
import json
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from docmt.corpus.documents import Document
from docmt.corpus.sentences import split_sentences
from docmt.errors import DocmtError
from docmt.files import atomic_folder, write_record
from docmt.synthesis.held_out import HeldOutSentences, runs_between
from docmt.synthesis.settings import Sampling

MARKER = "selection.json"
LONGEST_DOCUMENT = 120  # sentences. A longer one is cut, so that a book can be sampled, sharded and resumed


def _usable(
    documents: Iterable[Document], language: str, sampling: Sampling, held_out: HeldOutSentences, counts: Counter[str]
) -> Iterator[list[str]]:
    """The stretches of the documents that hold no held-out text. `counts` gets the fate of every other sentence."""
    for document in documents:
        sentences = [line for line in document.source if line]
        if sampling.split_sentences:
            sentences = [sentence for line in sentences for sentence in split_sentences(line, language)]
        wanted = range(len(sentences))[-(sampling.last_sentences or len(sentences)) :]
        runs = runs_between(wanted, held_out.places(sentences))
        counts.update(read=len(wanted), held_out=len(wanted) - sum(map(len, runs)))
        for run in runs:
            if len(run) == 1 < len(wanted):
                counts["left_alone"] += 1
                continue
            for start in range(0, len(run), LONGEST_DOCUMENT):
                yield [sentences[place] for place in run[start : start + LONGEST_DOCUMENT]]


def _hash(sentences: list[str]) -> int:
    return int.from_bytes(hashlib.sha256("\n".join(sentences).encode()).digest()[:8])


def _draw(documents: Iterable[list[str]], limit: int | None, counts: Counter[str]) -> np.ndarray:
    """[documents] whether each is drawn. They are drawn by their hashes, so a larger sample holds a smaller one."""
    hashes, sizes = array("Q"), array("q")
    for sentences in documents:
        hashes.append(_hash(sentences))
        sizes.append(len(sentences))
    lengths = np.asarray(sizes)
    distinct = np.unique(hashes, return_index=True)[1]  # in the order of the hashes
    drawn = distinct if limit is None else distinct[: np.searchsorted(lengths[distinct].cumsum(), limit) + 1]
    total, in_distinct, in_drawn = (int(part.sum()) for part in (lengths, lengths[distinct], lengths[drawn]))
    counts.update(repeated=total - in_distinct, not_drawn=in_distinct - in_drawn)
    return np.isin(np.arange(len(lengths)), drawn)


def select_documents(
    read: Callable[[], Iterable[Document]],
    language: str,
    sampling: Sampling,
    held_out: HeldOutSentences,
    shards: int,
    output: Path,
) -> None:
    """The corpus is read twice, and never held in memory. A document's shard depends on its text alone."""
    counts: Counter[str] = Counter()
    is_drawn = _draw(_usable(read(), language, sampling, held_out, counts), sampling.sentences, counts)
    if not is_drawn.any():
        raise DocmtError("Nothing is left to translate once the dev, test and suite text is left out.")
    with atomic_folder(output, MARKER) as folder, ExitStack() as stack:
        files = [stack.enter_context((folder / f"{shard}.jsonl").open("wb")) for shard in range(shards)]
        for number, sentences in enumerate(_usable(read(), language, sampling, held_out, Counter())):
            if is_drawn[number]:
                line = json.dumps({"id": str(number + 1), "source": sentences}, ensure_ascii=False)
                files[_hash(sentences) % shards].write(f"{line}\n".encode())
        write_record(folder / MARKER, "selection", {"shards": shards, "sentences": counts})
