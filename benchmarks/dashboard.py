"""What a user of the dashboard waits for, and what the server spends. Needs Chromium.

    python benchmarks/dashboard.py [first-screen upload redraw tabs memory]

Seconds are wall time in a real browser, so run it on a quiet machine. The server's CPU seconds
stand beside them.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from common import print_table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser import Tab, chromium, dashboard, server_at

Row = tuple[str, float, str, float | None]  # what, its value, the unit, the server's CPU seconds
FIGURE = ".scatterlayer .point"
IDLE_SHARE = 0.08  # of a core


def cpu(address: str) -> float:
    return sum(server_at(address).cpu_times()[:2])


def wait_until_idle(address: str) -> None:
    before = -1.0
    time.sleep(2)  # the other kernels begin to compile only now
    while (now := cpu(address)) - before > IDLE_SHARE:
        before = now
        time.sleep(1)


@contextmanager
def warm_server(browser: Any) -> Iterator[str]:
    """One that has drawn its first screen, and compiled the rest."""
    with dashboard() as address:
        tab = Tab(browser, address).open(seed=99)
        wait_until_idle(address)
        tab.page.context.close()
        yield address


def write_study(path: Path, n: int, p: int, seed: int) -> Path:
    rng, y = np.random.default_rng(seed), np.arange(n) % 2
    X = rng.normal(size=(n, 5)) @ rng.normal(0, 0.3, (5, p)) + rng.normal(size=(n, p))
    X[:, :20] += y[:, None]
    table = pd.DataFrame(X).add_prefix("g").assign(group=np.where(y, "case", "control"))
    table.to_csv(path, index=False, float_format="%.4f")
    return path


def first_screen(browser: Any, folder: Path) -> Iterator[Row]:
    for name in "with nothing compiled", "later":
        tab, start = Tab(browser, ""), time.monotonic()
        with dashboard(env=os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}) as address:
            tab.page.goto(address)
            tab.main.locator(FIGURE).first.wait_for()
            yield f"From the command to Fig. 1, {name}", time.monotonic() - start, "s", cpu(address)
            wait_until_idle(address)
            tab.page.context.close()


def upload(browser: Any, folder: Path) -> Iterator[Row]:
    path = write_study(folder / "study.csv", 60, 2000, 0)
    with warm_server(browser) as address:
        tab = Tab(browser, address).open("data", data="own")
        start, spent = time.monotonic(), cpu(address)
        tab.drop("Your own file", path)
        tab.main.get_by_text("Held-out error", exact=True).wait_for()
        tab.main.get_by_text("See the list").wait_for()
        name = "From an upload of 60 × 2,000 to"
        yield (
            f"{name} a first verdict and list",
            time.monotonic() - start,
            "s",
            cpu(address) - spent,
        )
        tab.settle()
        yield f"{name} the final ones", time.monotonic() - start, "s", cpu(address) - spent
        tab.page.context.close()


def redraw(browser: Any, _: Path) -> Iterator[Row]:
    with warm_server(browser) as address:
        tab, waits, spent = Tab(browser, address).open(B2=10), [], cpu(address)
        for candidates in 20, 50, 100, 200, 500:
            start = time.monotonic()
            tab.page.get_by_role("slider", name="Candidates per block").press("ArrowRight")
            tab.main.locator(".annotation", has_text=f"Best of {candidates}:").first.wait_for()
            waits.append(time.monotonic() - start)
            tab.settle()
        each = (cpu(address) - spent) / len(waits)
        yield "Fig. 1 after B2 moves (median)", statistics.median(waits), "s", each
        tab.page.context.close()


def tabs(browser: Any, _: Path) -> Iterator[Row]:
    costs = []
    with warm_server(browser) as address:
        for seed, count in enumerate([1, 1, 10]):  # the first loads what this page needs
            opened, spent = [Tab(browser, address) for _ in range(count)], cpu(address)
            for tab in opened:
                tab.page.goto(f"{address}/ensemble-size?p=100&seed={seed}", wait_until="commit")
            for tab in opened:
                tab.main.locator(".main-svg").first.wait_for()
                tab.settle()
            costs.append(cpu(address) - spent)
            for tab in opened:
                tab.page.context.close()
    yield "Ten browsers that open one link, against one", costs[2] / costs[1], "×", costs[2]


def memory(browser: Any, folder: Path) -> Iterator[Row]:
    def in_use(when: str) -> Row:
        return f"The server's memory {when}", server_at(address).memory_info().rss / 1e6, "MB", None

    with warm_server(browser) as address:
        yield in_use("at the start")
        opened = [Tab(browser, address).open("data", data="own") for _ in range(5)]
        for seed, tab in enumerate(opened):
            tab.upload("Your own file", write_study(folder / "large.csv", 135, 20_000, seed))
        yield in_use("with five browsers that have each analysed 20 MB")
        for tab in opened:
            tab.page.context.close()
        time.sleep(30)
        yield in_use("half a minute after they close")


PARTS = {
    each.__name__.replace("_", "-"): each for each in (first_screen, upload, redraw, tabs, memory)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; by default, all")
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        chosen = parser.parse_args().parts or PARTS
        rows = [row for name in chosen for row in PARTS[name](browser, Path(folder))]
    print_table(pd.DataFrame(rows, columns=["what", "value", "unit", "server's CPU seconds"]))
