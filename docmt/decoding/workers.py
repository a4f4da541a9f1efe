"""Searching several batches at once on a CPU.

A step of the search is many small operations, which share cores badly. A batch for each core is quicker.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from typing import TypeVar

import torch

from docmt.nn.fast import processor

WorkItem = TypeVar("WorkItem")
Result = TypeVar("Result")
Report = Callable[[int], object]

MOST_WORKERS = 4  # they take turns at the interpreter, so further cores go inside each batch
FEWEST_SENTENCES = 16  # for each worker; a smaller batch spends its time reading the weights


def worker_count(device: torch.device, sentences: int) -> int:
    most = min(MOST_WORKERS, sentences // FEWEST_SENTENCES) if processor.kind(device) == "cpu" else 1
    return max((count for count in range(1, most + 1) if torch.get_num_threads() % count == 0), default=1)


def run_jobs(
    work: Callable[[WorkItem, Report], Result], jobs: Sequence[WorkItem], workers: int, report: Report
) -> list[Result]:
    """`work` on each job, with torch's threads shared out among the workers."""
    if (workers := min(workers, len(jobs))) == 1:
        return [work(job, report) for job in jobs]
    threads, lock, abandoned = torch.get_num_threads(), threading.Lock(), threading.Event()

    def report_or_stop(count: int) -> None:
        if abandoned.is_set():  # after Ctrl-C or an error, nobody should wait for a whole job
            raise CancelledError
        with lock:
            report(count)

    def start_worker() -> None:
        torch.get_num_threads()  # a thread's first use of torch would otherwise reset the number
        torch.set_num_threads(threads // workers)

    pool = ThreadPoolExecutor(workers, initializer=start_worker)
    try:
        futures = [pool.submit(work, job, report_or_stop) for job in jobs]
        for future in as_completed(futures):
            future.result()  # raises the first error as soon as there is one
        return [future.result() for future in futures]
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)  # it is also the default of threads that start later
