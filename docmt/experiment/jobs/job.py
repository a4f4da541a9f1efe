"""One step of the workflow, as plain data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any, Literal, TypeVar, cast


@dataclass(frozen=True, eq=False)
class Job:
    """`settings`, the content of `files` and those of the `needs` decide the result. Nothing else does.

    Stored results are known by these, so changing what an existing job puts in them would make it run again.
    """

    outputs: Sequence[str]
    command: Sequence[str]  # docmt's arguments
    settings: Mapping[str, Any]
    needs: Sequence["Job"] = ()
    files: Sequence[Path] = ()  # the user's
    downloads: Sequence[str] = ()  # known by their address, which is among the settings
    # A `measure` describes one particular model, and a `view` gathers others. Both follow what is made again.
    kind: Literal["data", "model", "measure", "view"] = "data"
    layout: Mapping[str, Any] = field(default_factory=dict)  # changes this result, but none that is made from it
    check: Callable[[Any], object] = bool  # of the ledger; called before any job starts, if this one has to run

    @property
    def path(self) -> str:
        return self.outputs[0]


Method = TypeVar("Method", bound=Callable[..., Job])


def remembered(method: Method) -> Method:
    """One job for the same arguments, however they are given, since many others may need it."""
    parameters = signature(method)

    @wraps(method)
    def find(owner: Any, *arguments: Any, **named: Any) -> Job:
        bound = parameters.bind(owner, *arguments, **named)
        bound.apply_defaults()
        jobs, key = vars(owner).setdefault("_jobs", {}), (method.__name__, *bound.args[1:])
        if key not in jobs:
            jobs[key] = method(*bound.args)
        return jobs[key]

    return cast(Method, find)
