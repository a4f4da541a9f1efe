"""Whether a stored result is current. Fingerprints decide that, and dates never do."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from docmt.experiment.jobs.job import Job
from docmt.experiment.stamps import Stamp, read_stamp, stamp_path
from docmt.files import content_digest, file_digest
from docmt.settings import differences

KNOWN_FILES = Path(".snakemake/docmt/digests.json")


class FileDigests:
    """A file is read again only if the system says that it was touched. Its change time cannot be set back."""

    def __init__(self) -> None:
        self._known: dict[str, list[Any]] = {}
        with suppress(OSError, ValueError):
            self._known = dict(json.loads(KNOWN_FILES.read_bytes()))

    def of(self, files: Iterable[Path]) -> list[str]:
        digests, changed = [], False
        for file in files:
            status, key = file.stat(), str(file.absolute())
            state = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
            if self._known.get(key, [None])[0] != state:
                self._known[key], changed = [state, file_digest(file)], True
            digests.append(self._known[key][1])
        if changed:
            with suppress(OSError):  # it only saves time, and a damaged one is ignored
                KNOWN_FILES.parent.mkdir(parents=True, exist_ok=True)
                KNOWN_FILES.write_text(json.dumps(self._known))
        return digests


def with_needs(jobs: Iterable[Job]) -> Iterator[Job]:
    """Each job once, after all that it needs."""
    seen: set[str] = set()

    def visit(job: Job) -> Iterator[Job]:
        if job.path not in seen:
            seen.add(job.path)
            for need in job.needs:
                yield from visit(need)
            yield job

    return (found for job in jobs for found in visit(job))


class Ledger:
    """Its answers hold for the moment at which each is first asked."""

    def __init__(self, root: str, settings: Mapping[str, Mapping[str, Any]] | None = None) -> None:
        """`settings` take the place of those of the jobs with these paths."""
        self.root, self._settings, self._files = root, settings or {}, FileDigests()
        self._making, self.stored, self.is_current = cache(self._describe), cache(self._read), cache(self._check)

    def _describe(self, job: Job) -> Stamp:
        needs = {need.path: self._making(need)["lineage"] for need in job.needs}
        settings = json.loads(json.dumps(self._settings.get(job.path, job.settings)))
        content = content_digest(self._files.of(job.files))[:16]
        lineage = content_digest([settings, content, list(dict.fromkeys(needs.values()))])[:32]
        stamp = {"fingerprint": content_digest([lineage, job.layout])[:32], "lineage": lineage}
        if job.kind == "view":  # hundreds of runs would not fit on a command line
            return stamp
        inputs = {str(Path(path).relative_to(self.root)): digest[:8] for path, digest in needs.items()}
        return stamp | {"settings": settings, "content": content, "inputs": inputs}

    def stamp(self, job: Job) -> Stamp:
        """What the job would leave with its result now."""
        return self._making(job)

    def _read(self, job: Job) -> Stamp | None:
        exists = all(Path(output).exists() for output in job.outputs)
        return read_stamp(stamp_path(self.root, job.path)) if exists else None

    def _check(self, job: Job) -> bool:
        if not (stored := self.stored(job)) or stored.get("fingerprint") != self.stamp(job)["fingerprint"]:
            return False
        followed = [need for need in job.needs if job.kind == "view" or (job.kind == "measure" and need.kind != "data")]
        return all(
            self.is_current(need) and (earlier := self.stored(need)) and earlier["finished"] <= stored["finished"]
            for need in followed
        )

    def changes(self, job: Job) -> list[str]:
        """Why a result that exists is not current, in words."""
        if not (then := self.stored(job)):
            return ["it has no fingerprint"]
        now = self.stamp(job)
        found = [f"{key} changed" for key in differences(then.get("settings"), now["settings"])]
        if then.get("content") != now["content"]:
            names = ", ".join(map(str, job.files[:3])) + ", …" * (len(job.files) > 3)
            found.append(f"the content of {names or 'its files'} changed")
        before = set(then.get("inputs", {}).values())
        for need in (need for need in job.needs if self.stamp(need)["lineage"][:8] not in before):
            name = Path(need.path).relative_to(self.root)
            causes = self.changes(need) if self.stored(need) and need.kind == "data" else []
            found += causes or [f"{name} changed"]
        return list(dict.fromkeys(found))
