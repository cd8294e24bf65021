"""Which rows train and which are held out. Every view of one table shares one Holdout."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from rpcore.data.categories import categories_of
from rpcore.data.covariates import Covariates
from rpcore.data.dataset import DataError
from rpcore.data.labelled import Labelled, labelled
from rpcore.data.resampling import (
    Split,
    first_copies,
    folds,
    shuffle_labels,
    subject_numbers,
    subjects_per_class,
    subsample,
)
from rpcore.data.words import quoted

MOST_FOLDS = 5
MOST_BATCH_FOLDS = 10
MOST_REPEATS = 5
WANTED_PREDICTIONS = 500  # repeats smooth the luck of the split, until there are about this many
MOST_ROWS_TO_REPEAT, MOST_SUBJECTS_TO_REPEAT = 5000, 1000


def _repeats(data: Labelled) -> int:
    if len(data.y) > MOST_ROWS_TO_REPEAT or data.subjects.max() >= MOST_SUBJECTS_TO_REPEAT:
        return 1
    return int(np.clip(WANTED_PREDICTIONS // (data.subjects.max() + 1), 2, MOST_REPEATS))


def _rows_in_words(data: Labelled, rows: np.ndarray, kind: str, units: str = "subjects") -> str:
    """Count the rows in words, and their subjects too if some have several rows."""
    _, firsts, owners = np.unique(data.subjects[rows], return_index=True, return_inverse=True)
    later = firsts[owners] != np.arange(len(rows))
    are_copies = np.array_equal(data.X[rows[later]], data.X[rows[firsts[owners][later]]], True)
    together = f" of {len(firsts):,} {units}"
    if are_copies and data.X.size:
        together = f", {len(firsts):,} of them distinct"
    elif later.any() and data.X.size:
        copied = first_copies(data.X[rows])
        if (owners[copied] == owners).all() and (copied != np.arange(len(rows))).any():
            together += ", counting any with identical rows as one"
    return f"{len(rows):,} {kind} samples{together * bool(later.any())}"


@dataclass(frozen=True, eq=False)
class Holdout:
    """A table with its splits.

    Attributes:
        data: every row, training and held out.
        splits: all the splits, in rounds of `round_size`. A round holds no row out twice.
        scheme: names the held-out rows, with `{repeats}` where the number of rounds is told.
        size_factors: each row's, where they are removed and the classes differ in them.
        dependence: in words, how the rows depend on each other, where only their values show it.
    """

    data: Labelled
    splits: list[Split]
    round_size: int
    scheme: str
    seed: int
    covariates: Covariates = field(default_factory=Covariates)
    size_factors: np.ndarray | None = None
    dependence: str = ""

    @classmethod
    def cross_validation(
        cls, data: Labelled, seed: int, covariates: Covariates | None = None, dependence: str = ""
    ) -> Self:
        """Draw repeated stratified folds, which keep a subject's rows together."""
        n_folds = int(np.clip(subjects_per_class(data.y, data.subjects).min(), 2, MOST_FOLDS))
        rounds = [folds(data.y, data.subjects, n_folds, seed + r) for r in range(_repeats(data))]
        splits = [split for one_round in rounds for split in one_round]
        for train, _ in splits:
            for missing in np.setdiff1d(data.y, data.y[train]):
                raise DataError(
                    f"Class '{data.classes[missing]}' has too few subjects to be in every training "
                    "fold. Leave it out of the classes to compare, or add samples."
                )
        units = "groups of rows" if dependence else "subjects"
        what = _rows_in_words(data, data.rows, "held-out", units)
        how = f"{n_folds}-fold cross-validation{{repeats}}"
        if n_folds < MOST_FOLDS:
            how += f"; the smallest class has only {n_folds} {units}"
        scheme = f"{what} ({how})"
        return cls(
            data, splits, len(rounds[0]), scheme, seed, covariates or Covariates(), None, dependence
        )

    @classmethod
    def with_test_set(
        cls, training: tuple[Any, Any, Any], test: tuple[Any, ...], seed: int
    ) -> Self:
        """Train on one (X, y, groups) and test on another, whose groups may be left out."""
        (X, y, groups), (X_new, y_new, *more) = training, test
        n, subjects = len(y), labelled(X, y, groups).subjects
        if hasattr(X, "columns") and set(X.columns) != set(getattr(X_new, "columns", ())):
            raise DataError("The test table must have the same variables as the training table.")
        if set(np.asarray(y_new).tolist()) - set(np.asarray(y).tolist()):
            raise DataError("The test table has a class that the training table lacks.")
        if isinstance(X, pd.DataFrame) and (categories := categories_of(X)):
            X_new = X_new.astype(dict.fromkeys(categories, object)).astype(categories)
        both = pd.concat([X, X_new], ignore_index=True) if hasattr(X, "iloc") else np.r_[X, X_new]
        subjects = np.r_[subjects, n + subject_numbers(more[0] if more else None, len(y_new))]
        data = labelled(both, np.concatenate([y, y_new]), subjects)
        data = data._replace(samples=pd.RangeIndex(1, len(both) + 1))
        split = np.arange(n), np.arange(n, len(both))
        return cls(data, [split], 1, _rows_in_words(data, split[1], "fresh"), seed)

    @classmethod
    def without_training(cls, data: Labelled) -> Self:
        """Hold every row out, as for a second cohort."""
        rows = data.rows
        return cls(data, [(rows[:0], rows)], 1, _rows_in_words(data, rows, "new"), 0)

    @property
    def has_dependent_rows(self) -> bool:
        return bool(self.dependence) and self.data.has_repeats

    def with_values(self, X: np.ndarray) -> Self:
        """Keep the rows and splits, but put these numbers in place of variables and covariates."""
        data = self.data._replace(X=X, variables=pd.RangeIndex(X.shape[1]), categories={})
        return replace(self, data=data, covariates=Covariates())

    def row_wise(self) -> Self:
        """Draw one round of folds that take no notice of the dependence between rows."""
        data = self.data._replace(subjects=self.data.rows)
        return self.cross_validation(data, self.seed, self.covariates).first_rounds()

    def with_training_size(self, n: int, repeats: int = 10) -> Self:
        """Draw random training sets of about n rows, as the paper's tables do."""
        if self.has_dependent_rows:
            return self.row_wise().with_training_size(n, repeats)
        y, rng = self.data.y, np.random.default_rng(self.seed)
        parts = [subsample(y, self.data.subjects, (n - 1) / len(y), rng) for _ in range(repeats)]
        splits = [(part, np.setdiff1d(np.arange(len(y)), part)) for part in parts]
        if n < 2 or not all(len(test) for _, test in splits):
            raise DataError(f"Training sets of {n:,} cannot be drawn with rows left to test on.")
        scheme = f"the rows left out of random training sets of about {n}{{repeats}}"
        return replace(self, splits=splits, round_size=1, scheme=scheme)

    def by_batch(self) -> Self:
        """Hold whole batches out, to see how the model would do on a later one."""
        (y, subjects), batches = (self.data.y, self.data.subjects), self.covariates.batches
        if batches is None:
            raise DataError("There is no batch column, so no batch can be held out.")
        splits = []
        for fold in np.unique(batches % MOST_BATCH_FOLDS):
            test = np.flatnonzero(batches % MOST_BATCH_FOLDS == fold)
            train = np.flatnonzero(~np.isin(subjects, subjects[test]))
            for missing in np.setdiff1d(y, y[train]):
                raise DataError(
                    f"Whole batches cannot be held out: without one of those in "
                    f"{quoted(self.covariates.batch_names)}, no subject of class "
                    f"'{self.data.classes[missing]}' is left to learn from."
                )
            splits.append((train, test))
        scheme = f"{len(y):,} samples, with whole batches held out in {len(splits)} folds"
        return replace(self, splits=splits, round_size=len(splits), scheme=scheme)

    @property
    def n_rounds(self) -> int:
        return len(self.splits) // self.round_size

    @property
    def description(self) -> str:
        """Names the held-out rows, to follow "measured on"."""
        return self.scheme.replace("{repeats}", f", {self.n_rounds} times" * (self.n_rounds > 1))

    @property
    def is_fresh(self) -> bool:
        return len(self.splits) == 1

    @cached_property
    def held_out(self) -> np.ndarray:
        """The held-out row numbers, split after split."""
        return np.concatenate([test for _, test in self.splits])

    def first_rounds(self, count: int = 1) -> Self:
        return replace(self, splits=self.splits[: count * self.round_size])

    @property
    def majority_error(self) -> float:
        """The error of always predicting the largest class."""
        counts = np.bincount(self.data.y[self.held_out])
        return float(1 - counts.max() / counts.sum())

    def shuffled(self, shuffle: int) -> Self:
        """Shuffle the labels within each batch, and draw the same kind of splits again."""
        y, subjects = self.data.y.copy(), self.data.subjects
        strata = self.covariates.batches
        if self.is_fresh:  # the classes keep their sizes in the training rows
            strata = np.isin(np.arange(len(y)), self.held_out)
        if strata is None:
            strata = np.zeros(len(y))
        _, first_rows, numbers = np.unique(subjects, return_index=True, return_inverse=True)
        strata, rng = strata[first_rows][numbers], np.random.default_rng([self.seed, shuffle])
        for stratum in np.unique(strata):
            rows = strata == stratum
            y[rows] = shuffle_labels(y[rows], subjects[rows], rng)
        data = self.data._replace(y=y)
        if self.is_fresh:
            return replace(self, data=data)
        return self.cross_validation(data, self.seed, self.covariates)
