"""Compile every kernel, or load it from the disk cache, so that no later fit has to wait."""

import numpy as np

from rpcore.ensemble.recipe import Recipe


def compile_kernels() -> None:
    X, y = np.random.default_rng(0).normal(size=(12, 4)), np.arange(12) % 2
    for base, projection in ("lda", "haar"), ("qda", "axis"), ("best", "sparse"), ("tree", "axis"):
        Recipe(base, projection, 2, 2, "ranks", 2).estimator(0).fit(X, y).predict(X)
