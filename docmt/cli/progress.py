"""What `docmt run` shows in place of Snakemake's own messages, which stay in its log file."""

import json
import logging
import re
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from tqdm import tqdm

from docmt.errors import ERROR, WARNING

PLAIN_SECONDS = 30, 600  # between status lines when there is no terminal: at first, and at most
LOG_LINES = 15  # shown of a job that failed without a message of ours
AFTER_A_FAILURE = ("Command '", "At least one job did not", "Exiting because a job")  # these add nothing to its error
SYSTEM_ERROR = re.compile(r"\[Errno \d+\] (?P<cause>[\w /-]+)(?:: '(?P<file>.*?)')?")  # such as a full disk


def _lines(logs: list[str]) -> list[str]:
    files = (Path(log) for log in logs if Path(log).is_file())
    return [line for file in files for line in file.read_text(encoding="utf-8", errors="replace").splitlines()]


def _state(log: str) -> tuple[int, int] | None:
    """Changes whenever the log is written."""
    with suppress(OSError):
        status = Path(log).stat()
        return status.st_ino, status.st_mtime_ns
    return None


def _error(logs: list[str]) -> list[str]:
    """A failed job's error message, or else its last lines. With several GPUs each process repeats it."""
    lines = _lines(logs)
    start = next((number for number, line in enumerate(lines) if line.startswith(ERROR)), -LOG_LINES)
    return list(dict.fromkeys(lines[start:])) or ["(nothing)"]


def _verdict(message: str) -> str:
    """What a cluster's executor says of a failed job, without the commands and advice that it adds."""
    if state := re.match(r"SLURM-job '(.+?)' failed.*status is: '(.+?)'", message):
        return f"SLURM's job {state[1]} ended as {state[2]}."
    return message.partition("\n    sbatch call:")[0].strip() if "Command '" not in message else ""


def _training(output: str) -> str | None:
    """The status line of the training that writes this model folder."""
    parts = Path(output).parts
    with suppress(OSError, ValueError):  # it has not begun, or is being written
        status = json.loads(Path(*parts[:2], "curves", *parts[2:], "progress.json").read_bytes())
        return (
            f"{'/'.join(parts[3:])}: update {status['update']:,} of {status['updates']:,}, loss {status['loss']:.2f}, "
            f"{status['tokens_per_second']:,.0f} tokens/s, {tqdm.format_interval(status['seconds_left'])} left"
        )
    return None


class ProgressFilter(logging.Filter):
    """Turns Snakemake's log events into a status display. Only its warnings and errors reach the terminal."""

    def __init__(self) -> None:
        super().__init__()
        self._held: list[str] | None = []  # messages to show if no job starts; None once one has
        self._running: dict[int, Any] = {}
        self._states: dict[str, object] = {}  # of the logs, before their jobs began
        self._done = self._total = 0
        self._said: set[str] = set()
        self._bars: list[tqdm] = []
        self._closed, self._lock = threading.Event(), threading.RLock()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def filter(self, record: Any) -> bool:
        with self._lock:
            event, message = str(getattr(record, "event", "")).lower().rpartition(".")[2], record.getMessage()
            if event == "run_info" and self._held is not None:
                self._held, self._total = None, record.stats["total"]
                self._thread.start()
            elif event == "job_info":
                self._running[record.jobid] = record
                self._states |= {log: _state(log) for log in record.log}
            elif event == "job_finished":
                self._done += 1
                self._warn(self._running.pop(record.job_id, None))
                if self._done == self._total:  # the table follows
                    self._draw([])
            elif event == "job_error":
                self._fail(record)
                return False
            elif message.startswith("Trying to restart job"):
                self._say("Trying that job again.")
            elif message.startswith("Nothing to be done"):
                self._held = ["Nothing to be done: every result is current."]
            elif self._held is not None and record.levelno <= logging.INFO and not event:
                self._held.append(message)
            elif any(phrase in message for phrase in AFTER_A_FAILURE):
                return False
            elif record.levelno >= logging.ERROR and (found := SYSTEM_ERROR.search(message)):
                self._say_once(f"{ERROR}{found['file'] or Path.cwd()}: {found['cause']}")
                return False
            return record.levelno > logging.INFO

    def _say(self, *lines: str) -> None:
        tqdm.write("\n".join(lines), sys.stderr)

    def _say_once(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            self._say(line)

    def _warn(self, job: Any) -> None:
        for line in _lines(job.log) if job else []:
            if line.startswith(WARNING) and line not in self._said:
                self._said.add(line)
                name = " ".join([job.rule_name, *job.wildcards.values()])
                self._say(f"{WARNING}{name}: {line.removeprefix(WARNING)}")

    def _fail(self, job: Any) -> None:
        if (started := self._running.pop(job.jobid, None)) is None:  # Snakemake repeats its errors at the end
            return
        failed, verdict = f"The job {job.rule_name} failed.", _verdict(job.rule_msg or "")
        # A job that never began on its node has only the scheduler's log, and perhaps an earlier attempt's own.
        own = [log for log in started.log if self._states[log] != _state(log)]
        logs = own or [log for log in job.log if log not in started.log] or ([] if verdict else job.log)
        if verdict:
            failed += f" {verdict}"
        self._say(*([f"{failed} From {', '.join(logs)}:", *_error(logs)] if logs else [failed]))

    def _status(self) -> list[str]:
        outputs = [job.output[0] for job in self._running.values() if job.rule_name in ("train", "pretrain")]
        names = ", ".join(dict.fromkeys(job.rule_name for job in self._running.values()))
        verb = "running" if all(job.local for job in self._running.values()) else "submitted"
        jobs = f"{self._done} jobs done, {self._total - self._done} left" + f" ({verb} {names})" * bool(names)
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
        if self._held and not failed:  # no job ran, as with --unlock, so Snakemake's messages are the answer
            self._say(*self._held)
