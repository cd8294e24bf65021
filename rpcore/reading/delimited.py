"""Text with separators, split into cells by Arrow. ARFF is such text under another header."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rpcore.data.dataset import DataError
from rpcore.parallel import check_cancelled
from rpcore.reading.grid import NUMBER, TEXT, Grid, make_grid
from rpcore.reading.source import check_shape

_BLOCK = re.compile(r"(?s).{1,500000}[^\n]*\n?")  # whole lines, few enough for the cache
_NUMBER = re.compile(r"\s*[+-]?\d[\d.,]*([eE][+-]?\d+)?\s*")
_HIDDEN = "\0"  # stands for a separator inside a quoted cell while the lines are split
_ARFF_NAME = r"""(?im)^[ \t]*@attribute\s+(?:'(.*?)(?<!\\)'|"(.*?)"|([^\s{]+))"""
# Quoted text, which stays, or else a row's weight or a comment.
_ARFF_EXTRA = r"""('(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")|,?[ \t]*\{[\d.eE+ -]+\}|%.*"""


def detect_separator(text: str) -> str:
    """The separator that splits most lines alike; in a tie, the one that sets most numbers free."""
    # The later lines lie below any titles.
    head = text[: text.find("\n", 2**20) + 1 or None].split("\n", 1000)[:1000]
    head = [re.sub(r'"[^"]*"', "q", line) for line in list(filter(str.strip, head))[-50:]]
    scores = {}
    for separator in "\t;|,":
        split = [line for line in head if separator in line]
        if 2 * len(split) > len(head) or 2 * sum(map(len, split)) > sum(map(len, head)):
            regular = max(Counter(line.count(separator) for line in split).values())
            cells = [cell for line in split for cell in line.split(separator, 100)[:100]]
            scores[separator] = regular, np.mean([bool(_NUMBER.fullmatch(c)) for c in cells])
    return max(scores, key=scores.__getitem__, default=" ")


def split(text: str, separator: str, quote: str = '"') -> tuple[pa.Array, np.ndarray]:
    """All cells, row by row, and how many each row has. Quoting follows RFC 4180."""
    if separator == " ":  # NumPy writes "# " before its header
        text = text.replace("\t", " ").replace("\n# ", "\n").removeprefix("# ")
    edge = re.escape(separator) + r"\n"
    opening = rf"{quote}(?:(?<![^{edge}]{quote})|(?<=[{edge}] {quote}))"
    closing, simple = rf"{quote}(?= *(?![^{edge}]))", rf"[^{quote}{edge}]+"

    def unquote(match: re.Match[str]) -> str:
        if not match[2] and "\n" in match[1]:
            line = text.count("\n", 0, match.start()) + 1
            raise DataError(f"A quotation mark on line {line} is not closed. Close or remove it.")
        cell = match[1].replace(2 * quote, quote).replace("\n", " ") or " "
        return cell.replace(separator, _HIDDEN) if match[2] else match[0]

    # Only the few cells that hold a separator, a line end or a quotation mark need such a call.
    awkward = rf"{opening}(?!{simple}{closing})((?:[^{quote}]++|{2 * quote})*+)({closing})?"
    parts, widths = [], np.zeros(0, int)
    for match in _BLOCK.finditer(re.sub(awkward, unquote, text) if quote in text else text):
        check_cancelled()
        block = match[0].removesuffix("\n")
        if quote in block:  # splitting keeps the group, and is far quicker than substituting it
            block = "".join(re.split(f"{opening}({simple}){closing}", block))
        lines = pc.split_pattern(pa.array([block]), "\n").flatten()
        if separator == " ":
            rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        else:
            rows = pc.split_pattern(lines, separator)
        widths = np.r_[widths, rows.value_lengths()]
        check_shape(len(widths), widths.max())
        cells = pc.ascii_trim_whitespace(rows.flatten()) if " " in block else rows.flatten()
        parts.append(pc.replace_substring(cells, _HIDDEN, separator) if _HIDDEN in block else cells)
    return pa.concat_arrays(parts), widths


def delimited_grid(words: pa.Array, widths: np.ndarray) -> Grid:
    """The grid of what `split` found. R writes no header cell above its row names: insert it."""
    shape, first = (len(widths), widths.max()), widths.argmax()
    if widths.min() == widths.max():
        return make_grid(words, np.empty(shape))
    grid = make_grid(words, np.full(shape, np.nan), np.arange(shape[1]) < widths[:, None])
    if not first or widths[first - 1] != grid.width - 1 or set(widths[first:]) - {1, grid.width}:
        return grid
    body = grid[widths == grid.width]
    # With nothing in the last field, the rows merely end in a separator.
    has_names = len(set(body.column(0))) == len(body) and body.kinds[:, -1].any()
    # Above a row of unique words, which is the real header, the short line is a title.
    if has_names and (NUMBER in body.kinds[0, 1:20] or first_row_recurs(body)):
        widths[first - 1] += 1
        for array in grid.arrays:
            array[first - 1] = np.roll(array[first - 1], 1)
    return grid


def first_row_recurs(grid: Grid) -> bool:
    """Whether a word of the first row appears again in its column, as a class's name does."""
    columns = map(grid.column, np.flatnonzero(grid.kinds[0] >= TEXT)[:20])
    return any(cells[0] in cells[1:] for cells in columns)


def arff_as_csv(text: str) -> tuple[str, str, str]:
    """An ARFF file as CSV on the same lines, with its separator and its quotation mark.

    SciPy's reader would refuse string attributes and accents.
    """
    start = re.search(r"(?im)^[ \t]*@data[ \t]*(%.*)?$", text)
    if start is None or re.search(r"(?m)^[ \t]*\{", text[start.end() :]):
        raise DataError("The ARFF file is sparse, or has no @data line. Save it as CSV.")
    head, body = text[: start.start()], re.sub(_ARFF_EXTRA, r"\1", text[start.end() :])
    quote, separator = max("'\"", key=body.count), detect_separator(body)
    names = ("".join(groups).replace("\\'", "'") for groups in re.findall(_ARFF_NAME, head))
    header = separator.join(quote + name.replace(quote, 2 * quote) + quote for name in names)
    body = body.replace("\\" + quote, 2 * quote)
    return "\n" * head.count("\n") + header + body, separator, quote
