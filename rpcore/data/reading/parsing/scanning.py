"""Read the plain numbers of a block of text in one compiled pass.

No library does this while keeping how a number was spelled, which tells the class 01 from 1 and
settles the decimal mark. Quoting, encodings and all other spellings are left to libraries.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rpcore.compiling import inline, kernel
from rpcore.data.reading.parsing.grid import COMMA, DOUBTFUL, STORED

_SPACE, _PLUS, _COMMA, _MINUS, _POINT, _ZERO, _E = b" +,-.0e"
_LOWER_CASE = 32
# A float holds 15 digits and these powers exactly, so one product or quotient rounds correctly.
_EXACT_DIGITS = 15
_POWERS = np.array([float(10**power) for power in range(23)])
_WORD = -1  # in place of a style


def scan(
    text: str, ends: str, numbers: np.ndarray, styles: np.ndarray, is_top: bool
) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """Fill the first rows of `numbers` and `styles` from unquoted text.

    Args:
        ends: the sign that ends a cell, and the one that ends a row. The text ends with the latter.
        is_top: whether the text may hold a header.

    Returns:
        The number of cells in each row, even of those beyond the arrays' width; and the flat
        positions and the text of the cells that are no plain numbers.
    """
    data = text.encode(errors="replace")
    widths, spans = np.empty(len(data), np.int32), np.empty((len(data) // 2 + 1, 4), np.int32)
    codes = np.frombuffer(data, np.uint8)
    rows, count = _scan(codes, *ends.encode(), is_top, numbers, styles, widths, spans)
    # The kernel leaves out words, and numbers with too many digits for its arithmetic.
    starts, stops, at, is_long = spans[:count].T
    # Every other string between these bounds is one of the cells.
    bounds = np.append(np.column_stack([starts, stops]), len(data)).astype(np.int64)
    strings = pa.LargeStringArray.from_buffers(2 * count, pa.py_buffer(bounds), pa.py_buffer(data))
    long, words = np.flatnonzero(is_long), np.flatnonzero(is_long == 0)
    if len(long):
        digits = strings.take(2 * long)
        if np.bitwise_or.reduce(styles[:rows], None) & COMMA:
            digits = pc.replace_substring(digits, ",", ".")
        numbers.reshape(-1)[at[long]] = digits.cast(pa.float64())
    return widths[:rows].copy(), at[words].astype(np.int64), strings.take(2 * words)


@kernel
def _scan(
    data: np.ndarray,
    cell_end: int,
    row_end: int,
    is_top: bool,
    numbers: np.ndarray,
    styles: np.ndarray,
    widths: np.ndarray,
    spans: np.ndarray,
) -> tuple[int, int]:
    # One loop, since a call that passes an array costs more than reading a cell.
    row = column = count = at = 0
    width = numbers.shape[1]
    while at < len(data):
        while data[at] == _SPACE and cell_end != _SPACE:
            at += 1
        start, negative = at, data[at] == _MINUS
        first = at = at + negative
        mantissa = mark = mark_at = power = 0
        while True:
            sign = data[np.uint64(at)]
            if _ZERO <= sign <= _ZERO + 9:
                mantissa = 10 * mantissa + (sign - _ZERO)
            elif not mark and (sign == _POINT or (sign == _COMMA and sign != cell_end)):
                mark, mark_at = sign, at
            else:
                break
            at += 1
        digits, decimals = (mark_at - first, at - mark_at - 1) if mark else (at - first, 0)
        style = _style(digits, decimals, mark, data[first] == _ZERO)
        # A name such as 4.0e2 must keep its spelling, and names stand at the top or on the left.
        if sign | _LOWER_CASE == _E and mark and style != _WORD and column and not is_top:
            down = data[at + 1] == _MINUS
            first = at = at + 1 + (down or data[at + 1] == _PLUS)
            while _ZERO <= data[at] <= _ZERO + 9:
                power, at = 10 * power + (data[at] - _ZERO), at + 1
            style = STORED | style & COMMA if 0 < at - first <= 2 else _WORD
            power = -power if down else power
        while data[at] != cell_end and data[at] != row_end:
            style, at = _WORD, at + 1
        if column < width:
            power -= decimals
            if style != _WORD and digits + decimals <= _EXACT_DIGITS and abs(power) < len(_POWERS):
                value = mantissa * _POWERS[power] if power > 0 else mantissa / _POWERS[-power]
                numbers[row, column] = -value if negative else value
            else:
                numbers[row, column] = np.nan
                spans[count, 0], spans[count, 1] = start, at
                spans[count, 2], spans[count, 3] = row * width + column, style != _WORD
                count += at > start
            styles[row, column] = max(style, 0)
        column += 1
        if data[at] == row_end:
            for rest in range(column, width):
                numbers[row, rest], styles[row, rest] = np.nan, 0
            widths[row], row, column = column, row + 1, 0
        at += 1
    return row, count


@inline
def _style(digits: int, decimals: int, mark: int, starts_with_zero: bool) -> int:
    """How a number such as 7, -0.25 or 1,5 is written. 007, .5 and 5. are no plain numbers."""
    if not 0 < digits <= _EXACT_DIGITS or (starts_with_zero and digits > 1):
        return _WORD
    if mark and not 0 < decimals < STORED:
        return _WORD
    doubtful = decimals == 3 and digits <= 3 and not starts_with_zero
    return decimals + COMMA * (mark == _COMMA) + DOUBTFUL * doubtful
