"""Jobs stop when no one wants them, and the server forgets before it grows."""

import gc
import threading
import time
import weakref

import numpy as np
import pandas as pd
import pytest

from rpcore.data.reading import Upload
from rpcore.parallel import check_cancelled
from state import memory
from state.jobs import Job
from state.memory import Request, Store, Tab
from uploading.files import Draft, Files

MB = 1_000_000


@pytest.fixture(autouse=True)
def empty_server(monkeypatch):
    monkeypatch.setattr(memory, "_private", {})
    monkeypatch.setattr(memory, "_tabs", set())
    monkeypatch.setattr(memory, "SHARED", Store())


def endless(_):
    while True:
        check_cancelled()
        time.sleep(0.01)


def browser(secret, is_open, age=0):
    tab = Tab(secret, lambda: is_open, last_seen=time.monotonic() - age)
    store = memory.private_store(tab)
    store.last_seen = tab.last_seen
    return tab, store


def test_a_job_is_shared_and_runs_until_its_last_owner_leaves():
    store = Store()
    job = store.job("key", endless, "one")
    assert store.job("key", endless, "other") is job
    job.owners.discard("one")
    assert not job.wait(0.1)
    job.owners.discard("other")
    assert job.wait(10)
    assert "key" not in store.results


def test_a_closed_tab_stops_its_work_but_a_reload_does_not():
    jobs = []
    for secret, age in ("reloading", 0), ("closed", 60):
        tab, store = browser(secret, False, age)
        jobs.append(store.job("key", endless, tab))
        tab.requests["work"] = Request("key", jobs[-1])
    memory.tidy()
    assert jobs[1].wait(10)
    assert jobs[0].is_running
    jobs[0].owners.clear()


def test_time_left_comes_from_the_measured_pace(monkeypatch):
    job = Job(lambda _: None, "owner")
    clock, real = iter([100, 101, 110]), time.monotonic
    here = threading.current_thread()
    monkeypatch.setattr(
        "time.monotonic", lambda: next(clock) if threading.current_thread() is here else real()
    )
    job.progress(1, 10)
    job.progress(2, 10)
    assert job.seconds_left is None
    job.progress(3, 10)
    assert job.seconds_left == pytest.approx(35)


def test_values_that_results_share_count_once():
    values, weighed = np.zeros((1000, 1000)), set()
    first = pd.DataFrame(values, copy=False), values[:10]
    assert memory.size_of(first, weighed) == pytest.approx(8 * MB, rel=0.05)
    assert memory.size_of([values.T, np.ones(MB // 8)], weighed) == pytest.approx(MB, rel=0.05)


def test_closed_tabs_keep_their_files_and_only_a_reloading_one_its_results():
    held, stores = [], []
    for number, (is_open, age) in enumerate([(True, 0), (False, 10), (False, 70), (False, 80)]):
        _, store = browser(str(number), is_open, age)
        store.files = Files(Draft(Upload("a.csv", b"1")))
        held.append(weakref.ref(store.results.once("key", lambda: np.zeros(MB))))
        stores.append(store)
    memory.tidy()
    gc.collect()
    assert [result() is not None for result in held] == [True, True, False, False]
    assert list(memory._private.values()) == stores


def test_only_a_closed_tabs_session_is_ended():
    ended = []
    for name, is_open, age in ("open", True, 60), ("reloading", False, 0), ("closed", False, 60):
        browser(name, is_open, age)[0].end_session = lambda name=name: ended.append(name)
    assert memory.tidy()
    assert not memory.tidy()
    assert ended == ["closed"]


def test_the_whole_is_bounded_and_an_open_tab_keeps_its_files(monkeypatch):
    monkeypatch.setattr(memory, "MOST_BYTES", 20 * MB)
    monkeypatch.setattr(memory, "MOST_SHARED_BYTES", MB)
    memory.SHARED.results.once("key", lambda: np.zeros(MB))
    for number in range(6):
        _, store = browser(str(number), number < 4, 60)
        store.files = Files(Draft(Upload("a.csv", bytes(6 * MB))))
        store.results.once("key", lambda: np.zeros(MB))
    memory.tidy()
    assert len(memory._private) == 4
    assert sum("key" in store.results for store in memory._private.values()) == 2
    assert "key" not in memory.SHARED.results
