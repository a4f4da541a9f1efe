"""One training job: from folders of ids and text models to a model folder."""

import logging
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from docmt.corpus.store import TokenStore
from docmt.errors import DocmtError
from docmt.files import atomic_folder, check_replaceable, write_record, write_text
from docmt.models import model_class
from docmt.models.base import Blueprint, Model
from docmt.models.folder import RUN, WEIGHTS, TrainedModel, has_diverged
from docmt.nn.device import choose_device, explain_memory
from docmt.settings import validate
from docmt.text.model import load_text_model
from docmt.training.examples import Examples, Pretraining, Translation, units_of
from docmt.training.loop import Diverged, Trainer, metrics_lines
from docmt.training.parallel import Team, join_team
from docmt.training.settings import Noise, Run
from docmt.training.state import StateFolder, file_digest
from docmt.training.transfer import (
    Transfer,
    load_bert,
    load_pgc,
    load_pgc_decoder,
    load_translator,
    without_overwritten,
)

log = logging.getLogger(__name__)

HELD_OUT_SHARE, HELD_OUT_PIECES = 0.05, 100  # pre-training validates on the smaller of the two


@dataclass(frozen=True)
class Inputs:
    ids: Path  # pre-training: one store. Translation: {train,dev}/{source,target,wordpiece}
    source_text: Path
    target_text: Path | None = None
    pretrained: Path | None = None
    start_from: Path | None = None
    bert: Path | None = None


def build_model(run: Run, inputs: Inputs, seed: int) -> TrainedModel:
    if (run.noise is None) == (inputs.target_text is None):
        raise DocmtError("give --target-text to train a translator, or the setting `noise` to pre-train.")
    if (run.model == "bert") != (inputs.bert is not None):
        raise DocmtError("the model `bert` needs --bert, and no other model takes it.")
    source_text = load_text_model(inputs.source_text)
    target_text = load_text_model(inputs.target_text) if inputs.target_text else source_text
    encoder = {}
    if inputs.bert:
        from docmt.models.bert import describe_checkpoint

        encoder = describe_checkpoint(inputs.bert, source_text)
    kind = model_class(run.model)
    options = validate(kind.Options, run.options, "options")
    torch.manual_seed(seed)
    model = kind(Blueprint(run.size, options, len(source_text), len(target_text), encoder))
    return TrainedModel(run.model, model, source_text, target_text)


def load_weights(subject: TrainedModel, inputs: Inputs, decoder: bool) -> list[Transfer]:
    """Later sources overwrite earlier ones, so a `start_from` encoder still fits its decoder."""
    model, transfers = subject.model, []
    if inputs.bert and model.options.pretrained:
        transfers.append(load_bert(model, inputs.bert))
    if inputs.pretrained:
        transfers.append(load_pgc(model, inputs.pretrained, subject.source_text))
    if inputs.pretrained and decoder:
        transfers.append(load_pgc_decoder(model, inputs.pretrained, subject.source_text, subject.target_text))
    if inputs.start_from:
        transfers.append(load_translator(model, inputs.start_from, subject.source_text, subject.target_text))
    return without_overwritten(transfers)


def frozen_names(transfers: list[Transfer], freeze: str) -> set[str]:
    """A loaded gate keeps learning, since it must suit a decoder that it has never met."""
    chosen = [transfer for transfer in transfers if freeze == "loaded" or transfer.origin == "pgc"]
    return {name for transfer in chosen for name in transfer.loaded if not name.startswith("gate.")}


def _pretraining(model: Model, store: TokenStore, noise: Noise, seed: int) -> tuple[Examples, Examples]:
    pieces, vocabulary = store.pieces(model.size.max_sentences), model.blueprint.source_vocabulary
    if len(pieces) < 2:
        raise DocmtError("pre-training needs at least two documents, since it validates on held-out ones.")
    count = min(HELD_OUT_PIECES, max(1, int(HELD_OUT_SHARE * len(pieces))))
    held_out = np.random.default_rng(0).choice(len(pieces), count, replace=False)
    train = Pretraining(store, np.delete(pieces, held_out, axis=0), noise, vocabulary, seed)
    return train, Pretraining(store, pieces[held_out], noise, vocabulary, seed=0)


def _translation(model: Model, folder: Path, side: str, seed: int) -> Translation:
    source, target = TokenStore.open(folder / side), TokenStore.open(folder / "target")
    if not len(source) or not np.array_equal(source.document_offsets, target.document_offsets):
        raise DocmtError(f"{folder}: the source and target are empty, or are not the same documents.")
    if cut := int((np.diff(source.sentence_offsets) > model.longest_source).sum()):
        log.warning("%s: %d source sentences are cut to %d pieces", folder, cut, model.longest_source)
    return Translation(model, source, target, units_of(model, source), seed)


def open_examples(model: Model, run: Run, inputs: Inputs, seed: int) -> tuple[Examples, Examples, list[str]]:
    """Training and dev examples, and the digests of their data."""
    if run.noise:
        store = TokenStore.open(inputs.ids)
        return *_pretraining(model, store, run.noise, seed), [store.digest]
    side = "wordpiece" if inputs.bert else "source"
    train, dev = (_translation(model, inputs.ids / split, side, seed) for split in ("train", "dev"))
    return train, dev, [store.digest for split in (train, dev) for store in (split.source, split.target)]


def _identity(run: Run, seed: int, data: list[str], subject: TrainedModel, inputs: Inputs) -> dict[str, Any]:
    """What a saved state must have been made with."""
    origins = [folder / WEIGHTS for folder in (inputs.pretrained, inputs.start_from) if folder]
    origins += sorted(inputs.bert.glob("*.safetensors")) if inputs.bert else []
    return {
        **run.essentials(),
        "seed": seed,
        "data": [*data, subject.source_text.digest, subject.target_text.digest],
        "initial weights": [file_digest(path) for path in origins],
    }


@contextmanager
def stop_signals() -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether a signal has asked us to save and stop."""
    received: list[int] = []
    numbers = (signal.SIGTERM, signal.SIGUSR1, signal.SIGINT)
    previous = {number: signal.signal(number, lambda number, _: received.append(number)) for number in numbers}
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _summary(run: Run, seed: int, model: Model, trainer: Trainer | None) -> dict[str, Any]:
    progress = trainer.progress if trainer else None
    return {
        "model": run.model,
        "seed": seed,
        "parameters": sum(parameter.numel() for parameter in model.parameters()),
        "encoder_layers": model.size.encoder_layers,
        "reads_target_context": bool(model.reach.targets),
        "updates": progress.update if progress else 0,
        "epochs": trainer.progress.tokens / int(trainer.updates.sizes.sum()) if trainer else 0,
        "seconds": progress.seconds if progress else 0,
        "target_tokens": progress.tokens if progress else 0,
        "tokens_per_second": progress.tokens / progress.step_seconds if progress else 0,
        "device": model.device.type,
        "settings": run.model_dump(mode="json"),
    }


def _train(run: Run, inputs: Inputs, seed: int, output: Path, state: Path, team: Team, device: torch.device) -> None:
    subject = build_model(run, inputs, seed)
    model = subject.model
    origins = [folder for folder in (inputs.pretrained, inputs.start_from) if folder]
    if diverged := next(filter(has_diverged, origins), None):
        log.warning("Not trained, and marked as diverged: it starts from %s, which diverged.", diverged)
        if team.leads:
            with atomic_folder(output, RUN) as folder:
                write_record(folder / RUN, "run", {"status": "diverged", **_summary(run, seed, model, None)})
                write_text(folder / "metrics.jsonl", "")
        return

    transfers = load_weights(subject, inputs, run.schedule.load_decoder)
    for transfer in transfers:
        log.info("%s", transfer)
    loaded = {name for transfer in transfers for name in transfer.loaded}
    frozen = frozen_names(transfers, run.schedule.freeze)
    if run.schedule.frozen_share and len(frozen) == len(list(model.parameters())):
        raise DocmtError("`freeze: loaded` leaves this model no weight to train in stage 1. Remove the setting.")
    examples, dev, digests = open_examples(model.to(device), run, inputs, seed)
    saves = StateFolder(state, _identity(run, seed, digests, subject, inputs))
    with saves.held() if team.leads else nullcontext():
        with stop_signals() as asked:
            trainer = Trainer(model, examples, dev, run.schedule, seed, saves, loaded, frozen, team, asked)
            try:
                result: dict[str, Any] = {"status": "finished", "dev_loss": trainer.run()}
            except Diverged:
                result = {"status": "diverged"}
                log.warning(
                    f"Diverged: the loss stopped being finite by update {trainer.progress.update}. "
                    f"Try a lower learning rate or a longer warm-up. Earlier checkpoints stay in {saves.path}"
                )
        if not team.leads:
            return
        with atomic_folder(output, RUN) as folder:
            if result["status"] == "finished":
                subject.save(folder)
            if transfers:
                write_record(folder / "transfer.json", "transfer", {"steps": [asdict(t) for t in transfers]})
            write_text(folder / "metrics.jsonl", metrics_lines(trainer.progress))
            write_record(folder / RUN, "run", {**result, **_summary(run, seed, model, trainer)})
    if result["status"] == "finished":
        saves.remove()


def train(run: Run, inputs: Inputs, seed: int, output: Path, state: Path, device: str = "auto") -> None:
    """A run that diverges is a result like any other: its folder says so, and holds no weights."""
    check_replaceable(output, RUN)
    advice = "Raise the schedule's `accumulate`, or lower its `batch_tokens` or the size's `max_sentences`."
    with join_team(choose_device(device)) as (team, place), explain_memory(advice):
        if not team.leads:
            logging.getLogger("docmt").setLevel(logging.ERROR)
        _train(run, inputs, seed, output, state, team, place)
