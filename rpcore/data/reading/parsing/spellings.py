"""The ways in which people write gaps and numbers, and which mark is the decimal one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rpcore.data.dataset import DataError
from rpcore.data.reading.layout import Layout
from rpcore.data.reading.parsing.grid import (
    COMMA,
    DOUBTFUL,
    EMPTY,
    GAP,
    LIMIT,
    MARK,
    NUMBER,
    OVERFLOW,
    STORED,
    TEXT,
    THOUSANDS,
    Cells,
)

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
_LARGEST = 1e300  # some programs write the largest float for infinity


def interpret(cells: Cells, lines: np.ndarray, layout: Layout, usual_decimal: str | None) -> str:
    """Complete `cells` in place, and tell the decimal mark.

    `usual_decimal` counts only where the layout and the file leave the mark open.
    """
    numbers, styles, separator = cells.numbers, cells.styles, layout.separator
    kinds = cells.kinds = (numbers == numbers).view(np.uint8)
    kinds *= NUMBER
    at = np.unravel_index(cells.word_at, numbers.shape)
    numbers[at], kinds[at], styles[at], above = _study(cells.words)
    if above.any():
        cells.above = np.zeros_like(kinds)
        cells.above[at] = above
    suspects = numbers[at] if separator else numbers  # plain numbers in text are smaller
    high, low = (extreme.reduce(suspects, None, initial=0) for extreme in (np.fmax, np.fmin))
    if max(high, -low) > _LARGEST:
        overflow = np.abs(numbers) > _LARGEST
        numbers[overflow], kinds[overflow] = np.nan, MARK
    seen = np.bitwise_or.reduce(styles, None)
    thousands_points = seen == DOUBTFUL | 3 and separator != ","
    if layout.decimal == "," or separator == ";" or seen & COMMA or thousands_points:
        return _settle(cells, lines, layout, usual_decimal)
    return "."


def _study(words: pa.Array) -> tuple[np.ndarray, ...]:
    """Each word's value, kind, style and `above`. A doubtful mark is a decimal one for now."""
    rest = ~_matches(words, _CODE)
    values = np.full(len(words), np.nan)
    kinds, (styles, above) = (
        np.full(len(words), TEXT, np.uint8),
        np.zeros((2, len(words)), np.uint8),
    )
    # Each distinct spelling is studied once.
    coded = pc.utf8_lower(pc.utf8_trim_whitespace(words.filter(rest))).dictionary_encode()
    words, codes = coded.dictionary, coded.indices.to_numpy()
    point, comma = np.full((2, len(words)), np.nan)
    likely = _matches(words, _NUMBER_LIKE)
    point[likely], comma[likely] = _readings(words.filter(likely))
    by_point, by_comma = ~np.isnan(point), ~np.isnan(comma)
    is_gap = np.asarray(pc.is_in(words, pa.array(GAP_WORDS, words.type)))
    is_number, is_above = by_point | by_comma, _matches(words, _ABOVE)
    above[rest] = np.where(is_above, np.where(is_number, LIMIT, OVERFLOW), 0).astype(np.uint8)[
        codes
    ]
    tests = [
        is_number & ~is_above,
        np.asarray(pc.equal(words, "")),
        is_gap,
        is_number | _matches(words, _MARK),
    ]
    kinds[rest] = np.select(tests, [NUMBER, EMPTY, GAP, MARK], TEXT)[codes]
    uses_comma = by_comma & ~(np.abs(point) <= np.abs(comma))
    values[rest] = np.where(uses_comma, comma, point)[codes]
    marked = is_number & (point != comma)
    styles[rest] = (marked * (1 + COMMA * uses_comma + DOUBTFUL * (by_point & by_comma)))[codes]
    return values, kinds, styles, above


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


def _settle(cells: Cells, lines: np.ndarray, layout: Layout, usual: str | None) -> str:
    """Read cells such as 1,234 as the rest of their column does, or else the rest of the file."""
    styles, decimal = cells.styles, layout.decimal
    doubtful, comma = styles & DOUBTFUL > 0, styles & COMMA > 0
    lean = np.zeros(styles.shape[1])
    if decimal is None:
        lean = (comma & ~doubtful).sum(axis=0) - ((styles > 0) & (styles < STORED)).sum(axis=0)
        decimal = "," if lean.sum() > 0 else "."
        if not lean.any() and doubtful.any():
            decimal = _guess(cells, doubtful, layout.separator) or usual
    if decimal is None:
        i, j = np.unravel_index(doubtful.argmax(), doubtful.shape)
        cell, small = cells.written(np.array([i]), np.array([j]))[0].strip(), cells.numbers[i, j]
        raise DataError(
            f'Line {lines[i]} holds "{cell}", which may mean {small:g} or {small * 1000:g}. '
            "Choose the decimal mark."
        )
    thousands = doubtful & (comma != np.where(lean == 0, decimal == ",", lean > 0))
    cells.numbers[thousands] = np.round(cells.numbers[thousands] * 1000, 6)
    styles[thousands] ^= THOUSANDS | COMMA
    return decimal


def _guess(cells: Cells, doubtful: np.ndarray, separator: str | None) -> str | None:
    """The decimal mark of a file in which every mark may also be one of thousands."""
    whole = ~doubtful & ~np.isnan(cells.numbers)
    # Among counts such as 870, the mark is one of thousands.
    hundreds = whole & (cells.numbers >= 100) & (cells.numbers < 1000)
    among_counts = hundreds[:, doubtful.sum(axis=0) >= 5].any()
    if not cells.styles[doubtful][0] & COMMA:
        return "," if among_counts and separator != "," else None if separator == ";" else "."
    if separator == ";":
        return ","
    return "." if among_counts or (separator == "," and whole.sum() >= doubtful.sum()) else None


def _matches(words: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(words, pattern))


def _floats(words: pa.Array, valid: np.ndarray) -> np.ndarray:
    values = np.full(len(words), np.nan)
    values[valid] = words.filter(valid).cast(pa.float64()).to_numpy()
    return values
