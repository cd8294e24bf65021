"""The panel, the added value and the learning curve, checked on fresh rows.

lasso: fresh error at three sizes, beside an L1 logistic regression's variables, refitted.
stated: the stated error beside the fresh one, among the panels that are shown.
size: the default size over eight seeds.
added: how often an assay is said to add to a baseline.
curve: what a curve's verdict is worth, on large sets that are cut down.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from common import FIRST_SEED, RESULTS, arguments, load, print_table, resume
from rpcore import Analysis, Dataset
from rpcore.preparation.scaling import Preprocessor

SIZES = 3, 8, 20
TRAINING_ROWS = {
    **{"sonar": 140, "ionosphere": 230, "arrhythmia": 300, "madelon": 500, "musk2": 300},
    **{"alon_colon": 42, "golub_leukaemia_72": 48, "tox171": 115, "gisette_1500": 200},
    **{"eeg_eye_state": 500, "pc_mac_words": 300, "lung_discrete": 55, "glioma": 38},
    **{"hill_valley": 400, "gastric_nmr": 90},
}
LARGE = "madelon", "musk2", "gisette_1500", "eeg_eye_state", "pc_mac_words"
SIGNALS = {
    "none": (0, 0),
    **{f"4 of {shift}": (4, shift) for shift in (0.6, 0.9, 1.3)},
    **{f"60 of {shift}": (60, shift) for shift in (0.3, 0.5)},
}


def split(folder: Path, name: str, n: int, seed: int) -> tuple[Analysis, np.ndarray, np.ndarray]:
    X, y = load(folder, name)
    X, new, y, truth = train_test_split(X, y, train_size=n, stratify=y, random_state=seed)
    return (
        Analysis(Dataset(pd.DataFrame(X), y), balance=False, random_state=seed),
        new[:2000],
        truth[:2000],
    )


def lasso_errors(analysis: Analysis, new: np.ndarray, truth: np.ndarray) -> dict[int, float]:
    scaler, y, errors = Preprocessor().fit(analysis.data.X), analysis.data.y, {}
    Z, new = scaler.transform(analysis.data.X), scaler.transform(new)
    for C in np.geomspace(1.5, 1000, 36) / len(y):
        lasso = LogisticRegression(C=C, l1_ratio=1, solver="liblinear", tol=1e-3, random_state=0)
        sizes = np.max(
            [np.abs(lasso.fit(Z, y == r).coef_[0]) for r in range(y.max() + (y.max() > 1))], 0
        )
        for size in (size for size in SIZES if size not in errors):
            if np.count_nonzero(sizes) >= min(size, Z.shape[1]) or C * len(y) > 999:
                kept = np.argsort(-sizes)[:size]
                errors[size] = 1 - LogisticRegression().fit(Z[:, kept], y).score(
                    new[:, kept], truth
                )
        if len(errors) == len(SIZES):
            break
    return errors


def beside_lasso(folder: str, name: str, seed: int) -> dict[str, Any]:
    analysis, new, truth = split(Path(folder), name, TRAINING_ROWS[name], seed)
    figures = {"shown": analysis.panel() is not None}
    for size, error in lasso_errors(analysis, new, truth).items() if figures["shown"] else ():
        panel = analysis.panel(min(size, new.shape[1]))
        fresh = 1 - panel.model.score(new[:, panel.variables], truth)
        figures |= {f"ours {size}": fresh, f"lasso {size}": error, f"stated {size}": panel.error}
    return figures


def simulated(n: int, count: int, shift: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    rng, y = np.random.default_rng(seed), np.arange(n) % 2
    X = rng.normal(size=(n, 200)) + 0.5 * rng.normal(size=(n, 10))[:, np.arange(200) % 10]
    X[:, :count] += shift * np.outer(y, rng.choice([-1, 1], count))
    return X, y


def stated(signal: str, n: int, seed: int) -> dict[str, Any]:
    X, y = simulated(n + 2000, *SIGNALS[signal], seed)
    panel = Analysis(Dataset(pd.DataFrame(X[:n]), y[:n]), random_state=seed).panel()
    if panel is None:
        return {"shown": False}
    fresh = 1 - panel.model.score(X[n:, panel.variables], y[n:])
    return {"shown": True, "stated": panel.error, "too low by": fresh - panel.error}


def size(folder: str, name: str, seed: int) -> dict[str, Any]:
    X, y = load(Path(folder), name)
    rows = np.random.default_rng(0).permutation(len(y))[:500]
    panel = Analysis(Dataset(pd.DataFrame(X[rows]), y[rows]), random_state=seed).panel()
    return {"size": panel and len(panel.variables)}


def added(assay: str, p: int, n: int, seed: int) -> dict[str, Any]:
    rng = np.random.default_rng(seed)
    age, sex, X = rng.normal(size=n), rng.integers(2, size=n), rng.normal(size=(n, p))
    odds = (assay != "noise, as is the baseline") * (1.5 * age + sex - 0.5)
    odds += (assay == "useful") * X[:, :2].sum(axis=1) * 1.5
    X[:, :3] += (not assay.startswith("noise")) * age[:, None]
    samples = pd.DataFrame({"age": age, "sex": np.array(["f", "m"])[sex]})
    data = Dataset(pd.DataFrame(X), odds + rng.logistic(size=n) > 0, samples=samples)
    result = Analysis(data, random_state=seed).added_value(["age", "sex"])
    return {"said to add": result.adds, "gain": result.auc_gain}


def curve(folder: str, name: str, n: int, seed: int) -> dict[str, Any]:
    analysis, new, truth = split(Path(folder), name, 2 * n, seed)
    half = Analysis(Dataset(analysis.data.X[:n], analysis.data.y[:n]), balance=False)
    small, large = (
        1 - each.fitted_model(with_list=False).score(new, truth) for each in (half, analysis)
    )
    return {"trend": half.learning_curve().trend, "gain from doubling": 100 * (small - large)}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("part", choices=["lasso", "stated", "size", "added", "curve"])
    parser.add_argument("--runs", type=int, default=8)
    parser.add_argument("--sets", nargs="+", default=list(TRAINING_ROWS))
    args = parser.parse_args()
    real = [{"folder": str(args.data), "name": name} for name in args.sets]
    function, settings = {
        "lasso": (beside_lasso, real),
        "stated": (stated, [{"signal": s, "n": n} for s in SIGNALS for n in (30, 60)]),
        "size": (size, real),
        "added": (
            added,
            [
                {"assay": assay, "p": p, "n": n}
                for assay in ("noise", "noise, as is the baseline", "echo of age", "useful")
                for n, p in ((60, 10), (200, 10), (100, 2000))
            ],
        ),
        "curve": (
            curve,
            [each | {"n": n} for each in real if each["name"] in LARGE for n in (100, 400)],
        ),
    }[args.part]
    tasks = [each | {"seed": FIRST_SEED + run} for run in range(args.runs) for each in settings]
    runs = resume(f"panels {args.part}", function, tasks, args.jobs)
    keys = ["trend"] if args.part == "curve" else [key for key in settings[0] if key != "folder"]
    figures = runs.drop(columns=[key for key in tasks[0] if key not in keys]).groupby(
        keys, sort=False
    )
    if args.part in ("size", "curve"):
        print_table(figures[runs.columns[-1]].agg(["count", "min", "mean", "max"]).reset_index(), 1)
    else:
        (100 * figures.mean()).round(1).to_csv(RESULTS / f"panel_{args.part}.csv")
        print_table((100 * figures.mean()).reset_index(), 1)


if __name__ == "__main__":
    main()
