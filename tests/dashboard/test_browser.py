"""What only a browser shows: reloads, history, polling, downloads and literal names."""

import os
import runpy
import time

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from browser import CHROMIUM, Tab, chromium, dashboard, server_at
from conftest import CLASSES, VARIABLES

pytestmark = [
    pytest.mark.skipif(
        not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not on the PATH"
    ),
    pytest.mark.xdist_group("browser"),
]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    assert CHROMIUM
    with dashboard(cwd=tmp_path_factory.mktemp("elsewhere")) as address, chromium() as browser:
        yield browser, address


@pytest.fixture
def new_tab(served):
    tabs = []

    def make(**options):
        tabs.append(Tab(*served, **options))
        return tabs[-1]

    yield make
    for tab in tabs:
        tab.page.context.close()
        assert tab.outside == []


def with_quick_model(tab):
    return tab.open("data", data="own", base="lda", B1=20, B2=5)


def test_the_address_equals_the_controls(new_tab):
    tab = new_tab().open(block=50, B2=5)
    expect(tab.main.locator(".scatterlayer .point").first).to_be_visible()
    for name in "Analyse my file", "Start the lessons":
        expect(tab.page.get_by_role("link", name=name)).to_be_in_viewport()
    tab.page.get_by_role("slider", name="Ensemble size").press("Home")
    expect(tab.page).to_have_url(f"{tab.address}/?B2=5&B1=1")
    expect(tab.page.get_by_role("spinbutton", name="First block")).to_have_value("1")

    tab.open("threshold", B2=5).choose("Data", "Wine").switch("LDA").go("Your data", "Variables")
    assert tab.query == {"B2": "5", "data": "wine", "base": "lda"}
    tab.main.locator(".scatterlayer .point").nth(4).click(force=True)
    tab.page.wait_for_url(lambda url: "variable=" in url)
    clicked = tab.settle().query["variable"]
    expect(tab.main.locator(".gtitle")).to_have_text([clicked])
    student = new_tab()
    student.page.goto(tab.page.url)
    expect(student.main.locator(".gtitle")).to_have_text([clicked])
    assert student.settle().answer == tab.answer
    tab.back().back().back().back()
    assert tab.query == {"B2": "5", "data": "wine"}
    expect(tab.page.get_by_role("radio", name="QDA")).to_be_checked()


def test_a_lessons_button_is_one_step_of_history(new_tab):
    tab = new_tab().open("lessons", lesson=7, bases="true")
    before, address = tab.answer, tab.page.url
    tab.page.get_by_role("link", name="Open this setting").click()
    assert "bases" not in tab.settle().query
    assert (tab.back().answer, tab.page.url) == (before, address)


def test_a_reload_and_a_correction_keep_the_work_and_no_one_else_gets_it(
    new_tab, cages, awkward_file, tmp_path
):
    cages.to_csv(path := tmp_path / "cages.csv", index=False)
    tab = with_quick_model(new_tab()).upload("Your own file", path)
    assert tab.choose("Subject column", "None: every row").answer.startswith("Better than guessing")
    honest = tab.choose("Subject column", "Rack").choose("Class to detect", "ill").answer
    assert not honest.startswith("Better")
    before = tab.text
    assert tab.reload().text == before

    cages.iloc[3, 4] += 0.01
    cages.to_csv(path, index=False)
    assert tab.upload("Your own file", path).answer == honest
    assert "Sensitivity for 'ill'" in tab.text

    stranger = new_tab()
    stranger.page.goto(tab.page.url)
    expect(stranger.main).to_contain_text("Which of your variables")
    second = with_quick_model(new_tab(beside=tab))
    assert second.answer == honest
    second.drop("Your own file", awkward_file)
    expect(second.main).to_contain_text("How awkward.csv was read")
    second.page.close()
    assert tab.reload().answer == honest


def is_idle(server):
    """By CPU time, which a busy machine does not inflate. Pages that poll use a little."""
    before = sum(server.cpu_times()[:2])
    time.sleep(1)
    return sum(server.cpu_times()[:2]) - before < 0.08


def assert_work_ends(address):
    """Allows for the step under way, and for compiling, but not for the rest of a long job."""
    server = server_at(address)
    before = sum(server.cpu_times()[:2])
    while not is_idle(server):
        assert sum(server.cpu_times()[:2]) - before < 10


@pytest.mark.parametrize(
    ("page", "query"),
    [
        ("errors", {"base": "auto", "n": 3000, "p": 300}),
        ("variables", {"base": "knn", "n": 2000, "p": 2000, "B2": 1000}),
        ("panel", {"n": 3000, "p": 5000, "seed": 1}),
        ("predict", {"base": "knn", "n": 4000, "B2": 1000}),
    ],
)
def test_cancel_ends_the_work(new_tab, page, query):
    tab = new_tab().begin(page, **query)
    tab.cancel_button().click()
    expect(tab.page.get_by_role("button", name="Continue")).to_be_visible()
    assert_work_ends(tab.address)


def test_work_survives_a_change_of_page_but_not_of_data(new_tab):
    tab = new_tab().begin("errors", base="knn", n=4000, B2=1000)
    tab.cancel_button().wait_for()
    tab.page.get_by_role("link", name="Panel", exact=True).click()
    expect(tab.main).to_contain_text("panel of")
    assert not is_idle(server_at(tab.address))
    tab.choose("Data", "Wine")
    assert_work_ends(tab.address)


def test_downloads_work_during_a_job_and_compare_keeps_its_rows(new_tab, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(150, 5))).add_prefix("v").assign(group=["a", "b"] * 75)
    table.to_csv(tmp_path / "noise.csv", index=False)
    tab = with_quick_model(new_tab()).upload("Your own file", tmp_path / "noise.csv")
    tab.begin("compare", **tab.query)
    links = []
    tab.page.on("download", lambda download: links.append(download.url))
    while len(set(links)) < 2:  # each method that finishes replaces the file
        assert len(links) < 100
        assert len(pd.read_csv(tab.download("These numbers", tmp_path / "comparison.csv")))
        tab.page.wait_for_timeout(1000)
    assert tab.page.request.get(links[0]).ok  # as a browser that lags behind would ask
    tab.cancel_button().click()
    expect(tab.main).to_contain_text("This is the result so far")
    assert tab.answer.startswith("So far")
    assert_work_ends(tab.address)


def test_names_stay_literal_and_the_downloads_repeat_the_result(
    new_tab, awkward_file, tmp_path, monkeypatch, capsys
):
    tab = with_quick_model(new_tab()).upload("Your own file", awkward_file)
    verdict = tab.answer
    assert 'The label was taken to be "*group*"' in tab.text
    assert all(name in tab.text for name in CLASSES)
    with tab.page.expect_download() as started:
        tab.main.locator(".js-plotly-plot").first.hover()
        tab.main.locator(".modebar-btn").first.click()
    assert started.value.suggested_filename == "samples by class.svg"
    assert all(name in tab.go("Variables").text for name in VARIABLES)
    assert all(name in tab.answer for name in VARIABLES[:2])
    predicted = tab.go("Predict").upload("New samples", awkward_file).answer
    assert all(f"12 as '{name}'" in predicted for name in CLASSES)
    assert tab.main.locator("img, .katex").count() == 0

    report = tab.go("Report").download("Report", tmp_path / "report.html")
    project = tab.download("Project file", tmp_path / "project.rpcore")
    monkeypatch.chdir(tmp_path)
    runpy.run_path(tab.download("Python script", "reproduce.py"))
    assert verdict in capsys.readouterr().out
    tab.page.goto(report.as_uri())
    assert verdict in tab.page.inner_text("body")

    with dashboard(project) as address:
        tab.address = address
        tab.page.context.clear_cookies()
        assert tab.open().answer == verdict
        assert "Model: LDA, Gaussian, d = 2, B1 = 20" in tab.text
