"""Auto beside tuned peers on four small data sets, and the verdict under shuffled labels."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from common import FIRST_SEED, arguments, load, print_table, resume
from rpcore import AutoRPClassifier, compare, evaluate
from rpcore.ensemble.recipe import Recipe

DATA = "alon_colon", "golub_leukaemia_38", "khan_srbct", "sonar"
PEERS = "Random forest", "Linear SVM", "Radial SVM", "L1 logistic regression"


def cross_validated(folder: Path, data: str, method: str) -> dict[str, float]:
    X, y = load(folder, data)
    error = compare(X, y, random_state=FIRST_SEED, methods=[method]).table["error"][method]
    return {"error": 100 * error, "se": 100 * np.sqrt(error * (1 - error) / len(y))}


def shuffled(folder: Path, method: str, seed: int) -> dict[str, float]:
    X, y = load(folder, "alon_colon")
    model = AutoRPClassifier(random_state=seed) if method == "Auto" else Recipe().estimator(seed)
    result = evaluate(model, X, np.random.default_rng(seed).permutation(y), random_state=seed)
    return {
        "error": 100 * result.error,
        "largest class": 100 * result.majority_error,
        "claims anything": float("no better than guessing" not in result.verdict.lower()),
    }


def main(folder: Path, jobs: int) -> None:
    tasks = [{"data": data, "method": method} for data in DATA for method in ("Auto", *PEERS)]
    runs = resume("small_data", partial(cross_validated, folder), tasks, jobs)
    table = runs.pivot(index="data", columns="method", values="error")
    best = runs[runs["method"] != "Auto"].sort_values("error").groupby("data").first()
    table["best peer + 1 s.e."] = best["error"] + best["se"]
    print_table(table.reset_index(), 1)

    repeats = {"Auto": 4, "LDA": 20}
    tasks = [
        {"method": m, "seed": FIRST_SEED + r} for m, count in repeats.items() for r in range(count)
    ]
    runs = resume("shuffled", partial(shuffled, folder), tasks, jobs).drop(columns="seed")
    print_table(runs.groupby("method").mean().assign(runs=pd.Series(repeats)).reset_index())


if __name__ == "__main__":
    args = arguments(__doc__).parse_args()
    main(args.data, args.jobs)
