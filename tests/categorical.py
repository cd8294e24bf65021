"""A table whose class depends on a category."""

import numpy as np
import pandas as pd

from rpcore import Dataset

RISKS = np.array([0.1, 0.9, 0.1, 0.9, 0.9, 0.1])


def jobs(n=300, seed=0):
    rng = np.random.default_rng(seed)
    codes = rng.integers(6, size=n)
    X = pd.DataFrame(
        {
            "job": pd.Categorical.from_codes(codes, list("abcdef")),
            "age": rng.normal(size=n),
            "mood": pd.Categorical.from_codes(rng.integers(3, size=n), list("xyz"), ordered=True),
        }
    )
    return Dataset(X, np.where(rng.random(n) < RISKS[codes], "case", "control"))
