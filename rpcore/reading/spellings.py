"""From words to numbers: the ways in which people write values and gaps, and the decimal mark."""

import re
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rpcore.data.dataset import Question
from rpcore.data.kinds import evenly
from rpcore.parallel import check_cancelled
from rpcore.reading.grid import EMPTY, GAP, LIMIT, MARK, NUMBER, OVERFLOW, TEXT, Grid
from rpcore.reading.names import PATTERNS, VOCABULARY, matches

_PLAIN = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_DOUBTFUL = r"[^\d.,]*[1-9]\d{0,2}[%s]\d{3}\D*"  # in 1,234 the mark may be either
_LARGEST = 1e300  # some programs write the largest float for infinity
_WORDS_AT_ONCE, _GLANCE = 2**16, 50_000


def make_grid(words: pa.Array, numbers: np.ndarray, at: Any = None) -> Grid:
    """The grid of these stored `numbers`, with the `words` in the cells that `at` indexes.

    Without `at` there is a word for every cell, row by row, and `numbers` gives only the shape.
    """
    found = *_read_words(words), np.arange(1, len(words) + 1, dtype=np.int32)
    if at is None:
        numbers, kinds, codes = (array.reshape(numbers.shape) for array in found)
    else:
        kinds, codes = np.uint8(NUMBER) * ~np.isnan(numbers), np.zeros(numbers.shape, np.int32)
        numbers[at], kinds[at], codes[at] = found
    if (is_infinite := (numbers > _LARGEST) | (numbers < -_LARGEST)).any():
        numbers[is_infinite], kinds[is_infinite] = np.nan, MARK
    return Grid(numbers, kinds, codes, words, *(np.arange(n) + 1 for n in numbers.shape))


def text_grid(columns: list[list[str]]) -> Grid:
    """The grid of some columns of text."""
    words = pa.array(list(chain(*columns)), pa.string())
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
    decimal = given or ("," if votes.sum() > 0 else ".")
    if given is None and not votes.any():
        decimal = _guess_decimal(grid, separator, usual)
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
