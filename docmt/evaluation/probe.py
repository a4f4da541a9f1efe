"""The probing stage: what a model's probabilities say about its use of context."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from docmt.corpus.jsonl import read_documents
from docmt.decoding.scoring import Question, score_questions
from docmt.decoding.settings import Search
from docmt.evaluation.gain import context_gains, tokens_by_gain
from docmt.evaluation.generation import generated_scores
from docmt.evaluation.probe_files import ProbeResults
from docmt.evaluation.suites.contrastive import ceiling
from docmt.evaluation.suites.items import Item, Suite
from docmt.evaluation.suites.readers import load_suite
from docmt.models.base import Reach
from docmt.models.folder import TrainedModel
from docmt.systems.model import ModelSystem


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


def visible_part(reach: Reach, item: Item) -> Hashable:
    """The source and target sentences of an item that a model with this reach reads."""
    before, after = item.source[: item.index], item.source[item.index :]
    return (
        tuple(before[::-1][: reach.before]),
        tuple(after[: reach.after + 1]),
        tuple(item.target_context[::-1][: reach.targets]),
    )


def rank_candidates(results: ProbeResults, trained: TrainedModel, suite: Suite) -> None:
    results.add_ranking(suite, score_suite(trained, suite), ceiling(suite, partial(visible_part, trained.model.reach)))


def suite_system(trained: TrainedModel, search: Search, suite: Suite) -> ModelSystem:
    """With the largest overlap, no cut between sub-documents can part an item from its context."""
    search = search.model_copy(update={"overlap": trained.model.size.max_sentences})
    return ModelSystem(trained, search, suite.tokenized)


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
    results = ProbeResults()
    if trained is None:
        results.write(output, {"status": "diverged", "tokens": []})
        return
    by_token: list[tuple[int, float]] = []
    for split, pool in _pools(trained, splits if sample else {}, tokenized).items():
        by_sentence: list[tuple[int, float]] = []
        means = context_gains(trained.model, pool.sources, pool.targets, sample, by_token, by_sentence)
        if by_sentence:
            results.gains += [(*place, *gain) for place, gain in zip(pool.places, by_sentence, strict=True)]
        for metric, (value, count) in means.items():
            unit = "mean-weight" if metric == "gate_share" else "nats-per-token"
            results.scores.append((split, metric, value, f"{metric}|{unit}|fp32|sentences:{count}"))
    for name, path in suites.items():
        suite = load_suite(name, path, trained.source_text.language, trained.target_text.language)
        if suite.is_contrastive:
            rank_candidates(results, trained, suite)
        if generated_items or not suite.is_contrastive:
            system = suite_system(trained, search or Search(), suite)
            results.add_generated(name, generated_scores(system, suite, generated_items))
    tokens = tokens_by_gain(by_token, trained.target_text)
    results.write(output, {"status": "finished", "tokens": tokens, "has_gains": bool(sample)})
