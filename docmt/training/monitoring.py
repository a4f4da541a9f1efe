"""What a training shows while it runs: curves for TensorBoard, and a small file that says where it stands."""

import json
import time
from pathlib import Path

from docmt.files import remove
from docmt.training.state import TrainingProgress

STATUS = "progress.json"
SECONDS_BETWEEN = 2.0


class Monitor:
    def __init__(self, folder: Path, updates: int, progress: TrainingProgress) -> None:
        """The curves begin again with the validations so far, so a resumed run shows no update twice."""
        # SummaryWriter writes in a thread, where a full disk would go unreported.
        from tensorboardX.event_file_writer import EventsWriter

        for old in folder.glob("events.out.tfevents.*"):
            remove(old)
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._updates, self._writer = folder, updates, EventsWriter(str(folder / "events"))
        self._shown_at, self._validations, self._loss, self._tokens = 0.0, 0, 0.0, 0
        self.note(progress)

    def _add_point(self, name: str, value: float, update: int) -> None:
        from tensorboardX.proto.event_pb2 import Event

        summary = {"value": [{"tag": name, "simple_value": value}]}
        self._writer.write_event(Event(wall_time=time.time(), step=update, summary=summary))
        self._writer.flush()

    def add_loss(self, loss: float, tokens: int) -> None:
        self._loss, self._tokens = self._loss + loss, self._tokens + tokens

    def note(self, progress: TrainingProgress) -> None:
        for line in progress.metrics[self._validations :]:
            for name in line.keys() - {"update", "stage", "seconds"}:
                self._add_point(name, line[name], int(line["update"]))
        self._validations = len(progress.metrics)
        if not self._tokens or time.monotonic() - self._shown_at < SECONDS_BETWEEN:
            return
        loss, self._loss, self._tokens, self._shown_at = self._loss / self._tokens, 0.0, 0, time.monotonic()
        self._add_point("running_loss", loss, progress.update)
        status = {
            "update": progress.update,
            "updates": self._updates,
            "loss": loss,
            "tokens_per_second": progress.tokens / progress.step_seconds,
            "seconds_left": (self._updates - progress.update) * progress.seconds / progress.update,
        }
        (self._folder / STATUS).write_text(json.dumps(status))

    def close(self) -> None:
        self._writer.close()
        remove(self._folder / STATUS)
