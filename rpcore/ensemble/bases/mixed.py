"""LDA, QDA and kNN in one ensemble: RP-Random and RP-Min of the authors' reply (Table 20).

All three are judged by leave-one-out, so that their errors can be compared.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rpcore.ensemble.bases.base import Fitted, error_rates
from rpcore.ensemble.bases.knn import KNN
from rpcore.ensemble.bases.lda import LDA
from rpcore.ensemble.bases.qda import QDA
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.rows import Arrays, Rows

PARTS = LDA(leave_one_out=True), QDA(), KNN()


class BestBase(KNN):
    """Each projection takes the first of the three with the lowest error.

    It scores and judges the same rows as kNN, which is the slowest of them.
    """

    name = "best"

    def _choose(self, errors: np.ndarray, seed: int) -> np.ndarray:
        return errors.argmin(axis=0)

    def fit(self, Z: np.ndarray, rows: Rows, judged: np.ndarray, seed: int, width: int) -> Fitted:
        lda, qda, knn = (part.fit(Z, rows, judged, seed, width) for part in PARTS)
        votes = [lda.votes.take(judged, axis=1), qda.votes.take(judged, axis=1), knn.votes]
        errors = np.array([error_rates(each, rows.y[judged]) for each in votes])
        chosen = self._choose(errors, seed)
        state = lda.state | qda.state | knn.state | {"bases": chosen[0]}
        return Fitted(state, np.choose(chosen[:, None], votes), np.choose(chosen, errors))

    def vote(self, state: Arrays, Z: np.ndarray, reference: np.ndarray | None) -> np.ndarray:
        return np.choose(state["bases"], [part.vote(state, Z, reference) for part in PARTS])


@dataclass(frozen=True, eq=False)
class RandomBase(BestBase):
    """Each projection takes one of the three at random."""

    name = "random"
    positions: np.ndarray | int = 0

    def for_candidates(self, positions: np.ndarray) -> Self:
        return replace(self, positions=positions)

    def _choose(self, errors: np.ndarray, seed: int) -> np.ndarray:
        rng = np.random.default_rng([seed, 2])
        drawn = rng.integers(len(PARTS), size=(np.max(self.positions) + 1, LANES))
        return np.broadcast_to(drawn[self.positions, np.arange(LANES)], errors.shape[1:])
