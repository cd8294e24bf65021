"""Recognise a file by its content and read it as a grid."""

import io
import re
from dataclasses import dataclass, replace
from typing import TextIO

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.reading.parsing.delimited import detect_separator, split
from rpcore.data.reading.parsing.grid import Grid
from rpcore.data.reading.parsing.source import File, Source, name_of
from rpcore.data.reading.parsing.spellings import Marks, interpret
from rpcore.data.reading.parsing.typed import read_parquet, scan_frame
from rpcore.data.reading.parsing.workbook import read_sheet

TYPED = ("frame", "parquet")
_HEAD = 2**20  # signs that are enough to tell the kind of text
_SEPARATOR = re.compile(r'(?a)[^\d.eE+"\r\n\0\x80-\U0010ffff-]')  # ASCII, and no part of a number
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
    if separator is not None and not _SEPARATOR.fullmatch(separator):
        raise DataError("The separator must be one sign, such as a comma, a tab or a space.")
    if isinstance(source, pd.DataFrame):
        return _typed(name, "frame", source, marks)
    file = File(source)
    start = file.start()
    if start.startswith(b"PAR1\x15"):
        with file.open() as binary:
            return _typed(name, "parquet", read_parquet(binary), marks)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        scanned, sheets, sheet = read_sheet(file.read(), sheet)
        lines = np.arange(len(scanned.numbers)) + 1
        cells, decimal = interpret(scanned, lines, marks._replace(separator=None))
        grid = Grid.of(cells, lines).trimmed()
        return Page(name, "workbook", grid, decimal, sheets=sheets, sheet=sheet)
    head = file.text(_HEAD)
    if re.match(r"(\s*%.*\n)*+\s*@relation", head, re.I):
        return _arff(name, file.text())
    if re.match(r'\s*(%PDF|<\?xml|<!doctype|<html|<table|\[?\s*\{\s*")', head, re.I):
        raise DataError("The file is a document, not a table. Save the table as xlsx or CSV.")
    marks = marks._replace(separator=separator or detect_separator(head))
    with file.open_text() as stream:
        return _text(name, stream, file.survey[0] + 1, marks, most_rows=most_lines)


def _text(
    name: str,
    stream: TextIO,
    height: int,
    marks: Marks,
    quote: str = '"',
    most_rows: int | None = None,
) -> Page:
    scanned, lines, widths = split(stream, marks.separator or " ", quote, height, most_rows)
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
    body = re.sub(r"(?m)[ \t]+$", "", body.replace("\\" + quote, quote * 2))
    separator = detect_separator(body[:_HEAD])
    header = separator.join(quote + name.replace(quote, quote * 2) + quote for name in names)
    above = head.count("\n")
    stream = io.StringIO("\n" * above + header + body)
    page = _text(name, stream, text.count("\n"), Marks(".", None, separator), quote)
    return replace(page, kind="arff", header_row=above + 1)
