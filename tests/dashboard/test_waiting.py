"""A page that waits for two results at once."""

import threading

import pytest

from headless import App
from rpcore.analysis import Analysis
from rpcore.parallel import check_cancelled
from state import memory
from state.current import TESTING

ADDING = "Testing what adds"


def held_until(end, step):
    """The step's result comes early, where it can, and the job then runs until `end` is set."""

    def held(analysis, progress, early=None):
        result = step(analysis)
        if early:
            early(result)
        while not end.wait(0.01):
            check_cancelled()
        return result

    return held


@pytest.fixture
def waiting(monkeypatch):
    """The Variables page while both of its tests run, and the event that ends each."""
    monkeypatch.setattr(memory.SHARED, "results", memory.Store().results)
    app = App("data", data="own")  # without a file, nothing is computed
    ends = {TESTING: threading.Event(), ADDING: threading.Event()}
    monkeypatch.setattr(Analysis, "variables", held_until(ends[TESTING], Analysis.variables))
    monkeypatch.setattr(Analysis, "importance", held_until(ends[ADDING], Analysis.importance))
    app.begin("variables", data="wine", base="lda", B1=10, B2=2)
    while ADDING not in app.tab.requests:
        app.run()
    yield app, ends
    for end in ends.values():
        end.set()
    assert all(request.job.wait(120) for request in app.tab.requests.values())


def count(app, label):
    return sum(button.label == label for button in app.test.button)


@pytest.mark.parametrize("first_to_end", [TESTING, ADDING])
def test_there_is_one_cancel_button_while_anything_runs(waiting, first_to_end):
    app, ends = waiting
    assert count(app, "Cancel") == 1
    ends[first_to_end].set()
    assert app.tab.requests[first_to_end].job.wait(120)
    app.run()
    assert count(app, "Cancel") == 1


def test_it_ends_both_jobs_and_one_button_continues_them(waiting):
    app, ends = waiting
    jobs = [app.tab.requests[name].job for name in ends]
    app.press("Cancel")
    assert all(job.wait(120) and job.is_cancelled for job in jobs)
    assert (count(app, "Cancel"), count(app, "Continue")) == (0, 1)
    for end in ends.values():
        end.set()
    assert "cancelled" not in app.press("Continue").text
    assert all(app.tab.requests[name].is_finished for name in ends)
