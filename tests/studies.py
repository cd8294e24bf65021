"""Small made-up studies, and a quick ensemble for them."""

import numpy as np
import pandas as pd

from rpcore import Dataset, Recipe

QUICK = Recipe("lda", "gaussian", 4, 4, "standardise", 48)


def study(n=40, p=30, shift=0.0, seed=0, cases=0.5, batch_effect=0.0, in_step=None):
    """The first three variables shift in the cases. `in_step` of the samples' batches follow."""
    rng = np.random.default_rng(seed)
    is_case = np.arange(n) < cases * n
    X = rng.normal(size=(n, p))
    X[:, :3] += shift * is_case[:, None]
    index, samples = pd.Index([f"s{i}" for i in range(n)], name="name"), pd.DataFrame()
    if in_step is not None:
        batch = is_case ^ (np.arange(n) % 10 >= round(10 * in_step))
        X += batch_effect * np.outer(batch, np.random.default_rng(99).normal(size=p))
        samples = pd.DataFrame({"batch": np.where(batch, "B1", "B2")}, index)
    y = np.where(is_case, "case", "control").astype(object)
    return Dataset(pd.DataFrame(X, index).add_prefix("v"), y, label="group", samples=samples)


def counts(n=40, p=200, depth=1.0, fold=1.0, seed=0):
    """The cases are sequenced `depth` times as deep, and have `fold` times the first five genes."""
    rng, is_case = np.random.default_rng(seed), np.arange(n) % 2 == 1
    means = np.outer(rng.lognormal(0, 0.3, n), np.random.default_rng(99).lognormal(5, 1.2, p))
    means[is_case] *= depth
    means[is_case, :5] *= fold
    X = pd.DataFrame(rng.negative_binomial(20, 20 / (20 + means)).astype(float)).add_prefix("g")
    return Dataset(X, np.where(is_case, "case", "control").astype(object), label="group")
