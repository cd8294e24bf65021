"""The experimental design: the classes, pairs, batches and covariates of one linear model."""

from dataclasses import dataclass, replace
from functools import cached_property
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


@dataclass(frozen=True, eq=False)
class ExperimentalDesign:
    """The terms of the linear model, with an entry for each unit.

    Attributes:
        repeats: how many rows each unit averages.
        covariates: the model's further columns (units, columns).
        factors: the level of each covariate that is a factor (units, factors).
        is_paired: whether a subject with several classes is its own control.
    """

    y: np.ndarray
    subjects: np.ndarray
    repeats: np.ndarray
    covariates: np.ndarray
    factors: np.ndarray
    is_paired: bool = True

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

    @cached_property
    def blocks(self) -> np.ndarray:
        """Each paired subject is a block, and all other subjects together are one."""
        in_pair = self.is_paired & (np.bincount(self.subjects)[self.subjects] > 1)
        return np.unique(np.where(in_pair, self.subjects, -1), return_inverse=True)[1]

    @cached_property
    def _block_means(self) -> sparse.csr_array:
        return averaging_matrix(self.blocks)

    def _centred(self, values: np.ndarray) -> np.ndarray:
        if not self.blocks.any():
            return values - values.mean(axis=0)
        return values - (self._block_means @ values).astype(values.dtype)[self.blocks]

    @cached_property
    def covariate_basis(self) -> np.ndarray:
        return _orthonormal(self._centred(self.covariates), self.covariates)

    def adjusted(self, values: np.ndarray) -> np.ndarray:
        """Return each column's residuals under the null model, which has no term for the class."""
        centred, basis = self._centred(values), self.covariate_basis.astype(values.dtype)
        if basis.size:
            centred -= basis @ (basis.T @ centred)
        return centred

    def residuals(self, values: np.ndarray) -> np.ndarray:
        """Return each column's residuals under the full model."""
        adjusted, basis = self.adjusted(values), self.class_basis.astype(values.dtype)
        return adjusted - basis @ (basis.T @ adjusted)

    @cached_property
    def indicators(self) -> np.ndarray:
        """The 0/1 matrix (units, classes)."""
        return np.eye(int(self.y.max()) + 1)[self.y]

    @cached_property
    def class_basis(self) -> np.ndarray:
        """Orthonormal contrasts (units, class_df). There are none if the class is confounded."""
        return _orthonormal(self.adjusted(self.indicators), self.indicators)

    @cached_property
    def class_weights(self) -> np.ndarray:
        """The matrix (classes, units) that turns values into centred, adjusted class means."""
        return np.linalg.pinv(self.class_basis.T @ self.indicators) @ self.class_basis.T

    @property
    def class_df(self) -> int:
        return self.class_basis.shape[1]

    @property
    def residual_df(self) -> int:
        n_blocks = int(self.blocks.max()) + 1
        return len(self.y) - n_blocks - self.covariate_basis.shape[1] - self.class_df

    @cached_property
    def strata(self) -> np.ndarray:
        """The blocks, split by each factor that leaves most units in a stratum of mixed classes."""
        strata = self.blocks
        for factor in self.factors.T:
            finer = _numbered(strata, factor)
            is_mixed = (averaging_matrix(finer) @ self.indicators).max(axis=1) < 1 - RANK_TOLERANCE
            if is_mixed[finer].mean() >= 0.5:
                strata = finer
        return strata

    @cached_property
    def stratum_means(self) -> sparse.csr_array:
        return averaging_matrix(self.strata)

    def permutation(self, rng: np.random.Generator) -> np.ndarray:
        """Draw a random order of the units that moves none out of its stratum."""
        order = np.empty(len(self.y), int)
        order[np.argsort(self.strata)] = np.lexsort((rng.random(len(order)), self.strata))
        return order
