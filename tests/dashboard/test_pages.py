"""Every page through Streamlit's AppTest."""

import gc
import re
import sys
import threading
import weakref
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from jobs import KEPT, Jobs
from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.ensemble.recipe import BASE_NAMES, PROJECTION_NAMES
from sidebar import SOURCES

APP = str(Path(__file__).parents[2] / "dashboard" / "app.py")
VIEWS = {
    "data": "guessing",
    "projections": "A random projection",
    "ensemble_size": "Vot|vote",
    "threshold": "threshold",
    "variables": "selected projections",
    "predict": "ready for new samples",
}
SMALL = {"B1": 5, "B2": 2, "n": 40, "p": 12}


@pytest.fixture(autouse=True)
def restore_main_module(monkeypatch):
    """Streamlit makes the script `__main__`, which later tests' worker processes would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


def settle(app):
    """AppTest runs no timer, so this stands in for the polling."""
    app.run()
    while running := [job for job in app.session_state["state"].jobs if job.is_running]:
        running[0].wait(120)
        app.run()
    if any(button.label == "Cancel" for button in app.button):  # it ended just after being drawn
        return settle(app)
    assert not app.exception
    return app


def visit(app, page, **controls):
    app.switch_page(f"views/{page}.py")
    for key, value in controls.items():
        app.session_state[key] = value
    return settle(app)


def start(page="projections", **controls):
    app = AppTest.from_file(APP, default_timeout=120)
    app.session_state["data"] = "own"  # the first run finds the pages, and has nothing to compute
    return visit(app.run(), page, **{"data": "model 1"} | controls)


def press(app, label):
    next(button for button in app.button if button.label.startswith(label)).click()
    return settle(app)


def upload(app, name, data, key="file"):
    app.file_uploader(key).set_value((name, data, "text/csv"))
    return settle(app)


def answer(app):
    assert not app.error, app.error[0].value
    return app.subheader[0].value.replace("\\", "").replace("\u2060", "")


def test_the_first_screen_is_a_finished_result():
    app = settle(AppTest.from_file(APP, default_timeout=120))
    assert answer(app).startswith("A random projection gets")
    assert len(app.get("plotly_chart")) == 1


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("base", BASE_NAMES)
def test_every_source_base_and_projection_on_every_view(source, base, awkward_file, monkeypatch):
    monkeypatch.setattr("rpcore.inspection.ensemble_size.N_ENSEMBLES", 2)
    monkeypatch.setattr("rpcore.evaluation.holdout._repeats", lambda *_: 1)
    monkeypatch.setattr("rpcore.data.origin.FRESH_POINTS", 100)
    monkeypatch.setattr("rpcore.ensemble.projections.sparse.PAIR_BUDGET", 1e6)
    app = start(data=source, base=base, **SMALL)
    if source == "own":
        upload(app, "awkward.csv", awkward_file.read_bytes())
    # The projections rotate, so that every pair among source, base and projection meets every view.
    turn = list(SOURCES).index(source) + list(BASE_NAMES).index(base)
    for d, projection in zip([3, 1 + turn % 2], list(PROJECTION_NAMES)[turn % 3 :: 3], strict=True):
        for page, words in VIEWS.items():
            assert re.search(words, answer(visit(app, page, projection=projection, d=d))), (
                projection
            )


def test_auto_on_every_page(monkeypatch):
    monkeypatch.setattr("rpcore.inspection.ensemble_size.N_ENSEMBLES", 2)
    monkeypatch.setattr("waiting.QUICK_SECONDS", 1e9)
    app = start("data", base="auto", n=80, p=8)
    assert answer(app).startswith("Better than guessing")
    assert any("a curved boundary" in text.value for text in app.markdown)
    for page in *VIEWS, "compare":
        assert answer(visit(app, page))
    assert len(app.dataframe[0].value) == 13  # Auto and its twelve peers


def test_compare_shows_the_papers_figures_at_a_published_setting(monkeypatch):
    monkeypatch.setattr("waiting.QUICK_SECONDS", 1)
    app = start("compare", n=50, p=100)
    assert app.dataframe[0].value["error (%)"].min() == 34.66
    visit(app, "compare", data="ionosphere", training=100)
    assert app.dataframe[0].value["error (%)"].min() == 6.15


def test_the_variables_are_tested_on_request():
    app = start("variables", B1=50)
    assert "X1" in answer(app)
    assert answer(press(app, "Test which")).startswith("2 of 10 variables pass the test")
    assert any(text.value.startswith("2 variables are enough") for text in app.markdown)


@pytest.mark.parametrize("lesson", range(1, 9))
def test_each_lesson_draws_and_opens_its_setting(lesson):
    app = start("lessons", lesson=lesson)
    assert app.get("plotly_chart")
    assert answer(press(app, "Open this setting"))
    assert app.session_state["n"] != 200 or app.session_state["projection"] == "haar"


@pytest.mark.parametrize(
    "experiment", ["More and more variables", "12 variables among 108 of noise"]
)
def test_high_dimensions(experiment, monkeypatch):
    monkeypatch.setattr("rpcore.study.live.REPEATS", 2)
    app = start("high_dimensions", experiment=experiment, study_case="B2")
    assert "variables" in answer(app)
    assert "10%" in answer(visit(app, "high_dimensions", study_prior=0.1)) or "noise" in experiment


def test_nothing_is_fitted_twice(monkeypatch):
    app = start("data", B1=50)
    before = answer(app)
    monkeypatch.setattr(RPEnsembleClassifier, "fit", None)
    assert answer(visit(app, "threshold", alpha=0.2))
    assert answer(visit(app, "data", B1=3)) != before
    assert answer(visit(app, "data", B1=50)) == before


def test_a_bad_upload_names_its_cause_and_the_data_stays(awkward_file):
    app = upload(start("data", **SMALL), "awkward.csv", awkward_file.read_bytes())
    before = answer(app)
    assert app.session_state["data"] == "own"
    upload(app, "empty.csv", b"")
    assert "empty" in app.error[0].value
    assert app.subheader[0].value.replace("\\", "").replace("\u2060", "") == before


def test_choices_on_the_data_page_change_the_data(awkward_file):
    app = upload(start("data", **SMALL), "awkward.csv", awkward_file.read_bytes())

    def choose(label, values):
        next(box for box in app.multiselect if box.label == label).set_value(values)
        return settle(app).session_state["state"].problem

    assert choose("Classes to compare", ["> 50K", "=2+3"]).dataset.X.shape == (24, 7)
    assert choose("Variables to leave out", ["1"]).dataset.X.shape == (24, 6)
    assert choose("Classes to compare", ["> 50K"]) is None
    assert not app.subheader  # no result under choices that did not produce it
    assert choose("Classes to compare", ["> 50K", "<b>x</b>"]).dataset.X.shape == (24, 6)


def test_too_large_a_run_is_refused_with_the_setting_to_change(monkeypatch):
    assert "Lower n or p" in start(n=100_000, p=20_000).error[0].value
    monkeypatch.setattr("rpcore.ensemble.memory.free_memory", lambda: 1e6)
    assert "B2" in start("threshold", B2=1000).error[0].value


def test_old_results_are_let_go():
    app, problems = start("threshold", **SMALL), []
    for seed in range(12):
        problems.append(
            weakref.ref(visit(app, "threshold", seed=seed).session_state["state"].problem)
        )
    gc.collect()
    assert sum(problem() is not None for problem in problems) <= KEPT


def test_work_stops_when_cancelled_or_abandoned():
    go_on, steps = threading.Event(), []

    def work(progress):
        go_on.wait()
        progress(1, 2)
        steps.append(1)

    cancelled, abandoned = (
        Jobs(lambda p=present: p).start("work", 0, work) for present in (True, False)
    )
    cancelled.cancel()
    go_on.set()
    for job in cancelled, abandoned:
        job.wait(10)
        assert not job.has_result
    assert not steps
