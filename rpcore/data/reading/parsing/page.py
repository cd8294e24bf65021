"""Recognise a file by its content and read it as a grid."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.reading.names import fold
from rpcore.data.reading.parsing.delimited import detect_separator, sample_lines, split
from rpcore.data.reading.parsing.grid import Grid
from rpcore.data.reading.parsing.source import File, Source, name_of
from rpcore.data.reading.parsing.spellings import Marks, interpret
from rpcore.data.reading.parsing.typed import read_parquet, scan_frame
from rpcore.data.reading.parsing.workbook import read_sheet

TYPED = ("frame", "parquet")
_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute\s+(?:'(.*?)(?<!\\)'|"(.*?)"|([^\s{]+))""", re.I | re.M
)
# Quoted text, which stays, or else a row's weight or a comment.
_ARFF_EXTRA = re.compile(
    r"""('(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")|,?[ \t]*\{[\d.eE+ -]+\}|%.*"""
)


@dataclass(frozen=True, eq=False)
class Page:
    """A file's cells, with what its kind says of them.

    `widths` counts each row's fields, and `index_width` the columns that a DataFrame's index takes.
    """

    name: str
    kind: str
    grid: Grid
    decimal: str
    separator: str | None = None
    widths: np.ndarray | None = None
    header_row: int | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    index_width: int = 0


def read_page(
    source: Source, sheet: str | None, marks: Marks, most_lines: int | None = None
) -> Page:
    """The cells of a file. Of a text file, `most_lines` may be enough."""
    if not {marks.given, marks.preferred} <= {None, ".", ","}:
        raise DataError('The decimal mark must be "." or ",".')
    separator, name = marks.separator, name_of(source)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n\0'):
        raise DataError("The separator must be one sign, such as a comma, a tab or a space.")
    if isinstance(source, pd.DataFrame):
        return _typed(name, "frame", source, marks)
    file = File(source)
    start = file.start()
    if start.startswith(b"PAR1\x15"):
        return _typed(name, "parquet", read_parquet(file.read()), marks)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        scanned, sheets, sheet = read_sheet(file.read(), sheet)
        lines = np.arange(len(scanned.numbers)) + 1
        cells, decimal = interpret(scanned, lines, marks._replace(separator=None))
        grid = Grid.of(cells, lines).trimmed()
        return Page(name, "workbook", grid, decimal, sheets=sheets, sheet=sheet)
    head = sample_lines(file.lines())
    top = "".join(line[:200] for line in head if line.lstrip()[:1] not in ("", "%"))
    if fold(top[:200]).startswith("@relation"):
        return _arff(name, "".join(file.lines()))
    if re.match(r'\s*(%PDF|<\?xml|<!doctype|<html|<table|\[?\s*\{\s*")', "".join(head[:9]), re.I):
        raise DataError("The file is a document, not a table. Save the table as xlsx or CSV.")
    marks = marks._replace(separator=separator or detect_separator(head))
    height = min(file.survey[0] + 1, most_lines or np.inf)
    return _text(name, islice(file.lines(), most_lines), int(height), marks)


def _text(name: str, text: Iterable[str], height: int, marks: Marks, quote: str = '"') -> Page:
    scanned, lines, widths = split(text, marks.separator or " ", quote, height)
    cells, decimal = interpret(scanned, lines, marks)
    grid = Grid.of(cells, lines).trimmed()
    return Page(name, "text", grid, decimal, marks.separator, widths[grid.row_at])


def _typed(name: str, kind: str, frame: pd.DataFrame, marks: Marks) -> Page:
    scanned, index_width = scan_frame(frame)
    lines = np.arange(len(frame) + 1) + 1
    cells, decimal = interpret(scanned, lines, marks._replace(separator=None))
    return Page(name, kind, Grid.of(cells, lines), decimal, header_row=1, index_width=index_width)


def _arff(name: str, text: str) -> Page:
    """Rewrite as CSV on the same lines. SciPy's reader refuses string attributes and accents."""
    start = re.search(r"^[ \t]*@data[ \t]*(%.*)?$", text, re.I | re.M)
    if start is None:
        raise DataError("The ARFF file has no @data line. Export it again.")
    head, body = text[: start.start()], text[start.end() :]
    if re.search(r"(?m)^[ \t]*\{", body):
        raise DataError("The ARFF file is in the sparse form. Save it as plain ARFF or as CSV.")
    body = _ARFF_EXTRA.sub(r"\1", body)
    quote = max("'\"", key=body.count)
    names = ["".join(groups).replace("\\'", "'") for groups in _ATTRIBUTE.findall(head)]
    rows = [row.strip() + "\n" for row in body.replace("\\" + quote, quote * 2).split("\n")[1:]]
    separator = detect_separator(sample_lines(rows))
    header = separator.join(quote + name.replace(quote, quote * 2) + quote for name in names)
    above = head.count("\n")
    rows = [*"\n" * above, header + "\n", *rows]
    page = _text(name, rows, len(rows), Marks(".", None, separator), quote)
    return replace(page, kind="arff", header_row=above + 1)
