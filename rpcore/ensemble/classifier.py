"""Cannings and Samworth's random-projection ensemble, as a scikit-learn estimator."""

from collections.abc import Sequence
from copy import copy
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from rpcore.data.labelled import encode_classes, plain_labels
from rpcore.data.resampling import subject_numbers
from rpcore.ensemble.bases import BASES, Base
from rpcore.ensemble.bases.split import SampleSplit
from rpcore.ensemble.importance import importances
from rpcore.ensemble.memory import require_memory
from rpcore.ensemble.projections import PROJECTIONS
from rpcore.ensemble.rows import Rows
from rpcore.ensemble.threshold import (
    Threshold,
    best_threshold,
    class_scores,
    decide,
    mistake_weights,
    tally,
)
from rpcore.ensemble.voters import Found, fit_voters


def _check_count(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")
    return int(value)


def _check_option(name: str, value: object, options: Any, alternative: str = "") -> None:
    if not isinstance(value, str) or value not in options:
        listed = ", ".join(map(repr, options))
        raise ValueError(f"{name} must be one of {listed}{alternative}, not {value!r}.")


def _check_per_class(name: str, value: Any, n_classes: int) -> np.ndarray:
    numbers = np.asarray(value)
    is_numeric = numbers.shape == (n_classes,) and numbers.dtype.kind in "iuf"
    if not is_numeric or not (np.isfinite(numbers) & (numbers > 0)).all():
        raise ValueError(f"{name} must be {n_classes} positive numbers, not {value!r}.")
    return numbers / numbers.sum()


class RPEnsembleClassifier(ClassifierMixin, BaseEstimator):
    """The random-projection ensemble classifier of Cannings and Samworth (2017).

    Each of B1 blocks draws B2 projections to d dimensions, and keeps the one on which the base
    classifier seems best. The winners vote. X is used as given: no scaling, no imputation.

    Args:
        base: "lda", "qda" or "knn"; "random" or "best", for one of these to each projection;
            "tree", of depth three; or any scikit-learn classifier (judged by sample splitting).
        n_components: d, clipped to the number of variables. Of a list, the best is chosen.
        n_estimators: B1.
        n_candidates: B2.
        projection: "gaussian", "haar", "axis", "sparse", "whitened" or "adaptive".
        threshold: "auto", or the share of votes from which the second class is predicted. With
            more than two classes: "auto", 0.5 for the plain plurality, or one weight to a class.
        priors: the classes' true proportions, for the threshold. By default, those observed.
        costs: the cost of misclassifying a row of each class, for the threshold.
        vote_weights: "equal", or "error" for the log odds of each winner's being right.
        n_jobs: the number of threads, or -1 for all. It does not change the result.
        random_state: the seed.

    Attributes:
        classes_: the sorted labels.
        n_components_: the d in use.
        threshold_: α, or the classes' weights.
        estimated_error_: the ensemble's own estimate. It is optimistic: use `evaluate`.
        voters_: the winning projections and their classifiers.
        training_votes_: each winner's vote on the rows that set the threshold.
        training_classes_: the classes of those rows, as positions in `classes_`.
    """

    spreads_: np.ndarray

    def __init__(
        self,
        base: Any = "lda",
        n_components: Any = 5,
        n_estimators: int = 500,
        n_candidates: int = 50,
        projection: str = "gaussian",
        threshold: Any = "auto",
        n_jobs: int | None = None,
        random_state: Any = None,
        *,
        priors: ArrayLike | None = None,
        costs: ArrayLike | None = None,
        vote_weights: str = "equal",
    ) -> None:
        self.base = base
        self.n_components = n_components
        self.n_estimators = n_estimators
        self.n_candidates = n_candidates
        self.projection = projection
        self.threshold = threshold
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.priors = priors
        self.costs = costs
        self.vote_weights = vote_weights

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the ensemble. `groups` names each row's subject, where subjects have several."""
        return self.fit_with_smaller_blocks(X, y, groups, [])[-1]

    def fit_with_smaller_blocks(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None, smaller: Sequence[int]
    ) -> list[Self]:
        """Fit, and return the ensembles that each `smaller` B2 would give, with this one last."""
        base, dimensions = self._checked_base(), self._checked_dimensions()
        values, labels = validate_data(self, X, plain_labels(y), dtype=np.float64)
        self.classes_, codes = encode_classes(labels)
        given = self._given_threshold()
        n, p = values.shape
        dimensions = sorted({min(d, p) for d in dimensions})
        size = self.n_estimators, self.n_candidates
        require_memory(n, p, len(self.classes_), dimensions[-1], *size, self.projection)

        order = np.argsort(codes, kind="stable")
        rows = Rows(codes, subject_numbers(groups, n)).take(order)
        values = np.ascontiguousarray(values[order])
        seed = check_random_state(self.random_state).randint(2**31)
        self.estimated_error_ = np.inf
        budgets = sorted({b for b in smaller if b < self.n_candidates} | {self.n_candidates})
        models = [*(copy(self).set_params(n_candidates=b) for b in budgets[:-1]), self]
        for d in dimensions:
            search = base, PROJECTIONS[self.projection], d, self.n_estimators, budgets
            results = fit_voters(values, rows, *search, seed, self.n_jobs)
            for model, found in zip(models, results, strict=True):
                model._keep_if_better(found, rows, given)
        spreads = ((values - self.voters_.centre) * self.voters_.scale).std(axis=0)
        for model in models:
            model.spreads_ = spreads
        return models

    def _keep_if_better(self, found: Found, rows: Rows, given: Threshold | None) -> None:
        truth = rows.y[found.judged]
        shares = tally(found.votes, rows.n_classes, self._voter_weights(found.voters.errors))
        weights = mistake_weights(truth, rows.n_classes, self.priors, self.costs)
        threshold = best_threshold(shares, truth, weights) if given is None else given
        error = round(float(weights[decide(shares, threshold) != truth].sum()), 12)
        if error < self.estimated_error_:
            self.voters_, self.n_components_ = found.voters, found.voters.d
            self.threshold_, self.estimated_error_ = threshold, error
            self.training_votes_, self.training_classes_ = found.votes, truth

    def _checked_base(self) -> Base:
        if hasattr(self.base, "fit") and hasattr(self.base, "predict"):
            return SampleSplit(self.base)
        _check_option("base", self.base, BASES, " or a scikit-learn classifier")
        return BASES[self.base]

    def _checked_dimensions(self) -> list[int]:
        _check_count("n_estimators", self.n_estimators)
        _check_count("n_candidates", self.n_candidates)
        _check_option("projection", self.projection, PROJECTIONS)
        _check_option("vote_weights", self.vote_weights, ("equal", "error"))
        is_list = np.ndim(self.n_components) == 1 and len(self.n_components) > 0
        wanted = self.n_components if is_list else [self.n_components]
        return [_check_count("n_components", d) for d in wanted]

    def _given_threshold(self) -> Threshold | None:
        n_classes, given = len(self.classes_), self.threshold
        for name in "priors", "costs":
            if getattr(self, name) is not None:
                _check_per_class(name, getattr(self, name), n_classes)
        if isinstance(given, str) and given == "auto":
            return None
        if n_classes > 2:
            is_plurality = isinstance(given, Real) and given == 0.5
            name = f"With {n_classes} classes, a threshold other than 'auto' or 0.5"
            return _check_per_class(name, np.ones(n_classes) if is_plurality else given, n_classes)
        if not isinstance(given, Real) or not 0 <= float(given) <= 1:
            raise ValueError(f"threshold must be 'auto' or a number from 0 to 1, not {given!r}.")
        return float(given)

    def _voter_weights(self, errors: np.ndarray) -> np.ndarray | None:
        if self.vote_weights == "equal":
            return None
        errors = errors.clip(0.001, 0.999)
        log_odds = np.log((1 - errors) / errors * (len(self.classes_) - 1)).clip(0)
        return log_odds if log_odds.any() else None

    def _checked_rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "voters_")
        return validate_data(self, X, dtype=np.float64, order="C", reset=False)

    def individual_votes(self, X: ArrayLike) -> np.ndarray:
        """Each winner's vote (rows, B1), as a position in `classes_`."""
        values = self._checked_rows(X)
        return np.vstack(list(self.voters_.vote_in_chunks(values, self.n_jobs)))

    def vote_shares(self, X: ArrayLike) -> np.ndarray:
        """Each class's share of the votes (rows, classes)."""
        values = self._checked_rows(X)
        weights = self._voter_weights(self.voters_.errors)
        chunks = self.voters_.vote_in_chunks(values, self.n_jobs)
        return np.vstack([tally(votes, len(self.classes_), weights) for votes in chunks])

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Vote shares, rescaled so that the threshold falls at ½. They are not calibrated."""
        return class_scores(self.vote_shares(X), self.threshold_)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Positive where the second of two classes is predicted; for more, a score to a class."""
        scores = self.predict_proba(X)
        return scores[:, 1] - 0.5 if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        choices = decide(self.vote_shares(X), self.threshold_)
        return self.classes_[choices]

    def importances(self, measure: str = "default") -> np.ndarray:
        """How much the winners rely on each variable: "default", "frequency" or "vip"."""
        check_is_fitted(self, "voters_")
        return importances(self.voters_, self.spreads_, measure)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Non-negative and summing to 1. Untested: `rank_variables` says what is beyond chance."""
        scores = self.importances()
        return scores / scores.sum()

    def projection_matrices(self) -> np.ndarray:
        """The winning projections, as one dense array (B1, d, p)."""
        check_is_fitted(self, "voters_")
        groups = [m if isinstance(m, np.ndarray) else m.toarray() for m in self.voters_.matrices()]
        return np.vstack(groups).reshape(-1, self.n_components_, self.n_features_in_)
