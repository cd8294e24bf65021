"""Training rows in the order that the kernels want: sorted by class."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Rows:
    """Each row's class (0, 1, …, in ascending order) and subject."""

    y: np.ndarray
    subjects: np.ndarray

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def starts(self) -> np.ndarray:
        """Class r has the rows from `starts[r]` up to `starts[r + 1]`."""
        return np.r_[0, np.bincount(self.y).cumsum()]

    @property
    def n_classes(self) -> int:
        return len(self.starts) - 1

    def take(self, index: np.ndarray | slice) -> "Rows":
        return Rows(self.y[index], self.subjects[index])

    def subsample(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """About `size` sorted row numbers, with the classes in proportion and none missing."""
        parts = [
            start + rng.choice(count, max(1, round(count * size / len(self))), replace=False)
            for start, count in zip(self.starts[:-1], np.diff(self.starts), strict=True)
        ]
        return np.sort(np.concatenate(parts))
