"""k nearest neighbours, with k and the error both by leave-one-out (section 4.3)."""

import numpy as np

from rpcore.ensemble.bases.base import Base, Fitted, error_rates
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.kernels.nearest import NEIGHBOUR_COUNTS, in_quartets, neighbour_votes
from rpcore.ensemble.rows import Arrays, Rows


def _usable_counts(rows: Rows) -> np.ndarray:
    """List the positions in NEIGHBOUR_COUNTS to choose from. k = 1 serves only in a tiny table."""
    available = len(rows) - np.bincount(rows.subjects).max()
    usable = np.flatnonzero(np.array(NEIGHBOUR_COUNTS) <= max(available, 1))
    return usable[1:] if len(usable) > 1 else usable


class KNN(Base):
    """Where a subject has several rows, all of them are left out together."""

    name = "knn"
    needs_reference = True
    search_rows = 1000
    most_judged_rows = 2000

    def fit(self, Z: np.ndarray, rows: Rows, judged: np.ndarray, seed: int, width: int) -> Fitted:
        queries = known = in_quartets(Z, rows.subjects, rows.sizes)
        if len(judged) < len(rows):
            queries = in_quartets(Z.take(judged, axis=1), rows.subjects[judged])
        votes = neighbour_votes(known, queries, seed)
        errors = error_rates(votes.reshape(-1, len(judged), LANES), rows.y[judged])
        errors = errors.reshape(len(Z), -1, LANES)
        usable = _usable_counts(rows)
        choices = usable[errors[:, usable].argmin(axis=1)]
        chosen = np.add.reduce([votes[:, k] * (choices == k)[:, None] for k in usable], 0, np.int8)
        state = {"choices": choices[0], "starts": rows.starts, "seed": np.array(seed)}
        return Fitted(state, chosen, errors[:, usable].min(axis=1))

    def vote(self, state: Arrays, Z: np.ndarray, reference: np.ndarray | None) -> np.ndarray:
        assert reference is not None
        known = in_quartets(reference[None], np.arange(len(reference)), np.diff(state["starts"]))
        strangers = in_quartets(Z[None], np.full(len(Z), -1))
        votes = neighbour_votes(known, strangers, int(state["seed"]))
        return votes[0, state["choices"], :, np.arange(LANES)].T
