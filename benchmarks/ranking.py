"""`rank_variables` beside a random forest, the F test and L1 logistic regression.

Also Gataric's Tables 13 and 14, from the discussion of Cannings and Samworth.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegressionCV
from sklearn.preprocessing import scale

from common import FIRST_SEED, RESULTS, arguments, load, print_table, resume
from rpcore import RPEnsembleClassifier, rank_variables, simulate

# fmt: off
MADELON = np.array([
    29, 49, 65, 106, 129, 154, 242, 282, 319, 337, 339, 379, 434, 443, 452, 454, 456, 473, 476, 494
]) - 1
# fmt: on
PROBLEMS = ("model 1", 200), ("model 1", 50), ("model 4", 200), ("Gataric", 100), ("madelon", 500)
TESTED = ("model 1", 200, 20), ("model 4", 200, 10), ("madelon", 500, 5)
GATARIC = {
    (13, 100, 200): (0.4317, 0.3512, 0.1312, 0.0633),
    (13, 200, 200): (0.4379, 0.3467, 0.1287, 0.0650),
    (13, 100, 400): (0.2754, 0.2557, 0.1501, 0.1018),
    (13, 200, 400): (0.2794, 0.2516, 0.1499, 0.1054),
    (14, 50, 100): (0.2978, 0.2966, 0.0514),
    (14, 100, 100): (0.2995, 0.2980, 0.0530),
    (14, 200, 100): (0.2966, 0.2949, 0.0520),
}


def chain(
    rng: np.random.Generator, n: int, p: int, strength: float
) -> tuple[np.ndarray, np.ndarray]:
    """Gataric's model: correlations 0.5^|j − k|, and discriminant direction (3, 2, 1, 0, …)."""
    covariance = 0.5 ** np.abs(np.subtract.outer(range(p), range(p)))
    y = rng.integers(2, size=n)
    noise = rng.standard_normal((n, p)) @ np.linalg.cholesky(covariance).T
    return noise + np.outer(y, strength * covariance[:, :3] @ [3, 2, 1]), y


def draw(folder: Path, problem: str, n: int, seed: int) -> tuple[np.ndarray, np.ndarray, Any]:
    rng = np.random.default_rng(seed)
    if problem == "Gataric":
        return *chain(rng, n, 200, 0.4), np.arange(3)
    if problem.startswith("model"):
        data = simulate(int(problem[-1]), n, random_state=seed)
        return data.X.to_numpy(), data.y, np.arange(len(data.relevant))
    X, y = load(folder, problem)
    rows = rng.permutation(len(y))[:n]
    return X[rows], y[rows], MADELON


def top_share(folder: Path, problem: str, n: int, seed: int) -> dict[str, float]:
    X, y, true = draw(folder, problem, n, seed)
    lasso = LogisticRegressionCV(
        Cs=np.geomspace(0.02, 3, 6),
        l1_ratios=[1],
        solver="liblinear",
        scoring="neg_log_loss",
        random_state=0,
        use_legacy_attributes=False,
    )
    scores = {
        "rpcore": rank_variables(X, y, random_state=seed)["score"].sort_index().to_numpy(),
        "forest": RandomForestClassifier(500, random_state=seed).fit(X, y).feature_importances_,
        "F test": f_classif(X, y)[0],
        "L1 logistic": np.abs(lasso.fit(scale(X), y).coef_[0]),
    }
    ties = np.random.default_rng((seed, 1)).random(X.shape[1])  # the true variables come first in X
    return {
        name: np.isin(np.lexsort((ties, -s))[: len(true)], true).mean()
        for name, s in scores.items()
    }


def selection(folder: Path, problem: str, n: int, seed: int) -> dict[str, float]:
    X, y, true = draw(folder, problem, n, seed)
    chosen = rank_variables(X, y, random_state=seed).query("selected").index
    hits = int(chosen.isin(true).sum())
    noise = (len(chosen) - hits) / max(len(chosen), 1)
    return {
        "selected": len(chosen),
        "true": hits,
        "all true": float(hits == len(true)),
        "noise share": noise,
    }


def frequencies(table: int, n: int, p: int, seed: int) -> dict[str, float]:
    if table == 13:
        X, y = chain(np.random.default_rng(seed), n, p, 1.0)
        model = RPEnsembleClassifier("lda", 3, 500, 50, "axis", random_state=seed)
    else:
        data = simulate(1, n, p, random_state=seed)
        X, y = data.X, data.y
        model = RPEnsembleClassifier("qda", 5, 500, 150, "axis", random_state=seed)
    return {str(j): value for j, value in enumerate(model.fit(X, y).importances("frequency"))}


def gataric(jobs: int) -> None:
    rows = []
    for (table, n, p), printed in GATARIC.items():
        tasks = [{"table": table, "n": n, "p": p, "seed": FIRST_SEED + r} for r in range(30)]
        means = resume("gataric", frequencies, tasks, jobs).iloc[:, 4:].mean().to_numpy()
        s = len(printed) - 1
        ours = [*means[:s], means[s:].max()]
        rows.append([table, n, p, *(", ".join(f"{v:.3f}" for v in row) for row in (ours, printed))])
    compared = pd.DataFrame(rows, columns=["table", "n", "p", "ours", "printed"])
    compared.to_csv(RESULTS / "frequencies_beside_gataric.csv", index=False)
    print_table(compared)


def main(folder: Path, jobs: int) -> None:
    tasks = [{"problem": q, "n": n, "seed": FIRST_SEED + r} for q, n in PROBLEMS for r in range(20)]
    shares = resume("top_share", partial(top_share, folder), tasks, jobs).drop(columns="seed")
    shares = shares.groupby(["problem", "n"], sort=False).mean()
    shares.round(2).to_csv(RESULTS / "list_interactions.csv")
    print_table(shares.reset_index())
    print("Means:", shares.mean().round(3).to_dict(), "\n")

    tasks = [
        {"problem": q, "n": n, "seed": FIRST_SEED + r} for q, n, runs in TESTED for r in range(runs)
    ]
    found = resume("selection", partial(selection, folder), tasks, jobs).drop(columns="seed")
    by_problem = found.groupby(["problem", "n"], sort=False)
    print_table(
        by_problem.mean()
        .assign(fewest=by_problem["selected"].min(), runs=by_problem.size())
        .reset_index()
    )
    gataric(jobs)


if __name__ == "__main__":
    args = arguments(__doc__).parse_args()
    main(args.data, args.jobs)
