import threading

import pytest
import torch

from docmt.decoding import workers
from docmt.decoding.documents import translate_ids
from docmt.decoding.settings import Search
from docmt.decoding.workers import run_jobs, worker_count
from tests.tiny_models import build, documents


@pytest.fixture
def set_threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


@pytest.mark.parametrize("name", ["transformer", "han", "mcn", "concat", "gtransformer"])
def test_workers_change_no_translation(name, set_threads, monkeypatch):
    monkeypatch.setattr(workers, "FEWEST_SENTENCES", 1)
    model, sources, search = build(name), documents([3, 1, 4, 2], 1), Search(beam=2, precision="fp32")
    set_threads(1)
    alone = translate_ids(model, sources, search)
    set_threads(2)
    reports = []
    shared = translate_ids(model, sources, search, report=lambda count: reports.append((count, threading.get_ident())))
    assert shared == alone and sum(count for count, _ in reports) == 10
    assert threading.get_ident() not in {thread for _, thread in reports}


@pytest.mark.parametrize(("threads", "sentences", "count"), [(1, 999, 1), (2, 999, 2), (2, 20, 1), (6, 999, 3)])
def test_every_thread_has_a_worker_with_enough_to_do(threads, sentences, count, set_threads):
    set_threads(threads)
    assert worker_count(torch.device("cpu"), sentences) == count
    assert worker_count(torch.device("cuda"), sentences) == 1


def test_threads_are_shared_out_and_given_back(set_threads):
    set_threads(4)
    assert run_jobs(lambda job, _: (job, torch.get_num_threads()), "abc", 2, int) == [("a", 2), ("b", 2), ("c", 2)]
    later = []
    thread = threading.Thread(target=lambda: later.append(torch.get_num_threads()))
    thread.start()
    thread.join()
    assert later == [torch.get_num_threads()] == [4]


def test_an_error_stops_the_other_workers(set_threads):
    set_threads(2)
    started = threading.Event()

    def work(job, report):
        while job == "endless":
            started.set()
            report(0)
        started.wait()
        raise ValueError("first")

    with pytest.raises(ValueError, match="first"):
        run_jobs(work, ["endless", "failing"], 2, int)
