"""What only a browser shows: rendering, polling, the URL, downloads and literal names."""

import os
import runpy

import pytest
from playwright.sync_api import expect

from browser import CHROMIUM, Tab, chromium, dashboard
from conftest import CLASSES, VARIABLES

pytestmark = [
    pytest.mark.skipif(
        not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not on the PATH"
    ),
    pytest.mark.xdist_group("browser"),
]


@pytest.fixture(scope="module")
def new_tab(tmp_path_factory):
    assert CHROMIUM
    with dashboard(cwd=tmp_path_factory.mktemp("elsewhere")) as address, chromium() as browser:
        yield lambda: Tab(browser, address)


def test_the_four_views_and_a_shared_link(new_tab):
    tab = new_tab().open()
    assert tab.page.url.endswith("/projections")
    expect(tab.main.locator(".scatterlayer .point").first).to_be_visible()
    tab.choose("Data", "Ionosphere radar").switch("LDA")
    for title, words in (
        ("Ensemble size", "Mean of 20"),
        ("Threshold", "threshold at"),
        ("Variables", "untested"),
    ):
        expect(tab.go(title).main).to_contain_text(words)
        expect(tab.main.locator(".main-svg").first).to_be_visible()
    tab.go("Threshold").page.get_by_role("slider", name="Your threshold").press("ArrowLeft")
    expect(tab.settle().main).to_contain_text("Held-out error at 0.49")

    student = new_tab()
    student.page.goto(tab.page.url)
    expect(student.main).to_contain_text("Held-out error at 0.49")
    assert student.settle().answer == tab.answer
    assert tab.outside == []


def test_slow_work_survives_a_change_of_page_and_can_be_cancelled(new_tab):
    tab = new_tab().open("variables", p=200)
    tab.page.get_by_role("button", name="Test which").click()
    tab.press("Cancel").page.get_by_role("button", name="Test which").click()
    tab.page.get_by_role("button", name="Cancel").wait_for()
    tab.go("Threshold").go("Variables")
    assert tab.answer.startswith("2 of 200 variables pass the test")
    tab.main.locator(".barlayer .point").nth(2).click(force=True)
    expect(tab.settle().main.locator(".ytitle").nth(1)).not_to_have_text(["X1"])


def test_an_upload_stays_literal_private_and_whole(
    new_tab, awkward_file, tmp_path, monkeypatch, capsys
):
    tab, stranger = (
        new_tab().open("data", base="LDA", B1=20, B2=5),
        new_tab().open("data", data="Your own file"),
    )
    verdict = tab.upload("Your own file", awkward_file).answer
    assert 'The label was taken to be "*group*"' in tab.text
    assert "Upload a file" in stranger.switch("kNN").text
    for title in "Data", "Projections", "Threshold":
        tab.go(title)
        assert all(name in tab.text for name in CLASSES), title
    tab.go("Variables").press("Test which")
    assert all(name in tab.text for name in VARIABLES)
    assert all(name in tab.answer for name in VARIABLES[:2])

    tab.go("Predict").upload("New samples", awkward_file)
    assert all(f"12 as {name}" in tab.answer for name in CLASSES)
    before = tab.text
    report = tab.download("Report", tmp_path / "report.html")
    model = tab.download("Model file", tmp_path / "model.rpcore")
    monkeypatch.chdir(tmp_path)
    runpy.run_path(tab.download("Python script", "reproduce.py"))
    assert verdict in capsys.readouterr().out
    assert tab.settle().text == before
    stranger.go("Predict").upload("A saved model", model).upload("New samples", awkward_file)
    assert stranger.answer == tab.answer
    assert tab.main.locator("img, .katex").count() == 0

    tab.page.goto(report.as_uri())
    expect(tab.page.locator(".barlayer .point").first).to_be_attached()
    ticks = tab.page.locator(".ytick").all_text_contents()
    assert set(VARIABLES + CLASSES) <= set(ticks)
    assert verdict in tab.page.inner_text("body")
    assert tab.outside == []
