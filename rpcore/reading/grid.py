"""A rectangle of cells, the same for every file format, and how words become its numbers."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rpcore.data.dataset import Question
from rpcore.data.kinds import evenly
from rpcore.parallel import check_cancelled
from rpcore.reading.names import PATTERNS, VOCABULARY, matches, tidy

# The kinds of cell. A MARK, such as <LOD, is a gap among numbers but a category among text. Above
# the measuring range, a cell states its LIMIT, as >6000 does, or is an OVERFLOW, such as OVER.
# The last two kinds are words.
EMPTY, GAP, MARK, LIMIT, NUMBER, TEXT, OVERFLOW = range(7)

_PLAIN = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_DOUBTFUL = r"[^\d.,]*[1-9]\d{0,2}[%s]\d{3}\D*"  # in 1,234 the mark may be either
_LARGEST = 1e300  # some programs write the largest float for infinity
_WORDS_AT_ONCE, _GLANCE = 2**16, 50_000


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


def make_grid(words: pa.Array, numbers: np.ndarray, at: Any = None) -> Grid:
    """The grid of these stored `numbers`, with the `words` in the cells that `at` indexes.

    Without `at` there is a word for every cell, row by row, and `numbers` gives only the shape.
    """
    found = *_read_words(words), np.arange(1, len(words) + 1, dtype=np.int32)
    if at is None:
        numbers, kinds, codes = (array.reshape(numbers.shape) for array in found)
    else:
        kinds, codes = np.uint8(NUMBER) * ~np.isnan(numbers), np.zeros(numbers.shape, "i4", "F")
        numbers[at], kinds[at], codes[at] = found
    if (is_infinite := (numbers > _LARGEST) | (numbers < -_LARGEST)).any():
        numbers[is_infinite], kinds[is_infinite] = np.nan, MARK
    return Grid(numbers, kinds, codes, words, *(np.arange(n) + 1 for n in numbers.shape))


def text_grid(columns: list[list[str]]) -> Grid:
    """The grid of some columns of text."""
    words = pa.array([cell for column in columns for cell in column], pa.string())
    grid = make_grid(words, np.empty((len(columns), len(columns[0])))).T
    settle_decimal(grid, ".", None, None)
    return grid


def object_grid(numbers: np.ndarray, i: np.ndarray, j: np.ndarray, values: np.ndarray) -> Grid:
    """The grid of these stored `numbers`, with `values` of any type in rows i and columns j."""
    is_float = np.array([isinstance(value, float) for value in values], bool)
    numbers[i[is_float], j[is_float]] = values[is_float]
    words = pa.array(map(str, values[~is_float]), pa.string())
    return make_grid(words, numbers, (i[~is_float], j[~is_float]))


def _read_words(words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Each word's value and kind. A lone comma or point is a decimal mark for now."""
    values, kinds = np.empty(len(words)), np.full(len(words), NUMBER, np.uint8)
    for start in range(0, len(words), _WORDS_AT_ONCE):
        check_cancelled()
        part = words[start : start + _WORDS_AT_ONCE]
        values[start : start + len(part)] = _plain_numbers(part)
    rest = np.flatnonzero(np.isnan(values))
    kinds[rest] = TEXT
    rest = rest[~matches(words.take(rest), r"[A-Za-z]\D*\d.*")]  # cg0042 is plainly a word
    # Each of the other spellings is studied once.
    coded = pc.utf8_lower(pc.utf8_trim_whitespace(words.take(rest))).dictionary_encode()
    values[rest], kinds[rest] = (each[coded.indices] for each in _study(coded.dictionary))
    return values, kinds


def _plain_numbers(words: pa.Array) -> np.ndarray:
    """The values of words such as -1.5 and 2,5, which Arrow parses, and NaN for the others."""
    # Changing the commas in a copy's bytes is far quicker than word by word.
    _, ends, signs = pa.concat_arrays([words]).buffers()
    pointed = pa.py_buffer(signs.to_pybytes().replace(b",", b"."))
    words = pa.StringArray.from_buffers(len(words), ends, pointed)
    # Arrow refuses all the words if one is no number. Most such sort before "+" or after "9".
    is_likely = pc.and_(pc.greater(words, "+"), pc.less(words, ":"))
    try:
        numbers = pc.if_else(is_likely, words, None).cast(pa.float64())
    except pa.ArrowInvalid:
        numbers = pc.if_else(matches(words, _PLAIN), words, None).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False)


def _study(words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The value and the kind of each word that is no plain number."""
    values = np.full(len(words), np.nan)
    if (is_likely := matches(words, r"[^a-z]+(e[+-]?\d+[^a-z]*)?|true|false")).any():
        plain = words.filter(is_likely)
        # Only full-width digits are normalised: NFKC would also turn 10² into 102.
        is_wide = matches(plain, r"[０-９．，－\d.,-]+")
        plain = pc.if_else(is_wide, pc.utf8_normalize(plain, "NFKC"), plain)
        for pattern, replacement in VOCABULARY["numbers"]["rewrites"]:
            plain = pc.replace_substring_regex(plain, pattern, replacement)
        for mark, pattern in VOCABULARY["numbers"]["grouped"].items():
            ungrouped = pc.replace_substring(plain, mark, "")
            plain = pc.if_else(matches(plain, pattern), ungrouped, plain)
        values[is_likely] = _plain_numbers(plain)
    kinds = np.full(len(words), TEXT)
    for kind, name in (MARK, "mark"), (OVERFLOW, "above_range"), (GAP, "gap"), (EMPTY, "empty"):
        kinds[matches(words, PATTERNS[name])] = kind
    return values, np.where(np.isnan(values), kinds, np.where(kinds == OVERFLOW, LIMIT, NUMBER))


def settle_decimal(grid: Grid, given: str | None, separator: str | None, usual: str | None) -> str:
    """Read cells such as 1,234 as the rest of their column does, or else the rest of the file.

    The grid is changed in place, and the file's decimal mark is returned. The `usual` mark counts
    only where nothing else settles the matter.
    """
    if given != "," and separator in (None, ",") and not _occurs(",", grid.words):
        return "."
    votes = np.zeros(grid.width)  # in each column, for the comma and against the point
    if given is None:
        some = grid[evenly(len(grid), 10 + _GLANCE // grid.width), :_GLANCE]
        is_plain = ~_written_as(some, _DOUBTFUL % ".,")
        for pattern, vote in (r"[^,]*,[^,.]*|.*\..*\..*", 1), (r"[^.]*\.[^,.]*|.*,.*,[^.]*", -1):
            votes[:_GLANCE] += vote * (_written_as(some, pattern) & is_plain).sum(axis=0)
    voted = "," if votes.sum() > 0 else "."
    decimal = given or (voted if votes.any() else _guess_decimal(grid, separator, usual))
    has_commas = np.where(votes == 0, decimal == ",", votes > 0)
    for mark, columns in (",", ~has_commas), (".", has_commas):
        if columns.any() and _occurs(mark, grid.words):
            i, j = _written_as(grid[:, columns], _DOUBTFUL % mark).nonzero()
            at = i, np.flatnonzero(columns)[j]
            grid.numbers[at] = np.round(grid.numbers[at] * 1000, 6)
    return decimal


def _guess_decimal(grid: Grid, separator: str | None, usual: str | None) -> str:
    """The decimal mark of a file in which every mark may also be one of thousands."""
    if not (is_doubtful := _written_as(grid, _DOUBTFUL % ".,")).any():
        return "."
    i, j = np.unravel_index(is_doubtful.argmax(), is_doubtful.shape)
    own, other = ",." if "," in grid.cell(i, j) else ".,"
    is_whole = ~is_doubtful & ~np.isnan(grid.numbers)
    is_count = is_whole & (grid.numbers >= 100) & (grid.numbers < 1000)
    if (own, separator) in ((",", ";"), (".", ",")):
        return own
    # Among counts such as 870, the mark is one of thousands.
    is_among_counts = is_count[:, is_doubtful.sum(axis=0) >= 5].any()
    if is_among_counts or (separator == "," and is_whole.sum() >= is_doubtful.sum()):
        return other
    if decimal := own if own == "." and separator != ";" else usual:
        return decimal
    small, text = grid.numbers[i, j], f'Line {grid.lines[i]} holds "{grid.cell(i, j)}".'
    answers = {f"It means {small:g}": {"decimal": own}, f"{small * 1000:g}": {"decimal": other}}
    raise Question(f"{text} Is that a decimal mark?", answers)


def _written_as(grid: Grid, pattern: str) -> np.ndarray:
    """Which cells are numbers whose spelling fits the pattern."""
    return matches(grid.spellings(), pattern).reshape(grid.kinds.shape) & ~np.isnan(grid.numbers)


def _occurs(sign: str, words: pa.Array) -> bool:
    """Whether any word has this sign. Searching the bytes is far quicker than word by word."""
    return re.search(re.escape(sign).encode(), words.buffers()[2] or b"") is not None
