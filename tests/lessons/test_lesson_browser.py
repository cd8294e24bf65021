"""What only a browser shows of a lesson: what is in view, and what Back does."""

import io
import os

import numpy as np
import pytest
from PIL import Image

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
    screen = np.asarray(Image.open(io.BytesIO(tab.page.screenshot())).convert("L"))
    panels = tab.main.locator(".heatmaplayer image").all()
    assert len(panels) == 6
    for box in (panel.bounding_box() for panel in panels):
        x, y, width, height = (round(box[side]) for side in ("x", "y", "width", "height"))
        assert np.mean(screen[y : y + height, x : x + width] > 200) > 0.6


def test_a_lesson_fits_the_screen_and_back_returns_to_it(tab):
    tab.open("lessons", lesson=2, lesson_width=20)
    before, button = tab.answer, tab.page.get_by_role("link", name="Open this setting")
    for part in button, tab.main.get_by_test_id("stPlotlyChart").first:
        box = part.bounding_box()
        assert box["y"] + box["height"] <= 720
    button.click()
    assert "bases=true" in tab.settle().page.url
    assert "kNN, block" in tab.text
    assert tab.back().answer == before
    assert_points_stand_out(tab.choose("Lesson", "7. Can the picture"))
    button.click()
    assert "shuffled=true" in tab.settle().page.url
    assert "bases" not in tab.page.url
    assert "LDA, block 3" in tab.text


def test_the_last_panel_is_as_clear_as_the_others(tab):
    assert_points_stand_out(tab.open("projections", base="knn"))


def test_a_click_and_the_reset_that_it_causes_are_one_step_back(tab):
    tab.open("projections", B1=5, B2=2, block=4)
    tab.page.get_by_role("slider", name="Ensemble size").press("ArrowLeft")
    assert tab.settle().query == {"B1": "3", "B2": "2"}
    assert tab.back().query == {"B1": "5", "B2": "2", "block": "4"}
    assert "block 4" in tab.text
