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
    def sizes(self) -> np.ndarray:
        return np.bincount(self.y)

    @cached_property
    def starts(self) -> np.ndarray:
        """Class r has the rows from `starts[r]` up to `starts[r + 1]`."""
        return np.r_[0, self.sizes.cumsum()]

    @property
    def n_classes(self) -> int:
        return len(self.sizes)

    @cached_property
    def cells(self) -> np.ndarray:
        """Each row's cell in the table of subjects by classes. A cell's rows are replicates."""
        return np.unique(self.subjects * self.n_classes + self.y, return_inverse=True)[1]

    @property
    def replicates(self) -> float:
        """The mean number of rows in a cell."""
        return len(self) / (self.cells.max() + 1)

    @property
    def has_replicates(self) -> bool:
        """Whether replicates are common. A few duplicated rows do not count."""
        return self.replicates > 1.2

    def one_of_each(self, rng: np.random.Generator) -> np.ndarray:
        """Draw one row from each cell, and return their sorted numbers."""
        order = rng.permutation(len(self))
        return np.sort(order[np.unique(self.cells[order], return_index=True)[1]])

    def take(self, index: np.ndarray | slice) -> "Rows":
        return Rows(self.y[index], self.subjects[index])

    def subsample(self, size: float, rng: np.random.Generator) -> np.ndarray:
        """Draw about `size` sorted row numbers, in proportion to the classes and from each."""
        if len(self) <= size:
            return np.arange(len(self))
        parts = [
            start + rng.choice(count, max(1, round(count * size / len(self))), replace=False)
            for start, count in zip(self.starts[:-1], self.sizes, strict=True)
        ]
        return np.sort(np.concatenate(parts))
