"""Time and peak memory, beside a 500-tree forest, a plain scikit-learn loop and the floor.

Each case runs in a process of its own, with the kernels loaded. The machine should be idle.
"""

import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier

from common import FIRST_SEED, RESULTS, arguments, load, print_table
from rpcore import AutoRPClassifier, RPEnsembleClassifier, simulate
from rpcore.ensemble.bases import BASES
from rpcore.ensemble.warm_up import compile_kernels
from rpcore.parallel import serial_blas

CANDIDATES = 500 * 50
PLAIN = {
    "lda": LinearDiscriminantAnalysis,
    "qda": QuadraticDiscriminantAnalysis,
    "knn": KNeighborsClassifier,
}


class Case(NamedTuple):
    n: int
    p: int
    base: str
    projection: str = "gaussian"
    d: int = 5
    classes: int = 2
    threads: int = 1
    predicted: int = 0


def cases() -> list[Case]:
    each = [
        *({"n": n, "p": 100, "predicted": 1000, "threads": t} for n in (200, 1000) for t in (1, 2)),
        *(
            {"n": 200, "p": 100, "predicted": 1000} | change
            for change in ({"d": 2}, {"d": 10}, {"classes": 4})
        ),
        *(
            {"n": 200, "p": p, "projection": kind}
            for p in (10, 100)
            for kind in ("gaussian", "axis", "sparse")
        ),
        *(
            {"n": 100, "p": 20_000, "projection": kind}
            for kind in ("gaussian", "haar", "axis", "sparse")
        ),
        *({"n": n, "p": 100} for n in (2000, 20_000)),
    ]
    huge = [Case(100_000, 100, base, predicted=100_000) for base in ("lda", "qda")]
    return [Case(base=base, **settings) for settings in each for base in PLAIN] + huge


def describe(case: Case) -> str:
    changes = [
        f"{name} = {getattr(case, name)}"
        for name, usual in Case._field_defaults.items()
        if getattr(case, name) != usual
    ]
    return ", ".join([f"{case.n:,} × {case.p:,}", case.base, *changes]).replace("projection = ", "")


def table(n: int, p: int, classes: int = 2) -> tuple[np.ndarray, np.ndarray]:
    data = simulate(1, n, p, random_state=FIRST_SEED)
    X = data.X.to_numpy()
    return X, data.y + 2 * (X[:, 0] > 0) * (classes == 4)


def seconds(work: Callable[[], Any], budget: float = 1.0, threads: int = 1) -> float:
    """The shortest of as many runs as fit in the budget. For one thread, CPU time."""
    clock = time.process_time if threads == 1 else time.perf_counter
    times: list[float] = []
    while sum(times) < budget:
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def in_a_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        return process.submit(function, *arguments).result()


def ours(case: Case) -> tuple[float, float]:
    compile_kernels()
    X, y = table(case.n, case.p, case.classes)
    new = table(case.predicted, case.p)[0] if case.predicted else None
    model = RPEnsembleClassifier(
        case.base, case.d, projection=case.projection, n_jobs=case.threads, random_state=0
    )

    def work() -> None:
        model.fit(X, y)
        if new is not None:
            model.predict(new)

    return seconds(work, 0.5, case.threads), peak_gigabytes()


@cache
def forest(n: int, p: int, classes: int = 2) -> float:
    """On many rows, scaled up from fewer trees."""
    X, y = table(n, p, classes)
    trees = min(500, max(3, 500_000 // n))
    return (
        seconds(lambda: RandomForestClassifier(trees, random_state=0).fit(X, y), 1.5) * 500 / trees
    )


@cache
def plain_loop(n: int, p: int, base: str, d: int, classes: int) -> float:
    """Fit and score a few candidates with scikit-learn (without leave-one-out), and scale up."""
    X, y = table(n, p, classes)
    rng, count = np.random.default_rng(0), 100 if n <= 2000 else 3

    def work() -> None:
        for _ in range(count):
            Z = X @ rng.standard_normal((p, d))
            PLAIN[base]().fit(Z, y).score(Z, y)

    return seconds(work, 0.1) * CANDIDATES / count


@cache
def floor(n: int, p: int, d: int) -> float:
    """Drawing all the normals with NumPy and projecting with them, in float32."""
    X, rng, count = table(n, p)[0].astype(np.float32), np.random.default_rng(0), 32
    Z = np.empty((n, d * count), np.float32)

    def work() -> None:
        np.matmul(X, rng.standard_normal((p, d * count), np.float32), out=Z)

    return seconds(work, 0.2) * CANDIDATES / count


def fits() -> None:
    rows = []
    for case in cases():
        taken, gigabytes = in_a_new_process(ours, case)
        trees = forest(case.n, case.p, case.classes)
        peers = {"forest": trees, "÷ forest": taken / trees}
        peers["plain loop"] = round(plain_loop(case.n, case.p, case.base, case.d, case.classes))
        rows.append(
            case._asdict()
            | {"seconds": taken, "GB": gigabytes, **peers, "floor": floor(case.n, case.p, case.d)}
        )
    results = pd.DataFrame(rows)
    results.insert(0, "case", [describe(case) for case in cases()])
    results = results.drop(columns=list(Case._fields))
    results.round(3).to_csv(RESULTS / "speed_of_fits.csv", index=False)
    print_table(results, 3)


def graded(n: int, p: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Correlated variables, twenty of which differ between the classes."""
    rng, y = np.random.default_rng([FIRST_SEED, n, p, classes]), np.arange(n) % classes
    X = rng.standard_normal((n, p)) + rng.standard_normal((n, 8)) @ rng.standard_normal((8, p)) / 4
    X[:, :20] += rng.normal(0, 0.7, (classes, 20))[y]
    return X, y


def predicting() -> None:
    """100,000 new rows, beside a 500-tree forest. Both are scaled up from a tenth of the work."""
    rows = []
    for n, p in (200, 30), (1000, 30), (5000, 30), (50_000, 30), (300, 500):
        for name, (X, y) in (
            ("shifts", graded(n + 10_000, p, 2)),
            ("noisy ring", ring(n + 10_000, p)),
        ):
            model = AutoRPClassifier(random_state=0).fit(X[:n], y[:n])
            forest = RandomForestClassifier(50 if n < 10_000 else 10, random_state=0).fit(
                X[:n], y[:n]
            )
            ours = 10 * seconds(partial(model.predict_proba, X[n:]), 0.2)
            peer = 5000 / len(forest) * seconds(partial(forest.predict_proba, X[n:]), 0.2)
            rows.append({"classes by": name, "rows": n, "variables": p, "seconds": ours})
            rows[-1] |= {"forest": peer, "÷ forest": ours / peer}
    print_table(pd.DataFrame(rows))


def ring(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    """A smooth boundary, which gives weight to the members that are slowest to ask."""
    X = np.random.default_rng([FIRST_SEED, n, p]).standard_normal((n, p + 1))
    return X[:, 1:], 1 * ((X[:, :6] ** 2).sum(axis=1) > 5.3)


def subsampling(folder: Path) -> None:
    """What scoring kNN's candidates on 1,000 of 5,000 rows costs in error."""
    X, y = load(folder, "eeg_eye_state")
    usual, rows = BASES["knn"].search_rows, []
    for seed in range(FIRST_SEED, FIRST_SEED + 3):
        train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [5000])
        for name, BASES["knn"].search_rows in ("subsample", usual), ("all rows", np.inf):
            model = RPEnsembleClassifier("knn", n_jobs=-1, random_state=seed).fit(
                X[train], y[train]
            )
            rows.append({"scored on": name, "error": 100 * (1 - model.score(X[test], y[test]))})
    BASES["knn"].search_rows = usual
    print_table(
        pd.DataFrame(rows).groupby("scored on").agg(["mean", "min", "max"])["error"].reset_index()
    )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="+", choices=["fits", "predicting", "subsampling"])
    args = parser.parse_args()
    multiprocessing.set_forkserver_preload(["__main__"])
    compile_kernels()
    with serial_blas():
        for part in args.parts:
            subsampling(args.data) if part == "subsampling" else globals()[part]()
