"""How much a random projection changes the distances between samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from sklearn.random_projection import johnson_lindenstrauss_min_dim

DIMENSIONS = 2, 5, 10, 20, 50, 100, 200, 500, 1000
LARGE_DIMENSION = 200
MOST_SAMPLES = 300


@dataclass(frozen=True, eq=False)
class Distortion:
    """The relative change in squared distances, for each projected dimension.

    Attributes:
        table: for the worst and the typical pair, and as Johnson and Lindenstrauss bound it.
        n, p, d: the numbers of samples and of variables, and the dimension that the ensemble uses.
    """

    table: pd.DataFrame
    n: int
    p: int
    d: int

    @property
    def answer(self) -> str:
        """The sentence on the worst pair, in many dimensions and in the ensemble's few."""
        worst = self.table["worst pair"]
        return (
            f"Projected from {self.p:,} to {LARGE_DIMENSION} dimensions, no squared distance among "
            f"{self.n} samples changes by more than {np.ceil(100 * worst[LARGE_DIMENSION]):.0f}%. "
            f"At d = {self.d}, the worst changes by {worst[self.d]:.0%}."
        )


def distortion(X: np.ndarray, d: int, seed: int) -> Distortion:
    """Measure one Gaussian projection. It acts on the rows' span alone, so p costs nothing."""
    X = X[:: -(-len(X) // MOST_SAMPLES)]
    X = X - X.mean(axis=0)
    variances, axes = np.linalg.eigh(X @ X.T)
    coordinates = axes * np.sqrt(variances.clip(0))
    dimensions = sorted({*DIMENSIONS, d})
    Z = coordinates @ np.random.default_rng(seed).standard_normal((dimensions[-1], len(X))).T
    true = pdist(coordinates, "sqeuclidean")
    apart = true > 1e-9 * true.max()
    if not apart.any():
        raise ValueError("All the samples are alike, so there is no distance to keep.")
    changes = np.abs(
        [pdist(Z[:, :k], "sqeuclidean")[apart] / k / true[apart] - 1 for k in dimensions]
    )
    tolerances = np.linspace(0.99, 0.05, 400)
    needed = johnson_lindenstrauss_min_dim(len(X), eps=tolerances)
    columns = {
        "worst pair": changes.max(axis=1),
        "typical pair": np.median(changes, axis=1),
        "Johnson–Lindenstrauss bound": np.interp(dimensions, needed, tolerances, left=np.nan),
    }
    return Distortion(pd.DataFrame(columns, pd.Index(dimensions, name="d")), len(X), X.shape[1], d)
