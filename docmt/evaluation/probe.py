"""The probing stage: what a model's probabilities say about its use of context."""

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any

from docmt.corpus.jsonl import read_documents
from docmt.decoding.scoring import Question, score_questions
from docmt.decoding.settings import Search
from docmt.evaluation.gain import context_gains, tokens_by_gain
from docmt.evaluation.metrics.statistics import SCORE_COLUMNS
from docmt.evaluation.probe_files import GAIN_COLUMNS, GAINS, ITEMS, item_records, write_items
from docmt.evaluation.suites.contrastive import COLUMNS, ceiling, generated_right, judge
from docmt.evaluation.suites.readers import Item, Suite, load_suite
from docmt.files import atomic_folder, write_record, write_text
from docmt.models.base import Reach
from docmt.models.folder import TrainedModel
from docmt.spreadsheets import csv_text
from docmt.systems.model import ModelSystem
from docmt.translation.pipeline import translate_documents
from docmt.translation.settings import AS_GIVEN

MARKER = "probes.json"


def score_suite(trained: TrainedModel, suite: Suite) -> list[list[float]]:
    """The log-probability of each candidate of each item."""
    source = cache(lambda text: trained.source_text.encode(text, suite.tokenized))
    target = cache(lambda text: trained.target_text.encode(text, suite.tokenized))
    questions = [
        Question(
            [source(text) for text in item.source],
            [target(text) for text in (*item.target_context, candidate)],
        )
        for item in suite.items
        for candidate in item.candidates
    ]
    scores = iter(score_questions(trained.model, questions).tolist())
    return [[next(scores) for _ in item.candidates] for item in suite.items]


def generated_accuracy(trained: TrainedModel, items: Sequence[Item], tokenized: bool, search: Search) -> float:
    """The per cent of items whose sentence the model translates rightly, after the reference's earlier ones."""
    # With the largest overlap, no cut between sub-documents can part an item from its context.
    system = ModelSystem(trained, search.model_copy(update={"overlap": trained.model.size.max_sentences}), tokenized)
    reads_ahead = trained.model.reach.after > 0
    sources = [item.source if reads_ahead else item.source[: item.index + 1] for item in items]
    documents = translate_documents(system, sources, AS_GIVEN, [item.target_context for item in items])
    outputs = zip(items, documents, strict=True)
    return 100 * fmean(generated_right(item, document[item.index].text) for item, document in outputs)


def visible_part(reach: Reach, item: Item) -> Hashable:
    """The source and target sentences of an item that a model with this reach reads."""
    before, after = item.source[: item.index], item.source[item.index :]
    return (
        tuple(before[::-1][: reach.before]),
        tuple(after[: reach.after + 1]),
        tuple(item.target_context[::-1][: reach.targets]),
    )


@dataclass(frozen=True)
class _Pool:
    sources: list[Any] = field(default_factory=list)
    targets: list[Any] = field(default_factory=list)
    places: list[tuple[str, str, int]] = field(default_factory=list)  # each sentence's split, document and number


def _pools(trained: TrainedModel, splits: Mapping[str, Path], tokenized: Collection[str]) -> dict[str, _Pool]:
    """The sources and references of `dev`, and of all other splits together as `test`."""
    pools: dict[str, _Pool] = {}
    for split, path in splits.items():
        pool = pools.setdefault("dev" if split == "dev" else "test", _Pool())
        for document in read_documents(path):
            pool.sources.append(trained.source_text.encode_many(document.source, split in tokenized))
            pool.targets.append(trained.target_text.encode_many(document.references[0], split in tokenized))
            pool.places.extend((split, document.id, index + 1) for index in range(len(document.source)))
    return pools


def probe(
    trained: TrainedModel | None,
    splits: Mapping[str, Path],
    tokenized: Collection[str],
    suites: Mapping[str, Path],
    sample: int,
    output: Path,
    generated_items: int = 0,
    search: Search | None = None,
) -> None:
    """Write a model's context gains and suite scores. For a run that diverged, `trained` is None and they are empty."""
    scores: list[Sequence[Any]] = []
    details: list[Sequence[Any]] = []
    by_token: list[tuple[int, float]] = []
    gains: list[Sequence[Any]] = []
    outcomes: list[dict[str, Any]] = []
    if trained:
        for split, pool in _pools(trained, splits, tokenized).items():
            by_sentence: list[tuple[int, float]] = []
            means = context_gains(trained.model, pool.sources, pool.targets, sample, by_token, by_sentence)
            if by_sentence:
                gains += [(*place, *gain) for place, gain in zip(pool.places, by_sentence, strict=True)]
            for metric, (value, count) in means.items():
                unit = "mean-weight" if metric == "gate_share" else "nats-per-token"
                scores.append((split, metric, value, f"{metric}|{unit}|fp32|sentences:{count}"))
        for name, path in suites.items():
            suite = load_suite(name, path, trained.source_text.language, trained.target_text.language)
            log_probabilities = score_suite(trained, suite)
            outcomes += item_records(suite, log_probabilities)
            rows = judge(suite, log_probabilities)
            details += [list(row.values()) for row in rows]
            overall = next(row for row in rows if row["group"] == "all")
            signature = f"contrastive|strict|fp32|items:{overall['items']}"
            scores += [(name, metric, overall[metric], signature) for metric in ("accuracy", "chance", "ties")]
            if (best := ceiling(suite, partial(visible_part, trained.model.reach))) < 100:
                scores.append((name, "ceiling", best, signature))
            if generated_items:
                items = suite.items[:: math.ceil(len(suite.items) / generated_items)]
                value = generated_accuracy(trained, items, suite.tokenized, search or Search())
                scores.append((name, "generated", value, f"generated|reference-context|items:{len(items)}"))
    with atomic_folder(output, MARKER) as folder:
        write_text(folder / "scores.csv", csv_text(list(SCORE_COLUMNS), scores))
        write_text(folder / "suites.csv", csv_text(COLUMNS, details))
        write_text(folder / GAINS, csv_text(list(GAIN_COLUMNS), gains))
        write_items(folder / ITEMS, outcomes)
        tokens = tokens_by_gain(by_token, trained.target_text) if trained else []
        write_record(folder / MARKER, "probes", {"status": "finished" if trained else "diverged", "tokens": tokens})
