"""transformers on a published translator. It is one of docmt's dependencies, so this runs in our environment."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from docmt.nn.device import tune_process

BATCH = 32
Ids = list[int]


def _load(checkpoint: Path, threads: int) -> Any:
    from transformers import AutoModelForSeq2SeqLM

    tune_process(threads)
    return AutoModelForSeq2SeqLM.from_pretrained(checkpoint, dropout_rate=0.0)


def _padded(rows: Sequence[Ids], value: int) -> torch.Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=value)


def _inputs(model: Any, rows: Sequence[Ids]) -> dict[str, torch.Tensor]:
    return {"input_ids": _padded(rows, model.config.pad_token_id), "attention_mask": _padded(rows, -1) >= 0}


def generate(checkpoint: Path, sources: list[Ids], limits: list[int], beam: int, threads: int) -> tuple[list, float]:
    """The translations, from batches sorted by length, and the seconds that they took."""
    model, order = _load(checkpoint, threads), sorted(range(len(sources)), key=lambda index: -len(sources[index]))
    options = {"num_beams": beam, "length_penalty": 0.0}  # as for CTranslate2, this stops the soonest
    model.generate(**_inputs(model, sources[:2]), max_new_tokens=4, **options)
    start, found = time.perf_counter(), {}
    for first in range(0, len(order), BATCH):
        batch = order[first : first + BATCH]
        inputs = _inputs(model, [sources[index] for index in batch])
        outputs = model.generate(**inputs, max_new_tokens=limits[batch[0]], **options)
        found.update(zip(batch, outputs.tolist(), strict=True))
    return [found[index] for index in sorted(found)], time.perf_counter() - start


def fine_tune(checkpoint: Path, batches: list[tuple[list[Ids], list[Ids]]], threads: int) -> float:
    """The seconds of all updates but the first."""
    model, times = _load(checkpoint, threads).train(), []
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)
    for sources, targets in batches:
        model(**_inputs(model, sources), labels=_padded(targets, -100), use_cache=False).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        times.append(time.perf_counter())
    return times[-1] - times[0]
