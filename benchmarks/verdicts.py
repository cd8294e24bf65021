"""Whether what an Analysis reports is true, with Auto and no option set.

errors: the reported error and its interval, beside fresh test rows.
artefacts: how often the verdict claims skill on an artefact alone. The peer is the same
classifier on the raw table, through `evaluate`.
"""

import argparse

import numpy as np
import pandas as pd

from artefacts import ARTEFACTS as ALL_ARTEFACTS
from artefacts import N, P, with_artefact
from common import FIRST_SEED, RESULTS, print_table, resume
from rpcore import Analysis, Dataset, Recipe, evaluate, read_table

FRESH, VARIABLES = 2000, 200
SIZES = 30, 60, 200
SIGNALS = "noise", "a few variables", "many variables"
ARTEFACTS = (
    *(kind for kind in ALL_ARTEFACTS if kind.startswith(("depth", "dilution", "batch"))),
    "QCs",
    "random gaps, intensities",
)
PEER = Recipe("lda", "gaussian", 5, 10, "standardise", 96)


def honest_error(signal: str, n: int, seed: int) -> dict[str, float]:
    rng = np.random.default_rng([seed, n, SIGNALS.index(signal)])
    y = np.arange(n + FRESH) % 2
    blocks = rng.standard_normal((len(y), VARIABLES // 10)).repeat(10, axis=1)
    X = 0.8 * rng.standard_normal(blocks.shape) + 0.6 * blocks
    count, shift = {"noise": (0, 0), "a few variables": (4, 1.2), "many variables": (60, 0.4)}[
        signal
    ]
    X[:, rng.permutation(VARIABLES)[:count]] += np.outer(y, shift * rng.choice([-1, 1], count))
    analysis = Analysis(Dataset(pd.DataFrame(X[:n]), y[:n]), random_state=seed)
    result = analysis.evaluate()
    true = 1 - analysis.fitted_model(with_list=False).score(X[n:], y[n:])
    figures = {
        "reported": result.error,
        "fresh": true,
        "covered": result.interval[0] <= true <= result.interval[1],
        "claims skill": result.has_skill,
    }
    return {name: 100.0 * value for name, value in figures.items()}


def with_quality_controls(seed: int) -> pd.DataFrame:
    """Pools lie close together, and blanks far below, so both are easy to predict."""
    rng = np.random.default_rng(seed)
    spreads, levels = np.repeat([0.4, 0.05, 0.4], [N, 8, 4]), np.repeat([0, -4], [N + 8, 4])
    logs = rng.normal(6, 1.5, P) + rng.standard_normal((N + 12, P)) * spreads[:, None]
    table = pd.DataFrame(np.exp(logs + levels[:, None])).add_prefix("m")
    return table.assign(group=["a", "b"] * (N // 2) + ["QC"] * 8 + ["blank"] * 4)


def false_claim(kind: str, seed: int) -> dict[str, float]:
    if kind == "QCs":
        table = with_quality_controls(seed)
        data, X, y = read_table(table, "group"), table.drop(columns="group"), table["group"]
    else:
        X, y, groups, covariates = with_artefact(kind, False, seed)
        data = Dataset(pd.DataFrame(X), y, groups, samples=pd.DataFrame(covariates))
    analysis, peer = (
        Analysis(data, random_state=seed),
        evaluate(PEER.estimator(seed), X, y, None, seed),
    )
    return {
        "claims skill": 100.0 * analysis.evaluate().has_skill,
        "any variable passes": 100.0 * analysis.variables()["selected"].any(),
        "raw table claims skill": 100.0 * peer.has_skill,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["errors", "artefacts"])
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--jobs", type=int, default=-1, help="worker processes")
    args = parser.parse_args()
    seeds = range(FIRST_SEED, FIRST_SEED + args.runs)
    if args.part == "errors":
        tasks = [
            {"signal": s, "n": n, "seed": seed} for seed in seeds for s in SIGNALS for n in SIZES
        ]
        runs = resume("honest_error", honest_error, tasks, args.jobs).drop(columns="seed")
        runs["optimism"] = runs["fresh"] - runs["reported"]
        cells = runs.groupby(["signal", "n"], sort=False)
        table = cells.mean().assign(**{"s.e.": cells["optimism"].sem()}).reset_index()
        print(runs.iloc[:, 2:].agg(["mean", "sem"]).round(2).to_string())
    else:
        tasks = [{"kind": kind, "seed": seed} for seed in seeds for kind in ARTEFACTS]
        runs = resume("false_claim", false_claim, tasks, args.jobs).drop(columns="seed")
        table = runs.groupby("kind", sort=False).mean().reset_index()
    print_table(table, 1)
    table.to_csv(RESULTS / f"verdict_{args.part}.csv", index=False, float_format="%.1f")
