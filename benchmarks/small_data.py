"""Auto beside twelve peers of `compare` on real data, with the best picked in hindsight.

A table of up to 250 rows gets two rounds of five folds. From a larger one, 200 training rows and up
to 1,000 others are drawn five times.
"""

import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from common import FIRST_SEED, RESULTS, arguments, load, print_table, resume
from rpcore import AutoRPClassifier, Preprocessor
from rpcore.data.resampling import Split, folds
from rpcore.ensemble.bases.split import seeded_clone
from rpcore.evaluation.peers import PEERS, NotApplicable

DEVELOPED_ON = (
    *("alon_colon", "glioma", "golub_leukaemia_38", "khan_srbct", "lung_discrete", "nci_discrete"),
    *("sonar", "pc_mac_words", "arrhythmia", "eeg_eye_state", "gisette_1500", "hill_valley"),
    *("ionosphere", "madelon", "mice", "musk2", "yale_faces"),
)
HELD_BACK = "gastric_nmr", "golub_leukaemia_72", "lymphoma_discrete", "tox171"
N_PEERS = 12  # the later ones are set beside the paper's figures in accuracy.py
BY_DISTANCES = "kNN alone", "Linear SVM", "Radial SVM", "Gaussian process"
"""These peers give the same answers, far sooner, in the span of the rows."""


def splits(y: np.ndarray, first_seed: int = FIRST_SEED) -> list[Split]:
    if len(y) <= 250:
        return [s for r in range(2) for s in folds(y, np.arange(len(y)), 5, first_seed + r)]
    orders = [np.random.default_rng(first_seed + r).permutation(len(y)) for r in range(5)]
    return [(order[:200], order[200:1200]) for order in orders]


def standardised(folder: Path, data: str, split: int, in_span: bool) -> list[np.ndarray]:
    X, y = load(folder, data)
    train, test = splits(y)[split]
    Z = Preprocessor().fit(X[train]).transform(X[np.r_[train, test]])
    return np.split(np.linalg.qr(Z.T, mode="r").T if in_span else Z, [len(train)])


def mistakes(folder: Path, data: str, split: int, method: str) -> dict[str, float]:
    X, y = load(folder, data)
    train, test = splits(y)[split]
    if method == "Auto":
        model, training, new = AutoRPClassifier(random_state=FIRST_SEED + split), X[train], X[test]
    else:
        training, new = standardised(folder, data, split, method in BY_DISTANCES)
    try:
        if method != "Auto":
            model = PEERS[method](len(train), X.shape[1], np.unique_counts(y[train]).counts.min())
            model = seeded_clone(model, FIRST_SEED + split)
        with warnings.catch_warnings(action="ignore"):
            wrong = model.fit(training, y[train]).predict(new) != y[test]
    except (NotApplicable, np.linalg.LinAlgError):
        return {"wrong": np.nan, "tested": len(test)}
    return {"wrong": int(wrong.sum()), "tested": len(test)}


def errors(folder: Path, jobs: int, name: str, methods: list[str]) -> pd.DataFrame:
    """In %, for each data set and method. A method counts only if it ran on every split."""
    tasks = [
        {"data": data, "split": split, "method": method}
        for data in DEVELOPED_ON + HELD_BACK
        for split in range(len(splits(load(folder, data)[1])))
        for method in methods
    ]
    runs = resume(name, partial(mistakes, folder), tasks, jobs).groupby(["data", "method"])
    totals = runs[["wrong", "tested"]].agg(lambda counts: counts.sum(skipna=False))
    return (100 * totals["wrong"] / totals["tested"]).unstack()


def main(folder: Path, jobs: int) -> None:
    peers = errors(folder, jobs, "small_data_peers", list(PEERS)[:N_PEERS])
    table = errors(folder, jobs, "small_data_auto", ["Auto"])
    table.join(peers).round(2).to_csv(RESULTS / "auto_beside_peers.csv")
    table["best peer"], table["which"] = peers.min(axis=1), peers.idxmin(axis=1)
    tested = [min(len(load(folder, data)[1]), 1000) for data in table.index]
    table["s.e."] = np.sqrt(table["best peer"] * (100 - table["best peer"]) / tested)
    table["behind"] = table["Auto"] - table["best peer"]
    for names in DEVELOPED_ON, HELD_BACK:
        part = table.loc[list(names)]
        print_table(part.reset_index(), 1)
        beyond = part.index[part["behind"] > part["s.e."].clip(lower=2)].tolist()
        print(f"Mean {part['behind'].mean():+.2f}. Behind by over 2 points and 1 s.e.: {beyond}\n")


if __name__ == "__main__":
    args = arguments(__doc__).parse_args()
    main(args.data, args.jobs)
