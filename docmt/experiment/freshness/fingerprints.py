"""The one place that decides whether a stored result is current."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal

from docmt.experiment.freshness import previous
from docmt.experiment.freshness.digests import FileDigests
from docmt.experiment.freshness.job import Job, in_order
from docmt.experiment.freshness.stamps import STAMP, Stamp, read_stamp, stamp_path, write_stamp
from docmt.files import content_digest
from docmt.settings import differences

# Data is the same whenever it is made again, and a model is not. So a measure of a model (its translations, probes
# and scores) is stale once the model is made again, and a view of all results (the tables) once any of them is.
ResultKind = Literal["data", "model", "measure", "view"]
KINDS: dict[str, ResultKind] = {
    "models": "model",
    "pretrained": "model",
    "translations": "measure",
    "probes": "measure",
    "scores": "measure",
    "metrics": "measure",
    "tables": "view",
}


class Freshness:
    """Compares the stamp that each job would leave now with the stored one. Every answer is cached."""

    def __init__(self, root: str, settings: Mapping[Job, Mapping[str, Any]] | None = None) -> None:
        """`settings` replace those of some jobs, to describe results that were made with other ones."""
        self.root, self._settings, self._digests = Path(root), settings or {}, FileDigests()
        self.stamp, self.stored, self.kept = cache(self._stamp), cache(self._stored), cache(self._kept)
        self.is_current = cache(self._is_current)

    def place(self, job: Job) -> str:
        return str(Path(job.path).relative_to(self.root))

    def kind(self, job: Job) -> ResultKind:
        folder, slash, _ = self.place(job).partition("/")
        return KINDS.get(folder, "data") if slash else "view"

    def _stamp(self, job: Job) -> Stamp:
        """The stamp that the job would leave now.

        Its `lineage` is what later jobs depend on, and its `fingerprint` also covers the layout. The user's `code` is
        hashed apart, because the stamps of earlier releases lack it and must stay valid.
        """
        needs = {self.place(need): self.stamp(need) for need in job.needs}
        lineages = {place: stamp["lineage"] for place, stamp in needs.items()}
        settings = json.loads(json.dumps(self._settings.get(job, job.settings)))
        content = content_digest(self._digests.of(job.files))[:16]
        lineage = content_digest([settings, content, list(dict.fromkeys(lineages.values()))])[:32]
        code = {digest[:16] for digest in self._digests.of(job.code)}.union(*(n["code"] for n in needs.values()))
        return {
            "fingerprint": content_digest([lineage, job.layout])[:32],
            "lineage": lineage,
            "code": sorted(code),
            "settings": settings,
            "content": content,
            "inputs": {place: lineage[:8] for place, lineage in lineages.items()},
        }

    def _stored(self, job: Job) -> Stamp | None:
        exists = all(Path(output).exists() for output in job.outputs)
        return read_stamp(stamp_path(self.root, job.path)) if exists else None

    def _missing_files(self, job: Job, folder: Path, stored: Stamp) -> list[str]:
        names = stored.get("files", [])
        if self.kind(job) == "model" and not previous.has_diverged(folder):
            names = [previous.WEIGHTS, *names]  # the stamps of earlier releases list no files
        return [name for name in dict.fromkeys(names) if not (folder / name).exists()]

    def _matches(self, job: Job, folder: Path, stored: Stamp | None) -> bool:
        """Whether a result is whole, and was made from what the job would use now."""
        now = self.stamp(job)
        return (
            stored is not None
            and stored.get("fingerprint") == now["fingerprint"]
            and stored.get("code", now["code"]) == now["code"]
            and not self._missing_files(job, folder, stored)
        )

    def _kept(self, job: Job) -> Path | None:
        """The model under previous/ that can stand in for running this job, if one is needed."""
        if self.kind(job) != "model" or job.forced or self._matches(job, Path(job.path), self.stored(job)):
            return None
        folders = previous.kept_models(self.root, self.place(job))
        return next((folder for folder in folders if self._matches(job, folder, read_stamp(folder / STAMP))), None)

    def _finished(self, job: Job) -> float:
        kept = self.kept(job)
        return ((read_stamp(kept / STAMP) if kept else self.stored(job)) or {})["finished"]

    def _is_current(self, job: Job) -> bool:
        if self.kept(job):
            return True
        if job.forced or not self._matches(job, Path(job.path), self.stored(job)):
            return False
        kind = self.kind(job)
        followed = [need for need in job.needs if kind == "view" or (kind == "measure" and self.kind(need) != "data")]
        return all(self.is_current(need) and self._finished(need) <= self._finished(job) for need in followed)

    def to_run(self, targets: Iterable[Job]) -> list[Job]:
        """The stale targets, and the stale results that they need. Nothing is made for the sake of a current one."""
        jobs = list(in_order(targets := list(targets)))
        wanted = set(targets)
        for job in reversed(jobs):
            if job in wanted and not self.is_current(job):
                wanted.update(job.needs)
        return [job for job in jobs if job in wanted and not self.is_current(job)]

    def complete_stamps(self, jobs: Iterable[Job]) -> None:
        """Add `code` and `files` to the stamps of an earlier release, so that changes to them count from now on."""
        for job in jobs:
            if (stored := self.stored(job)) and "code" not in stored and self._matches(job, Path(job.path), stored):
                with suppress(OSError):  # a read-only folder can still be looked at
                    write_stamp(self.root, job.path, self.stamp(job), stored["finished"])

    def changes(self, job: Job) -> list[str]:
        """Why a result that exists is not current, in words."""
        if not (then := self.stored(job)):
            return ["it has no fingerprint"]
        now = self.stamp(job)
        found = [f"its {name} is missing" for name in self._missing_files(job, Path(job.path), then)]
        found += [f"{key} changed" for key in differences(then.get("settings"), now["settings"])]
        if then.get("content") != now["content"]:
            found.append(f"the content of {_names(job.files) or 'its files'} changed")
        if then.get("code", now["code"]) != now["code"]:
            code = [file for step in in_order([job]) for file in step.code]
            found.append(f"the code in {_names(code) or 'your files'} changed")
        before = set(then.get("inputs", {}).values())
        for need in job.needs:
            if self.stamp(need)["lineage"][:8] not in before:
                causes = self.changes(need) if self.stored(need) and self.kind(need) == "data" else []
                found += causes or [f"{self.place(need)} changed"]
        return list(dict.fromkeys(found))


def _names(files: Iterable[Path]) -> str:
    """An input may be our link to the user's file, or a module with an absolute path."""
    paths = (file.resolve() for file in files)
    names = [*dict.fromkeys(str(p.relative_to(Path.cwd()) if p.is_relative_to(Path.cwd()) else p) for p in paths)]
    return ", ".join(names[:3]) + (", …" if len(names) > 3 else "")
