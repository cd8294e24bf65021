"""The paper's comparators that scikit-learn lacks, each written from its authors' description."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.metrics import euclidean_distances
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state

from rpcore.data.resampling import folds, subject_numbers
from rpcore.parallel import check_cancelled

N_VOTERS = 500

Voter = Callable[[np.ndarray], np.ndarray]
"""From rows to their probabilities."""


class _Probabilistic(ClassifierMixin, BaseEstimator):
    """A classifier that predicts its most probable class."""

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class PenalisedLDA(_Probabilistic):
    """Fisher's LDA with a diagonal covariance and a lasso (Witten and Tibshirani, 2011).

    As in their R package, the nearest class centre wins, whatever the sizes of the classes.
    """

    def __init__(self, penalty: float = 0.01) -> None:
        self.penalty = penalty

    def _direction(self, between: np.ndarray) -> np.ndarray:
        """Minorise and maximise, from the leading discriminant without a penalty."""
        _, lengths, axes = np.linalg.svd(between, full_matrices=False)
        direction, cut = axes[0], self.penalty * lengths[0] ** 2 / 2
        for _ in range(20):
            pull = between @ direction @ between
            direction = pull - pull.clip(-cut, cut)
            direction /= np.linalg.norm(direction) or 1
        return direction

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
        means = np.eye(len(sizes))[codes].T @ X / sizes[:, None]
        spreads = (X - means[codes]).std(axis=0).clip(1e-9)
        between = np.sqrt(sizes / len(y))[:, None] * (means - X.mean(axis=0)) / spreads
        directions = []
        for _ in range(len(sizes) - 1):
            directions.append(self._direction(between))
            found = (between @ directions[-1])[:, None]
            between = between - found @ (np.linalg.pinv(found) @ between)
        self.directions_ = (np.array(directions) / spreads).T
        self.centres_ = means @ self.directions_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        distances = euclidean_distances(X @ self.directions_, self.centres_, squared=True)
        return softmax(-distances / 2, axis=1)


class SDR(TransformerMixin, BaseEstimator):
    """Probability-enhanced sufficient dimension reduction (Shin, Wu, Zhang and Liu, 2014).

    Support vector machines with nine class weights slice the rows by their probability of a class.
    Their Gaussian kernel is scaled by the median distance between the classes. The five leading
    directions of the slices' whitened means are kept.
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        rank, classes = np.linalg.matrix_rank(X - X.mean(axis=0), rtol=1e-5), np.unique(y)
        self.whitener_ = PCA(rank, whiten=True, svd_solver="full")
        Z, squares, means = self.whitener_.fit_transform(X), euclidean_distances(X) ** 2, []
        kernel = np.exp(-2 * squares / (np.median(squares[y[:, None] != y]) or 1))
        for name in classes[1:] if len(classes) == 2 else classes:
            for share in np.linspace(0.1, 0.9, 9):
                check_cancelled()
                machine = SVC(kernel="precomputed", class_weight={0: share, 1: 1 - share})
                means.append(machine.fit(kernel, 1 * (y == name)).predict(kernel) @ Z)
        self.directions_ = np.linalg.svd(means, full_matrices=False)[2][:5].T
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.whitener_.transform(X) @ self.directions_


class OTE(_Probabilistic):
    """The optimal trees ensemble, OTE (Khan et al., 2015).

    Voters are fitted to bootstrap samples, and the fifth with the fewest out-of-bag mistakes are
    tried in turn. Each is kept if it lowers the Brier score on a held-out tenth of the subjects.
    """

    def __init__(self, random_state: Any = None) -> None:
        self.random_state = random_state

    def _voter(self, X: np.ndarray, y: np.ndarray, counts: np.ndarray, rng: Any) -> Voter:
        """Fit a voter to rows that were each drawn `counts` times."""
        tree = DecisionTreeClassifier(max_features="sqrt", random_state=rng)
        with config_context(skip_parameter_validation=True):
            tree.fit(X, y, counts, check_input=False)
        return lambda rows: tree.predict_proba(rows, check_input=False)

    def fit(self, X: np.ndarray, y: np.ndarray, groups: Any = None) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        X, rng = np.asarray(X, np.float32), check_random_state(self.random_state)
        subjects = subject_numbers(groups, len(y))
        held_out = folds(codes, subjects, 10, rng.randint(2**31))[0][1]
        drawable, ranked = np.setdiff1d(subjects, subjects[held_out]), []
        for _ in range(N_VOTERS):
            check_cancelled()
            counts = np.bincount(rng.choice(drawable, len(drawable)), minlength=len(y))[subjects]
            voter = self._voter(X, codes, counts, rng)
            unseen = np.setdiff1d(np.flatnonzero(counts == 0), held_out)
            mistakes = voter(X[unseen]).argmax(axis=1) != codes[unseen]
            ranked.append((mistakes.mean() if len(unseen) else 1, voter))
        truth = np.eye(len(self.classes_))[codes[held_out]]
        self.voters_: list[Voter] = []
        total, lowest = np.zeros_like(truth), np.inf
        for _, voter in sorted(ranked, key=lambda pair: pair[0])[: N_VOTERS // 5]:
            summed = total + voter(X[held_out])
            if (brier := ((summed / (len(self.voters_) + 1) - truth) ** 2).mean()) < lowest:
                self.voters_.append(voter)
                total, lowest = summed, brier
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return np.mean([voter(np.asarray(X, np.float32)) for voter in self.voters_], axis=0)


class ESknn(OTE):
    """Selects likewise among 3-NN rules, each on a third of the variables (Gul et al., 2016)."""

    def _voter(self, X: np.ndarray, y: np.ndarray, counts: np.ndarray, rng: Any) -> Voter:
        columns = rng.permutation(X.shape[1])[: X.shape[1] // 3 or 1]
        drawn, indicators = np.repeat(np.arange(len(y)), counts), np.eye(y.max() + 1)

        def vote(rows: np.ndarray) -> np.ndarray:
            known = X[:, columns][drawn]
            distances = (known**2).sum(axis=1) - 2 * rows[:, columns] @ known.T
            nearest = np.argpartition(distances, min(2, len(drawn) - 1))[:, :3]
            return indicators[y[drawn[nearest]]].mean(axis=1)

        return vote
