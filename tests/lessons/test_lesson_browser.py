"""What only a browser shows of a lesson: what is in view, and what Back does."""

import io
import os
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from browser import CHROMIUM, Tab, chromium, dashboard

pytestmark = [
    pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium"),
    pytest.mark.xdist_group("browser"),
]


@pytest.fixture(scope="module")
def tab():
    with dashboard() as address, chromium() as browser:
        yield Tab(browser, address, 1280, 720)


def assert_points_stand_out(tab):
    """In the pixels of each panel, most of the ground is pale."""
    images = tab.main.locator(".heatmaplayer image")
    expect(images).to_have_count(6)
    screen = np.asarray(Image.open(io.BytesIO(tab.page.screenshot())).convert("L"))
    for box in (panel.bounding_box() for panel in images.all()):
        x, y, width, height = (round(box[side]) for side in ("x", "y", "width", "height"))
        assert np.mean(screen[y : y + height, x : x + width] > 200) > 0.6


def test_a_lesson_fits_the_screen_and_back_returns_to_it(tab):
    tab.open("lessons", lesson=2, lesson_width=20)
    before, button = tab.answer, tab.page.get_by_role("link", name="Open this setting")
    for part in button, tab.main.get_by_test_id("stPlotlyChart").first:
        box = part.bounding_box()
        assert box["y"] + box["height"] <= 720
    button.click()
    expect(tab.page).to_have_url(re.compile("bases=true"))
    expect(tab.main).to_contain_text("The candidates that each winner beat")
    assert "kNN, block" in tab.settle().text
    tab.back()
    expect(button).to_be_visible()
    assert tab.settle().answer == before
    tab.choose("Lesson", "7. Can the picture")
    expect(tab.main).to_contain_text("With shuffled labels")
    assert_points_stand_out(tab.settle())
    button.click()
    expect(tab.page).to_have_url(re.compile("shuffled=true"))
    expect(tab.main).to_contain_text("The candidates that each winner beat")
    assert "bases" not in tab.settle().page.url
    assert "LDA, block 3" in tab.text


def test_the_last_panel_is_as_clear_as_the_others(tab):
    assert_points_stand_out(tab.open("projections", base="knn"))


def test_a_click_and_the_reset_that_it_causes_are_one_step_back(tab):
    tab.open("projections", B1=5, B2=2, block=4)
    tab.page.get_by_role("slider", name="Ensemble size").press("ArrowLeft")
    expect(tab.page).not_to_have_url(re.compile("block="))
    assert tab.settle().query == {"B1": "3", "B2": "2"}
    assert tab.back().query == {"B1": "5", "B2": "2", "block": "4"}
    expect(tab.main).to_contain_text("block 4")
