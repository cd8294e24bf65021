"""A file's cells in ten bytes each: a value, a kind, and a style that restores the spelling."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

# A MARK, such as <LOD, is a gap among numbers but a value of its own among text.
EMPTY, GAP, MARK, NUMBER, TEXT = range(5)

# A style is a number of decimals, or STORED for a number that was never text, plus these flags.
STORED = 31
COMMA = 32  # the decimal mark is a comma
DOUBTFUL = 64  # as in 1,234, the mark may be one of thousands
THOUSANDS = 128  # and so it was read

_EXACT_DIGITS = 15  # a float holds every whole number of this length
_SWAP_MARKS = str.maketrans(".,", ",.")
_COMMA_TO_POINT = bytes.maketrans(b",", b".")


class Scanned(NamedTuple):
    """Plain numbers, and the text of all other filled cells with their row-major positions."""

    numbers: np.ndarray
    styles: np.ndarray
    word_at: np.ndarray
    words: pa.Array


def scan(text: str) -> Scanned:
    """Read cells that each end in NUL. Plain numbers are those like 7, -0.25 and 1,5."""
    data = text.encode(errors="replace")
    codes = np.frombuffer(data, np.uint8)
    # A cell is judged by its signs that are no digits: how many, and which is the last.
    sign_at = np.flatnonzero(codes - np.uint8(ord("0")) > 9)
    closing = np.flatnonzero(codes[sign_at] == 0)
    ends, last_at = sign_at[closing], sign_at[closing - 1]
    starts = np.concatenate([[0], ends[:-1] + 1])
    last, negative = codes[last_at], codes[starts] == ord("-")
    comma = last == ord(",")
    marked = comma | (last == ord("."))
    decimals = (ends - last_at - 1) * marked
    digits = ends - starts - decimals - marked - negative
    leading_zero = codes[starts + negative] == ord("0")
    plain = np.diff(closing, prepend=-1) - negative - marked == 1
    plain &= (digits >= 1) & (digits <= _EXACT_DIGITS) & (~leading_zero | (digits == 1))
    plain &= (decimals >= marked) & (decimals < STORED)
    doubtful = (decimals == 3) & (digits <= 3) & ~leading_zero
    styles = decimals.astype(np.uint8) | comma * np.uint8(COMMA) | doubtful * np.uint8(DOUBTFUL)

    offsets = pa.py_buffer(np.concatenate([[0], ends - np.arange(len(ends))]))

    def strings(table: bytes | None, valid: pa.Buffer | None) -> pa.Array:
        joined = pa.py_buffer(data.translate(table, b"\0"))
        return pa.LargeStringArray.from_buffers(len(ends), offsets, joined, valid)

    valid = pa.py_buffer(np.packbits(plain, bitorder="little"))
    numbers = strings(_COMMA_TO_POINT, valid).cast(pa.float64()).to_numpy(zero_copy_only=False)
    word_at = np.flatnonzero(~plain & (ends > starts))
    spans = np.column_stack([starts[word_at], ends[word_at]]).ravel()
    # Every other string between these bounds is a word.
    bounds = pa.py_buffer(np.append(spans, len(data)))
    words = pa.LargeStringArray.from_buffers(len(spans), bounds, pa.py_buffer(data))
    return Scanned(numbers, styles * plain, word_at, words.take(np.arange(0, len(spans), 2)))


@dataclass(frozen=True, eq=False)
class Cells:
    """`numbers`, `kinds` and `styles` have the file's shape. The rest is as in `Scanned`."""

    numbers: np.ndarray
    kinds: np.ndarray
    styles: np.ndarray
    word_at: np.ndarray
    words: pa.Array

    def written(self, rows: np.ndarray, columns: np.ndarray) -> list[str]:
        """The text of the cells at these pairs of positions."""
        rows, columns = np.broadcast_arrays(rows, columns)
        wanted = rows * self.numbers.shape[1] + columns
        at = np.searchsorted(self.word_at, wanted)
        is_word = at < np.searchsorted(self.word_at, wanted, side="right")
        text = np.full(len(wanted), "", dtype=object)
        text[is_word] = self.words.take(at[is_word]).to_numpy(zero_copy_only=False)
        values, styles = self.numbers[rows, columns], self.styles[rows, columns]
        plain = ~is_word & ~np.isnan(values)
        text[plain] = list(map(_spell, values[plain].tolist(), styles[plain].tolist()))
        text[~is_word & (self.kinds[rows, columns] == MARK)] = "inf"
        return text.tolist()


def _spell(value: float, style: int) -> str:
    if style == STORED:
        return repr(value).removesuffix(".0")
    text = f"{value:,.0f}" if style & THOUSANDS else f"{value:.{style & STORED}f}"
    return text.translate(_SWAP_MARKS) if style & COMMA else text
