"""A class shares one dashboard: no uploads, and no one's work in another's way."""

import socket
import threading

import pytest

from browser import dashboard
from rpcore.analysis.results import Results
from rpcore.cli import main
from rpcore.lessons import LESSONS
from rpcore.parallel import check_cancelled
from state import classroom
from state.jobs import Job
from student import attend


@pytest.fixture
def one_core(monkeypatch):
    for name, value in {"IS_OPEN": True, "N_CORES": 1, "TURN_SECONDS": 0.02}.items():
        monkeypatch.setattr(classroom, name, value)
    monkeypatch.setattr(classroom, "FIRST_SECONDS", 0.05)


def endless(job):
    job.early("a picture")
    while True:
        check_cancelled()


def test_a_new_job_goes_before_those_that_have_a_picture(one_core):
    order = []

    def long(job):
        job.early("a picture")
        while True:
            order.append("long")
            turn = job._turns.ends
            while job._turns.ends == turn:
                check_cancelled()

    others = [Job(long, "a student") for _ in range(6)]
    while not all(job.n_early for job in others):
        others[0].wait(0.01)
    before = len(order)
    new = Job(lambda job: job.progress(0, 1) or len(order), "another")
    assert new.wait(60)
    for job in others:
        job.owners.clear()
    assert new.value - before < len(others)
    assert all(job.wait(60) and job.is_cancelled for job in others)
    assert not classroom._queue


def test_a_job_that_waits_for_anothers_result_lets_it_finish(one_core):
    results, is_wanted = Results(), threading.Event()

    def slow(job):
        job.early("a picture")
        is_wanted.wait()
        for _ in range(3):
            job._turns.ends = 0
            check_cancelled()
        return 7

    first = Job(lambda job: results.once("key", lambda: slow(job)), "a student")
    while not first.n_early:
        first.wait(0.01)
    second = Job(lambda job: is_wanted.set() or results.once("key", lambda: 8), "another")
    assert second.wait(60)
    assert second.value == 7


def test_endless_work_is_stopped_with_advice(one_core, monkeypatch):
    monkeypatch.setattr(classroom, "MOST_SECONDS", 0.05)
    job = Job(endless, "a student")
    assert job.wait(60)
    assert "Lower n, p, B1 or B2" in job.error


def test_every_exercise_is_within_the_bounds():
    rows, variables, cells = classroom.LARGEST_TABLE
    for setting in (lesson.exercise_setting for lesson in LESSONS.values()):
        assert setting.n <= rows
        assert setting.p <= min(variables, cells / setting.n)


def test_the_class_gets_the_method_and_the_lessons_and_no_way_to_upload():
    links = "projections?data=own&n=5000&B1=3&B2=2", "data?data=own&B1=3&B2=2", "lessons?lesson=1"
    with dashboard(options=["--classroom", "127.0.0.1"]) as address:
        students = attend(address, links, 120)
    assert all(student.seconds for student in students)
    elements = [element for student in students for element in student.elements]
    kinds = {element.WhichOneof("type") for element in elements}
    assert not kinds & {"file_uploader", "exception"}
    pages = {element.page_link.page for element in elements}
    assert {"threshold", "importance", "lessons"} <= pages
    assert "data" not in pages
    assert {e.number_input.default for e in elements if e.number_input.label == "Rows (n)"} == {200}
    assert not any("worksheet" in element.button.label for element in elements)


def test_a_port_in_use_is_refused_before_a_link_is_given(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert main(["dashboard", "--classroom", "127.0.0.1", "--port", port]) == 1
    printed = capsys.readouterr()
    assert f"Cannot serve on 127.0.0.1:{port}" in printed.err
    assert not printed.out
