"""A rectangle of cells, the same for every file format."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from rpcore.data.dataset import DataError
from rpcore.reading.names import tidy_all

Position = int | np.integer

# A MARK, such as <LOD, is a gap among numbers but a category among text. Above the measuring
# range, a cell states its LIMIT, as >6000 does, or is an OVERFLOW: a mere word, such as OVER.
# The last two kinds are words.
EMPTY, GAP, MARK, LIMIT, NUMBER, TEXT, OVERFLOW = range(7)


@dataclass(frozen=True, eq=False, repr=False)
class Grid:
    """Each cell's value, kind and spelling. Selecting neighbouring cells copies nothing.

    Attributes:
        codes: each cell's position in `words`, or -1 for a cell that is empty or only a number.
        lines, places: the numbers of the rows and of the columns in the file, from 1.
    """

    numbers: np.ndarray
    kinds: np.ndarray
    codes: np.ndarray
    words: pa.Array
    lines: np.ndarray
    places: np.ndarray

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.numbers, self.kinds, self.codes

    @property
    def T(self) -> "Grid":
        return Grid(self.numbers.T, self.kinds.T, self.codes.T, self.words, self.places, self.lines)

    def rows(self, which: np.ndarray | slice) -> "Grid":
        at = as_slice(which)
        numbers, kinds, codes = (array[at] for array in self.arrays)
        return Grid(numbers, kinds, codes, self.words, self.lines[at], self.places)

    def columns(self, which: np.ndarray | slice) -> "Grid":
        return self.T.rows(which).T

    def pick(self, i: np.ndarray, j: np.ndarray) -> "Grid":
        """The cells at these rows and columns, which broadcast. The row -1 gives an empty cell."""
        numbers, kinds, codes = (
            np.where(i < 0, blank, array[i, j]).astype(array.dtype)
            for array, blank in zip(self.arrays, (np.nan, EMPTY, -1), strict=True)
        )
        lines, places = (np.arange(size) + 1 for size in kinds.shape)
        return Grid(numbers, kinds, codes, self.words, lines, places)

    def beside(self, other: "Grid") -> "Grid":
        """With the other's columns on the right."""
        other = replace(other, codes=np.where(other.codes < 0, -1, other.codes + len(self.words)))
        numbers, kinds, codes = map(np.hstack, zip(self.arrays, other.arrays, strict=True))
        words = pa.concat_arrays([self.words, other.words])
        return Grid(numbers, kinds, codes, words, self.lines, np.r_[self.places, other.places])

    def column(self, j: Position) -> list[str]:
        """The cells as they were written, without stray spaces."""
        codes, values = self.codes[:, j], self.numbers[:, j]
        words = self.words.take(pa.array(codes, mask=codes < 0)).fill_null("")
        cells = words.to_numpy(zero_copy_only=False)
        stored = (codes < 0) & (self.kinds[:, j] != EMPTY)
        cells[stored] = [repr(value).removesuffix(".0") for value in values[stored].tolist()]
        return tidy_all(cells.tolist())

    def row(self, i: Position) -> list[str]:
        return self.T.column(i)

    def cell(self, i: Position, j: Position) -> str:
        return self.rows(np.array([i % len(self)])).column(j)[0]

    def count(self, *kinds: int) -> np.ndarray:
        """How many cells of these kinds each column has."""
        return self._counts[list(kinds)].sum(axis=0)

    @cached_property
    def _counts(self) -> np.ndarray:
        counts = np.zeros((OVERFLOW + 1, len(self.places)), np.int32)
        i, j = np.divmod(np.flatnonzero(self.kinds != NUMBER), len(self.places))  # usually few
        np.add.at(
            counts.reshape(-1), self.kinds[i, j] * np.int64(len(self.places)) + j, np.int32(1)
        )
        counts[NUMBER] = len(self) - counts.sum(axis=0)
        return counts

    @cached_property
    def numeric(self) -> np.ndarray:
        """Which columns hold more numbers than words, or only gaps."""
        words = self.count(TEXT, OVERFLOW)
        return (self.count(NUMBER) > words) | (words + self.count(MARK, LIMIT) == 0)

    def trimmed(self) -> "Grid":
        """Without empty rows and columns."""
        if not self.kinds.any():
            raise DataError("The table is empty. Choose another file or sheet.")
        if self.kinds.all():
            return self
        return self.rows(self.kinds.max(axis=1) > EMPTY).columns(self.kinds.max(axis=0) > EMPTY)


def as_slice(which: np.ndarray | slice) -> np.ndarray | slice:
    """Neighbouring positions, or their mask, as a slice, which selects without copying."""
    if isinstance(which, slice):
        return which
    at = np.flatnonzero(which) if which.dtype == bool else which.astype(int)
    in_a_row = len(at) and at[0] >= 0 and (np.diff(at) == 1).all()
    return slice(at[0], at[-1] + 1) if in_a_row else at
