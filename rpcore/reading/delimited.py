"""Text with separators, split into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rpcore.data.dataset import DataError
from rpcore.parallel import check_cancelled
from rpcore.reading.limits import LIMITS, check_shape
from rpcore.reading.spellings import Cells

_NUMBER = re.compile(r"\s*[+-]?\d[\d.,]*([eE][+-]?\d+)?\s*")
_LINE = re.compile(r".*\n")
_SAMPLE_SIGNS, _SAMPLE_LINES = 2**20, 1000
_FIRST_BLOCK, _BLOCK = 2**16, 2**19  # signs
_FIRST_LINES = 5
_CELL_END, _ROW_END = "\0", "\x1e"  # for cells that may themselves hold separators and line ends


class _Block(NamedTuple):
    text: str  # without quotation marks
    ends: str  # of a cell and of a row
    lines: np.ndarray


def line_end(text: str, at: int, lines: int = 1) -> int:
    """The position after so many more line ends."""
    for _ in range(lines):
        at = text.find("\n", at) + 1 or len(text)
    return at


def detect_separator(text: str) -> str:
    """The separator that splits most lines alike; in a tie, the one that sets most numbers free."""
    # The later lines lie below any titles.
    head = text[: line_end(text, _SAMPLE_SIGNS)].split("\n")[:_SAMPLE_LINES]
    head = [re.sub(r'"[^"]*"', "q", line) for line in list(filter(str.strip, head))[-50:]]
    scores = {}
    for separator in "\t;|,":
        split = [line for line in head if separator in line]
        if 2 * len(split) > len(head) or 2 * sum(map(len, split)) > sum(map(len, head)):
            regular = max(Counter(line.count(separator) for line in split).values())
            cells = [cell for line in split for cell in line.split(separator, 100)[:100]]
            scores[separator] = regular, np.mean([bool(_NUMBER.fullmatch(c)) for c in cells])
    return max(scores, key=scores.__getitem__, default=" ")


def split(text: str, separator: str, quote: str) -> tuple[Cells, np.ndarray]:
    """The cells, and how many each row had."""
    parts, height, width = [], 0, 0
    for block in _blocks(text, separator, quote):
        check_cancelled()
        rows = pc.split_pattern(pa.array([block.text[:-1]]), block.ends[1]).flatten()
        cells = pc.split_pattern(rows, block.ends[0])
        widths = np.asarray(cells.value_lengths())
        height, width = height + len(widths), max(width, widths.max())
        check_shape(height, width)
        parts.append((cells.flatten(), block.lines, widths))
    if not parts:
        raise DataError("The table is empty. Choose another file or sheet.")
    words, *others = zip(*parts, strict=True)
    lines, widths = map(np.concatenate, others)
    codes = np.arange(widths.sum(), dtype=np.int32)
    if len(codes) < height * width:
        codes, filled = np.full((height, width), -1, np.int32), codes
        codes[np.arange(width) < widths[:, None]] = filled
    return Cells(pa.concat_arrays(words), codes.reshape(height, width), lines=lines), widths


def _blocks(text: str, separator: str, quote: str) -> Iterator[_Block]:
    """Whole rows. Only the first block, and those with awkward quoting, need the slower `csv`."""
    edge = re.escape(separator) + r"\n"
    simple = re.compile(rf"{quote}(?<![^{edge}]{quote})([^{quote}{edge}]*){quote}(?=[{edge}])")
    at, line, width = 0, 1, 0
    while at < len(text):
        size, lines = (_BLOCK, 1) if width else (_FIRST_BLOCK, _FIRST_LINES)
        part = text[at : (end := line_end(text, at + size, lines))]
        count = part.count("\n")
        # Splitting keeps the group, and is much faster than substituting it.
        bare = "".join(simple.split(part)) if quote in part else part
        if width and separator != " " and quote not in bare:
            yield _Block(bare, separator + "\n", np.arange(line, line + count))
            at, line = end, line + count
            continue
        rows, read = _rows(part, _LINE.finditer(text, at), line, width, separator, quote)
        at, line = line_end(text, end, read - count), line + read
        if rows:
            cells = list(rows.values()) if width else _restore_corner(list(rows.values()))
            width = max(width, *map(len, cells))
            part = "".join(_CELL_END.join(row).replace(_ROW_END, " ") + _ROW_END for row in cells)
            yield _Block(part, _CELL_END + _ROW_END, np.array(list(rows)))


def _evenly_spaced(line: str) -> str:
    """A "# " before the header, as NumPy writes it, would count as a column."""
    return line.strip().removeprefix("# ").strip().replace("\t", " ") + "\n"


def _rows(
    text: str, lines: Iterator[re.Match[str]], first: int, width: int, separator: str, quote: str
) -> tuple[dict[int, list[str]], int]:
    """The rows that start in `text`, by their line, and how many of `lines` they take."""
    spaced, count = separator == " ", text.count("\n")
    top = text[: text.index("\n")]
    check_shape(1, len(top.split(None, 2 * LIMITS.columns)) if spaced else top.count(separator))
    reader = csv.reader(
        (_evenly_spaced(line[0]) if spaced else line[0] for line in lines),
        delimiter=separator,
        quotechar=quote,
        skipinitialspace=spaced or f"{separator} {quote}" in text,
    )
    rows = {}
    try:
        while (done := reader.line_num) < count:
            row = next(reader)
            # A whole row inside one cell: a stray quote has swallowed the lines after it.
            if reader.line_num > done + 1 and width > 1 and not spaced:
                inner = (part for cell in row for part in cell.split("\n")[1:])
                if any(part.count(separator) == width - 1 for part in inner):
                    raise csv.Error
            if row:
                rows[first + done], width = row, max(width, len(row))
    except csv.Error as error:
        raise DataError(
            f"A cell on line {first + done} does not end. Remove or close its quotation mark, "
            "or choose another separator."
        ) from error
    return rows, reader.line_num


def _restore_corner(rows: list[list[str]]) -> list[list[str]]:
    """R writes no header cell above its row names. Insert it."""
    widths = [len(row) for row in rows]
    width = max(widths)
    header = widths.index(width) - 1
    if header < 0 or widths[header] != width - 1 or set(widths[header + 1 :]) - {1, width}:
        return rows
    body = [row for row in rows if len(row) == width]
    names, *columns = zip(*(row[:20] for row in body), strict=True)
    # With nothing in the last field, the rows merely end in a separator.
    if len(set(names)) < len(body) or not any(row[-1].strip() for row in body):
        return rows
    # Above a row of unique words, which is the real header, the short line is a title.
    if not any(_NUMBER.fullmatch(column[0]) or column[0] in column[1:] for column in columns):
        return rows
    return [*rows[:header], ["", *rows[header]], *rows[header + 1 :]]
