"""Translating windows of token ids: batches, and the order in which rows are searched."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch

from docmt.corpus.store import TokenStore
from docmt.decoding.beam import Hypothesis, beam_search, length_limit
from docmt.decoding.engine import translate_sentences
from docmt.decoding.guided import Guided
from docmt.decoding.settings import Search
from docmt.decoding.shortlist import output_layer
from docmt.decoding.workers import Report, run_jobs, worker_count
from docmt.models.base import Memories, Model
from docmt.models.batches import cut, token_counts
from docmt.nn.device import explain_memory, has_bf16
from docmt.nn.fast import processor
from docmt.nn.fast.incremental import History
from docmt.nn.fast.inference_weights import has_int8, inference
from docmt.nn.rows import Memory, Rows

Ids = list[int]
ENCODED_TOKENS = 256  # for each of `batch_sentences`: how much source text one job holds
ENCODED_AT_ONCE = {"cpu": 1024, "cuda": 65_536}  # tokens


def _jobs(model: Model, store: TokenStore, units: np.ndarray, batch: int, workers: int) -> list[np.ndarray]:
    """Sets of similar units to encode together: the longest first, and as many for each worker."""
    tokens = token_counts(store, units)
    if model.rows_stand_alone:
        rows = np.array([len(model.source_row(store, first)) for first, _ in units])
        lengths, batches = tokens, np.maximum(rows, ENCODED_TOKENS) / (ENCODED_TOKENS * batch)
    else:
        lengths, batches = units[:, 1] - units[:, 0], tokens / (ENCODED_TOKENS * batch)
    count = workers * np.ceil(batches.sum() / workers - 1e-9)
    return [units[chosen] for chosen in cut(np.argsort(-lengths, kind="stable"), batches, batches.sum() / count)]


def _turns(model: Model, source: Rows, wanted: np.ndarray) -> np.ndarray:
    """[R] when each row can be searched, since the translations that it reads come first. 0 stands for never."""
    turns = wanted.astype(np.int64)
    if not model.reach.targets:
        return turns
    if (reread := model.translations_reread(source)) is None:
        return source.rank + 1
    for row in np.flatnonzero(wanted):
        turns[row] += turns[row - reread[row] : row].max(initial=0)
    return turns


def _rounds(turns: np.ndarray, lengths: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """Sets of rows to search together: those of one turn, by length."""
    for rows in (np.flatnonzero(turns == turn) for turn in range(1, turns.max() + 1)):
        yield from np.array_split(rows[np.argsort(lengths[rows], kind="stable")], -(-len(rows) // size))


def _encode(model: Model, source: Rows) -> Memories:
    """A few documents at a time, so that a CPU works within its cache."""
    starts = source.document_offsets
    sizes = np.diff(source.offsets[starts])
    groups = cut(np.arange(len(sizes)), sizes, ENCODED_AT_ONCE[processor.kind(model.device)])
    parts = [model.encode(source.select(np.arange(starts[group[0]], starts[group[-1] + 1]))) for group in groups]
    return {name: Memory.joined([part[name] for part in parts]) for name in parts[0]}


def precision_of(search: Search, device: torch.device) -> str:
    """The search's precision, with `auto` decided."""
    if search.precision != "auto":
        return search.precision
    if search.fast and has_int8(device):
        return "int8"
    return "bf16" if search.engine == "docmt" and has_bf16(device) else "fp32"


@torch.inference_mode()
def search_units(
    model: Model,
    store: TokenStore,
    units: np.ndarray,
    search: Search,
    known: dict[int, Ids],
    report: Report = int,
    stretch: int = 1,
) -> dict[int, Hypothesis]:
    """Translate runs of sentences, each as a document. Those in `known` only serve as context."""
    runs = [range(first, end) for first, end in units.tolist()]
    sentences = np.array([index for run in runs for index in run])
    source = model.regroup(Rows.pack([[model.source_row(store, i) for i in run] for run in runs], model.device))
    lengths = store.sentence_offsets[sentences + 1] - store.sentence_offsets[sentences]
    limits = length_limit(stretch * np.minimum(lengths, model.longest_source))
    forced = {row: known[index] for row, index in enumerate(sentences.tolist()) if index in known}
    wanted = np.array([row not in forced for row in range(len(source))])
    history, found = History(source), {}
    history.translations.update(forced)
    network = model.model if isinstance(model, Guided) else model  # which keeps its packed weights between calls
    with (
        inference(network, precision_of(search, model.device)) as packed,
        explain_memory("Lower the search's `batch_sentences` or `beam`."),
    ):
        memories, output = _encode(model, source), output_layer(network, packed, source, search.fast)
        for rows in _rounds(_turns(model, source, wanted), lengths, search.batch_sentences):
            best = beam_search(model, memories, history, rows, limits, search, forced, output)
            found.update({int(sentences[row]): best[row] for row in best if wanted[row]})
            report(int(wanted[rows].sum()))
    return found


def search_windows(
    model: Model,
    sources: Sequence[Sequence[Ids]],
    contexts: Sequence[Sequence[Ids]],
    search: Search,
    report: Report,
    stretch: int,
) -> list[list[Ids]]:
    """Each of `sources` is a window, and its entry of `contexts` translates its first sentences. Returns the rest."""
    store = TokenStore.of(sources)
    bounds = list(pairwise(store.document_offsets.tolist()))
    known = {
        first + k: ids for (first, _), context in zip(bounds, contexts, strict=True) for k, ids in enumerate(context)
    }
    wanted = [index for index in range(len(store)) if index not in known]
    if search.engine == "ctranslate2":
        sentences = [store.sentence(index).tolist() for index in wanted]
        search = search.model_copy(update={"precision": precision_of(search, model.device)})
        found = dict(zip(wanted, translate_sentences(model, sentences, search, report, stretch), strict=True))
    else:

        def work(units: np.ndarray, report: Report) -> dict[int, Hypothesis]:
            return search_units(model, store, units, search, known, report, stretch)

        units = np.array([(index, index + 1) for index in wanted] if model.rows_stand_alone else bounds)
        workers = worker_count(model.device, int(np.diff(units).sum()))
        results = run_jobs(work, _jobs(model, store, units, search.batch_sentences, workers), workers, report)
        found = {index: hypothesis.tokens for result in results for index, hypothesis in result.items()}
    return [[found[index] for index in range(first, end) if index not in known] for first, end in bounds]
