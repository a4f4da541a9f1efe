"""What each job asks a cluster for. A user's --set-resources and --set-threads take precedence."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from docmt.experiment.config.own_corpora import search_for, translating_system
from docmt.experiment.config.schema import ON, Config, ResolvedSystem
from docmt.experiment.jobs.common import Wildcards
from docmt.nn.size import Size
from docmt.training.settings import Schedule

CPUS_PER_GPU = 4  # one launches the GPU's work, one makes batches, and the rest serve NCCL and the launcher
SHORTEST, LONGEST = 15, 24 * 60  # minutes. SLURM never starts a job that asks for more than its partition allows

# Speeds of a model of the paper's size. They are low on purpose, and those of a GPU are guesses.
TOKENS_PER_SECOND = {"gpu": 10_000, "thread": 50}  # in training
SEARCHED_BYTES_PER_SECOND = {"gpu": 2000, "thread": 200}  # of both sides of a test set, with a beam of 5
PREPARED_BYTES_PER_SECOND = 50_000
SECONDS_PER_PASS = 0.2  # however small the model or the batch
PUBLISHED_COST = 4  # a guess, because a published model's size is not known until it is fetched


def minutes(seconds: float, attempt: int, first_at_most: int = LONGEST) -> int:
    """The time to ask for. It doubles with each attempt, since the last one may have run out of time."""
    return min(LONGEST, min(first_at_most, SHORTEST + math.ceil(seconds / 60)) << (attempt - 1))


def _weights(size: Size) -> int:
    layers = size.encoder_layers + size.decoder_layers + size.context_layers
    return layers * size.width * (4 * size.attention_width + 2 * size.ffn)


def _cost(size: Size, is_published: bool) -> float:
    """The work for one token, where a model of the paper's size costs 1."""
    return PUBLISHED_COST if is_published else _weights(size) / _weights(Size())


def _system_cost(system: ResolvedSystem) -> float:
    return _cost(system.run.size, bool(system.backbone) or system.has_encoder)


def _bytes(paths: Iterable[str | Path]) -> int:
    files = (file for path in map(Path, paths) for file in (path, *path.rglob("*")))
    return sum(file.stat().st_size for file in files if file.is_file())


class Requests:
    def __init__(self, config: Config, on_cluster: Callable[[], bool]) -> None:
        """Whether jobs go to a cluster is known only once Snakemake has read the rules."""
        self._config, self._on_cluster = config, on_cluster

    @property
    def _on_gpus(self) -> bool:
        return self._config.device == "cuda" or (self._config.device == "auto" and self._on_cluster())

    def gpus(self, processes: int) -> Callable[[Wildcards], int]:
        return lambda wildcards: processes * self._on_gpus

    def _searches_on_cpu(self, wildcards: Wildcards) -> bool:
        if wildcards.get("synthetic"):
            system = translating_system(self._config, wildcards.synthetic, wildcards.task)
            outside = self._config.system(*system).translator if system else None
            is_served = bool(outside and outside.endpoint)
            return is_served or search_for(self._config, wildcards.synthetic, wildcards.task).needs_cpu
        return self._config.system(wildcards.system, wildcards.task).search.needs_cpu

    def search_gpus(self, wildcards: Wildcards) -> int:
        return int(self._on_gpus and not self._searches_on_cpu(wildcards))

    def search_device(self, wildcards: Wildcards) -> str:
        return "cpu" if self._searches_on_cpu(wildcards) else self._config.device

    def threads(self, processes: int) -> Callable[[Wildcards], int]:
        """A cluster confines a job to the CPUs that it asked for, so there each GPU gets enough to keep it busy."""

        def of(wildcards: Wildcards) -> int:
            least = CPUS_PER_GPU if self._on_gpus and self._on_cluster() else 1
            return processes * max(least, self._config.threads)

        return of

    def _speed(self, speeds: dict[str, int], cost: float, on_gpus: bool) -> float:
        """Speed stops growing as a model shrinks: a GPU idles, and a CPU spends its time on the output layer."""
        if on_gpus:
            return speeds["gpu"] / max(cost, 0.5)
        return speeds["thread"] * self._config.threads / max(cost, 0.1)

    def _training_seconds(self, schedule: Schedule, cost: float) -> float:
        speed = self._speed(TOKENS_PER_SECOND, cost, self._on_gpus)
        update = max(schedule.batch_tokens / self._config.gpus / speed, schedule.accumulate * SECONDS_PER_PASS)
        return schedule.updates * update

    def pretraining_minutes(self, wildcards: Wildcards, attempt: int) -> int:
        run, _ = self._config.pretraining_run(wildcards.variant)
        return minutes(self._training_seconds(run.schedule, _cost(run.size, ON in wildcards.variant)), attempt)

    def training_minutes(self, wildcards: Wildcards, attempt: int) -> int:
        system = self._config.system(wildcards.system, wildcards.task)
        return minutes(self._training_seconds(system.run.schedule, _system_cost(system)), attempt)

    def search_minutes(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        """Snakemake asks again when the job is ready, and by then its test sets exist and can be measured."""
        system = self._config.system(wildcards.system, wildcards.task)
        speed = self._speed(SEARCHED_BYTES_PER_SECOND, _system_cost(system), bool(self.search_gpus(wildcards)))
        size = _bytes(path for path in input if path != input.model)
        return minutes(size * max(1, system.search.beam / 5) / speed, attempt)

    def synthesis_minutes(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        """For one shard, whose text is one side of the pairs. A job that runs out of time resumes."""
        speed = self._speed(SEARCHED_BYTES_PER_SECOND, PUBLISHED_COST, bool(self.search_gpus(wildcards)))
        return minutes(2 * _bytes([input.selected]) / self._config.shards / speed, attempt)

    def text_minutes(self, first_at_most: int) -> Callable[[Wildcards, Any, int], int]:
        """For a rule that prepares text, by the size of its input."""

        def of(wildcards: Wildcards, input: Any, attempt: int) -> int:
            if not self._on_cluster():  # measuring takes time, and only a cluster enforces a limit
                return first_at_most
            return minutes(_bytes(input) / PREPARED_BYTES_PER_SECOND, attempt, first_at_most)

        return of
