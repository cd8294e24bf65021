"""Choices applied to a table: its folds, its seeds, and the pipelines of the classifiers."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import joblib
import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from rpcore.analysis.choices import Model, PlanChoices
from rpcore.auto.classifier import AutoRPClassifier
from rpcore.data.dataset import DataError, Dataset
from rpcore.data.labelled import Labelled, labelled, seed_from
from rpcore.data.resampling import subsample
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.comparison import AUTO, CURRENT
from rpcore.evaluation.fitting import steps_of
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.peers import PEERS
from rpcore.preparation.batches import BatchRemover
from rpcore.preparation.encoding import (
    CategoryEncoder,
    is_category,
    is_nominal,
    kind_of_numbers,
    numbers_of,
    possible_codes,
)
from rpcore.preparation.normalising import Normaliser, differing_size_factors
from rpcore.preparation.scaling import Preprocessor


def _digest(holdout: Holdout, kind: str) -> str:
    """Hash the table and its splits. Every cell counts, since a sample would miss a correction."""
    data, covariates = holdout.data, holdout.covariates
    digest = hashlib.sha256(np.ascontiguousarray(data.X).data)
    for part in data.y, data.classes, data.subjects, data.samples, data.variables:
        digest.update(repr(part.tolist()).encode())
    categories = [(name, c.ordered, *c.categories) for name, c in data.categories.items()]
    splitting = holdout.scheme, holdout.seed, len(holdout.held_out)  # it names any dependence
    digest.update(repr((categories, splitting, covariates.table.to_dict("list"), kind)).encode())
    return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class Plan:
    """A plan holds all that the fits depend on, except for the classifier.

    Attributes:
        folds: the cross-validation of the table's own rows.
        holdout: the same or, with a test set, the split between the two.
        measurement: a kind of `Normaliser`.
        digest: tells this plan from any other.
    """

    folds: Holdout
    holdout: Holdout
    measurement: str
    seed: int
    digest: str

    @classmethod
    def of(cls, data: Dataset, choices: PlanChoices, test: Dataset | None) -> Self:
        """Check the table, take its covariates out, find its kind of values, and draw its folds."""
        covariates, seed = choices.covariates(data), seed_from(choices.random_state)
        X = data.X
        if taken := [name for name in covariates.names if name in X.columns]:
            X = X.drop(columns=taken)
        if not X.shape[1]:
            raise DataError("No variable is left, once those to adjust for are taken out.")
        table = labelled(X, data.y, data.groups)
        folds = Holdout.cross_validation(table, seed, covariates, data.dependence)
        measurement = kind_of_numbers(table, choices.normalise)
        size_factors = differing_size_factors(numbers_of(table).X, table.y, measurement)
        folds = holdout = replace(folds, size_factors=size_factors)
        if test is not None:
            if covariates:
                raise DataError("A test set cannot be adjusted for batches. Use `validate` for it.")
            tables = (X, data.y, data.groups), (test.X, test.y, test.groups)
            holdout = Holdout.with_test_set(*tables, seed)
        return cls(folds, holdout, measurement, choices.random_state, _digest(holdout, measurement))

    @property
    def data(self) -> Labelled:
        return self.folds.data

    @cached_property
    def encoder(self) -> CategoryEncoder | None:
        """The unfitted one-hot encoder, or None where no column can hold a category."""
        nominal = np.flatnonzero(is_nominal(self.data)).tolist()
        may_hold_codes = self.measurement == "none" and len(possible_codes(self.data.X))
        return CategoryEncoder(nominal) if nominal or may_hold_codes else None

    @cached_property
    def n_columns(self) -> int:
        """How many columns the classifier sees, where it is fitted to all rows."""
        if self.encoder is None:
            return len(self.data.variables)
        return len(clone(self.encoder).fit(self.data.X, self.data.y).sources())

    def as_fitted(self, recipe: Recipe) -> Recipe:
        """Lower d where it is larger than the number of columns, as the fit does."""
        return replace(recipe, d=min(recipe.d, self.n_columns))

    def classifier(self, model: Model, n_jobs: int | None = None, draw: int = 0) -> BaseEstimator:
        """Make the unfitted classifier. Ensembles of another `draw` get other projections."""
        if isinstance(model, Recipe):
            return model.estimator(self.seed + draw, n_jobs)
        return AutoRPClassifier(n_jobs, self.seed + draw) if isinstance(model, str) else model

    def preparation(self) -> list[tuple[str, BaseEstimator]]:
        """Make the unfitted steps that give a classifier its columns. Batches stay in."""
        steps: list[tuple[str, BaseEstimator]] = []
        if self.measurement != "none":
            categorical = np.flatnonzero(is_category(self.data)).tolist()
            steps.append(("normalise samples", Normaliser(self.measurement, categorical)))
        if self.encoder is not None:
            steps.append(("encode categories", clone(self.encoder)))
        return steps

    def pipeline(self, model: Model, n_jobs: int | None = None, draw: int = 0) -> BaseEstimator:
        """Make the classifier, after the steps that the table needs."""
        model, steps = self.classifier(model, n_jobs, draw), self.preparation()
        if self.holdout.covariates:
            steps.append(("remove batches", BatchRemover()))
        # A ColumnTransformer may go by the columns' names.
        if any(isinstance(step, ColumnTransformer) for _, step in steps_of(model)):
            steps = [(name, step.set_output(transform="pandas")) for name, step in steps]
        return Pipeline([*steps, *steps_of(clone(model))]) if steps else clone(model)

    def method(
        self, name: str, model: Model, holdout: Holdout, n_jobs: int | None
    ) -> BaseEstimator:
        """Make the pipeline of `model`, of Auto, or of a peer, whichever `name` stands for."""
        n_jobs = n_jobs if holdout.is_fresh else None  # else the workers share the splits
        if name in (CURRENT, AUTO):
            return self.pipeline(model if name == CURRENT else "auto", n_jobs)
        y = holdout.data.y
        counts = np.min([np.bincount(y[train]) for train, _ in holdout.splits], axis=0)
        peer = PEERS[name](int(counts.sum()), self.n_columns, int(counts.min()))
        return self.pipeline(
            Pipeline([("scale", Preprocessor(peer_scaling(model))), ("peer", peer)])
        )

    def splits(self, scheme: str | float) -> Holdout:
        """Split by "folds", "rows" or "batches", or into training sets of a size or of a share."""
        if scheme == "rows":
            return self.folds.row_wise()
        if isinstance(scheme, float):
            data, rng = self.holdout.data, np.random.default_rng(self.seed)
            splits = [
                (train[subsample(data.y[train], data.subjects[train], scheme, rng)], test)
                for train, test in self.holdout.splits
            ]
            return replace(self.holdout, splits=splits)
        if isinstance(scheme, int):
            return self.folds.with_training_size(scheme)
        return self.holdout.by_batch() if scheme == "batches" else self.holdout


def peer_scaling(model: Model) -> str:
    return model.preprocessing if isinstance(model, Recipe) else "standardise"


def model_key(model: Model) -> str | Recipe:
    return model if isinstance(model, str | Recipe) else joblib.hash(clone(model))


def is_larger(one: object, other: object) -> bool:
    """Tell whether one ensemble begins with all the other's voters."""
    if not isinstance(one, Recipe) or not isinstance(other, Recipe):
        return False
    is_alike = replace(one, n_estimators=other.n_estimators) == other
    return is_alike and one.n_estimators > other.n_estimators
