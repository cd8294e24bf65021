"""Text with separators, split into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa

from rpcore.data.dataset import DataError
from rpcore.data.reading.limits import check_shape

_NUMBER = re.compile(r"\s*[+-]?\d[\d.,]*([eE][+-]?\d+)?\s*")
_SAMPLE_SIZE = 4_000_000


def detect_separator(text: str) -> str:
    """The separator that splits most lines alike; in a tie, the one that sets most numbers free."""
    # Whole lines only, and the later ones, which lie below any titles.
    end = text.find("\n", _SAMPLE_SIZE)
    lines = islice(_lines(text if end < 0 else text[:end]), 1000)
    head = [re.sub(r'"[^"]*"', "q", line) for line in lines if line.strip()][-50:]
    scores = {}
    for separator in "\t;|,":
        split = [line for line in head if separator in line]
        if 2 * len(split) > len(head) or 2 * sum(map(len, split)) > sum(map(len, head)):
            regular = max(Counter(line.count(separator) for line in split).values())
            cells = [cell for line in split for cell in line.split(separator)[:100]]
            scores[separator] = regular, np.mean([bool(_NUMBER.fullmatch(c)) for c in cells])
    return max(scores, key=scores.__getitem__, default=" ")


def split(text: str, separator: str, quote: str = '"') -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """All cells row by row, each row's line number, and the number of fields that it had.

    `pandas.read_csv` hides short rows by padding them, and is several times slower at returning
    the cells of a wide table as text.
    """
    check_shape(text.count("\n"), 1)
    widths, rows = [], []
    lines: list[int] = []
    width = 0
    for line, row in _rows(text, separator, quote):
        width = max(width, len(row))
        check_shape(len(lines) + 1, width)
        lines.append(line)
        widths.append(len(row))
        rows.append(pa.array(row, pa.large_string()))
    cells, counts = pa.chunked_array(rows, pa.large_string()).combine_chunks(), np.array(widths)
    if (counts < width).any():
        present = (np.arange(width) < counts[:, None]).ravel()
        cells = cells.take(pa.array(present.cumsum() - 1, mask=~present)).fill_null("")
        cells = _restore_corner(cells, counts)
    return cells, np.array(lines), counts


def _lines(text: str) -> Iterator[str]:
    return (match.group() for match in re.finditer(r".*\n|.+", text))


def _evenly_spaced(line: str) -> str:
    """A "# " before the header, as NumPy writes it, would count as a column."""
    return line.strip().removeprefix("# ").strip().replace("\t", " ") + "\n"


def _rows(text: str, separator: str, quote: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that has fields, with the line on which it starts."""
    spaced = separator == " "
    lines = _lines(text)
    reader = csv.reader(
        map(_evenly_spaced, lines) if spaced else lines,
        delimiter=separator,
        quotechar=quote,
        skipinitialspace=spaced or f"{separator} {quote}" in text,
    )
    line, width = 1, 0
    try:
        for row in reader:
            # A whole row inside one cell: a stray quote has swallowed the lines after it.
            if reader.line_num > line and width > 1 and not spaced:
                inner = (part for cell in row for part in cell.split("\n")[1:])
                if any(part.count(separator) == width - 1 for part in inner):
                    raise csv.Error
            if row:
                yield line, row
            line, width = reader.line_num + 1, max(width, len(row))
    except csv.Error as error:
        raise DataError(
            f"A cell on line {line} does not end. Remove or close its quotation mark, "
            "or choose another separator."
        ) from error


def _restore_corner(cells: pa.Array, widths: np.ndarray) -> pa.Array:
    """R writes no header cell above its row names. Insert it, and count it in `widths`."""
    width = int(widths.max())
    body = np.flatnonzero(widths == width)
    header = int(body[0]) - 1
    if header < 0 or widths[header] != width - 1 or (widths[body[0] :] % width > 1).any():
        return cells
    row_names = cells.take(body * width).to_pylist()
    # With nothing in the last field, the rows merely end in a separator.
    last = cells.take(body * width + width - 1).to_pylist()
    if len(set(row_names)) < len(body) or not "".join(last).strip():
        return cells
    # Above a row of unique words, which is the real header, the short line is a title.
    columns = [cells.take(body * width + j).to_pylist() for j in range(1, min(width, 20))]
    if not any(_NUMBER.fullmatch(column[0]) or column[0] in column[1:] for column in columns):
        return cells
    widths[header] = width
    start = header * width
    end = start + width - 1
    return pa.concat_arrays(
        [cells[:start], cells[end : end + 1], cells[start:end], cells[end + 1 :]]
    )
