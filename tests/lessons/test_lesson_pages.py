"""The pages of the method and the lessons, through Streamlit's AppTest."""

import sys
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

from drawing.lesson_pages import address_of
from rpcore.lessons import LESSONS
from state import address

APP = str(Path(__file__).parents[2] / "dashboard" / "app.py")


@pytest.fixture(autouse=True)
def restore_main_module(monkeypatch):
    """Streamlit makes the script `__main__`, which later tests' worker processes would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(autouse=True)
def short_study(monkeypatch):
    monkeypatch.setattr("rpcore.study.live.REPEATS", 2)


def settled(app):
    """AppTest runs no timer, so this stands in for the polling."""
    while not all(r.is_finished for r in app.run().session_state["tab"].requests.values()):
        for request in list(app.session_state["tab"].requests.values()):
            request.job.wait(120)
    assert not app.exception
    assert not app.error
    return app


def opened(page, **query):
    app = AppTest.from_file(APP, default_timeout=120)
    if "-" in page:  # before a run, AppTest takes a page's path from its file name
        app.switch_page("views/lessons.py").run()
    app.switch_page(f"views/{page.replace('-', '_')}.py")
    app.query_params.update({key: address.as_text(value) for key, value in query.items()})
    return settled(app)


def answer(app):
    return app.subheader[0].value.replace("\\", "").replace("\u2060", "")


def control(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def link(app, label):
    found = next(each.proto for each in app.get("page_link") if label in each.proto.label)
    return found.page, dict(parse_qsl(found.query_string))


@pytest.mark.parametrize("number", LESSONS)
def test_a_lessons_links_open_its_own_data_and_model(number):
    lesson, app = LESSONS[number], opened("lessons", lesson=number, seed=3)
    finding = lesson.run(3, *(control.default for control in lesson.controls))
    assert finding.takeaway.startswith(answer(app))
    exercise = replace(lesson.exercise_setting, seed=3)
    for label, setting in ("Open this", finding.setting), ("exercise", exercise):
        page, query = link(app, label)
        assert page == setting.page
        assert query == {key: address.as_text(v) for key, v in address_of(setting).items()}
        # The sidebar reads the address alike on every page, and this one does least besides.
        shown = opened("projections", **query | {"view": "distances"}).session_state["tab"].shown
        assert shown.analysis.plan.digest == setting.analysis().plan.digest
        assert shown.analysis.choices.model == setting.recipe


def test_the_answer_waits_for_the_guess_in_each_lesson():
    app = opened("lessons", lesson=3, guess=True)
    assert not app.subheader
    control(app.button, "Show the answer").click()
    assert answer(settled(app)).startswith("Selecting and then voting")
    control(app.button, "Next").click()
    assert not settled(app).subheader
    assert control(app.selectbox, "Lesson").options[3] == "4. How many voters are enough?"
    assert control(app.selectbox, "Lesson").value == 4


@pytest.mark.parametrize(
    ("page", "query", "words"),
    [
        (
            "projections",
            {"bases": True, "base": "random", "block": 5, "d": 3},
            "A random projection",
        ),
        ("projections", {"view": "consensus"}, "plane separates"),
        ("projections", {"view": "consensus", "d": 20}, "all the dimensions"),
        ("ensemble-size", {}, "mean error of 10 ensembles"),
        ("ensemble-size", {"view": "map"}, "At B1 = 5 and B2 = 2"),
        ("high-dimensions", {"experiment": "noise", "study_case": "B1", "rows": 6}, "chance finds"),
    ],
)
def test_each_view_opens_with_its_answer(page, query, words):
    assert words in answer(opened(page, data="wine", B1=5, B2=2, **query))


def test_the_address_drops_a_value_that_a_control_cannot_take():
    app = opened("projections", block=50, B2=2)
    control(app.select_slider, "Ensemble size").set_value(10)
    assert "block" not in settled(app).query_params
    control(app.select_slider, "Ensemble size").set_value(200)
    assert control(settled(app).number_input, "First block").value == 1

    app = opened("high-dimensions", experiment="noise", study_risk=0.45, rows=6)
    control(app.slider, "Share of class 1").set_value(0.2).run()
    assert "study_risk" not in app.query_params
    assert control(app.select_slider, "Bayes risk").value == 0.15
    app.session_state["tab"].close()
