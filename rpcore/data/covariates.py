"""The batches and covariates that an analysis adjusts for."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import linalg

NEGLIGIBLE = 1e-8  # of a sum of squares: what is left of it is rounding error
MOST_UNKNOWN = 0.25  # of a factor's cells; more blanks than this are a level that has no name


def residuals(values: np.ndarray, design: np.ndarray) -> tuple[np.ndarray, int]:
    """Regress `values` on an intercept and the design; return the residuals and their df."""
    basis = linalg.orth(np.c_[np.ones(len(design)), design], rcond=NEGLIGIBLE)
    return values - basis @ (basis.T @ values), len(design) - basis.shape[1]


@dataclass(frozen=True, eq=False)
class Covariates:
    """The covariates, with a row for each sample.

    Columns of text are factors, and columns of numbers act linearly.

    Attributes:
        batch_names: the factors that are batches.
    """

    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    batch_names: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.names)

    @property
    def names(self) -> list[str]:
        return list(self.table.columns)

    @property
    def are_batches(self) -> bool:
        return len(self.batch_names) == len(self.names)

    @cached_property
    def matrix(self) -> np.ndarray:
        """The design matrix (rows, columns), of indicators and standardised numbers."""
        columns = []
        for _, column in self.table.items():
            if pd.api.types.is_numeric_dtype(column):
                values = column.astype(float)
                scaled = (values - values.mean()) / (values.std() or 1)
                columns += [scaled.fillna(0), values.isna()]
            else:
                codes = pd.factorize(column, use_na_sentinel=False)[0]
                if (is_unknown := column.isna().to_numpy()).mean() <= MOST_UNKNOWN:
                    # Such rows need not share a level, so comparing them would prove nothing.
                    codes[is_unknown] = len(codes) + np.arange(is_unknown.sum())
                    codes = pd.factorize(codes)[0]
                columns += [codes == level for level in range(1, codes.max() + 1)]
        matrix = np.array(columns, float).reshape(-1, len(self.table)).T
        return matrix[:, np.ptp(matrix, axis=0) > 0]

    @cached_property
    def batches(self) -> np.ndarray | None:
        """A number for each row's combination of batches."""
        if not self.batch_names:
            return None
        return self.table.groupby(list(self.batch_names), dropna=False).ngroup().to_numpy()

    def explained_classes(self, y: np.ndarray) -> np.ndarray:
        """Find the classes that are confounded with the covariates completely."""
        if not self:
            return np.zeros(0, int)
        left, _ = residuals(np.eye(int(y.max()) + 1)[y], self.matrix)
        return np.flatnonzero((left**2).sum(axis=0) < NEGLIGIBLE)
