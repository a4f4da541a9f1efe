"""Reading the documents of a split, and holding out dev and test where a task has none."""

import hashlib
import heapq
import logging
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from docmt.corpus.documents import Document
from docmt.corpus.reader import read_corpus
from docmt.errors import DocmtError
from docmt.preparation.settings import TESTBED_CORPORA, Holdout, Selection

logger = logging.getLogger(__name__)


class Folders(NamedTuple):
    data_root: Path
    downloads: Path
    testbed: Path


def hold_out(lengths: Sequence[int], splits: Sequence[str], holdout: Holdout) -> dict[int, str]:
    """The split of each held-out document, given every document's length; 0 means never."""
    total, candidates = sum(lengths), sum(length > 0 for length in lengths)
    if candidates <= len(splits):
        raise DocmtError(
            f"The training data has {candidates} document(s), too few to hold out {' and '.join(splits)}. "
            f"Mark where its documents end, or give the task its own {' and '.join(splits)} corpus."
        )
    goal = min(holdout.sentences, max(1, round(holdout.fraction * total)))
    # Lone sentences test no context, so they are spared if the real documents can afford it.
    spare_lone = sum(length for length in lengths if length > 1) >= 2 * goal * len(splits)

    def rank(index: int) -> tuple[bool, bool, bytes]:
        draw = hashlib.blake2b(f"{holdout.seed} {index}".encode(), digest_size=8).digest()
        return 3 * lengths[index] > total, spare_lone and lengths[index] == 1, draw

    eligible = (index for index, length in enumerate(lengths) if length)
    drawn = heapq.nsmallest(min(goal * len(splits), candidates - 1), eligible, key=rank)
    sizes, chosen = dict.fromkeys(splits, 0), {}
    for index in drawn:
        split = min(sizes, key=sizes.__getitem__)
        if sizes[split] >= goal or (sizes[split] and 3 * lengths[index] > total):
            break
        chosen[index] = split
        sizes[split] += lengths[index]
    return chosen


def _read(selection: Selection, folders: Folders) -> Iterator[tuple[Document, bool]]:
    for name, spec in selection.corpora.items():
        root, document = folders.data_root, None
        if spec.generated:
            files = dict(zip(("source", "target"), TESTBED_CORPORA[spec.generated], strict=False))
            root, spec = folders.testbed, spec.model_copy(update={**files, "generated": None})
        for document in read_corpus(spec, root, folders.downloads, selection.source, selection.target):
            if selection.target and not document.references:
                raise DocmtError(
                    f"corpora.{name}: document {document.id} has no translation. Give the corpus a `target`."
                )
            several = len(selection.corpora) > 1
            yield replace(document, id=f"{name}/{document.id}") if several else document, spec.tokenized
        if document is None:
            raise DocmtError(f"corpora.{name}: {spec.source} holds no sentences.")


def select(selection: Selection, folders: Folders) -> Iterator[tuple[Document, bool]]:
    """Each document of the selected part, and whether it is already tokenised."""
    parts: dict[int, str] = {}
    if selection.held_out:
        # A split is scored as raw or as tokenised text, so it cannot mix the two.
        kind = next(iter(selection.corpora.values())).tokenized
        documents = _read(selection, folders)
        lengths = array("I", (len(document.source) * (tokenized == kind) for document, tokenized in documents))
        parts = hold_out(lengths, selection.held_out, selection.holdout)
    for index, item in enumerate(_read(selection, folders)):
        if parts.get(index, "rest") == selection.part:
            yield item


def evaluation_documents(selection: Selection, folders: Folders) -> list[Document]:
    """A dev or test set: every line kept, and as many references for each document."""
    documents = [document for document, _ in select(selection, folders)]
    counts = {len(document.references) for document in documents}
    if len(counts) > 1:
        logger.warning(f"Documents have {min(counts)} to {max(counts)} references; using {min(counts)}.")
    return [replace(document, references=document.references[: min(counts)]) for document in documents]
