"""Error by Cannings and Samworth's protocol, beside their tables.

faithful: their RP rows for the four models at n = 200 and ionosphere at n = 100.
plain: their RP rows with d = 5, on every setting for which there is data.
auto: Auto on those settings, and on Madelon.
peers: the comparators that rpcore implements itself, at n = 200.
"""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA

from common import FIRST_SEED, RESULTS, arguments, load, print_table, resume
from rpcore import AutoRPClassifier, RPEnsembleClassifier, simulate
from rpcore.data.examples import published_errors
from rpcore.ensemble.bases.split import seeded_clone
from rpcore.evaluation.peers import PEERS

TEST_ROWS = 1000
FAITHFUL = [*((f"model_{m}", 200) for m in (1, 2, 3, 4)), ("ionosphere", 100)]
FAITHFUL_REPEATS = 40
PLAIN = "RP-LDA5", "RP-QDA5", "RP-knn5"
COMPARATORS = "PenLDA", "SDR5-LDA", "SDR5-knn", "OTE", "ESknn"
RASE = {("madelon", 200): 26.1, ("madelon", 500): 16.7, ("musk2", 200): 10.5, ("musk2", 500): 7.5}
"""The best errors of Tian and Feng (2021)."""


def trial(folder: Path, data: str, n: int, method: str, repeat: int) -> dict[str, float]:
    seed = FIRST_SEED + repeat
    if data.startswith("model"):
        drawn = simulate(int(data[-1]), n + TEST_ROWS, random_state=(seed, n))
        X, y = drawn.X.to_numpy(), drawn.y
    else:
        X, y = load(folder, data)
        rows = np.random.default_rng((seed, n)).permutation(len(y))[: n + TEST_ROWS]
        X, y = X[rows], y[rows]
    model = AutoRPClassifier(random_state=seed)
    if method in PEERS:
        peer = PEERS[method](n, X.shape[1], np.unique_counts(y[:n]).counts.min())
        model = seeded_clone(peer, seed)  # on the values as they are, as in the paper
    elif method != "Auto":
        model = RPEnsembleClassifier(method[3:6].lower(), int(method[6:]), random_state=seed)
    model.fit(X[:n], y[:n])
    second = model.predict_proba(X[n:])[:, 1]
    truth, sureness = y[n:] == model.classes_[1], np.maximum(second, 1 - second)
    return {
        "error": np.mean((second > 0.5) != truth),
        "claimed": 1 - sureness.mean(),
        "tested": len(truth),
    }


def measure(folder: Path, jobs: int, cells: list[tuple[str, int, str, int]]) -> pd.DataFrame:
    tasks = [
        {"data": data, "n": int(n), "method": method, "repeat": repeat}
        for data, n, method, repeats in cells
        for repeat in range(repeats)
    ]
    tasks.sort(key=lambda task: task["repeat"])  # so that an interrupted run covers every cell
    runs = resume("accuracy", partial(trial, folder), tasks, jobs).groupby(
        ["data", "n", "method"], sort=False
    )
    mean = runs["error"].mean()
    variance = mean * (1 - mean) / runs["tested"].mean() + runs["error"].var()  # as in the paper
    return 100 * pd.DataFrame(
        {"ours": mean, "se": np.sqrt(variance / runs.size()), "claimed": runs["claimed"].mean()}
    )


def beside_the_paper(ours: pd.DataFrame) -> pd.DataFrame:
    table = ours.join(published_errors().set_index(["data", "n", "method"]), how="inner")
    table["z"] = (table["ours"] - table["error_percent"]) / np.hypot(
        table["se"], table["standard_error"]
    )
    table["both"] = [
        f"{a:.1f} ({b:.1f})" for a, b in zip(table["ours"], table["error_percent"], strict=True)
    ]
    return table


def summarise_agreement(table: pd.DataFrame) -> None:
    far = table["z"][table["z"].abs() > 3].round(1)
    print(f"{len(table) - len(far)} of {len(table)} within three combined standard errors.")
    print(f"The largest distance is {table['z'].abs().max():.1f}. Beyond three: {far.to_dict()}\n")


def faithful(folder: Path, jobs: int) -> None:
    paper = published_errors().query("method.str.startswith('RP')")
    cells = [
        (r.data, r.n, r.method, FAITHFUL_REPEATS)
        for r in paper.itertuples()
        if (r.data, r.n) in FAITHFUL
    ]
    table = beside_the_paper(measure(folder, jobs, cells))
    table["both"].unstack().to_csv(RESULTS / "faithful_beside_paper.csv")
    print_table(table["both"].unstack().reset_index())
    summarise_agreement(table)


def best_published() -> pd.DataFrame:
    paper = published_errors().query("data != 'activity_recognition'")
    best = paper.groupby(["data", "n"], sort=False)["error_percent"].idxmin()
    return paper.loc[best].set_index(["data", "n"])


def plain(folder: Path, jobs: int) -> None:
    settings = best_published().index
    cells = [(data, n, method, 10 if n >= 500 else 20) for data, n in settings for method in PLAIN]
    table = beside_the_paper(measure(folder, jobs, cells))
    table["both"].unstack().loc[settings].to_csv(RESULTS / "plain_beside_paper.csv")
    summarise_agreement(table)


def peers(folder: Path, jobs: int) -> None:
    paper = published_errors().query("data != 'activity_recognition' and n == 200")
    cells = [(r.data, 200, r.method, 10) for r in paper.itertuples() if r.method in COMPARATORS]
    table = beside_the_paper(measure(folder, jobs, cells))
    shown = table["both"].unstack().droplevel("n")
    shown.to_csv(RESULTS / "comparators_beside_paper.csv")
    print_table(shown.reset_index(), 1)
    summarise_agreement(table)
    print((table["z"].abs() <= 3).groupby("method").agg(["sum", "size"]))
    # No projection can do better for LDA on model 1 than its true subspace.
    drawn = [simulate(1, 200 + TEST_ROWS, 5, random_state=FIRST_SEED + r) for r in range(40)]
    scores = [LDA().fit(d.X[:200], d.y[:200]).score(d.X[200:], d.y[200:]) for d in drawn]
    print(f"LDA on model 1, given the true subspace: {100 - 100 * np.mean(scores):.1f}")


def auto(folder: Path, jobs: int) -> None:
    best = best_published()
    settings = dict.fromkeys([*best.index, *RASE])
    cells = [(data, n, "Auto", 5 if n >= 500 else 20) for data, n in settings]
    ours = measure(folder, jobs, cells).droplevel("method")
    table = pd.DataFrame({"Auto": ours["ours"], "s.e.": ours["se"]}).loc[best.index]
    table[["best published", "by"]] = best[["error_percent", "method"]]
    table["ratio"] = ratio = table["Auto"] / table["best published"]
    table.round(2).to_csv(RESULTS / "auto_beside_paper.csv")
    print_table(table.reset_index())
    print(f"Below the best published method in {(ratio < 1).sum()} of {len(ratio)}.")
    print(f"Geometric mean of the ratio: {ratio.prod() ** (1 / len(ratio)):.3f}.")
    print(f"Largest ratio: {ratio.max():.2f}.")
    gaps = ours["claimed"] - ours["ours"]
    print(f"Error implied by the probabilities, less the real one: mean {gaps.mean():+.1f} points,")
    print(f"from {gaps.min():+.1f} to {gaps.max():+.1f}.\n")
    print_table(ours.loc[list(RASE), ["ours", "se"]].assign(RaSE=list(RASE.values())).reset_index())


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("part", choices=["faithful", "plain", "auto", "peers"])
    args = parser.parse_args()
    globals()[args.part](args.data, args.jobs)
