"""A rectangle of cells, the same for every file format, and facts about columns of numbers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np
import pyarrow as pa

from rpcore.reading.names import tidy

# The kinds of cell. A MARK, such as <LOD, is a gap among numbers but a category among text. Above
# the measuring range, a cell states its LIMIT, as >6000 does, or is an OVERFLOW, such as OVER.
# The last two kinds are words.
EMPTY, GAP, MARK, LIMIT, NUMBER, TEXT, OVERFLOW = range(7)


@dataclass(frozen=True, eq=False, repr=False)
class Grid:
    """Each cell's value, kind and spelling. `grid[rows, columns]` selects as `iloc` does.

    Attributes:
        codes: each cell's place in `words`, from 1, or 0 for a cell that was never text.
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

    def __getitem__(self, which: Any) -> "Grid":
        i, j = map(as_slice, which if isinstance(which, tuple) else (which, slice(None)))
        numbers, kinds, codes = (array[i][:, j] for array in self.arrays)
        return Grid(numbers, kinds, codes, self.words, self.lines[i], self.places[j])

    @property
    def width(self) -> int:
        return len(self.places)

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.numbers, self.kinds, self.codes

    @property
    def T(self) -> "Grid":
        return Grid(self.numbers.T, self.kinds.T, self.codes.T, self.words, self.places, self.lines)

    def pick(self, i: np.ndarray, j: np.ndarray) -> "Grid":
        """The cells at these rows and columns, which broadcast. The row -1 gives an empty cell."""
        numbers = np.where(i < 0, np.nan, self.numbers[i, j])
        kinds, codes = self.kinds[i, j] * (i >= 0), self.codes[i, j] * (i >= 0)
        return Grid(numbers, kinds, codes, self.words, *(np.arange(n) + 1 for n in kinds.shape))

    def beside(self, other: "Grid") -> "Grid":
        """This grid with the other's columns on its right."""
        shifted = np.where(other.codes > 0, other.codes + len(self.words), 0)
        pairs = zip(self.arrays, (other.numbers, other.kinds, shifted), strict=True)
        numbers, kinds, codes = map(np.hstack, pairs)
        words = pa.concat_arrays([self.words, other.words])
        return Grid(numbers, kinds, codes, words, self.lines, np.r_[self.places, other.places])

    def spellings(self) -> pa.Array:
        """The text of every cell, row by row. It is empty for a number that was stored as one."""
        codes = self.codes.ravel()
        return self.words.take(pa.array(codes - 1, mask=codes == 0)).fill_null("")

    def column(self, j: SupportsIndex) -> list[str]:
        """A column's cells as they were written, without stray spaces."""
        own = self[:, [j]]
        cells = own.spellings().to_numpy(zero_copy_only=False)
        is_stored = (own.codes == 0) & (own.kinds != EMPTY)
        stored = own.numbers[is_stored].tolist()
        cells[is_stored.ravel()] = [repr(value).removesuffix(".0") for value in stored]
        return tidy(cells.tolist())

    def row(self, i: SupportsIndex) -> list[str]:
        return self.T.column(i)

    def cell(self, i: SupportsIndex, j: SupportsIndex) -> str:
        return self[[i]].column(j)[0]

    @cached_property
    def counts(self) -> np.ndarray:
        """How many cells of each kind each column has (kinds, columns)."""
        counts = np.zeros((OVERFLOW + 1, self.width), np.int32)
        counts[NUMBER] = len(self)
        kinds = self.kinds[:, is_mixed := (self.kinds != NUMBER).any(axis=0)]
        counts[:, is_mixed] = [(kinds == kind).sum(axis=0) for kind in range(len(counts))]
        return counts

    @property
    def n_words(self) -> np.ndarray:
        return self.counts[TEXT] + self.counts[OVERFLOW]

    @cached_property
    def numeric(self) -> np.ndarray:
        """Which columns hold more numbers than words, or only gaps."""
        others = self.n_words + self.counts[MARK] + self.counts[LIMIT]
        return (self.counts[NUMBER] > self.n_words) | (others == 0)

    def trimmed(self) -> "Grid":
        """This grid without its empty rows and columns."""
        return self if self.kinds.all() else self[self.kinds.any(axis=1), self.kinds.any(axis=0)]


def as_slice(which: Any) -> np.ndarray | slice:
    """Neighbouring positions, or their mask, as a slice, which selects without copying."""
    if isinstance(which, slice):
        return which
    at = np.flatnonzero(which) if np.asarray(which).dtype == bool else np.asarray(which, int)
    are_neighbours = len(at) and at[0] >= 0 and (np.diff(at) == 1).all()
    return slice(at[0], at[-1] + 1) if are_neighbours else at


def count_values(values: np.ndarray) -> np.ndarray:
    """The number of distinct values in each column, without its gaps."""
    ordered = np.sort(values, axis=0)
    return (ordered[1:] > ordered[:-1]).sum(axis=0) + ~np.isnan(ordered[0])


def is_whole(values: np.ndarray) -> np.ndarray:
    """Which columns hold only whole numbers and gaps. A few rows rule out most of the others."""
    whole = ~(values[:16] > np.floor(values[:16])).any(axis=0)
    whole[whole] = ~((rest := values[16:, whole]) > np.floor(rest)).any(axis=0)
    return whole


def is_answer(values: np.ndarray) -> np.ndarray:
    """Which columns hold whole numbers from 0 to 10, as a survey's scales do."""
    return is_whole(values) & ~((values < 0) | (values > 10)).any(axis=0)


def counts_up(values: np.ndarray) -> np.ndarray:
    """Whether the values rise by one from row to row."""
    return (np.diff(values, axis=0) == 1).all(axis=0) & (len(values) > 2)


def is_ordered(values: np.ndarray) -> np.ndarray:
    """Whether the values rise from row to row, or fall, as those of an axis do."""
    return np.abs(np.sign(np.diff(values, axis=0)).sum(axis=0)) == len(values) - 1
