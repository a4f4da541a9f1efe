"""The state from which a killed run resumes.

Its folder is named after the run's settings and data, so a changed run never loads it. A save
is a tensor file and then a record with the checksums of all it needs; two saves are kept.
"""

import fcntl
import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from docmt.errors import DocmtError
from docmt.files import atomic_file, content_digest, file_digest, read_record, write_record
from docmt.models.folder import Weights, read_tensors, write_tensors
from docmt.settings import differences

log = logging.getLogger(__name__)

IDENTITY = "identity.json"


@dataclass
class TrainingProgress:
    """Where a run stands. Data order, noise and dropout all follow from these numbers and the seed."""

    update: int = 0
    epoch: int = 0
    position: int = 0  # updates done in this epoch
    stage: int = 0
    stage_start: int = 0
    tokens: int = 0
    seconds: float = 0.0
    step_seconds: float = 0.0  # without validation and saving
    loss_sum: float = 0.0  # since the last validation
    loss_tokens: int = 0
    best_loss: float | None = None
    best: int | None = None  # the update of a snapshot, like those in `recent`
    recent: list[int] = field(default_factory=list)
    stalled: int = 0
    metrics: list[dict[str, float]] = field(default_factory=list)

    @property
    def best_metrics(self) -> dict[str, float]:
        return next(line for line in self.metrics if line["update"] == self.best)

    @property
    def snapshots(self) -> set[int]:
        return {*self.recent, *([] if self.best is None else [self.best])}


class StateFolder:
    def __init__(self, root: Path, identity: dict[str, Any]) -> None:
        self.root, self.identity = root, identity
        self.path = root / content_digest(identity)[:16]
        self._digests: dict[str, str] = {}  # so that a save on a signal need not read the snapshots again

    @contextmanager
    def held(self) -> Iterator[None]:
        """Lock the folder. Warn if state was saved with other settings, since the run cannot resume from that."""
        for other in self.root.glob(f"*/{IDENTITY}") if not self.path.exists() else []:
            with suppress(DocmtError):
                changed = ", ".join(differences(read_record(other, "resume")["identity"], self.identity))
                log.warning("Starting afresh, not from %s: changed since then: %s", other.parent, changed)
        self.path.mkdir(parents=True, exist_ok=True)
        with (self.path / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise DocmtError(f"{self.path}: another process is still training this run.") from None
            except OSError:  # some cluster file systems have no locks
                pass
            write_record(self.path / IDENTITY, "resume", {"identity": self.identity})
            yield

    def _write(self, name: str, tensors: Weights) -> None:
        with atomic_file(self.path / name) as partial:
            write_tensors(partial, tensors)
            self._digests[name] = file_digest(partial)

    def write_snapshot(self, update: int, weights: Weights) -> None:
        self._write(f"weights-{update}.safetensors", weights)

    def read_snapshot(self, update: int) -> Weights:
        return read_tensors(self.path / f"weights-{update}.safetensors")

    def _records(self) -> list[Path]:
        return sorted(self.path.glob("state-*.json"), reverse=True)

    def save(self, progress: TrainingProgress, tensors: Weights) -> None:
        name = f"state-{progress.update:010d}"
        self._write(f"{name}.safetensors", tensors)
        files = [f"{name}.safetensors", *(f"weights-{update}.safetensors" for update in progress.snapshots)]
        content = {
            "progress": asdict(progress),
            "files": {file: self._digests[file] for file in files},
        }
        write_record(self.path / f"{name}.json", "resume", {"content": content, "digest": content_digest(content)})
        for old in self._records()[2:]:
            old.unlink()
        self.prune(progress)

    def prune(self, progress: TrainingProgress) -> None:
        """Delete the tensor files that neither the run nor a kept save needs."""
        needed = {f"weights-{update}.safetensors" for update in progress.snapshots}
        for record in self._records():
            with suppress(DocmtError, KeyError, TypeError):
                needed.update(read_record(record, "resume")["content"]["files"])
        for file in self.path.glob("*.safetensors"):
            if file.name not in needed:
                file.unlink()

    def _intact(self, path: Path) -> dict[str, Any] | None:
        try:
            record = json.loads(path.read_bytes())
            content = record["content"]
            files = content["files"].items()
            if record["digest"] != content_digest(content) or any(file_digest(self.path / f) != d for f, d in files):
                return None
        except (ValueError, KeyError, TypeError, AttributeError, FileNotFoundError):
            return None
        return read_record(path, "resume")["content"]  # which refuses a later format

    def load(self) -> tuple[TrainingProgress, Weights] | None:
        """The newest save whose files are all undamaged."""
        for path in self._records():
            if content := self._intact(path):
                self._digests |= content["files"]
                return TrainingProgress(**content["progress"]), read_tensors(path.with_suffix(".safetensors"))
            log.warning("%s is damaged; going back to the save before it, or else to the start", path)
            path.unlink(missing_ok=True)
        return None

    def remove(self) -> None:
        """The state of attempts with other settings stays, since the user may go back to them."""
        shutil.rmtree(self.path)
        with suppress(OSError):
            self.root.rmdir()
