"""What only a browser shows of a lesson: what is in view, and what Back does."""

import os

import pytest

from browser import CHROMIUM, Tab, chromium, dashboard

pytestmark = [
    pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium"),
    pytest.mark.xdist_group("browser"),
]


def test_a_lesson_fits_the_screen_and_back_returns_to_it():
    with dashboard() as address, chromium() as browser:
        tab = Tab(browser, address, 1280, 720).open("lessons", lesson=2, lesson_width=20)
        before, button = tab.answer, tab.page.get_by_role("link", name="Open this setting")
        for part in button, tab.main.get_by_test_id("stPlotlyChart").first:
            box = part.bounding_box()
            assert box["y"] + box["height"] <= 720
        button.click()
        assert "bases=true" in tab.settle().page.url
        assert "kNN, block" in tab.text
        tab.page.go_back()
        assert tab.settle().answer == before
        tab.choose("Lesson", "7. Can the picture")
        button.click()
        assert "shuffled=true" in tab.settle().page.url
        assert "bases" not in tab.page.url
        assert "LDA, block 3" in tab.text
