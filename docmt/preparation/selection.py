"""Reading the documents of one split: the training data, without dev and test text, or a dev or test set."""

import logging
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from docmt.corpus.documents import Document
from docmt.corpus.reader import read_corpus
from docmt.errors import DocmtError
from docmt.preparation.holdout import hold_out, hold_out_by_position
from docmt.preparation.overlap import HeldOutText, sentence_keys
from docmt.preparation.settings import TESTBED_CORPORA, Selection

logger = logging.getLogger(__name__)

Finder = Callable[[list[str]], set[int]]  # from a document's sentences to the places of some


class Folders(NamedTuple):
    """Where a selection's files are."""

    data_root: Path
    downloads: Path
    testbed: Path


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


def _held_out(selection: Selection, folders: Folders) -> dict[int, str]:
    """The split of each held-out document, by its index in the corpora."""
    if not selection.held_out:
        return {}
    # A split is scored as raw or as tokenised text, so it cannot mix the two.
    kind, documents = next(iter(selection.corpora.values())).tokenized, _read(selection, folders)
    if selection.version == 1:
        lengths = array("I", (len(document.source) * (tokenized == kind) for document, tokenized in documents))
        return hold_out_by_position(lengths, selection.held_out, selection.holdout)
    keys = (sentence_keys(document, kind) if tokenized == kind else [] for document, tokenized in documents)
    return hold_out(keys, selection.held_out, selection.holdout)


def _without(document: Document, places: set[int]) -> Document:
    source, *references = (
        [sentence for place, sentence in enumerate(side) if place not in places]
        for side in (document.source, *document.references)
    )
    return Document(document.id, source, references)


def select(
    selection: Selection, folders: Folders, left_out: Counter[str] | None = None, in_suites: Finder | None = None
) -> Iterator[tuple[Document, bool]]:
    """Yield each document of the selected part, and whether it is already tokenised.

    Copies of dev and test text, and what `in_suites` finds, are taken out of the training part. `left_out` counts them.
    """
    splits, left_out = _held_out(selection, folders), Counter() if left_out is None else left_out
    held_out = [sentence_keys(*item) for other in selection.without for item in select(other, folders)]
    if splits and selection.part == "rest" and selection.version > 1:
        held_out += [sentence_keys(*item) for index, item in enumerate(_read(selection, folders)) if index in splits]
    held_out_text, is_empty = HeldOutText(held_out), True
    for index, (document, tokenized) in enumerate(_read(selection, folders)):
        if splits.get(index, "rest") != selection.part:
            continue
        copies = held_out_text.copies(sentence_keys(document, tokenized)) if held_out_text else set()
        if in_suites:
            copies |= in_suites(document.source)
        if copies:
            left_out.update(documents=1, sentences=len(copies))
            document = _without(document, copies)
        if document.source:
            is_empty = False
            yield document, tokenized
    if is_empty:
        raise DocmtError(
            f"corpora.{', '.join(selection.corpora)}: all of it is dev or test text, so nothing is left to train on. "
            "To train on that text all the same, set `keep_overlap: true` on the task that has those sets."
        )


def evaluation_documents(selection: Selection, folders: Folders) -> list[Document]:
    """Read a dev or test set. All its documents get the same number of references."""
    documents = [document for document, _ in select(selection, folders)]
    counts = {len(document.references) for document in documents}
    if len(counts) > 1:
        logger.warning(f"Documents have {min(counts)} to {max(counts)} references; using {min(counts)}.")
    return [replace(document, references=document.references[: min(counts)]) for document in documents]
