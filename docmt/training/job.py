"""One training job: from folders of ids and text models to a model folder."""

import logging
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from docmt.errors import DocmtError
from docmt.files import atomic_folder, check_replaceable, file_digest, write_record, write_text
from docmt.models.base import Model
from docmt.models.folder import RUN, WEIGHTS, TrainedModel, has_diverged
from docmt.nn.device import choose_device, explain_memory
from docmt.training.checkpoint_selection import selector_for
from docmt.training.data.loading import open_data
from docmt.training.loop import Diverged, Trainer, metrics_lines
from docmt.training.parallel import ProcessGroup, join_process_group
from docmt.training.settings import Run
from docmt.training.start import Inputs, backbone_names, build_model, fixed_names, frozen_names, load_weights
from docmt.training.state import StateFolder

log = logging.getLogger(__name__)


def _origin_digests(inputs: Inputs) -> list[str]:
    origins = [folder / WEIGHTS for folder in inputs.models]
    origins += sorted(inputs.encoder.glob("*.safetensors")) if inputs.encoder else []
    return [file_digest(path) for path in origins]


def _identity(run: Run, seed: int, data: list[str], subject: TrainedModel, origins: list[str]) -> dict[str, Any]:
    """The settings and data that a saved state must share with this run for the run to resume from it."""
    return {
        **run.essentials(),
        "seed": seed,
        "data": [*data, subject.source_text.digest, subject.target_text.digest],
        "initial weights": origins,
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
        "tokens_per_second": progress.tokens / progress.step_seconds if progress and progress.tokens else 0,
        "device": model.device.type,
        "settings": run.model_dump(mode="json"),
    }


def _train(
    run: Run,
    inputs: Inputs,
    seed: int,
    output: Path,
    state: Path,
    group: ProcessGroup,
    device: torch.device,
    curves: Path | None,
) -> None:
    subject = build_model(run, inputs, seed)
    model = subject.model
    if diverged := next(filter(has_diverged, inputs.models), None):
        log.warning("Not trained, and marked as diverged: it starts from %s, which diverged.", diverged)
        if group.is_rank_zero:
            with atomic_folder(output, RUN) as folder:
                write_record(folder / RUN, "run", {"status": "diverged", **_summary(run, seed, model, None)})
                write_text(folder / "metrics.jsonl", "")
        return

    transfers = load_weights(subject, inputs, run.schedule.load_decoder)
    for transfer in transfers:
        log.info("%s", transfer)
    loaded = {name for transfer in transfers for name in transfer.loaded}
    frozen = frozen_names(transfers, run.schedule.freeze)
    backbone = backbone_names(model, transfers)
    fixed, relative = fixed_names(run, loaded, backbone), backbone if run.schedule.relative_rate else set()
    if not run.schedule.updates and not loaded:
        raise DocmtError("`updates: 0` would score random weights. Give the system a `backbone` or `start_from`.")
    if run.schedule.updates and run.schedule.frozen_share and len(frozen) == len(list(model.parameters())):
        raise DocmtError("`freeze: loaded` leaves this model no weight to train in stage 1. Remove the setting.")
    model.to(device)
    selector = selector_for(run, inputs.judging, subject)
    origins = _origin_digests(inputs)

    def state_for(digests: list[str]) -> StateFolder:
        digests = digests + ([selector.digest] if selector else [])
        return StateFolder(state, _identity(run, seed, digests, subject, origins))

    data = open_data(model, run, inputs, seed, lambda digests: state_for(digests).path.exists())
    saves = state_for(data.digests)
    with saves.held() if group.is_rank_zero else nullcontext():
        with stop_signals() as asked:
            trainer = Trainer(
                model,
                data.train,
                data.dev,
                run.schedule,
                seed,
                saves,
                loaded,
                frozen,
                group,
                asked,
                fixed,
                relative,
                curves,
                selector,
                data.shares,
            )
            try:
                result: dict[str, Any] = {"status": "finished", "dev_loss": trainer.run()}
            except Diverged:
                result = {"status": "diverged"}
                log.warning(
                    f"Diverged: the loss stopped being finite by update {trainer.progress.update}. "
                    f"Try a lower learning rate or a longer warm-up. Earlier checkpoints stay in {saves.path}"
                )
        if not group.is_rank_zero:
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


def train(
    run: Run, inputs: Inputs, seed: int, output: Path, state: Path, device: str = "auto", curves: Path | None = None
) -> None:
    """A run that diverges is a result like any other: its folder says so, and holds no weights."""
    check_replaceable(output, RUN)
    advice = "Raise the schedule's `accumulate`, or lower its `batch_tokens` or the size's `max_sentences`."
    with join_process_group(choose_device(device)) as (group, place), explain_memory(advice):
        if not group.is_rank_zero:
            logging.getLogger("docmt").setLevel(logging.ERROR)
        _train(run, inputs, seed, output, state, group, place, curves)
