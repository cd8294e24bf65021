"""Remake the pictures in assets/screenshots. Needs the test extra and Chromium."""

import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from browser import Tab, chromium, dashboard  # noqa: E402

FOLDER = ROOT / "assets" / "screenshots"
PICTURES = {
    "projections": ("", {}),
    "lesson": ("lessons", {"lesson": 5}),
    "data": ("data", {"data": "study"}),
    "variables": ("variables", {"data": "study"}),
}

with dashboard() as address, chromium() as browser:
    tab = Tab(browser, address, width=1366, height=860)
    for name, (page, query) in PICTURES.items():
        tab.open(page, **query).page.screenshot(path=FOLDER / f"{name}.png")
