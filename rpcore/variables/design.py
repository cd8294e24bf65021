"""The experimental design: the classes, pairs, batches and covariates of one linear model."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from rpcore.data.covariates import Covariates
from rpcore.data.dataset import DataError

RANK_TOLERANCE = 1e-7  # what is left of a unit vector that lies in the span of others


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Average the rows of each group 0, 1, …, skipping missing values."""
    return pd.DataFrame(values, copy=False).groupby(groups).mean().to_numpy()


def averaging_matrix(groups: np.ndarray) -> sparse.csr_array:
    """Return the matrix (groups, rows) that averages the rows of each group 0, 1, …."""
    return sparse.csr_array((1 / np.bincount(groups)[groups], (groups, np.arange(len(groups)))))


def _numbered(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Number the distinct pairs of two keys from 0, in sorted order."""
    return np.unique(first.astype(int) * (int(second.max()) + 1) + second, return_inverse=True)[1]


def _orthonormal(columns: np.ndarray, original: np.ndarray) -> np.ndarray:
    """Find a basis for `columns`, which are what adjustment has left of the `original` ones."""
    lengths = np.linalg.norm(original, axis=0)
    basis, sizes, _ = np.linalg.svd(columns / np.where(lengths, lengths, 1), full_matrices=False)
    return basis[:, sizes > RANK_TOLERANCE]


def covariate_table(covariates: Any, n: int) -> pd.DataFrame:
    """Check the user's covariates, and return them as a table of n rows and perhaps no columns."""
    table = pd.DataFrame(covariates).infer_objects()
    if table.shape[1] and len(table) != n:
        raise DataError(f"covariates must have one row for each of the {n} samples.")
    if table.isin([np.inf, -np.inf]).any(axis=None):
        raise DataError("covariates must not hold infinite values.")
    return table if table.shape[1] else pd.DataFrame(index=range(n))


@dataclass(eq=False)
class ExperimentalDesign:
    """The terms of the linear model, with an entry for each unit.

    Attributes:
        repeats: how many rows each unit averages.
        covariates: the model's further columns (units, columns).
        factors: the level of each covariate that is a factor (units, factors).
        is_paired: whether a subject with several classes is its own control.
        blocks: each paired subject is one, and all other subjects together are one.
        indicators: the 0/1 matrix (units, classes).
        class_basis: orthonormal contrasts (units, class_df); none if the class is confounded.
        class_weights: the matrix (classes, units) that gives the centred, adjusted class means.
        strata: the blocks, split by each factor that leaves most units in a stratum of mixed
            classes. Permutations stay within them.
    """

    y: np.ndarray
    subjects: np.ndarray
    repeats: np.ndarray
    covariates: np.ndarray
    factors: np.ndarray
    is_paired: bool = True

    def __post_init__(self) -> None:
        in_pair = self.is_paired & (np.bincount(self.subjects)[self.subjects] > 1)
        blocks, self.blocks = np.unique(np.where(in_pair, self.subjects, -1), return_inverse=True)
        self._block_means = averaging_matrix(self.blocks)
        self._covariate_basis = _orthonormal(self._centred(self.covariates), self.covariates)
        self.indicators = np.eye(int(self.y.max()) + 1)[self.y]
        self.class_basis = _orthonormal(self.adjusted(self.indicators), self.indicators)
        contrasts, self.class_df = self.class_basis.T, self.class_basis.shape[1]
        self.class_weights = np.linalg.pinv(contrasts @ self.indicators) @ contrasts
        n_terms = len(blocks) + self._covariate_basis.shape[1] + self.class_df
        self.residual_df = len(self.y) - n_terms
        self.strata, self.stratum_means = self.blocks, self._block_means
        for factor in self.factors.T:
            means = averaging_matrix(finer := _numbered(self.strata, factor))
            is_mixed = (means @ self.indicators).max(axis=1) < 1 - RANK_TOLERANCE
            if is_mixed[finer].mean() >= 0.5:
                self.strata, self.stratum_means = finer, means

    @classmethod
    def of_rows(
        cls, y: np.ndarray, subjects: np.ndarray, covariates: pd.DataFrame
    ) -> tuple[Self, np.ndarray]:
        """Return the design, and each row's unit."""
        units = pd.factorize(_numbered(subjects, y))[0]
        first = np.unique(units, return_index=True)[1]
        means = averaging_matrix(units) @ Covariates(covariates).matrix
        factors = covariates.select_dtypes(exclude="number").items()
        codes = [pd.factorize(column, use_na_sentinel=False)[0][first] for _, column in factors]
        levels = np.array(codes, int).reshape(-1, len(first)).T
        return cls(y[first], subjects[first], np.bincount(units), means, levels), units

    def take(self, units: np.ndarray) -> Self:
        by_unit = "y", "subjects", "repeats", "covariates", "factors"
        return replace(self, **{name: getattr(self, name)[units] for name in by_unit})

    def adjusted_for(self, columns: np.ndarray) -> Self:
        return replace(self, covariates=np.c_[self.covariates, columns])

    def _centred(self, values: np.ndarray) -> np.ndarray:
        if not self.blocks.any():
            return values - values.mean(axis=0)
        return values - (self._block_means @ values).astype(values.dtype)[self.blocks]

    def adjusted(self, values: np.ndarray) -> np.ndarray:
        """Return each column's residuals under the null model, which has no term for the class."""
        centred, basis = self._centred(values), self._covariate_basis.astype(values.dtype)
        if basis.size:
            centred -= basis @ (basis.T @ centred)
        return centred

    def residuals(self, values: np.ndarray) -> np.ndarray:
        """Return each column's residuals under the full model."""
        adjusted, basis = self.adjusted(values), self.class_basis.astype(values.dtype)
        return adjusted - basis @ (basis.T @ adjusted)

    def permutation(self, rng: np.random.Generator) -> np.ndarray:
        """Draw a random order of the units that moves none out of its stratum."""
        order = np.empty(len(self.y), int)
        order[np.argsort(self.strata)] = np.lexsort((rng.random(len(order)), self.strata))
        return order
