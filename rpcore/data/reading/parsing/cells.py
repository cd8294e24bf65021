"""A file's cells in ten bytes each: a value, a kind, and a style that restores the spelling."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

# A MARK, such as <LOD, is a gap among numbers but a value of its own among text.
EMPTY, GAP, MARK, NUMBER, TEXT = range(5)

# A style is a number of decimals, or STORED where only the value is kept, plus these flags.
STORED = 31
COMMA = 32  # the decimal mark is a comma
DOUBTFUL = 64  # as in 1,234, the mark may be one of thousands
THOUSANDS = 128  # and so it was read

_SWAP_MARKS = str.maketrans(".,", ",.")


class Scanned(NamedTuple):
    """Plain numbers, and the text of all other filled cells with their row-major positions."""

    numbers: np.ndarray
    styles: np.ndarray
    word_at: np.ndarray
    words: pa.Array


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
        text = np.full(len(wanted), "", dtype=object)
        is_word = np.zeros(len(wanted), dtype=bool)
        if len(self.word_at):
            at = np.searchsorted(self.word_at, wanted).clip(max=len(self.word_at) - 1)
            is_word = self.word_at[at] == wanted
            text[is_word] = self.words.take(at[is_word]).to_numpy(zero_copy_only=False)
        rest = np.flatnonzero(~is_word)
        place = rows[rest], columns[rest]
        values, styles = self.numbers[place], self.styles[place]
        plain = ~np.isnan(values)
        text[rest[plain]] = list(map(_spell, values[plain].tolist(), styles[plain].tolist()))
        text[rest[self.kinds[place] == MARK]] = "inf"
        return text.tolist()


def _spell(value: float, style: int) -> str:
    if style & STORED == STORED:
        text = repr(value).removesuffix(".0")
    else:
        text = f"{value:,.0f}" if style & THOUSANDS else f"{value:.{style & STORED}f}"
    return text.translate(_SWAP_MARKS) if style & COMMA else text
