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

    @cached_property
    def cells(self) -> np.ndarray:
        """Numbers the sets of replicates: a subject's rows of one class."""
        return np.unique(self.subjects * self.n_classes + self.y, return_inverse=True)[1]

    @property
    def replicates(self) -> float:
        """The mean size of those sets."""
        return len(self) / (self.cells.max() + 1)

    @property
    def has_replicates(self) -> bool:
        """Whether they are common. A few duplicated rows do not count."""
        return self.replicates > 1.2

    def one_of_each(self, rng: np.random.Generator) -> np.ndarray:
        """Sorted row numbers: a random one from each set of replicates."""
        order = rng.permutation(len(self))
        return np.sort(order[np.unique(self.cells[order], return_index=True)[1]])

    def take(self, index: np.ndarray | slice) -> "Rows":
        return Rows(self.y[index], self.subjects[index])

    def subsample(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """About `size` sorted row numbers, with the classes in proportion and none missing."""
        parts = [
            start + rng.choice(count, max(1, round(count * size / len(self))), replace=False)
            for start, count in zip(self.starts[:-1], np.diff(self.starts), strict=True)
        ]
        return np.sort(np.concatenate(parts))
