"""The variables that make up the axes of one projection's picture."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.projections.sparse import Columns

N_LEADERS = 5
MOST_MIXED_VARIABLES = 20_000  # a dense mixture of more has no leader, and would fill the memory


@dataclass(frozen=True, eq=False)
class Axis:
    """A weighted sum of variables.

    Attributes:
        weights: of the leading variables, per standard deviation. The squares of all sum to 1.
        n_variables: how many take part.
    """

    weights: pd.Series
    n_variables: int

    @property
    def shares(self) -> pd.Series:
        return self.weights**2


def axes_of(
    ensemble: RPEnsembleClassifier, block: int, plane: np.ndarray, variables: pd.Index
) -> list[Axis]:
    """One for each column of `plane` (d, axes), which is a direction in the block's projection."""
    voters, (group, lane) = ensemble.voters_, divmod(block, LANES)
    if len(variables) > MOST_MIXED_VARIABLES and not isinstance(voters.space, Columns):
        return [Axis(pd.Series(dtype=float), len(variables))] * plane.shape[1]
    matrix = voters.space.matrix(voters.winners[group])[lane * voters.d : (lane + 1) * voters.d]
    axes = []
    for weights in (matrix.T @ plane).T * ensemble.spreads_:
        used = np.flatnonzero(weights)
        leaders = used[np.argsort(-np.abs(weights[used]), kind="stable")[:N_LEADERS]]
        unit = weights[leaders] / np.linalg.norm(weights)
        axes.append(Axis(pd.Series(unit, variables[leaders]), len(used)))
    return axes
