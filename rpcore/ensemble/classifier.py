"""Cannings and Samworth's random-projection ensemble, as a scikit-learn estimator."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from rpcore.data.dataset import require_valid
from rpcore.data.labelled import encode_classes, plain_labels
from rpcore.data.resampling import subject_numbers
from rpcore.data.words import counted
from rpcore.ensemble.bases import BASE_NAMES, BASES
from rpcore.ensemble.bases.split import SampleSplit
from rpcore.ensemble.importance import importances
from rpcore.ensemble.memory import require_memory
from rpcore.ensemble.projections import PROJECTION_NAMES, PROJECTIONS
from rpcore.ensemble.rows import Rows
from rpcore.ensemble.threshold import Threshold, class_scores, decide, fit_threshold, tally
from rpcore.ensemble.voters import TrainedVoters, fit_voters

BASES_IN_WORDS = BASE_NAMES | {
    "tree": "a classification tree of depth three",
    "random": "LDA, QDA or kNN, drawn for each projection,",
    "best": "the best of LDA, QDA and kNN for each projection",
}


def _proportions(name: str, value: Any, n_classes: int) -> np.ndarray:
    """Check that there is a positive number for each class, and scale them to sum to 1."""
    numbers = np.asarray(value)
    is_numeric = numbers.shape == (n_classes,) and numbers.dtype.kind in "iuf"
    is_valid = is_numeric and (np.isfinite(numbers) & (numbers > 0)).all()
    require_valid(is_valid, name, f"{n_classes} positive numbers", value)
    return numbers / numbers.sum()


@dataclass(eq=False, repr=False)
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

    base: Any = "lda"
    n_components: Any = 5
    n_estimators: int = 500
    n_candidates: int = 50
    projection: str = "gaussian"
    threshold: Any = "auto"
    n_jobs: int | None = None
    random_state: Any = None
    priors: ArrayLike | None = None
    costs: ArrayLike | None = None
    vote_weights: str = "equal"

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the ensemble. `groups` names each row's subject, where subjects have several."""
        return self.fit_with_smaller_blocks(X, y, groups, [])[-1]

    def fit_with_smaller_blocks(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None, smaller: Sequence[int]
    ) -> list[Self]:
        """Fit, and return the ensembles that each `smaller` B2 would give, with this one last."""
        dimensions = np.array(self.n_components, object).ravel().tolist()
        self._check_parameters(dimensions)
        values, labels = validate_data(self, X, plain_labels(y), dtype=np.float64)
        self.classes_, codes = encode_classes(labels)
        given, (n, p) = self._given_threshold(), values.shape
        dimensions = sorted({min(d, p) for d in dimensions})
        size = self.n_estimators, self.n_candidates
        require_memory(n, p, len(self.classes_), dimensions[-1], *size, self.projection)

        order = np.argsort(codes, kind="stable")
        rows = Rows(codes, subject_numbers(groups, n)).take(order)
        values = np.ascontiguousarray(values[order])
        base = BASES[self.base] if isinstance(self.base, str) else SampleSplit(self.base)
        seed = check_random_state(self.random_state).randint(2**31)
        self.estimated_error_ = np.inf
        budgets = sorted({b for b in smaller if b < self.n_candidates} | {self.n_candidates})
        models = [*(copy(self).set_params(n_candidates=b) for b in budgets[:-1]), self]
        for d in dimensions:
            search = base, PROJECTIONS[self.projection], (d, self.n_estimators, budgets)
            results = fit_voters(values, rows, *search, seed, self.n_jobs)
            for model, trained in zip(models, results, strict=True):
                model._keep_if_better(trained, given)
        spreads = ((values - self.voters_.centre) * self.voters_.scale).std(axis=0)
        for model in models:
            model.spreads_ = spreads
        return models

    def _keep_if_better(self, trained: TrainedVoters, given: Threshold | None) -> None:
        """Of several d, section 5.4 keeps the smallest with the lowest value of equation 17."""
        voters, y, votes = trained
        shares = tally(votes, len(self.classes_), self._voter_weights(voters.errors))
        best, error = fit_threshold(shares, y, given, self.priors, self.costs)
        if error < self.estimated_error_:
            self.voters_, self.training_classes_, self.training_votes_ = trained
            self.n_components_, self.threshold_, self.estimated_error_ = voters.d, best, error

    def _check_parameters(self, dimensions: list[Any]) -> None:
        counts = [("n_components", d) for d in dimensions or [self.n_components]]
        counts += [("n_estimators", self.n_estimators), ("n_candidates", self.n_candidates)]
        for name, value in counts:
            is_whole = isinstance(value, Integral) and not isinstance(value, bool)
            require_valid(is_whole and value >= 1, name, "a whole number of at least 1", value)
        choices = {"projection": list(PROJECTIONS), "vote_weights": ["equal", "error"]}
        if not hasattr(self.base, "predict"):
            choices["base"] = list(BASES)
        for name, options in choices.items():
            value = getattr(self, name)
            require_valid(value in options, name, f"one of {', '.join(map(repr, options))}", value)

    def _given_threshold(self) -> Threshold | None:
        """Check the priors, costs and threshold against the classes. None stands for "auto"."""
        n_classes, given = len(self.classes_), self.threshold
        for name in "priors", "costs":
            if getattr(self, name) is not None:
                _proportions(name, getattr(self, name), n_classes)
        if isinstance(given, str) and given == "auto":
            return None
        if n_classes > 2:
            is_plurality = isinstance(given, Real) and given == 0.5
            name = f"With {n_classes} classes, a threshold other than 'auto' or 0.5"
            return _proportions(name, np.ones(n_classes) if is_plurality else given, n_classes)
        is_share = isinstance(given, Real) and 0 <= float(given) <= 1
        require_valid(is_share, "threshold", "'auto' or a number from 0 to 1", given)
        return float(given)

    def _voter_weights(self, errors: np.ndarray) -> np.ndarray | None:
        """Weigh each winner by its log odds of being right. None stands for equal weights."""
        if self.vote_weights == "equal":
            return None
        errors = errors.clip(0.001, 0.999)
        log_odds = np.log((1 - errors) / errors * (len(self.classes_) - 1)).clip(0)
        return log_odds if log_odds.any() else None

    def _checked_rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "voters_")
        return validate_data(self, X, dtype=np.float64, order="C", reset=False)

    def individual_votes(self, X: ArrayLike) -> np.ndarray:
        """Return each winner's vote (rows, B1), as a position in `classes_`."""
        values = self._checked_rows(X)
        return np.vstack(list(self.voters_.vote_in_chunks(values, self.n_jobs)))

    def vote_shares(self, X: ArrayLike) -> np.ndarray:
        """Return each class's share of the votes (rows, classes)."""
        values = self._checked_rows(X)
        weights = self._voter_weights(self.voters_.errors)
        chunks = self.voters_.vote_in_chunks(values, self.n_jobs)
        return np.vstack([tally(votes, len(self.classes_), weights) for votes in chunks])

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Rescale the vote shares so that the threshold falls at ½. They are not calibrated."""
        return class_scores(self.vote_shares(X), self.threshold_)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Score each class. Of two, the one score is positive where the second is predicted."""
        scores = self.predict_proba(X)
        return scores[:, 1] - 0.5 if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        choices = decide(self.vote_shares(X), self.threshold_)
        return self.classes_[choices]

    def importances(self, measure: str = "default") -> np.ndarray:
        """Say how much the winners rely on each variable: "default", "frequency" or "vip"."""
        check_is_fitted(self, "voters_")
        return importances(self.voters_, self.spreads_, measure)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Non-negative and summing to 1. Untested: `rank_variables` says what is beyond chance."""
        scores = self.importances()
        return scores / scores.sum()

    def methods_sentence(self) -> str:
        """Describe the fitted ensemble for a paper's methods."""
        base = BASES_IN_WORDS.get(self.voters_.base.name, " ".join(repr(self.base).split()))
        weighted = ", each weighted by its log odds of being right" * (self.vote_weights == "error")
        return (
            "Samples were classified by a random-projection ensemble (Cannings and Samworth, "
            f"2017): in each of {self.n_estimators} blocks, the best of "
            f"{self.voters_.candidate_errors.shape[1]} projections (type: "
            f"{PROJECTION_NAMES[self.projection]}) to {counted(self.n_components_, 'dimension')} "
            f"was kept, with {base} as the base classifier, and the winners voted{weighted}."
        )

    def projection_matrices(self) -> np.ndarray:
        """Return the winning projections as one dense array (B1, d, p)."""
        check_is_fitted(self, "voters_")
        groups = [m if isinstance(m, np.ndarray) else m.toarray() for m in self.voters_.matrices()]
        return np.vstack(groups).reshape(-1, self.n_components_, self.n_features_in_)
