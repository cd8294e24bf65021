"""Training rows in the order that the kernels want: sorted by class."""

import numpy as np

Arrays = dict[str, np.ndarray]


class Rows:
    """Each row's class (0, 1, …, in ascending order) and subject.

    Attributes:
        sizes, starts: class r has `sizes[r]` rows, from `starts[r]` on.
        cells: each row's cell in the table of subjects by classes. A cell's rows are replicates.
        replicates: the mean number of rows in a cell.
        has_replicates: whether they are common. A few duplicated rows do not count.
    """

    def __init__(self, y: np.ndarray, subjects: np.ndarray) -> None:
        self.y, self.subjects, self.sizes = y, subjects, np.bincount(y)
        self.n_classes, self.starts = len(self.sizes), np.append(0, self.sizes.cumsum())
        self.cells = np.unique(subjects * self.n_classes + y, return_inverse=True)[1]
        self.replicates = len(y) / (self.cells.max() + 1)
        self.has_replicates = self.replicates > 1.2

    def __len__(self) -> int:
        return len(self.y)

    def centred_indicators(self) -> np.ndarray:
        """Code the classes as the targets (rows, classes) of a regression without intercept."""
        return np.eye(self.n_classes)[self.y] - self.sizes / len(self)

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
