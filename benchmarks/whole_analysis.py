"""What an analyst waits for: `rpcore analyse --report --save`, from start to exit.

F is the CPU time of five times five folds of a 500-tree forest on the same table, scaled up from
one round of folds. The tables are made up: correlated intensities, a few of which differ. A size
that ends in "m" is a mixed table: measurements and categories, whose class follows a sharp rule.
From 20,000 rows, the peer is five folds of scikit-learn's histogram boosting.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import cross_val_predict
from threadpoolctl import threadpool_limits

from common import FIRST_SEED, print_table

SIZES = (
    *("200x150x2", "80x12000x2", "100x50000x2", "300x2000x2", "3000x2000x2", "2000x100x20"),
    *("1500x30x2m", "50000x30x2m", "500000x30x2m"),
)
LONG = 20_000


def table(n: int, p: int, k: int) -> pd.DataFrame:
    rng, y = np.random.default_rng([FIRST_SEED, n, p, k]), np.arange(n) % k
    shared = rng.standard_normal((n, 8)) @ rng.standard_normal((8, p)) / 4
    shifts = rng.normal(0, 0.7, (k, p)) * (rng.random(p) < max(0.01, 20 / p))
    logs = rng.normal(6, 1.5, p) + 0.5 * (rng.standard_normal((n, p)) + shared + shifts[y])
    values = np.exp(logs + rng.normal(0, 0.2, (n, 1))).round(2)
    return pd.DataFrame(values).add_prefix("v").assign(group=[f"class {r}" for r in y])


def mixed_table(n: int, p: int, k: int) -> pd.DataFrame:
    rng = np.random.default_rng([FIRST_SEED, n, p, k])
    X = rng.standard_normal((n, p)).round(3)
    score = np.where(X[:, -1] > 0, X[:, 0], X[:, 1] > 0.5) + (X[:, 2] > 1) + rng.normal(0, 0.4, n)
    frame = pd.DataFrame(X).add_prefix("v")
    for name in frame.columns[-(p // 4) :]:
        frame[name] = pd.cut(
            frame[name], [-9, -1, 0, 1, 9], labels=["north", "east", "west", "south"]
        )
    return frame.assign(group=pd.qcut(score, k, [f"class {r}" for r in range(k)]))


def peer_seconds(frame: pd.DataFrame) -> float:
    X, is_long = pd.get_dummies(frame.drop(columns="group")).to_numpy(float), len(frame) >= LONG
    peer = HistGradientBoostingClassifier() if is_long else RandomForestClassifier(500)
    with threadpool_limits(1):
        start = time.process_time()
        cross_val_predict(peer.set_params(random_state=0), X, frame["group"], cv=5)
    return (1 if is_long else 5) * (time.process_time() - start)


def command(folder: Path, jobs: int) -> tuple[float, float, float]:
    """CPU seconds, wall seconds, and the peak memory in GB."""
    arguments = f"analyse table.csv --label group --report r.html --save model --jobs {jobs}"
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "rpcore", *arguments.split()], cwd=folder, stdout=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError("The command failed.")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 2**20


def measure(size: str, with_threads: bool, with_forest: bool) -> dict[str, object]:
    frame = (mixed_table if size.endswith("m") else table)(*map(int, size.rstrip("m").split("x")))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        frame.to_csv(folder / "table.csv", index=False)
        cpu, wall, memory = command(folder, 1)
        row = {"rows × variables × classes": size, "CPU seconds": cpu, "GB": memory}
        row["model, MB"] = (folder / "model").stat().st_size / 1e6
        row["table, MB"] = (folder / "table.csv").stat().st_size / 1e6
        if with_threads:
            _, shared_wall, row["GB"] = command(folder, 2)
            row |= {"two threads, seconds": shared_wall, "speed-up": wall / shared_wall}
    if with_forest:
        row |= {"peer": (peer := peer_seconds(frame)), "÷ peer": cpu / peer}
    print(row, file=sys.stderr)
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=SIZES, metavar="ROWSxVARIABLESxCLASSES")
    parser.add_argument("--threads", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--forest", action=argparse.BooleanOptionalAction, default=True)
    args = parser.parse_args()
    measure("120x50x2", False, False)  # so that no size pays for compiling
    print_table(pd.DataFrame([measure(size, args.threads, args.forest) for size in args.sizes]))
