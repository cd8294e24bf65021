"""Text with separators, split into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa

from rpcore.data.dataset import DataError
from rpcore.data.reading.limits import check_shape
from rpcore.data.reading.parsing.cells import Scanned, scan

_NUMBER = re.compile(r"\s*[+-]?\d[\d.,]*([eE][+-]?\d+)?\s*")
_SAMPLE_LINES, _SAMPLE_SIZE = 1000, 2_000_000
_BLOCK_SIZE = 2**18  # signs; the work on one block stays in the processor's cache
_FEWEST_FIRST_ROWS = 5

Row = tuple[int, int, str]  # its line, its number of cells, and the cells, each ending in NUL


def sample_lines(lines: Iterable[str]) -> list[str]:
    """Enough of the first lines to tell the format."""
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) == _SAMPLE_LINES or size > _SAMPLE_SIZE:
            break
    return head


def detect_separator(lines: list[str]) -> str:
    """The separator that splits most lines alike; in a tie, the one that sets most numbers free."""
    # The later lines lie below any titles.
    head = [re.sub(r'"[^"]*"', "q", line) for line in lines if line.strip()][-50:]
    scores = {}
    for separator in "\t;|,":
        split = [line for line in head if separator in line]
        if 2 * len(split) > len(head) or 2 * sum(map(len, split)) > sum(map(len, head)):
            regular = max(Counter(line.count(separator) for line in split).values())
            cells = [cell for line in split for cell in line.split(separator, 100)[:100]]
            scores[separator] = regular, np.mean([bool(_NUMBER.fullmatch(c)) for c in cells])
    return max(scores, key=scores.__getitem__, default=" ")


def split(
    text: Iterable[str], separator: str, quote: str, height: int
) -> tuple[Scanned, np.ndarray, np.ndarray]:
    """The cells of about `height` lines, each row's line number, and how many cells it had.

    `pandas.read_csv` hides short rows by padding them, and forgets how a number was spelled.
    """
    numbers, styles = np.empty((0, 0)), np.empty((0, 0), np.uint8)
    lines, widths, word_rows, word_columns, words = [], [], [], [], []
    top = 0
    for block in _blocks(_rows(iter(text), separator, quote)):
        block_lines, counts, rows = zip(*(block if top else _restore_corner(block)), strict=True)
        width, bottom = max(numbers.shape[1], *counts), top + len(rows)
        if width > numbers.shape[1] or bottom > len(numbers):
            height = height if bottom <= height else bottom + bottom // 4
            check_shape(bottom, width)
            check_shape(height, int(np.median(counts)))
            numbers = _enlarge(numbers[:top], (height, width), np.nan)
            styles = _enlarge(styles[:top], (height, width), 0)
        check_shape(bottom, width)
        if min(counts) < width:
            rows = tuple(row + "\0" * (width - n) for row, n in zip(rows, counts, strict=True))
        joined = "".join(rows)
        part = scan(joined.replace("\0 ", "\0") if " " in joined else joined)
        numbers[top:bottom] = part.numbers.reshape(-1, width)
        styles[top:bottom] = part.styles.reshape(-1, width)
        word_rows.append(top + part.word_at // width)
        word_columns.append(part.word_at % width)
        words.append(part.words)
        lines.append(block_lines)
        widths.append(counts)
        top = bottom
    if not top:
        raise DataError("The table is empty. Choose another file or sheet.")
    word_at = np.concatenate(word_rows) * numbers.shape[1] + np.concatenate(word_columns)
    scanned = Scanned(numbers[:top], styles[:top], word_at, pa.concat_arrays(words))
    return scanned, np.concatenate(lines), np.concatenate(widths)


def _enlarge(filled: np.ndarray, shape: tuple[int, int], padding: float) -> np.ndarray:
    larger = np.empty(shape, filled.dtype)
    larger[: len(filled)] = padding
    larger[: len(filled), : filled.shape[1]] = filled
    return larger


def _blocks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    block, size = [], 0
    for i, row in enumerate(rows, 1):
        block.append(row)
        size += len(row[2])
        if size > _BLOCK_SIZE and i >= _FEWEST_FIRST_ROWS:
            yield block
            block, size = [], 0
    if block:
        yield block


def _evenly_spaced(line: str) -> str:
    """A "# " before the header, as NumPy writes it, would count as a column."""
    return line.strip().removeprefix("# ").strip().replace("\t", " ") + "\n"


def _rows(lines: Iterator[str], separator: str, quote: str) -> Iterator[Row]:
    """Each row that has cells. Only those with quotation marks need the slower `csv`."""
    spaced = separator == " "
    lines = map(_evenly_spaced, lines) if spaced else lines
    number = width = 0
    for line in lines:
        number += 1
        if line == "\n":
            continue
        if quote not in line and not (spaced and "  " in line):
            count = line.count(separator) + 1
            if count > width:
                check_shape(1, width := count)
            yield number, count, line.removesuffix("\n").replace(separator, "\0") + "\0"
            continue
        reader = csv.reader(
            chain([line], lines),
            delimiter=separator,
            quotechar=quote,
            skipinitialspace=spaced or f"{separator} {quote}" in line,
        )
        try:
            row = next(reader)
            # A whole row inside one cell: a stray quote has swallowed the lines after it.
            if reader.line_num > 1 and width > 1 and not spaced:
                inner = (part for cell in row for part in cell.split("\n")[1:])
                if any(part.count(separator) == width - 1 for part in inner):
                    raise csv.Error
        except csv.Error as error:
            raise DataError(
                f"A cell on line {number} does not end. Remove or close its quotation mark, "
                "or choose another separator."
            ) from error
        yield number, len(row), "\0".join(row) + "\0"
        number, width = number + reader.line_num - 1, max(width, len(row))


def _restore_corner(rows: list[Row]) -> list[Row]:
    """R writes no header cell above its row names. Insert it."""
    widths = [count for _, count, _ in rows]
    width = max(widths)
    header = widths.index(width) - 1
    if header < 0 or widths[header] != width - 1 or set(widths[header + 1 :]) - {1, width}:
        return rows
    body = [cells for _, count, cells in rows if count == width]
    names, *columns = zip(*(cells.split("\0", 20)[: min(width, 20)] for cells in body), strict=True)
    # With nothing in the last field, the rows merely end in a separator.
    if len(set(names)) < len(body) or all(c[:-1].rstrip(" ").endswith("\0") for c in body):
        return rows
    # Above a row of unique words, which is the real header, the short line is a title.
    if not any(_NUMBER.fullmatch(column[0]) or column[0] in column[1:] for column in columns):
        return rows
    line, _, cells = rows[header]
    return [*rows[:header], (line, width, "\0" + cells), *rows[header + 1 :]]
