"""Text with separators, split into cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rpcore.data.dataset import DataError
from rpcore.data.reading.limits import check_shape

_NUMBER = re.compile(r"\s*[+-]?\d[\d.,]*([eE][+-]?\d+)?\s*")
_CELLS_AT_ONCE = 8_000_000


def detect_separator(text: str) -> str:
    """Of the separators that most of the text uses, the one that sets most numbers free."""
    head = [line[:2000] for line in islice(_lines(text), 1000) if line.strip()][-50:]
    scores = {}
    for separator in "\t;|,":
        rows = [next(csv.reader([line], delimiter=separator)) for line in head]
        split = [row for row in rows if len(row) > 1]
        if 2 * len(split) > len(rows) or 2 * len(str(split)) > len(str(rows)):
            cells = [cell for row in split for cell in row]
            scores[separator] = sum(bool(_NUMBER.fullmatch(c)) for c in cells) / max(len(cells), 1)
    return max(scores, key=scores.__getitem__, default=" ")


def split(text: str, separator: str, quote: str = '"') -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """All cells row by row, each row's line number, and the number of fields that it had."""
    check_shape(text.count("\n"), 1)
    if separator == " ":
        text = "\n".join(line.strip().replace("\t", " ") for line in _lines(text))
    dialect: dict[str, Any] = {
        "delimiter": separator,
        "quotechar": quote,
        "skipinitialspace": separator == " " or f"{separator} {quote}" in text,
    }
    lines, widths = _measure(_lines(text), dialect)
    if not widths.any():
        return pa.array([], pa.large_string()), lines, widths
    width = int(widths.max())
    pieces = []
    try:
        with pd.read_csv(
            # A full first line fixes the width, however short the title below it is.
            io.BytesIO((separator.join("x" * width) + "\n" + text).encode()),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            header=None,
            low_memory=False,
            chunksize=_CELLS_AT_ONCE // width,
            names=range(width),
            **dialect,
        ) as chunks:
            pieces = [pa.array(chunk.to_numpy().ravel(), pa.large_string()) for chunk in chunks]
    except pd.errors.ParserError as error:
        raise _open_quote(lines[-1]) from error
    return _restore_corner(pa.concat_arrays(pieces)[width:], widths), lines, widths


def _lines(text: str) -> Iterator[str]:
    return (match.group() for match in re.finditer(r".*\n|.+", text))


def _measure(text: Iterable[str], dialect: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """Where each row starts and its field count, which pandas hides by padding short rows."""
    reader = csv.reader(text, **dialect)
    lines, widths, widest = [1], [], 0
    try:
        for row in reader:
            # Whole rows inside one cell: two stray quotes have swallowed the lines between them.
            if reader.line_num > lines[-1] and any(
                "\n" in cell and cell.count(dialect["delimiter"]) >= max(widest - 1, 2)
                for cell in row
                if widest and dialect["delimiter"] != " "
            ):
                raise _open_quote(lines[-1])
            lines.append(reader.line_num + 1)
            widths.append(len(row))
            widest = max(widest, len(row))
            check_shape(len(widths), widest)
    except csv.Error as error:
        raise _open_quote(lines[-1]) from error
    return np.array(lines[:-1]), np.array(widths)


def _open_quote(line: int) -> DataError:
    return DataError(
        f"A cell on line {line} does not end. Remove or close its quotation mark, "
        "or choose another separator."
    )


def _restore_corner(cells: pa.Array, widths: np.ndarray) -> pa.Array:
    """R writes no header cell above its row names. Insert it, and count it in `widths`."""
    width = int(widths.max())
    body = np.flatnonzero(widths == width)
    above = np.flatnonzero(widths[: body[0]])
    if not len(above) or widths[above[-1]] != width - 1 or (widths[body[0] :] % width > 1).any():
        return cells
    row_names = cells.take(body * width).to_pylist()
    # With nothing in the last field, the rows merely end in a separator.
    last = cells.take(body * width + width - 1).to_pylist()
    if len(set(row_names)) < len(body) or not "".join(last).strip():
        return cells
    widths[above[-1]] = width
    start = int(above[-1]) * width
    end = start + width - 1
    return pa.concat_arrays(
        [cells[:start], cells[end : end + 1], cells[start:end], cells[end + 1 :]]
    )
