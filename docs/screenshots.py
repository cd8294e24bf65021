"""Remake the pictures in assets/screenshots. Needs the test extra and Chromium."""

import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from browser import Tab, chromium, dashboard  # noqa: E402

FOLDER = ROOT / "assets" / "screenshots"

with dashboard() as address, chromium() as browser:
    tab = Tab(browser, address, height=880)

    def save(name: str) -> None:
        tab.page.mouse.move(0, 0)
        tab.page.screenshot(path=FOLDER / f"{name}.png")

    tab.open()
    save("projections")
    tab.go("Lessons").switch("5")
    save("lesson")
    tab.open("variables", data="Leukaemia genes").press("Test which")
    save("variables")
