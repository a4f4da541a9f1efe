"""The probing stage: what a model's probabilities say about its use of context."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any

from docmt.corpus.jsonl import read_documents
from docmt.decoding.documents import translate_ids
from docmt.decoding.guided import with_context
from docmt.decoding.scoring import Question, score_questions
from docmt.decoding.settings import Search
from docmt.evaluation.contrastive import ceiling, generated_right, judge
from docmt.evaluation.gain import context_gains, tokens_by_gain
from docmt.evaluation.suites import Item, Suite, load_suite
from docmt.files import atomic_folder, write_record, write_text
from docmt.models.base import Reach
from docmt.models.folder import TrainedModel
from docmt.spreadsheets import csv_text

MARKER = "probes.json"
SCORE_COLUMNS = ("split", "metric", "value", "signature")
SUITE_COLUMNS = ("suite", "group", "key", "items", "accuracy", "chance", "ties")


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
    """The model translates each item's sentence, after the reference's earlier ones."""
    trained, search = with_context(trained, search)
    reads_on = trained.model.reach.after > 0
    sources = [item.source if reads_on else item.source[: item.index + 1] for item in items]
    documents = [trained.source_text.encode_many(source, tokenized) for source in sources]
    given = [trained.target_text.encode_many(item.target_context, tokenized) for item in items]
    whole = search.model_copy(update={"overlap": trained.model.size.max_sentences})  # so the given ones are read
    outputs = zip(items, translate_ids(trained.model, documents, whole, given), strict=True)
    return 100 * fmean(generated_right(item, trained.target_text.decode(ids[item.index])) for item, ids in outputs)


def visible_part(reach: Reach, item: Item) -> Hashable:
    before, after = item.source[: item.index], item.source[item.index :]
    return (
        tuple(before[::-1][: reach.before]),
        tuple(after[: reach.after + 1]),
        tuple(item.target_context[::-1][: reach.targets]),
    )


def _pools(
    trained: TrainedModel, splits: Mapping[str, Path], tokenized: Collection[str]
) -> dict[str, tuple[list[Any], list[Any]]]:
    """The sources and references of `dev`, and of all other splits together as `test`."""
    pools: dict[str, tuple[list[Any], list[Any]]] = {}
    for split, path in splits.items():
        sources, targets = pools.setdefault("dev" if split == "dev" else "test", ([], []))
        for document in read_documents(path):
            sources.append(trained.source_text.encode_many(document.source, split in tokenized))
            targets.append(trained.target_text.encode_many(document.references[0], split in tokenized))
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
    """`trained` is None for a run that diverged, whose files hold only their headers."""
    scores: list[Sequence[Any]] = []
    details: list[Sequence[Any]] = []
    by_token: list[tuple[int, float]] = []
    if trained:
        for split, (sources, targets) in _pools(trained, splits, tokenized).items():
            for metric, (value, count) in context_gains(trained.model, sources, targets, sample, by_token).items():
                unit = "mean-weight" if metric == "gate_share" else "nats-per-token"
                scores.append((split, metric, value, f"{metric}|{unit}|fp32|sentences:{count}"))
        for name, path in suites.items():
            suite = load_suite(name, path, trained.source_text.language, trained.target_text.language)
            rows = judge(suite, score_suite(trained, suite))
            details += [[row[column] for column in SUITE_COLUMNS] for row in rows]
            overall = next(row for row in rows if row["group"] == "all")
            signature = f"contrastive|strict|fp32|items:{overall['items']}"
            scores += [(name, metric, overall[metric], signature) for metric in ("accuracy", "chance", "ties")]
            if (best := ceiling(suite, partial(visible_part, trained.model.reach))) < 100:
                scores.append((name, "ceiling", best, signature))
            if generated_items:
                items, search = suite.items[:: -(-len(suite.items) // generated_items)], search or Search()
                value = generated_accuracy(trained, items, suite.tokenized, search)
                scores.append((name, "generated", value, f"generated|reference-context|items:{len(items)}"))
    with atomic_folder(output, MARKER) as folder:
        write_text(folder / "scores.csv", csv_text(SCORE_COLUMNS, scores))
        write_text(folder / "suites.csv", csv_text(SUITE_COLUMNS, details))
        tokens = tokens_by_gain(by_token, trained.target_text) if trained else []
        write_record(folder / MARKER, "probes", {"status": "finished" if trained else "diverged", "tokens": tokens})
