"""k nearest neighbours, with k and the error both by leave-one-out (section 4.3)."""

import numpy as np

from rpcore.ensemble.bases.base import Base, Fitted, error_rates
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.kernels.nearest import NEIGHBOUR_COUNTS
from rpcore.ensemble.kernels.neighbours import neighbour_votes
from rpcore.ensemble.rows import Arrays, Rows

MOST_JUDGED_ROWS = 2000


def _usable_counts(rows: Rows) -> np.ndarray:
    """Positions in NEIGHBOUR_COUNTS. k = 1 serves only where three neighbours cannot be had."""
    available = len(rows) - np.bincount(rows.subjects).max()
    usable = np.flatnonzero(np.array(NEIGHBOUR_COUNTS) <= max(available, 1))
    return usable[1:] if len(usable) > 1 else usable


class KNN(Base):
    """Where a subject has several rows, all of them are left out together."""

    name = "knn"
    needs_reference = True

    def __init__(self, search_rows: int = 1000) -> None:
        self.search_rows = search_rows

    def judged_rows(self, rows: Rows, rng: np.random.Generator) -> np.ndarray:
        if len(rows) > MOST_JUDGED_ROWS:
            return rows.subsample(MOST_JUDGED_ROWS, rng)
        return np.arange(len(rows))

    def fit(self, Z: np.ndarray, rows: Rows, judged: np.ndarray, seed: int, width: int) -> Fitted:
        queries = Z if len(judged) == len(rows) else np.ascontiguousarray(Z[:, judged])
        votes = neighbour_votes(Z, rows.starts, rows.subjects, queries, rows.subjects[judged], seed)
        errors = error_rates(votes.reshape(-1, len(judged), LANES), rows.y[judged])
        errors = errors.reshape(len(Z), -1, LANES)
        usable = _usable_counts(rows)
        choices = usable[errors[:, usable].argmin(axis=1)]
        chosen = np.zeros_like(votes[:, 0])
        for position in usable:
            chosen += votes[:, position] * (choices == position)[:, None]
        state = {"choices": choices[0], "starts": rows.starts, "seed": np.array(seed)}
        return Fitted(state, chosen, errors[:, usable].min(axis=1))

    def vote(self, state: Arrays, Z: np.ndarray, reference: np.ndarray | None) -> np.ndarray:
        assert reference is not None
        subjects, strangers = np.arange(len(reference)), np.full(len(Z), -1)
        starts, seed = np.array(state["starts"]), int(state["seed"])
        votes = neighbour_votes(reference[None], starts, subjects, Z[None], strangers, seed)
        return votes[0, state["choices"], :, np.arange(LANES)].T
