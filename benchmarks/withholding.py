"""Which new samples get no class: ordinary held-out ones, and the same after a mistake.

A faulty sample is *safe* if it is withheld, or gets the class that it would have had without the
fault, or its true class. The peer is the same model with no check.
"""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from common import FIRST_SEED, arguments, load, print_table, resume
from rpcore import Analysis, Dataset, Recipe

MOST_ROWS = 300
RECIPE = Recipe("lda", "gaussian", 5, 5, "standardise", 96)  # the check does not depend on it


def faults(X: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
    return {
        "log scale": np.log2(X.clip(0) + 1),
        "× 1,000": X * 1000,
        "÷ 1,000": X / 1000,
        "× 10": X * 10,
        "60% gaps": np.where(rng.random(X.shape) < 0.6, np.nan, X),
        "95% gaps": np.where(rng.random(X.shape) < 0.95, np.nan, X),
    }


def trial(folder: Path, name: str, seed: int) -> dict[str, float]:
    X, y = load(folder, name)
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(y))[:MOST_ROWS]
    train, test = np.split(rows, [2 * len(rows) // 3])
    train = train[np.bincount(y[train])[y[train]] >= 2]
    analysis = Analysis(Dataset(pd.DataFrame(X[train]), y[train]), RECIPE, random_state=seed)
    model = analysis.fitted_model(with_list=False)
    plain = model.predict(X[test])
    result = {"ordinary withheld": analysis.predict(X[test])["predicted"].isna().mean()}
    unchecked = []
    for fault, values in faults(X[test], rng).items():
        answers = model.predict(values)
        is_right = (answers == y[test]) | (answers == plain)
        result[fault] = np.mean(analysis.predict(values)["predicted"].isna() | is_right)
        unchecked.append(is_right.mean())
    return result | {"all faults, no check": np.mean(unchecked)}


if __name__ == "__main__":
    args = arguments(__doc__).parse_args()
    names = sorted(path.name.removesuffix(".csv.gz") for path in args.data.glob("*.csv.gz"))
    tasks = [{"name": name, "seed": FIRST_SEED + r} for name in names for r in range(3)]
    runs = resume("withholding", partial(trial, args.data), tasks, args.jobs).drop(columns="seed")
    table = 100 * runs.groupby("name").mean()
    print_table(pd.concat([table, table.mean().to_frame("mean").T]).reset_index(), 1)
