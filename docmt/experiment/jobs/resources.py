"""What each job asks a cluster for. Snakemake calls these methods, and puts a user's --set-resources in their place."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from docmt.experiment.config.schema import ON, Config
from docmt.experiment.jobs.job import Job
from docmt.nn.size import Size
from docmt.training.settings import Run

CPUS_PER_GPU = 4  # one launches the GPU's work, one makes batches, and the rest serve NCCL and the launcher
SHORTEST, LONGEST = 15, 24 * 60  # minutes. SLURM never starts a job that asks for more than its partition allows

# Slow on purpose, and for the paper's size. Those of a GPU are guesses.
TOKENS_PER_SECOND = {"gpu": 10_000, "thread": 50}  # trained on
SEARCHED_BYTES_PER_SECOND = {"gpu": 2000, "thread": 200}  # of both sides of a test set, with a beam of 5
PREPARED_BYTES_PER_SECOND = 50_000
SECONDS_PER_PASS = 0.2  # however small the model or the batch
PUBLISHED_COST = 4  # only the job learns the size of a backbone or a BERT

Minutes = Callable[[Any, Any, int], int]  # of a rule's wildcards, its input and the attempt


def minutes(seconds: float, attempt: int, first_at_most: int = LONGEST) -> int:
    """Doubles with each attempt, since the estimate may have been why the last one failed."""
    return min(LONGEST, min(first_at_most, SHORTEST + math.ceil(seconds / 60)) << (attempt - 1))


def _weights(size: Size) -> int:
    layers = size.encoder_layers + size.decoder_layers + size.context_layers
    return layers * size.width * (4 * size.attention_width + 2 * size.ffn)


def _cost(run: Run, on_backbone: bool) -> float:
    """Of a token, where the paper's size costs 1."""
    return PUBLISHED_COST if on_backbone or run.model == "bert" else _weights(run.size) / _weights(Size())


def _bytes(paths: Iterable[str | Path]) -> int:
    files = (file for path in map(Path, paths) for file in (path, *path.rglob("*")))
    return sum(file.stat().st_size for file in files if file.is_file())


def _read_by(job: Job) -> list[str | Path]:
    return [*job.files, *job.downloads, *(path for need in job.needs if need.kind == "data" for path in need.outputs)]


class Requests:
    def __init__(self, config: Config, on_cluster: Callable[[], bool]) -> None:
        """Whether jobs go to a cluster is known only once Snakemake has read the rules."""
        self._config, self._on_cluster = config, on_cluster

    @property
    def _on_gpus(self) -> bool:
        return self._config.device == "cuda" or (self._config.device == "auto" and self._on_cluster())

    def gpus(self, processes: int) -> Callable[[Any], int]:
        return lambda wildcards: processes * self._on_gpus

    def _searches_on_cpu(self, wildcards: Any) -> bool:
        return self._config.system(wildcards.system, wildcards.task).search.needs_cpu

    def search_gpus(self, wildcards: Any) -> int:
        return int(self._on_gpus and not self._searches_on_cpu(wildcards))

    def search_device(self, wildcards: Any) -> str:
        return "cpu" if self._searches_on_cpu(wildcards) else self._config.device

    def metric_gpus(self, wildcards: Any) -> int:
        return int(self._on_gpus and self._config.scoring.added(wildcards.metric).kind.uses_device)

    def threads(self, processes: int) -> Callable[[Any], int]:
        """Only a cluster confines a job to the CPUs that it asked for."""

        def of(wildcards: Any) -> int:
            least = CPUS_PER_GPU if self._on_gpus and self._on_cluster() else 1
            return processes * max(least, self._config.threads)

        return of

    def _speed(self, speeds: dict[str, int], cost: float, on_gpus: bool) -> float:
        """A small model leaves a GPU idle, and spends a CPU's time on its vocabulary."""
        if on_gpus:
            return speeds["gpu"] / max(cost, 0.5)
        return speeds["thread"] * self._config.threads / max(cost, 0.1)

    def _training_seconds(self, run: Run, on_backbone: bool) -> float:
        schedule, speed = run.schedule, self._speed(TOKENS_PER_SECOND, _cost(run, on_backbone), self._on_gpus)
        update = max(schedule.batch_tokens / self._config.gpus / speed, schedule.accumulate * SECONDS_PER_PASS)
        return schedule.updates * update

    def pretraining_minutes(self, wildcards: Any, attempt: int) -> int:
        run, _ = self._config.pretraining_run(wildcards.variant)
        return minutes(self._training_seconds(run, ON in wildcards.variant), attempt)

    def training_minutes(self, wildcards: Any, attempt: int) -> int:
        system = self._config.system(wildcards.system, wildcards.task)
        return minutes(self._training_seconds(system.run, bool(system.backbone)), attempt)

    def search_minutes(self, find: Callable[..., Job]) -> Callable[[Any, int], int]:
        """Snakemake asks again when the job is ready, and its test sets are there to be measured."""

        def of(wildcards: Any, attempt: int) -> int:
            system = self._config.system(wildcards.system, wildcards.task)
            cost = _cost(system.run, bool(system.backbone))
            speed = self._speed(SEARCHED_BYTES_PER_SECOND, cost, bool(self.search_gpus(wildcards)))
            size = _bytes(_read_by(find(wildcards.task, wildcards.system, wildcards.seed)))
            return minutes(size * max(1, system.search.beam / 5) / speed, attempt)

        return of

    def text_minutes(self, first_at_most: int, find: Callable[..., Job] | None = None) -> Minutes:
        """By the size of the rule's input, and of the user's own files if `find` gives a job that reads some."""

        def of(wildcards: Any, input: Any, attempt: int) -> int:
            if not self._on_cluster():  # measuring takes time, and nothing else limits a job's
                return first_at_most
            own = find(**dict(wildcards.items())).files if find else ()
            return minutes(_bytes([*input, *own]) / PREPARED_BYTES_PER_SECOND, attempt, first_at_most)

        return of
