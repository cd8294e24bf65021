"""The variables that make up the axes of one projection's picture."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.data.labelled import Labelled
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.projections.sparse import Columns
from rpcore.evaluation.fitting import last_step
from rpcore.preparation.encoding import classifier_columns

N_LEADERS = 5
MOST_MIXED_VARIABLES = 20_000  # a dense mixture of more has no leader, and would fill the memory


@dataclass(frozen=True, eq=False)
class Axis:
    """A weighted sum of variables.

    Attributes:
        weights: of the leading variables, per standard deviation. The squares of all sum to 1.
            A category's is the length of its levels' weights.
        n_variables: how many take part.
        column: the classifier's column, such as "plan = basic", if the axis is just that.
    """

    weights: pd.Series
    n_variables: int
    column: object = None

    @property
    def shares(self) -> pd.Series:
        return self.weights**2


def axes_of(model: BaseEstimator, block: int, plane: np.ndarray, data: Labelled) -> list[Axis]:
    """One for each column of `plane` (d, axes), which is a direction in the block's projection."""
    ensemble, columns, variables = last_step(model), classifier_columns(model, data), data.variables
    voters, (group, lane) = ensemble.voters_, divmod(block, LANES)
    if len(variables) > MOST_MIXED_VARIABLES and not isinstance(voters.space, Columns):
        return [Axis(pd.Series(dtype=float), len(variables))] * plane.shape[1]
    matrix = voters.space.matrix(voters.winners[group])[lane * voters.d : (lane + 1) * voters.d]
    axes = []
    for parts in (matrix.T @ plane).T * ensemble.spreads_:
        is_split, only = np.bincount(columns) > 1, columns.index[parts != 0]
        sums, squares = np.bincount(columns, parts), np.bincount(columns, parts**2)
        weights = np.where(is_split, np.sqrt(squares), sums)
        used = np.flatnonzero(weights)
        leaders = used[np.argsort(-np.abs(weights[used]), kind="stable")[:N_LEADERS]]
        unit = weights[leaders] / np.linalg.norm(weights)
        axes.append(
            Axis(
                pd.Series(unit, variables[leaders]), len(used), only[0] if len(only) == 1 else None
            )
        )
    return axes
