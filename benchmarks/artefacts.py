"""The variable list on made-up studies: unrelated labels, and artefacts beside limma or edgeR.

The peer is given the right design and scale. rpcore gets the raw table, the subjects and the
covariates, and no option.
"""

import argparse
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from common import FIRST_SEED, RESULTS, print_table, resume
from r_peers import log_normalised, r_selected
from rpcore import rank_variables

N, P, TRUE = 40, 400, 20
NULL_RUNS, ARTEFACT_RUNS, PLANTED_RUNS = 600, 100, 25
NULLS = {  # rows, variables, rows of the smaller class
    "normal": (72, 100, 36),
    "correlated": (72, 100, 36),
    "skewed": (40, 500, 20),
    "skewed, unbalanced": (50, 500, 6),
    "heavy-tailed": (72, 100, 36),
    "heavy-tailed, unbalanced": (50, 500, 8),
    "counts": (24, 1000, 12),
    "counts, three against three": (6, 1000, 3),
    "sparse counts, unbalanced": (50, 500, 10),
    "non-detects": (12, 500, 6),
    "answers from 1 to 5": (100, 20, 30),
    "grouped": (72, 100, 36),
}
ARTEFACTS = (
    "depth",
    "depth, small counts",
    "depth, as shares",
    "dilution",
    "dilution with a detection limit",
    "dilution with a soft limit",
    "dilution, non-detects at half the limit",
    "dilution over a noisy background",
    "batch",
    "batch, counts",
    "age",
    "pairs",
    "random gaps",
    "random gaps, intensities",
)


class Study(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None = None
    covariates: dict[str, Any] = {}  # noqa: RUF012


def counts(rng: np.random.Generator, means: np.ndarray, size: float = 10) -> np.ndarray:
    return rng.negative_binomial(size, size / (size + means)).astype(float)


def unrelated(kind: str, seed: int) -> Study:
    rng, (n, p, few) = np.random.default_rng([seed, *kind.encode()]), NULLS[kind]
    X, y = rng.standard_normal((n, p)), rng.permutation(n) < few
    depths = rng.lognormal(0, 0.3, (n, 1))
    match kind.partition(",")[0]:
        case "correlated":
            X += 2 * rng.standard_normal((n, 4)).repeat(p // 4, axis=1)
        case "skewed":
            X = np.exp(1.5 * X)
        case "heavy-tailed":
            X = rng.standard_t(2, (n, p)) / np.abs(rng.standard_normal((n, 1)))
        case "counts":
            X = counts(rng, depths * rng.lognormal(3, 2, p), 5)
        case "sparse counts":
            X = counts(rng, depths * rng.lognormal(0, 2, p), 0.2)
        case "non-detects":
            X = depths * np.exp(0.5 * X + rng.normal(8, 1.5, p))
            X[X * rng.lognormal(0, 0.5, X.shape) < 1000] = 0
        case "answers from 1 to 5":
            X = (X + rng.standard_normal((n, 1)) + rng.uniform(2, 5, p)).round().clip(1, 5)
        case "grouped":
            groups = np.r_[np.arange(30), rng.integers(30, size=n - 30)]
            return Study(X + 2 * rng.standard_normal((30, p))[groups], groups % 2, groups)
    return Study(X, y)


def with_artefact(kind: str, planted: bool, seed: int) -> Study:
    """Planted effects are in the first `TRUE` variables, all in one direction."""
    rng, y = np.random.default_rng([seed, *kind.encode()]), np.arange(N) % 2
    noise = rng.standard_normal((N, P))
    effects = np.outer(y, (np.arange(P) < TRUE) * rng.uniform(0.8, 2, P)) * planted
    levels = rng.lognormal(0, 0.25, (N, 1)) * (2 if "dilution" in kind else 1.6) ** y[:, None]
    batch = y ^ (np.arange(N) < N // 5)
    batches = {"batch": np.array(["first", "second"])[batch]}
    by_batch = np.outer(batch, rng.normal(0, 1.5, P))
    amounts = np.exp(0.4 * (noise + effects) + rng.normal(6, 1.5, P))
    gaps = np.where(rng.random((N, P)) < 0.1, np.nan, 1)
    match kind:
        case "depth":
            return Study(counts(rng, levels * np.exp(0.35 * effects + rng.normal(5, 1.5, P))), y)
        case "depth, small counts":
            return Study(counts(rng, levels * np.exp(0.5 * effects + rng.normal(1.5, 1.5, P))), y)
        case "depth, as shares":
            X = counts(rng, levels * np.exp(0.5 * effects + rng.normal(1.5, 1.5, P)))
            return Study((1e6 * X / X.sum(axis=1, keepdims=True)).round(2), y)
        case "dilution with a soft limit":
            limits = rng.lognormal(np.log(200), 0.4, (N, P))
            return Study(np.where(levels * amounts > limits, levels * amounts, 0), y)
        case "dilution, non-detects at half the limit":
            return Study(np.where(levels * amounts > 200, levels * amounts, 100), y)
        case "dilution over a noisy background":
            return Study((levels * amounts + rng.normal(0, 30, (N, P))).clip(0), y)
        case "dilution":
            return Study(levels * amounts, y)
        case "dilution with a detection limit":
            return Study(np.where(levels * amounts > 200, levels * amounts, 0), y)
        case "batch":
            return Study(
                10 + noise * (1 + batch[:, None] / 2) + by_batch + 1.5 * effects, y, None, batches
            )
        case "batch, counts":
            means = np.exp(0.4 * effects + 0.35 * by_batch + rng.normal(4, 1.5, P))
            return Study(counts(rng, means * 1.6 ** batch[:, None]), y, None, batches)
        case "age":
            age = rng.normal(50 + 12 * y, 10)
            return Study(
                noise + np.outer(age, rng.normal(0, 0.1, P)) + effects, y, None, {"age": age}
            )
        case "pairs":
            groups = np.arange(N) // 2
            return Study(noise + 3 * rng.standard_normal((N // 2, P))[groups] + effects, y, groups)
        case "random gaps":
            return Study((10 + noise + effects) * gaps, y)
    return Study(amounts * gaps, y)


def ours(study: Study, seed: int) -> np.ndarray:
    covariates = pd.DataFrame(study.covariates) if study.covariates else None
    table = rank_variables(study.X, study.y, study.groups, None, seed, covariates=covariates)
    return table.index[table["selected"]].to_numpy()


def peer(kind: str, study: Study) -> np.ndarray:
    X, y, groups, covariates = study
    if groups is not None:
        covariates = {"subject": [f"s{g}" for g in groups]}
    if "shares" in kind:
        return r_selected("limma", np.log2(X + X[X > 0].min()), y)
    if "depth" in kind or "counts" in kind:
        return r_selected("edgeR", X, y, **covariates)
    is_raw = "dilution" in kind or "intensities" in kind
    return r_selected("limma", log_normalised(X) if is_raw else X, y, **covariates)


def false_alarm(kind: str, seed: int) -> dict[str, float]:
    return {"any passes": float(len(ours(unrelated(kind, seed), seed)) > 0)}


def outcome(method: str, kind: str, planted: bool, seed: int) -> dict[str, float]:
    study = with_artefact(kind, planted, seed)
    chosen = ours(study, seed) if method == "rpcore" else peer(kind, study)
    true = int((chosen < TRUE * planted).sum())
    return {"true": true, "false share": (len(chosen) - true) / max(len(chosen), 1)}


def main(jobs: int, first_seed: int, share: float) -> None:
    def seeds(runs: int) -> range:
        return range(first_seed, first_seed + round(share * runs))

    tasks = [{"kind": kind, "seed": seed} for kind in NULLS for seed in seeds(NULL_RUNS)]
    alarms = resume("unrelated", false_alarm, tasks, jobs).groupby("kind", sort=False)
    rates = alarms["any passes"].agg(["count", "mean"]).set_axis(["tables", "any passes"], axis=1)
    rates.round(3).to_csv(RESULTS / "list_unrelated_labels.csv")
    print_table(rates.reset_index(), 3)

    columns = {}
    for method in "rpcore", "peer":
        for planted, runs in (False, ARTEFACT_RUNS), (True, PLANTED_RUNS):
            tasks = [
                {"method": method, "kind": kind, "planted": planted, "seed": seed}
                for kind in ARTEFACTS
                for seed in seeds(runs)
            ]
            means = resume(f"artefacts_{method}", outcome, tasks, jobs).groupby("kind", sort=False)
            for name in ("true", "false share") if planted else ("false share",):
                columns[f"{method}: {name if planted else 'any passes'}"] = means[name].mean()
    pd.DataFrame(columns).round(3).to_csv(RESULTS / "list_artefacts.csv")
    print_table(pd.DataFrame(columns).reset_index())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=-1, help="worker processes")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--share", type=float, default=1, help="of the usual number of runs")
    args = parser.parse_args()
    main(args.jobs, args.first_seed, args.share)
