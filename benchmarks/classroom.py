"""How long a class waits for its figures, on this computer's own address.

    python benchmarks/classroom.py [class stalled alone]

"class" has thirty students open different settings at the same instant. "stalled" does the same
while four others ask for all the work that they can. "alone" has one user open each view with each
base, and move each control with the slowest. A student here speaks the browser's protocol but draws
nothing, since a class brings its own computers. Seconds are wall time, so use a quiet machine.
"""

import argparse
import sys
from itertools import product
from pathlib import Path

import pandas as pd

from common import print_table
from dashboard import cpu, wait_until_idle
from rpcore.ensemble.recipe import BASE_NAMES

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser import dashboard
from student import attend

VIEWS = (
    "projections?view=single",
    "projections?view=consensus",
    "ensemble-size?view=curve",
    "ensemble-size?view=map",
    "threshold?",
)
MOVES = (
    *(f"base={base}" for base in ("auto", *BASE_NAMES)),
    *(f"base=best&{move}" for move in ("B1=1000", "B2=1000", "d=20", "n=1000", "data=sonar")),
)
HEAVY = [f"ensemble-size?base=best&n=1000&p=1000&d=20&B1=1000&B2=1000&seed={k}" for k in range(4)]


def settings(first_seed: int) -> list[str]:
    """Every view with every base, on the four models in turn."""
    pairs = enumerate(product(BASE_NAMES, VIEWS))
    return [f"{v}&base={b}&data=model+{k % 4 + 1}&seed={first_seed + k}" for k, (b, v) in pairs]


def measure(address: str, name: str, links: list[str], meanwhile: list[str]) -> dict[str, object]:
    wait_until_idle(address)
    before = cpu(address)
    waits = pd.Series([s.seconds for s in attend(address, links, 60, meanwhile)], dtype=float)
    return {
        "what": name,
        "with a figure": f"{waits.count()} of {len(links)}",
        "within 5 s": int((waits <= 5).sum()),
        "median seconds": waits.median(),
        "longest seconds": waits.max(),
        "server's CPU seconds": cpu(address) - before,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["class", "stalled"])
    parts, rows = parser.parse_args().parts, []
    with dashboard(options=["--classroom", "127.0.0.1"]) as address:
        attend(address, settings(0), 120)  # the kernels compile, as in a rehearsal
        if "class" in parts:
            rows.append(measure(address, "A class", settings(100), []))
        if "stalled" in parts:
            rows.append(measure(address, "A class, beside four heavy jobs", settings(200), HEAVY))
    if "alone" in parts:
        with dashboard() as address:
            attend(address, settings(0), 120)
            for seed, (view, move) in enumerate(product(VIEWS, MOVES), 100):
                link = f"{view}&{move}&seed={seed}"
                rows.append(measure(address, link, [link], []))
    print_table(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
