"""Rows that depend on each other: false alarms, power, and independent rows taken for dependent.

    python benchmarks/dependence.py [--tables 100] [--kinds drift scans] [--model auto]

Each table goes through `read_table` with only its label named. The peer is the same analysis with
the true units named as subjects, or with the interpolated rows never made.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import rpcore


def frame(X, y, **more):
    return pd.DataFrame(X.round(4)).add_prefix("v").assign(**more, state=np.where(y, "on", "off"))


def effect(p, size):
    return size * (np.arange(p) < 3)


def drift(rng, size, clock=False):
    """Sensors that wander, while the state changes now and then. A unit is a run of one state."""
    p, memory = rng.integers(5, 30), rng.choice([0.9, 0.98, 1.0])
    lengths = rng.integers(15, 60, rng.integers(12, 30))
    runs = np.repeat(np.arange(len(lengths)), lengths)
    X = lfilter([1], [1, -memory], rng.normal(size=(len(runs), p)), axis=0)
    X = X / X.std(axis=0) + 0.1 * rng.normal(size=X.shape) + np.outer(runs % 2, effect(p, size))
    table = frame(X, runs % 2, unit=runs)
    if clock:  # the file is then in any order
        times = pd.date_range("2024-05-01", periods=len(X), freq="s").astype(str)
        table = table.assign(timestamp=times).sample(frac=1, random_state=0)
    return table


def scans(rng, size, scattered=False):
    p, n = rng.integers(8, 100), rng.integers(24, 60)
    units = np.repeat(np.arange(n), rng.integers(2, 6))
    y = units >= n / 2
    X = rng.normal(size=(n, p))[units] + rng.uniform(0.05, 0.4) * rng.normal(size=(len(y), p))
    table = frame(X + np.outer(y, effect(p, size)), y, unit=units)
    return table.sample(frac=1, random_state=0) if scattered else table


def oversampled(rng, size):
    """SMOTE, with five neighbours. The units are the rows that were measured."""
    p, n, rare = rng.integers(5, 40), 200, rng.integers(15, 50)
    X = rng.normal(size=(n + rare, p))
    X[n:] += effect(p, size)
    near = np.linalg.norm(X[n:, None] - X[n:], axis=2).argsort(axis=1)
    one = rng.integers(rare, size=n - rare)
    other = near[one, rng.integers(1, 6, len(one))]
    made = X[n + one] + rng.random((len(one), 1)) * (X[n + other] - X[n + one])
    rows = np.arange(2 * n)
    return frame(np.r_[X, made], rows >= n, unit=np.where(rows < n + rare, rows, -1))


def independent(rng, order):
    n, p = rng.integers(40, 600), rng.integers(3, 60)
    y = rng.random(n) < rng.uniform(0.3, 0.5)
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 1)) * rng.uniform(0, 3)
    X += np.outer(y, effect(p, rng.uniform(0, 3)))
    if order == "in clusters":
        kinds = 2 * rng.integers(0, rng.integers(2, 6), n) + y * rng.integers(2)
        X += rng.normal(0, 3, (10, p))[kinds]
    keys = {"by class": [y], "by a column": [X[:, 0]], "by class and a column": [X[:, -1], y]}
    rows = np.lexsort(keys[order]) if order in keys else np.arange(n)
    return frame(X[rows], y[rows])


KINDS = {
    "drift": drift,
    "clock": lambda rng, size: drift(rng, size, clock=True),
    "scans": scans,
    "scattered": lambda rng, size: scans(rng, size, scattered=True),
    "oversampled": oversampled,
}
ORDERS = "shuffled", "by class", "by a column", "by class and a column", "in clusters"


def outcome(data, model):
    analysis = rpcore.Analysis(data, model)
    skill = analysis.steps.votes().has_skill
    return skill, bool(analysis.variables()["selected"].any())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--kinds", nargs="*", default=list(KINDS), choices=KINDS)
    parser.add_argument("--model", default="knn", choices=["knn", "auto"])
    args = parser.parse_args()
    seeds = range(args.first, args.first + args.tables)
    # Nearest neighbours gain most from a near copy, so they are the hardest test.
    model = (
        "auto" if args.model == "auto" else rpcore.Recipe("knn", n_estimators=16, n_candidates=5)
    )
    for order in ORDERS:
        tables = (independent(np.random.default_rng(seed), order) for seed in seeds)
        share = np.mean([bool(rpcore.read_table(each, "state").dependence) for each in tables])
        print(f"independent, {order}: taken for dependent in {share:.0%}", flush=True)
    for kind in args.kinds:
        rows = []
        for seed in seeds:
            noise, signal = (KINDS[kind](np.random.default_rng(seed), size) for size in (0, 1.2))
            named = rpcore.read_table(signal[signal["unit"] >= 0], "state", group="unit")
            noise, signal = (
                rpcore.read_table(t.drop(columns="unit"), "state") for t in (noise, signal)
            )
            rows.append(
                [
                    bool(noise.dependence),
                    *(x for d in (noise, signal, named) for x in outcome(d, model)),
                ]
            )
        found, *shares = (f"{share:.0%}" for share in np.mean(rows, axis=0))
        cases = "In noise", "With signal", "With the units named"
        pairs = zip(cases, shares[::2], shares[1::2], strict=True)
        said = " ".join(f"{case}, skill in {a} and a list in {b}." for case, a, b in pairs)
        print(f"{kind}: found in {found}. {said}", flush=True)


if __name__ == "__main__":
    main()
