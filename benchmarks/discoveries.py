"""The variable list on real data, beside limma, limma with sva, edgeR and a random forest.

Effects are planted in real expression data under random labels, so that the noise is real and the
truth is known. Real labels, a spike-in and the time taken follow.
"""

import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from common import FIRST_SEED, RESULTS, arguments, load, print_table, resume
from r_peers import log_normalised, r_selected
from rpcore import rank_variables, read_table

# The last two played no part in developing the tests.
EXPRESSION = (
    "golub_leukaemia_38",
    "alon_colon",
    "khan_srbct",
    "glioma",
    "golub_leukaemia_72",
    "tox171",
)
NOT_LOGGED = "alon_colon", "tox171", "gastric_nmr"
SHIFTS = {6: 3, 12: 2, 24: 1.2, 36: 1}  # samples: standard deviations
SETTINGS = (  # variables, how many are shifted, tables from each data set, peers
    (2000, 100, 5, ("limma", "sva", "forest")),
    (2000, 600, 5, ("limma",)),
    (60, 5, 10, ("limma",)),
    (2000, 0, 10, ("limma",)),
)
SHAPES = (60, 2000, 2), (200, 150, 2), (80, 12_000, 2), (100, 20_000, 2), (2000, 100, 20)


def planted(
    folder: Path, method: str, name: str, n: int, p: int, shifted: int, seed: int
) -> dict[str, float]:
    """Odd seeds shift all in one direction, which is the harder case for hidden factors."""
    rng, (X, _) = np.random.default_rng([seed, n, p, shifted, *name.encode()]), load(folder, name)
    X = X[np.ix_(rng.permutation(len(X))[:n], rng.permutation(X.shape[1])[:p])]
    X, y = np.log2(X) if name in NOT_LOGGED else X, np.arange(n) % 2
    signs = 1 if seed % 2 else rng.choice([-1, 1], shifted)
    X[:, :shifted] += np.outer(y, SHIFTS[n] * signs * X[:, :shifted].std(axis=0, ddof=1))
    if method == "forest":  # it has no test, so it names as many as are shifted
        found = RandomForestClassifier(500, random_state=seed).fit(X, y).feature_importances_
        chosen = np.lexsort((rng.random(p), -found))[:shifted]
    elif method == "rpcore":
        chosen = rank_variables(X, y, random_state=seed).query("selected").index.to_numpy()
    else:
        chosen = r_selected(method, X, y)
    true = int((chosen < shifted).sum())
    return {"true": true, "false share": (len(chosen) - true) / max(len(chosen), 1)}


def real_labels(folder: Path, name: str) -> dict[str, int]:
    X, y = load(folder, name)
    return {
        "rpcore": int(rank_variables(X, y, random_state=FIRST_SEED)["selected"].sum()),
        "limma": len(r_selected("limma", log_normalised(X) if name in NOT_LOGGED else X, y)),
    }


def instruments(folder: Path) -> None:
    """The UPS1 spike-in of Ramus et al. (2016), and the paired counts of Himes et al. (2014)."""
    spiked = read_table(
        folder / "ups1_ramus_proteinGroups.txt.gz", labels_from=folder / "ups1_high_low.csv"
    )
    is_true = spiked.variables["Fasta headers"].str.contains("HUMAN", na=False).to_numpy()
    X = spiked.X.to_numpy()
    table = rank_variables(X, spiked.y, random_state=FIRST_SEED)
    lists = {
        "rpcore": table.index[table["selected"]],
        "rpcore, leading": table.index[: is_true.sum()],
        "limma": r_selected("limma", log_normalised(X), spiked.y),
    }
    for name, chosen in lists.items():
        print(f"UPS1, {name}: {is_true[chosen].sum()} of {is_true.sum()}, in {len(chosen)}")
    airway = read_table(
        folder / "airway_htseq.tsv.gz", "dex", labels_from=folder / "airway_metadata.csv"
    )
    X, cells = airway.X.to_numpy(), airway.samples["celltype"].to_numpy()
    ours = rank_variables(X, airway.y, cells, random_state=FIRST_SEED).query("selected").index
    theirs = r_selected("edgeR", X, airway.y, cells=cells)
    print(f"Airway: rpcore {len(ours)}, edgeR {len(theirs)}, both {ours.isin(theirs).sum()}\n")


def seconds(n: int, p: int, classes: int) -> dict[str, float]:
    rng, y = np.random.default_rng(FIRST_SEED), np.arange(n) % classes
    X = rng.standard_normal((n, p)) + rng.normal(0, 0.4, (n, 5)) @ rng.standard_normal((5, p))
    X[:, : p // 20] += rng.standard_normal((classes, p // 20))[y]
    X = np.exp(X / 2 + rng.normal(6, 1.5, p))
    rank_variables(X[:, :20], y)  # loads the compiled code
    times = {}
    for name, work in ("rpcore", rank_variables), ("forest", RandomForestClassifier(500).fit):
        start = time.process_time()
        work(X, y)
        times[name] = time.process_time() - start
    return times | {"forests": times["rpcore"] / times["forest"]}


def main(folder: Path, jobs: int) -> None:
    parts = {}
    for p, shifted, tables, peers in SETTINGS:
        columns = {}
        for method in "rpcore", *peers:
            tasks = [
                {"method": method, "name": name, "n": n, "p": p, "shifted": shifted, "seed": seed}
                for n in SHIFTS
                for name in EXPRESSION
                for seed in range(FIRST_SEED, FIRST_SEED + tables)
            ]
            runs = resume(f"planted_{method}", partial(planted, folder), tasks, jobs).groupby("n")
            columns |= {f"{method}: {c}": runs[c].mean() for c in ("true", "false share")}
        parts[f"{shifted} of {p}"] = pd.DataFrame(columns)
    table = pd.concat(parts, names=["shifted"]).round(3)
    table.to_csv(RESULTS / "list_planted.csv")
    print_table(table.reset_index(), 3)
    tasks = [{"name": name} for name in (*EXPRESSION, "gastric_nmr", "sonar")]
    print_table(resume("real_labels", partial(real_labels, folder), tasks, jobs))
    if (folder.parent / "instruments").exists():
        instruments(folder.parent / "instruments")
    tasks = [{"n": n, "p": p, "classes": classes} for n, p, classes in SHAPES]
    print_table(resume("list_seconds", seconds, tasks, 1))


if __name__ == "__main__":
    args = arguments(__doc__).parse_args()
    main(args.data, args.jobs)
