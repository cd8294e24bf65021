"""Which rows train and which are held out. Every view of one table shares one Holdout."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.labelled import Labelled, labelled, seed_from
from rpcore.data.resampling import Split, folds, shuffle_labels, subjects_per_class, subsample

MOST_FOLDS = 5


def _repeats(n_subjects: int, n_rows: int) -> int:
    """Repeats smooth the luck of the split, which matters less the more subjects there are."""
    return 1 if n_rows > 5000 else int(np.clip(500 // n_subjects, 2, 5))


@dataclass(frozen=True, eq=False)
class Holdout:
    """A table with its splits.

    Attributes:
        data: every row, training and held out.
        splits: all the splits. The first `round_size` hold no row out twice.
        description: names the held-out rows, to follow "measured on".
    """

    data: Labelled
    splits: list[Split]
    round_size: int
    description: str
    seed: int

    @classmethod
    def cross_validation(cls, X: Any, y: Any, groups: Any = None, random_state: Any = None) -> Self:
        data = labelled(X, y, groups)
        what, n_subjects = f"{len(data.y):,} held-out samples", data.subjects.max() + 1
        if n_subjects < len(data.y):
            kept = f" of {n_subjects:,} subjects, each kept together"
            what += ", with identical rows kept together" if groups is None else kept
        return cls._cross_validated(data, seed_from(random_state), what)

    @classmethod
    def _cross_validated(cls, data: Labelled, seed: int, what: str) -> Self:
        n, n_subjects = len(data.y), data.subjects.max() + 1
        n_folds = int(np.clip(subjects_per_class(data.y, data.subjects).min(), 2, MOST_FOLDS))
        repeats = _repeats(n_subjects, n)
        rounds = [folds(data.y, data.subjects, n_folds, seed + r) for r in range(repeats)]
        how = f"{n_folds}-fold cross-validation" + (f", {repeats} times" if repeats > 1 else "")
        if n_folds < MOST_FOLDS:
            how += f"; the smallest class has only {n_folds} subjects"
        splits = [split for one_round in rounds for split in one_round]
        for train, _ in splits:
            for missing in np.setdiff1d(data.y, data.y[train]):
                raise DataError(
                    f"Class '{data.classes[missing]}' has too few subjects to be in every training "
                    "fold. Leave it out of the classes to compare, or add samples."
                )
        return cls(data, splits, len(rounds[0]), f"{what} ({how})", seed)

    @classmethod
    def fresh(
        cls, X: Any, y: Any, X_new: Any, y_new: Any, groups: Any = None, random_state: Any = None
    ) -> Self:
        """Train on one table and test on another."""
        labelled(X, y, groups)
        if hasattr(X, "columns") and set(X.columns) != set(getattr(X_new, "columns", ())):
            raise DataError("The test table must have the same variables as the training table.")
        if set(np.asarray(y_new).tolist()) - set(np.asarray(y).tolist()):
            raise DataError("The test table has a class that the training table lacks.")
        both = pd.concat([X, X_new], ignore_index=True) if hasattr(X, "iloc") else np.r_[X, X_new]
        data = labelled(both, np.concatenate([y, y_new]), _extended(groups, len(y_new)))
        split = np.arange(len(y)), np.arange(len(y), len(both))
        data = data._replace(samples=pd.RangeIndex(1, len(both) + 1))
        return cls(data, [split], 1, f"{len(y_new):,} fresh points", seed_from(random_state))

    def with_training_size(self, n: int, repeats: int = 10) -> Self:
        """Random training sets of about n rows, as in the paper's tables."""
        y, rng = self.data.y, np.random.default_rng(self.seed)
        parts = [subsample(y, self.data.subjects, (n - 1) / len(y), rng) for _ in range(repeats)]
        splits = [(part, np.setdiff1d(np.arange(len(y)), part)) for part in parts]
        description = f"the rows left out of {repeats} random training sets of about {n}"
        return replace(self, splits=splits, round_size=1, description=description)

    @property
    def is_fresh(self) -> bool:
        return len(self.splits) == 1

    @property
    def held_out(self) -> np.ndarray:
        """The held-out row numbers, split after split."""
        return np.concatenate([test for _, test in self.splits])

    def first_round(self) -> Self:
        once = re.sub(r", \d+ times", "", self.description)
        return replace(self, splits=self.splits[: self.round_size], description=once)

    @property
    def majority_error(self) -> float:
        """The error of always predicting the largest class."""
        counts = np.bincount(self.data.y[self.held_out])
        return float(1 - counts.max() / counts.sum())

    def shuffled(self, shuffle: int) -> Self:
        """The same kind of holdout, after the labels have been shuffled."""
        rng = np.random.default_rng([self.seed, shuffle])
        if self.is_fresh:  # the classes keep their sizes in the training rows
            parts = [(self.data.y[part], self.data.subjects[part]) for part in self.splits[0]]
            y = np.concatenate([shuffle_labels(*part, rng) for part in parts])
            return replace(self, data=self.data._replace(y=y))
        y = shuffle_labels(self.data.y, self.data.subjects, rng)
        return self._cross_validated(self.data._replace(y=y), self.seed, "shuffled labels")


def _extended(groups: Any, n_new: int) -> np.ndarray | None:
    return None if groups is None else np.r_[np.asarray(groups, object), [None] * n_new]
