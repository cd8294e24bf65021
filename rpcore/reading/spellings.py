"""The ways in which people write gaps and numbers, and which mark is the decimal one."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rpcore.data.dataset import Question
from rpcore.parallel import check_cancelled
from rpcore.reading.grid import EMPTY, GAP, LIMIT, MARK, NUMBER, OVERFLOW, TEXT, Grid
from rpcore.reading.layout import Layout

GAP_WORDS = frozenset(
    {"na", "n/a", "n.a.", "nan", "null", "none", "missing", "?", ".", "#n/a", "<na>", "\\n"}
)
_MARK = (
    r"^([<>≤≥]=? ?([\d.,e+-]+|[lu]?lo[dq]|[mr]?dl)|n[./]?[dfq]\.?|b[dq]l|blo?[dq]|l?lo[dq]"
    r"|not (detected|found)|filtered|undetermined|[-–—]+|#[a-z/0]+[!?]|[+-]?(inf|infinity|∞))$"
)
_ABOVE = (
    r"^([>≥].*|oor ?>|(above|over)([ _-].*)?|over(flow|range|load)|ovr?flw?|out of range high"
    r"|(too )?high|sat(urated|\.)?|a(lo?q|ql|dl)|ulo[dq]|tntc)$"
)
_CODE = r"^[A-Za-z]\D*\d"  # as most words are: cg0042 needs no study
_NUMBER_LIKE = r"^([^a-z]+(e[+-]?\d+[^a-z]*)?|true|false)$"
_POINT = r"^[+-]?((\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?|\.\d+)(e[+-]?\d+)?$"
_COMMA = r"^[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?|,\d+)(e[+-]?\d+)?$"
_REWRITES = (
    ("−", "-"),
    (r"^[>≥]=?\pZ?", ""),
    (r"^\(([^()+-]+)\)$|^([^+-]+?)\pZ?-$", r"-\1\2"),  # as accountants write negative numbers
    (r"^(-?)[$€£]\pZ?|\pZ?[%$€£]$", r"\1"),
    (r"(\d)[\pZ'’](\d{3})(?:[\pZ'’](\d{3}))?(?:[\pZ'’](\d{3}))?\b", r"\1\2\3\4"),
    ("^true$", "1"),
    ("^false$", "0"),
)
_PLAIN = r"^-?\d+(\.\d*)?([eE][+-]?\d+)?$"
_LARGEST = 1e300  # some programs write the largest float for infinity
_WORDS_AT_ONCE = 2**17
# The mark in a number. In 1,234 it is doubtful, since it may be one of thousands.
POINT, COMMA, DOUBTFUL = 1, 2, 4


class Cells(NamedTuple):
    """A file's cells as `Grid` holds them. `stored` has the numbers that were never text."""

    words: pa.Array
    codes: np.ndarray
    stored: np.ndarray | None = None
    lines: np.ndarray | None = None


def interpret(cells: Cells, layout: Layout, usual_decimal: str | None = None) -> tuple[Grid, str]:
    """The cells with their values and kinds, and the decimal mark.

    `usual_decimal` counts only where the layout and the file leave the mark open.
    """
    words, codes, stored, lines = cells
    size = len(words) + 1  # the last place is for the code -1
    values, (kinds, marks) = np.empty(size), np.zeros((2, size), np.uint8)
    values[-1] = np.nan
    commas = re.search(b",", words.buffers()[2] or b"") is not None
    has_points = layout.decimal != "," and layout.separator == ","
    for start in range(0, len(words), _WORDS_AT_ONCE):
        check_cancelled()
        part = words[start : start + _WORDS_AT_ONCE]
        at = slice(start, start + len(part))
        values[at], kinds[at] = _plain_numbers(part, commas), NUMBER
        rest = np.isnan(values[at])
        if commas or not has_points:
            marks[at] = _marks(part)
            has_points = layout.decimal != "," and POINT in marks[at][~rest]
        rows = start + np.flatnonzero(rest)
        values[rows], kinds[rows], marks[rows] = _study(words.take(rows))

    def spread(array: np.ndarray) -> np.ndarray:
        is_dense = stored is None and codes.size == len(words) and codes.flags.c_contiguous
        return array[:-1].reshape(codes.shape) if is_dense else array[codes]

    numbers, kinds = spread(values), spread(kinds)
    if stored is not None:
        np.copyto(numbers, stored, where=codes < 0)
        kinds[(codes < 0) & (stored == stored)] = NUMBER
    if any(abs(end.reduce(numbers, None, initial=0)) > _LARGEST for end in (np.fmin, np.fmax)):
        too_large = np.abs(numbers) > _LARGEST
        numbers[too_large], kinds[too_large] = np.nan, MARK
    counted, places = (np.arange(size) + 1 for size in codes.shape)
    grid = Grid(numbers, kinds, codes, words, counted if lines is None else lines, places)
    seen = np.bitwise_or.reduce(marks)
    if seen & COMMA or layout.decimal == "," or (layout.separator and not has_points):
        return grid, _settle(grid, spread(marks), layout, usual_decimal)
    return grid, "."


def grid_of(columns: list[list[str]]) -> Grid:
    """The grid of some columns of text."""
    words = pa.array([cell for column in columns for cell in column], pa.string())
    codes = np.arange(len(words), dtype=np.int32).reshape(len(columns), -1).T
    return interpret(Cells(words, codes), Layout(decimal="."))[0]


def _plain_numbers(words: pa.Array, may_have_commas: bool) -> np.ndarray:
    """The values of words such as -1.5 and 2,5, which Arrow parses, and NaN for the others."""
    if may_have_commas:
        words = pc.replace_substring(words, ",", ".")
    # Arrow refuses all the words if one is no number. Most such begin or end with a letter.
    ends, signs = _bytes(words)
    first, last = signs.take(ends[:-1], mode="clip"), signs.take(ends[1:] - 1, mode="clip")
    likely = (first - ord("-") <= 12) & (last - ord("0") <= 9) & (ends[1:] > ends[:-1])
    try:
        return _floats(words, likely)
    except pa.ArrowInvalid:
        return _floats(words, _matches(words, _PLAIN))


def _bytes(words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where each word begins, and all the words' bytes."""
    ends = np.frombuffer(words.buffers()[1], np.int32)[words.offset :][: len(words) + 1]
    return ends, np.frombuffer(words.buffers()[2] or b" ", np.uint8)


def _marks(words: pa.Array) -> np.ndarray:
    point, comma = (np.asarray(pc.match_substring(words, mark)) for mark in ".,")
    ends, signs = _bytes(words)
    doubtful = (point | comma) & (signs.take(ends[1:] - len(",456"), mode="clip") < ord("0"))
    doubtful[doubtful] = _matches(words.filter(doubtful), r"^-?[1-9]\d{0,2}[.,]\d{3}$")
    return np.uint8(POINT) * point + np.uint8(COMMA) * comma + np.uint8(DOUBTFUL) * doubtful


def _study(words: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's value, kind and mark. A doubtful mark is a decimal one for now."""
    values, kinds, marks = (np.full(len(words), blank) for blank in (np.nan, TEXT, 0))
    rest = ~_matches(words, _CODE)
    # Each distinct spelling is studied once.
    coded = pc.utf8_lower(pc.utf8_trim_whitespace(words.filter(rest))).dictionary_encode()
    words, codes = coded.dictionary, coded.indices.to_numpy()
    point, comma = np.full((2, len(words)), np.nan)
    if (likely := _matches(words, _NUMBER_LIKE)).any():
        point[likely], comma[likely] = _readings(words.filter(likely))
    by_point, by_comma = ~np.isnan(point), ~np.isnan(comma)
    is_number, is_above = by_point | by_comma, _matches(words, _ABOVE)
    tests = {
        LIMIT: is_number & is_above,
        NUMBER: is_number,
        EMPTY: np.asarray(pc.equal(words, "")),
        GAP: np.asarray(pc.is_in(words, pa.array(GAP_WORDS, words.type))),
        OVERFLOW: is_above,
        MARK: _matches(words, _MARK),
    }
    kinds[rest] = np.select(list(tests.values()), list(tests), TEXT)[codes]
    uses_comma = by_comma & ~(np.abs(point) <= np.abs(comma))
    values[rest] = np.where(uses_comma, comma, point)[codes]
    mark = np.where(uses_comma, COMMA, POINT) + DOUBTFUL * (by_point & by_comma)
    marks[rest] = (mark * (is_number & (point != comma)))[codes]
    return values, kinds, marks


def _readings(words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Each word's value with a decimal point, and with a decimal comma."""
    # Only full-width digits are normalised: NFKC would also turn 10² into 102.
    wide = _matches(words, r"^[０-９．，－\d.,-]+$")
    words = pc.if_else(wide, pc.utf8_normalize(words, "NFKC"), words)
    for pattern, replacement in _REWRITES:
        words = pc.replace_substring_regex(words, pattern, replacement)
    swapped = pc.replace_substring(pc.replace_substring(words, ".", ""), ",", ".")
    return (
        _floats(pc.replace_substring(words, ",", ""), _matches(words, _POINT)),
        _floats(swapped, _matches(words, _COMMA)),
    )


def _settle(grid: Grid, marks: np.ndarray, layout: Layout, usual: str | None) -> str:
    """Read cells such as 1,234 as the rest of their column does, or else the rest of the file."""
    doubtful, comma, decimal = marks & DOUBTFUL > 0, marks & COMMA > 0, layout.decimal
    lean = np.zeros(marks.shape[1])
    if decimal is None:
        lean = (marks == COMMA).sum(axis=0) - (marks == POINT).sum(axis=0)
        decimal = "," if lean.sum() > 0 else "."
        if not lean.any() and doubtful.any():
            decimal = _guess(grid.numbers, doubtful, comma[doubtful][0], layout.separator) or usual
    if decimal is None:
        i, j = np.unravel_index(doubtful.argmax(), doubtful.shape)
        small, (own, other) = grid.numbers[i, j], (",", ".") if comma[i, j] else (".", ",")
        raise Question(
            f'Line {grid.lines[i]} holds "{grid.cell(i, j)}". Is that a decimal mark?',
            {f"It means {small:g}": {"decimal": own}, f"{small * 1000:g}": {"decimal": other}},
        )
    thousands = doubtful & (comma != np.where(lean == 0, decimal == ",", lean > 0))
    grid.numbers[thousands] = np.round(grid.numbers[thousands] * 1000, 6)
    return decimal


def _guess(
    numbers: np.ndarray, doubtful: np.ndarray, is_comma: bool, separator: str | None
) -> str | None:
    """The decimal mark of a file in which every mark may also be one of thousands."""
    whole = ~doubtful & ~np.isnan(numbers)
    # Among counts such as 870, the mark is one of thousands.
    among_counts = (whole & (numbers >= 100) & (numbers < 1000))[:, doubtful.sum(axis=0) >= 5].any()
    if not is_comma:
        return "," if among_counts and separator != "," else None if separator == ";" else "."
    if separator == ";":
        return ","
    return "." if among_counts or (separator == "," and whole.sum() >= doubtful.sum()) else None


def _matches(words: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(words, pattern))


def _floats(words: pa.Array, valid: np.ndarray) -> np.ndarray:
    """The `valid` words' values. The others are hidden from Arrow, which copies nothing so."""
    shown = pa.array(valid).buffers()[1]
    ends, signs = words.buffers()[1:]
    words = pa.StringArray.from_buffers(len(words), ends[4 * words.offset :], signs, shown)
    return words.cast(pa.float64()).to_numpy(zero_copy_only=False)
