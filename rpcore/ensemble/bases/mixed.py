"""LDA, QDA and kNN in one ensemble: RP-Random and RP-Min of the authors' reply (Table 20).

All three are judged by leave-one-out, so that their errors can be compared.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rpcore.ensemble.bases.base import Base, Fitted, error_rates
from rpcore.ensemble.bases.knn import KNN
from rpcore.ensemble.bases.lda import LDA
from rpcore.ensemble.bases.qda import QDA
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.rows import Arrays, Rows

PARTS = LDA(leave_one_out=True), QDA(), KNN()


class BestBase(Base):
    """Each projection takes the first of the three with the lowest error."""

    name = "best"
    needs_reference = True
    search_rows = KNN().search_rows

    def judged_rows(self, rows: Rows, rng: np.random.Generator) -> np.ndarray:
        return KNN().judged_rows(rows, rng)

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
    positions: np.ndarray | None = None

    def for_candidates(self, positions: np.ndarray) -> Self:
        return replace(self, positions=positions)

    def _choose(self, errors: np.ndarray, seed: int) -> np.ndarray:
        positions = (
            np.arange(errors.shape[1])[:, None] if self.positions is None else self.positions
        )
        rng = np.random.default_rng([seed, 2])
        return rng.integers(len(PARTS), size=(positions.max() + 1, LANES))[
            positions, np.arange(LANES)
        ]
