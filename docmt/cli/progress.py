"""What `docmt run` shows in place of Snakemake's own messages, which stay in its log file."""

import json
import logging
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from tqdm import tqdm

from docmt.errors import ERROR, WARNING

PLAIN_SECONDS = 30, 600  # between plain lines: at first, and at most
LOG_LINES = 15  # of a job that failed without a message of ours


def _lines(logs: list[str]) -> list[str]:
    files = (Path(log) for log in logs if Path(log).is_file())
    return [line for file in files for line in file.read_text(encoding="utf-8", errors="replace").splitlines()]


def _training(output: str) -> str | None:
    """Where the training that writes this folder stands."""
    parts = Path(output).parts
    with suppress(OSError, ValueError):  # it has not begun, or is being written
        status = json.loads(Path(*parts[:2], "curves", *parts[2:], "progress.json").read_bytes())
        return (
            f"{'/'.join(parts[3:])}: update {status['update']:,} of {status['updates']:,}, loss {status['loss']:.2f}, "
            f"{status['tokens_per_second']:,.0f} tokens/s, {tqdm.format_interval(status['seconds_left'])} left"
        )
    return None


class Progress(logging.Filter):
    """A filter of Snakemake's messages to the terminal. Its warnings and errors pass."""

    def __init__(self) -> None:
        super().__init__()
        self._held: list[str] | None = []  # what was said before any job; None once it is known not to matter
        self._running: dict[int, Any] = {}
        self._done = self._total = 0
        self._warned: set[str] = set()
        self._bars: list[tqdm] = []
        self._closed, self._lock = threading.Event(), threading.RLock()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def attach(self, record: logging.LogRecord) -> bool:
        """A filter of Snakemake's logger, whose handlers only exist once it runs."""
        for handler in logging.getLogger(record.name).handlers:
            if handler.name == "DefaultStreamHandler" and self not in handler.filters:
                handler.filters.insert(0, self)
        return True

    def filter(self, record: Any) -> bool:
        with self._lock:
            event, message = str(getattr(record, "event", "")).lower().rpartition(".")[2], record.getMessage()
            if event == "run_info" and self._held is not None:
                self._held, self._total = None, record.stats["total"]
                self._thread.start()
            elif event == "job_info":
                self._running[record.jobid] = record
            elif event == "job_finished":
                self._done += 1
                self._warn(self._running.pop(record.job_id, None))
                if self._done == self._total:  # the table follows
                    self._draw([])
            elif event == "job_error":
                self._fail(record)
                return False
            elif message.startswith("Nothing to be done"):
                self._held = ["Nothing to be done: every result is current."]
            elif self._held is not None and record.levelno <= logging.INFO and not event:
                self._held.append(message)
            elif "Command '" in message or message.startswith("At least one job did not"):
                return False  # the whole command of a job whose own error is shown
            return record.levelno > logging.INFO

    def _say(self, *lines: str) -> None:
        tqdm.write("\n".join(lines), sys.stderr)

    def _warn(self, job: Any) -> None:
        for line in _lines(job.log) if job else []:
            if line.startswith(WARNING) and line not in self._warned:
                self._warned.add(line)
                name = " ".join([job.rule_name, *job.wildcards.values()])
                self._say(f"{WARNING}{name}: {line.removeprefix(WARNING)}")

    def _fail(self, job: Any) -> None:
        if self._running.pop(job.jobid, None) is None:  # Snakemake repeats its errors at the end
            return
        lines = _lines(job.log)
        start = next((number for number, line in enumerate(lines) if line.startswith(ERROR)), -LOG_LINES)
        self._say(f"The job {job.rule_name} failed. From {', '.join(job.log)}:", *(lines[start:] or ["(nothing)"]))

    def _status(self) -> list[str]:
        outputs = [job.output[0] for job in self._running.values() if job.rule_name in ("train", "pretrain")]
        names = ", ".join(dict.fromkeys(job.rule_name for job in self._running.values()))
        jobs = f"{self._done} jobs done, {self._total - self._done} left" + f" (running {names})" * bool(names)
        return [jobs, *filter(None, map(_training, outputs))]

    def _draw(self, lines: list[str]) -> None:
        while len(self._bars) < len(lines):
            self._bars.append(tqdm(bar_format="{desc}", position=len(self._bars), leave=False, dynamic_ncols=True))
        while len(self._bars) > len(lines):
            self._bars.pop().close()
        for bar, line in zip(self._bars, lines, strict=True):
            bar.set_description_str(line)

    def _watch(self) -> None:
        on_terminal, started, (shortest, longest) = sys.stderr.isatty(), time.monotonic(), PLAIN_SECONDS
        while not self._closed.wait(
            0.5 if on_terminal else min(longest, max(shortest, (time.monotonic() - started) / 5))
        ):
            with self._lock:
                if on_terminal:
                    self._draw(self._status() if self._done < self._total else [])
                elif self._done < self._total:
                    self._say("; ".join(self._status()))

    def close(self, failed: bool) -> None:
        self._closed.set()
        with self._lock:
            self._draw([])
        if self._held and not failed:  # an option such as --unlock, which runs no job, has had its say
            self._say(*self._held)
