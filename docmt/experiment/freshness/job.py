"""A job of Snakemake's graph, reduced to what decides its result."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True, eq=False)
class Job:
    """The adapter makes one from each job whose rule has `params.settings`."""

    rule: str
    wildcards: dict[str, str]
    outputs: Sequence[str]
    log: str
    settings: Mapping[str, Any]  # params.settings
    layout: Mapping[str, Any] = field(default_factory=dict)  # params.layout: changes this result, but no later one
    needs: Sequence["Job"] = ()  # the jobs that make its inputs
    files: Sequence[Path] = ()  # the inputs that no job makes
    code: Sequence[Path] = ()  # input.code: the source files of the user's classes
    forced: bool = False  # by --forcerun or the like, or because an input is

    @property
    def path(self) -> str:
        return self.outputs[0]


def in_order(jobs: Iterable[Job]) -> Iterator[Job]:
    """These jobs and all that they need, each once, and after the jobs that it needs."""
    seen: set[Job] = set()

    def visit(job: Job) -> Iterator[Job]:
        if job not in seen:
            seen.add(job)
            for need in job.needs:
                yield from visit(need)
            yield job

    return (found for job in jobs for found in visit(job))
