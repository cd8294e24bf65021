"""Which variables each member favours. One screening of the training rows serves them all.

Multiplying a variable by w is the same as drawing its entries of a projection w times as large.
"""

import numpy as np
from sklearn.linear_model import ridge_regression

from rpcore.auto.views import View, fit_view
from rpcore.ensemble.rows import Rows
from rpcore.ensemble.screening import screen
from rpcore.parallel import check_cancelled
from rpcore.preparation.scaling import Preprocessor

EMPHASES = {
    "equal": "all variables alike",
    "shift": "variables weighted by their class differences",
    "screened": "the variables with most evidence",
    "evidence": "variables weighted by their evidence",
    "strongest": "variables weighted by their evidence, squared",
    "sparse": "variables weighted by a sparse linear fit",
    "shared": "variables weighted by their correlations with others",
}
MOST_SCREENED = 2000  # pairs are tested only among these
MOST_RANKED = 1000  # a variable's ranks take twice the room of its values in a model file
MOST_WEIGHTED = 400  # beyond these, steep weights are negligible
MOST_SPANNED_ROWS = 2000  # the span of more rows takes too long to find
MOST_SCREENED_ROWS = 5000
MOST_MEMBER_ROWS = 20_000  # for all but the boosted trees, in the folds and in the model alike
SPARSE_ROUNDS = 6
SPARSE_RIDGE = 0.5  # in units of the rows' mean squared length


def _largest(scores: np.ndarray, count: int) -> np.ndarray:
    """Find the largest scores' positions. Rounding lets every processor break ties alike."""
    return np.sort(np.argsort(-scores.astype(np.float32), kind="stable")[:count])


def _explained(Z: np.ndarray, rows: Rows) -> np.ndarray:
    """Find the share of each column's variance that lies between the classes."""
    Z = Z - Z.mean(axis=0)
    totals = np.eye(rows.n_classes)[rows.y].T @ Z
    return (1 / rows.sizes) @ totals**2 / (np.einsum("ij,ij->j", Z, Z) + 1e-12)


def _sparse_weights(Z: np.ndarray, rows: Rows) -> np.ndarray:
    """Refit a ridge regression with weights from its last coefficients: a path to the lasso."""
    targets, weights = rows.centred_indicators(), np.ones(Z.shape[1])
    for _ in range(SPARSE_ROUNDS):
        weighted = Z * weights
        penalty = SPARSE_RIDGE * np.vdot(weighted, weighted) / len(Z) or 1.0
        slopes = ridge_regression(weighted, targets, penalty, solver="cholesky", check_input=False)
        weights = np.sqrt(weights * np.linalg.norm(slopes, axis=0))
    return weights


def _shared_variance(Z: np.ndarray) -> np.ndarray:
    """Sum each standardised column's squared correlations with the others, less chance's part."""
    sums = np.einsum("ij,ij->j", np.linalg.multi_dot([Z, Z.T, Z]), Z) / len(Z) ** 2
    return (sums - 1 - (np.count_nonzero(sums) - 1) / max(len(Z) - 1, 1)).clip(0)


def _shortlist(Z: np.ndarray, rows: Rows) -> np.ndarray:
    """Of very many standardised variables, keep those whose mean or spread differs most."""
    if Z.shape[1] <= MOST_SCREENED:
        return np.arange(Z.shape[1])
    Z = Z.clip(-3, 3)
    location, spread = _explained(Z, rows), _explained(np.abs(Z, out=Z), rows)
    return _largest(np.maximum(location, spread / 2), MOST_SCREENED)


class TrainingSet:
    """Rows sorted by class, with the scalings and the screening that all members share.

    `n_rows` is the size of the whole table, so that all of its folds are treated alike.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, subjects: np.ndarray, n_rows: int) -> None:
        self.all_X, self.all_rows, self.n_rows = X, Rows(y.astype(np.int8), subjects), n_rows
        order, rng = np.argsort(y, kind="stable"), np.random.default_rng(0)
        order = order[self.all_rows.take(order).subsample(MOST_MEMBER_ROWS, rng)]
        self.X, self.rows = X[order], self.all_rows.take(order)
        self._scalings: dict[tuple[str, bytes], tuple[Preprocessor, np.ndarray]] = {}
        everything = np.arange(X.shape[1])
        shortlist = _shortlist(self._scaled("robust", everything)[1], self.rows)
        self._broad = shortlist if n_rows > MOST_SPANNED_ROWS else everything
        ranks = self._scaled("ranks", shortlist)[1]

        explained = _explained(ranks, self.rows)
        best = _largest(explained, MOST_RANKED)
        # These weights grow as t statistics do, but stay finite for a perfect variable.
        self._shifted = shortlist[best], np.sqrt(explained / (1.05 - explained))[best]

        some = self.rows.subsample(MOST_SCREENED_ROWS, rng)
        # The shorter the shortlist, the less likely it is to hold a pair with no effect alone.
        evidence = screen(ranks[some], self.rows.take(some), len(shortlist) / X.shape[1])
        best = _largest(evidence, MOST_WEIGHTED)
        self.screened, self.evidence = shortlist[best], evidence[best]

    def _scaled(self, method: str, columns: np.ndarray) -> tuple[Preprocessor, np.ndarray]:
        """Rescale some columns, once for all the views that need them."""
        if (key := (method, columns.tobytes())) not in self._scalings:
            check_cancelled()
            X = self.X if len(columns) == self.X.shape[1] else self.X.take(columns, axis=1)
            scaler = Preprocessor(method).learn(X)
            self._scalings[key] = scaler, scaler.rescale(X)
        return self._scalings[key]

    def _weighted(self, method: str, emphasis: str) -> tuple[np.ndarray, np.ndarray]:
        """Choose the columns, and their weights."""
        if emphasis == "equal":
            columns = self._shifted[0] if method == "ranks" else self._broad
            return columns, np.ones(len(columns))
        if emphasis == "shift":
            return self._shifted
        if emphasis == "shared":
            shared = _shared_variance(self._scaled("robust", self._broad)[1])
            best = _largest(shared, MOST_WEIGHTED)
            return self._broad[best], shared[best]
        if emphasis == "sparse":
            return self.screened, _sparse_weights(self._scaled(method, self.screened)[1], self.rows)
        power = {"screened": 0, "evidence": 1, "strongest": 2}[emphasis]
        return self.screened, self.evidence**power

    def view(self, method: str, emphasis: str) -> tuple[View, np.ndarray]:
        """Make a view, and put the training rows in it. The "screened" one keeps its axes."""
        columns, weights = self._weighted(method, emphasis)
        scaler, scaled = self._scaled(method, columns)
        return fit_view(scaled, columns, scaler, weights, may_rotate=emphasis != "screened")
