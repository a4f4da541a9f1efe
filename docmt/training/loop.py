"""The one training loop, for every objective and model."""

import json
import logging
import math
import time
from collections.abc import Callable, Collection
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from tqdm import tqdm

from docmt.errors import DocmtError
from docmt.files import write_text
from docmt.models.base import Model
from docmt.models.folder import set_weights, weights_of
from docmt.nn.device import uses_bf16
from docmt.training.data.examples import Examples, Shuffled
from docmt.training.data.mixing import Shares
from docmt.training.monitoring import Monitor
from docmt.training.optimizer import Optimizer, rate_share, warmup_updates
from docmt.training.parallel import Gradients, ProcessGroup
from docmt.training.settings import Schedule
from docmt.training.state import StateFolder, TrainingProgress
from docmt.training.validation import beats, dev_losses, dev_numbers

if TYPE_CHECKING:
    from docmt.training.checkpoint_selection import CheckpointSelector

log = logging.getLogger(__name__)

CUDA_CHECK_EVERY = 20  # looking at the loss waits for the GPU, so it is not done at every update


class Diverged(Exception):
    """The loss is no longer finite."""


@dataclass(frozen=True)
class Stage:
    """A part of training with one set of frozen weights."""

    updates: int  # the update at which it ends, counted from the last restart of the learning rate
    curve: int  # the length of its learning-rate curve, in updates
    frozen: Collection[str] = ()
    rate: float = 1.0
    restarts: bool = True


def plan_stages(schedule: Schedule, frozen: Collection[str]) -> list[Stage]:
    """With weights to freeze: first the rest alone, then everything."""
    total = schedule.updates
    first = round(total * schedule.frozen_share) if frozen else 0
    if first in (0, total):
        return [Stage(total, total, frozen if first else ())]
    if schedule.restart:
        return [Stage(first, first, frozen), Stage(total - first, total - first, rate=schedule.unfrozen_rate)]
    return [Stage(first, total, frozen), Stage(total, total, restarts=False)]


def metrics_lines(progress: TrainingProgress) -> str:
    return "".join(json.dumps(line) + "\n" for line in progress.metrics)


@dataclass
class Trainer:
    model: Model
    train: Examples
    dev: Examples
    schedule: Schedule
    seed: int
    state: StateFolder
    loaded: Collection[str] = ()
    frozen: Collection[str] = ()
    group: ProcessGroup = ProcessGroup()  # noqa: RUF009
    asked_to_stop: Callable[[], bool] = bool
    fixed: Collection[str] = ()  # frozen in every stage
    relative: Collection[str] = ()  # the weights whose learning rates are multiplied by their scale
    curves: Path | None = None
    selector: "CheckpointSelector | None" = None
    shares: Shares | None = None

    def __post_init__(self) -> None:
        bf16 = uses_bf16(self.model.device, self.schedule.precision)
        self.optimizer = Optimizer(self.model, self.schedule, self.loaded, bf16, self.relative)
        self.updates = Shuffled(self.train, self.schedule.batch_tokens, self.seed, self.shares)
        self.stages = plan_stages(self.schedule, self.frozen)
        self.progress, self._checked_tokens = TrainingProgress(), 0
        self._watch: Monitor | None = None
        self._unchecked_loss = torch.zeros((), dtype=torch.float64, device=self.model.device)
        self._clock = self._saved_at = time.perf_counter()

    def run(self) -> dict[str, float]:
        """Train to the end, leave the model with the weights to keep, and return their dev losses."""
        if not self.schedule.updates:
            return {"best": dev_losses(self.model, self.dev, self.schedule, self.group)["dev_loss"]}
        self._resume()
        self.model.train()
        hidden = None if self.group.is_rank_zero else True  # None: shown on a terminal only
        self._checked_tokens = self.progress.tokens
        with ExitStack() as shown:
            bar = shown.enter_context(
                tqdm(total=self.schedule.updates, initial=self.progress.update, unit="update", disable=hidden)
            )
            if self.curves and self.group.is_rank_zero:
                self._watch = shown.enter_context(closing(Monitor(self.curves, self.schedule.updates, self.progress)))
            while self.progress.stage < len(self.stages):
                self._run_stage(self.stages[self.progress.stage], bar)
        return self._choose_weights()

    def _run_stage(self, stage: Stage, bar: tqdm) -> None:
        progress, number = self.progress, self.progress.stage
        for name, parameter in self.model.named_parameters():
            parameter.requires_grad_(name not in stage.frozen and name not in self.fixed)
        gradients = Gradients(self.model, self.schedule, self.group)
        check_every = CUDA_CHECK_EVERY if self.model.device.type == "cuda" else 1
        self._tick()
        while progress.stage == number:
            self._update(stage, gradients)
            bar.update()
            last = progress.update - (progress.stage_start if stage.restarts else 0) == stage.updates
            validating = last or progress.update % self.schedule.validate_every == 0
            urgent = self.group.size == 1 and self.asked_to_stop()  # several processes must all stop at one update
            if not validating and not urgent and progress.update % check_every:
                continue
            stopping = self._check()
            bar.set_postfix_str(f"{progress.tokens / progress.step_seconds:,.0f} tokens/s", refresh=False)
            if validating:
                self._validate(bar)
                if last or progress.stalled == self.schedule.patience:
                    self._next_stage()
            if self._watch:
                self._watch.note(progress)
            if stopping or time.perf_counter() - self._saved_at >= 60 * self.schedule.save_minutes:
                self._save()
            if stopping:
                self.group.wait()
                raise DocmtError(f"stopped by a signal at update {progress.update}. The same command resumes it.")
            self._tick()

    def _update(self, stage: Stage, gradients: Gradients) -> None:
        progress, schedule = self.progress, self.schedule
        # A sub-document can be larger than a batch. Skipping an update then keeps the tokens equal between systems.
        if progress.tokens >= (progress.update + 1) * schedule.batch_tokens:
            progress.update += 1
            return
        epoch = self.updates[progress.epoch]
        units = epoch[progress.position]
        sizes = self.updates.sizes[units]
        for following in epoch[progress.position + 1 : progress.position + 2]:
            gradients.prefetch(self.train, following, self.updates.sizes[following], progress.epoch)
        dropout_seed = np.random.SeedSequence((self.seed, progress.update, self.group.rank)).generate_state(1)
        seed_torch(self.model.device, int(dropout_seed[0]))
        self._unchecked_loss += gradients.accumulate(self.train, units, sizes, progress.epoch)

        progress.update += 1
        step = progress.update - (progress.stage_start if stage.restarts else 0)
        share = stage.rate * rate_share(schedule, step, stage.curve)
        peak = schedule.learning_rate or (self.model.size.width * warmup_updates(schedule, stage.curve)) ** -0.5
        self.optimizer.step(share * peak, share * schedule.muon_rate)

        progress.tokens += int(sizes.sum())
        progress.loss_tokens += int(sizes.sum())
        progress.position += 1
        if progress.position == len(epoch):
            progress.epoch, progress.position = progress.epoch + 1, 0

    def _tick(self) -> float:
        """The seconds since the last call."""
        now = time.perf_counter()
        elapsed, self._clock = now - self._clock, now
        self.progress.seconds += elapsed
        return elapsed

    def _check(self) -> bool:
        """Agree with the other processes on the loss so far, and on whether to stop."""
        signal = self._unchecked_loss.new_tensor(float(self.asked_to_stop()))
        loss, signals = self.group.total(torch.stack([self._unchecked_loss, signal])).tolist()
        self._unchecked_loss.zero_()
        self.progress.step_seconds += self._tick()
        if not math.isfinite(loss):
            raise Diverged
        self.progress.loss_sum += loss
        if self._watch:
            self._watch.add_loss(loss, self.progress.tokens - self._checked_tokens)
        self._checked_tokens = self.progress.tokens
        return bool(signals)

    def _validate(self, bar: tqdm) -> None:
        progress = self.progress
        losses = dev_numbers(self.model, self.dev, self.schedule, self.group, self.selector)
        if not math.isfinite(losses["dev_loss"]):
            raise Diverged
        speed = progress.tokens / progress.step_seconds
        train_loss = (
            progress.loss_sum / progress.loss_tokens if progress.loss_tokens else progress.metrics[-1]["train_loss"]
        )
        numbers = {
            "seconds": progress.seconds,
            "tokens_per_second": speed,
            "train_loss": train_loss,
            **losses,
        }
        progress.metrics.append({"update": progress.update, "stage": progress.stage + 1, **numbers})
        progress.loss_sum, progress.loss_tokens = 0.0, 0
        progress.stalled += 1
        if progress.best is None or beats(losses, progress.best_metrics, self.selector):
            progress.best_loss, progress.best, progress.stalled = losses["dev_loss"], progress.update, 0
        progress.recent = [*progress.recent, progress.update][-self.schedule.average :]
        if self.group.is_rank_zero:
            self.state.write_snapshot(progress.update, weights_of(self.model))
            self.state.prune(progress)
            write_text(self.state.path / "metrics.jsonl", metrics_lines(progress))
            left = tqdm.format_interval((self.schedule.updates - progress.update) * progress.seconds / progress.update)
            shown = ", ".join(f"{name} {value:.3f}" for name, value in {"train_loss": train_loss, **losses}.items())
            with bar.external_write_mode():
                log.info(f"Update {progress.update}: {shown}, {speed:,.0f} tokens/s, at most {left} left")

    def _next_stage(self) -> None:
        progress = self.progress
        progress.stage, progress.stage_start, progress.stalled = progress.stage + 1, progress.update, 0
        if progress.stage < len(self.stages):
            log.info("Stage 2 from update %d: training every weight", progress.update)
            if self.stages[progress.stage].restarts:
                self.optimizer.load_state({})

    def _save(self) -> None:
        if self.group.is_rank_zero:
            self.state.save(self.progress, {**weights_of(self.model), **self.optimizer.state})
        self._saved_at = time.perf_counter()

    def _resume(self) -> None:
        self.group.wait()
        if saved := self.state.load():
            self.progress, tensors = saved
            set_weights(self.model, tensors)
            self.optimizer.load_state({key: value.clone() for key, value in tensors.items() if "/" in key})
            log.info("Resuming at update %d", self.progress.update)

    def _choose_weights(self) -> dict[str, float]:
        """The best checkpoint or the mean of the last ones, whichever is better on dev."""
        progress = self.progress
        assert progress.best is not None and progress.best_loss is not None  # every stage ends by validating
        self.group.wait()
        losses, averaged = {"best": progress.best_loss}, False
        if len(progress.recent) > 1:
            mean = self.state.read_snapshot(progress.recent[0])
            for count, update in enumerate(progress.recent[1:], 2):
                mean = {name: mean[name].lerp(w, 1 / count) for name, w in self.state.read_snapshot(update).items()}
            set_weights(self.model, mean)
            numbers = dev_numbers(self.model, self.dev, self.schedule, self.group, self.selector)
            losses["averaged"], averaged = numbers["dev_loss"], beats(numbers, progress.best_metrics, self.selector)
        if self.selector:  # readers take the lowest loss for that of the kept weights, so only theirs is given
            losses.pop("best" if averaged else "averaged", None)
        if not averaged:
            set_weights(self.model, self.state.read_snapshot(progress.best))
        self.group.wait()
        return losses


def seed_torch(device: torch.device, seed: int) -> None:
    # torch.manual_seed visits every backend, which is too slow to do at each update.
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)
    else:
        torch.default_generator.manual_seed(seed)
