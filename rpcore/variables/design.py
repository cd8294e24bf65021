"""Who is compared with whom: classes, pairs, batches and covariates as one linear model."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from rpcore.data.covariates import Covariates
from rpcore.data.dataset import DataError

NEGLIGIBLE = 1e-7  # what is left of a unit vector that lies in the span of others


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Means of the rows in each group 0, 1, …, skipping gaps."""
    members = sparse.csr_array((np.ones(len(groups), values.dtype), (groups, range(len(groups)))))
    gaps = np.isnan(values)
    if not gaps.any():
        return sparse.diags_array(1 / members.sum(axis=1)) @ members @ values
    counts = members @ (~gaps).astype(values.dtype)
    return members @ np.where(gaps, 0, values) / np.where(counts, counts, np.nan)


def _numbered(*keys: np.ndarray) -> np.ndarray:
    """0, 1, … for each distinct combination of the keys."""
    return np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1].ravel()


def _orthonormal(columns: np.ndarray, original: np.ndarray) -> np.ndarray:
    """A basis for `columns`, which are what adjustment has left of the `original` ones."""
    lengths = np.linalg.norm(original, axis=0)
    basis, sizes, _ = np.linalg.svd(columns / np.where(lengths, lengths, 1), full_matrices=False)
    return basis[:, sizes > NEGLIGIBLE]


def covariate_columns(covariates: Any, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The model's columns (n, q), and each factor's level numbers (n, factors)."""
    table = pd.DataFrame(covariates).infer_objects()
    if not table.shape[1]:
        return np.empty((n, 0)), np.empty((n, 0), int)
    if len(table) != n:
        raise DataError(f"covariates must have one row for each of the {n} samples.")
    if table.isin([np.inf, -np.inf]).any(axis=None):
        raise DataError("covariates must not hold infinite values.")
    factors = table.select_dtypes(exclude="number").items()
    levels = [pd.factorize(column, use_na_sentinel=False)[0] for _, column in factors]
    return Covariates(table).matrix, np.array(levels, int).reshape(-1, n).T


@dataclass(frozen=True, eq=False)
class Design:
    """The model has one *unit* for each subject and class: repeated measures are averaged."""

    y: np.ndarray
    subjects: np.ndarray
    repeats: np.ndarray  # how many rows each unit averages
    covariates: np.ndarray  # (units, columns)
    factors: np.ndarray  # (units, factors)
    is_paired: bool = True  # whether a subject with several classes is its own control

    @classmethod
    def of_rows(
        cls, y: np.ndarray, subjects: np.ndarray, covariates: np.ndarray, factors: np.ndarray
    ) -> tuple[Self, np.ndarray]:
        """The design, and each row's unit."""
        units = pd.factorize(_numbered(subjects, y))[0]
        first = np.unique(units, return_index=True)[1]
        means = group_means(covariates, units)
        return cls(y[first], subjects[first], np.bincount(units), means, factors[first]), units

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

    def _centred(self, values: np.ndarray) -> np.ndarray:
        if not self.blocks.any():
            return values - values.mean(axis=0)
        return values - group_means(values, self.blocks)[self.blocks]

    @cached_property
    def covariate_basis(self) -> np.ndarray:
        return _orthonormal(self._centred(self.covariates), self.covariates)

    def residuals(self, values: np.ndarray) -> np.ndarray:
        """What the blocks and covariates leave of each column. The class is still in it."""
        centred, basis = self._centred(values), self.covariate_basis.astype(values.dtype)
        if basis.size:
            centred -= basis @ (basis.T @ centred)
        return centred

    @cached_property
    def indicators(self) -> np.ndarray:
        return (self.y[:, None] == np.arange(self.y.max() + 1)).astype(float)

    @cached_property
    def class_basis(self) -> np.ndarray:
        """(units, terms). It has no column where the covariates fix the class."""
        return _orthonormal(self.residuals(self.indicators), self.indicators)

    @cached_property
    def class_weights(self) -> np.ndarray:
        """(classes, units): times the values, it gives the adjusted class means, centred."""
        return np.linalg.pinv(self.class_basis.T @ self.indicators) @ self.class_basis.T

    def errors(self, values: np.ndarray) -> np.ndarray:
        """What the whole model leaves of each column."""
        left, basis = self.residuals(values), self.class_basis.astype(values.dtype)
        return left - basis @ (basis.T @ left)

    @property
    def terms(self) -> int:
        return self.class_basis.shape[1]

    @property
    def freedom(self) -> int:
        """The degrees of freedom of the errors."""
        used = int(self.blocks.max()) + 1 + self.covariate_basis.shape[1] + self.terms
        return len(self.y) - used

    @cached_property
    def strata(self) -> np.ndarray:
        """The blocks, split by each factor that leaves most units another class to trade with."""
        strata = self.blocks
        for factor in self.factors.T:
            finer = _numbered(strata, factor)
            is_mixed = group_means(self.indicators, finer).max(axis=1) < 1 - NEGLIGIBLE
            if is_mixed[finer].mean() >= 0.5:
                strata = finer
        return strata

    def shuffle(self, rng: np.random.Generator) -> np.ndarray:
        """A random order of the units that moves none out of its stratum."""
        order = np.empty(len(self.y), int)
        order[np.argsort(self.strata)] = np.lexsort((rng.random(len(order)), self.strata))
        return order
