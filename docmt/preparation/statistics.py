"""A task's sizes, what cleaning dropped, and how much of dev and test the training data repeats."""

import logging
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from docmt.corpus.jsonl import read_documents
from docmt.preparation.words import SIDES, WordShard, add_up, fingerprints

logger = logging.getLogger(__name__)

SIZES = ("documents", "sentences", "source_words", "target_words")
WARN_DROPPED = 0.1


def _sizes(shards: Sequence[WordShard]) -> dict[str, int]:
    totals = add_up(shards, "totals")
    return {name: totals.get(name, 0) for name in SIZES}


def _dropped(shards: Sequence[WordShard], what: str) -> dict[str, int]:
    """Count the dropped sentences by reason, and log them."""
    dropped = add_up(shards, "dropped")
    lost = sum(dropped.values())
    total = lost + _sizes(shards)["sentences"]
    reasons = ", ".join(f"{number} {reason}" for reason, number in dropped.items())
    advice = " That is many. Check the alignment and the languages, or loosen the key `cleaning`."
    message = "Cleaning dropped %d of %d %s sentences (%s)." + advice * (lost > WARN_DROPPED * total)
    logger.log(logging.WARNING if lost else logging.INFO, message, lost, total, what, reasons)
    firsts = (shard.record for shard in shards if shard.record["shard"] == 0)
    if copies := sum(record.get("left_out", {}).get("sentences", 0) for record in firsts):
        logger.warning("%d %s sentences are copies of dev or test text, and were left out.", copies, what)
        dropped["held_out"] = copies
    return dropped


def _occurring(wanted: np.ndarray, shards: Sequence[WordShard]) -> np.ndarray:
    """Those of the sorted fingerprints `wanted` that the shards hold."""
    found = np.zeros(len(wanted), bool)
    for shard in shards if len(wanted) else []:
        for block in shard.column("fingerprints"):
            places = np.searchsorted(wanted, block) % len(wanted)
            found[places[wanted[places] == block]] = True
    return wanted[found]


def task_statistics(
    train: Sequence[WordShard],
    pretraining: Sequence[WordShard],
    splits: Mapping[str, Path],
    pretokenized: Collection[str],
) -> dict[str, Any]:
    """`pretraining` is the monolingual corpus, the training data that stands in for it, or empty."""
    record: dict[str, Any] = {"splits": {"train": _sizes(train)}, "dropped": _dropped(train, "training")}
    if pretraining and len(pretraining[0].record["languages"]) == 1:
        record["splits"]["mono"] = _sizes(pretraining)
        record["dropped_monolingual"] = _dropped(pretraining, "monolingual")
    source, target = (train[0].tokenizer(side) for side in SIDES)
    prints = {}
    for split, path in splits.items():
        documents, tokenized = list(read_documents(path)), split in pretokenized
        sources = [source.tokenize(raw, tokenized) for document in documents for raw in document.source]
        targets = (raw for document in documents for side in document.references[:1] for raw in side)
        target_words = sum(len(target.tokenize(raw, tokenized)) for raw in targets)
        sizes = (len(documents), len(sources), sum(map(len, sources)), target_words)
        record["splits"][split] = dict(zip(SIZES, sizes, strict=True))
        prints[split] = fingerprints(sources)
    wanted = np.unique(np.concatenate(list(prints.values())))
    seen = {"in_train": _occurring(wanted, train), "in_monolingual": _occurring(wanted, pretraining)}
    record["overlap"] = {}
    for split, sentences in prints.items():
        counts = {name: int(np.isin(sentences, found).sum()) for name, found in seen.items()}
        if split != "dev" and "dev" in prints:
            counts["in_dev"] = int(np.isin(sentences, prints["dev"]).sum())
        record["overlap"][split] = {"sentences": len(sentences), **counts}
        message = f"{split}: of {len(sentences)} sentences, {counts['in_train']} also occur in the training data"
        if pretraining and ("mono" in record["splits"] or counts["in_monolingual"] != counts["in_train"]):
            message += f" and {counts['in_monolingual']} in the pre-training data"
        if counts.get("in_dev"):
            message += f"; {counts['in_dev']} occur in the dev set"
        logger.log(logging.WARNING if any(counts.values()) else logging.INFO, "%s.", message)
    return record
