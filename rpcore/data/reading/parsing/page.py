"""Recognise a file by its content and read it as a grid."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.reading.layout import Layout
from rpcore.data.reading.parsing.delimited import detect_separator, line_end, split
from rpcore.data.reading.parsing.grid import Grid
from rpcore.data.reading.parsing.source import Source, name_of, read_start, read_text
from rpcore.data.reading.parsing.spellings import interpret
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
    """A file's cells, with the layout as far as it is given or follows from the kind of file.

    `widths` counts each row's fields, and `index_width` the columns that a DataFrame's index takes.
    """

    name: str
    layout: Layout
    grid: Grid
    widths: np.ndarray | None
    index_width: int


def read_page(
    source: Source, given: Layout, usual_decimal: str | None = None, most_lines: int | None = None
) -> Page:
    """The cells of a file. Of a text file, `most_lines` may be enough."""
    name, layout = name_of(source), replace(given, sheet=None, separator=None)
    lines, widths, index_width = None, None, 0
    if isinstance(source, pd.DataFrame) or (start := read_start(source)).startswith(b"PAR1\x15"):
        frame = source if isinstance(source, pd.DataFrame) else read_parquet(source)
        layout = replace(layout, kind="frame" if frame is source else "parquet", header_row=1)
        cells, index_width = scan_frame(frame)
    elif start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        cells, sheets, sheet = read_sheet(source, given.sheet)
        layout = replace(layout, kind="workbook", sheets=sheets, sheet=sheet)
    else:
        text, quote = read_text(source), '"'
        if re.match(r'\s*(%PDF|<\?xml|<!doctype|<html|<table|\[?\s*\{\s*")', text, re.I):
            raise DataError("The file is a document, not a table. Save the table as xlsx or CSV.")
        if re.match(r"(\s*%.*\n)*+\s*@relation", text, re.I):
            text, quote, layout = _arff_as_csv(text, layout)
        else:
            text = text[: most_lines and line_end(text, 0, most_lines)]
            separator = given.separator or detect_separator(text)
            layout = replace(layout, kind="text", separator=separator)
        cells, lines, widths = split(text, layout.separator or ",", quote)
        del text
    lines = np.arange(len(cells.numbers)) + 1 if lines is None else lines
    layout = replace(layout, decimal=interpret(cells, lines, layout, usual_decimal))
    grid = Grid.of(cells, lines)
    grid = grid if layout.kind in TYPED else grid.trimmed()
    return Page(name, layout, grid, None if widths is None else widths[grid.row_at], index_width)


def _arff_as_csv(text: str, layout: Layout) -> tuple[str, str, Layout]:
    """CSV on the same lines, its quotation mark and its layout.

    SciPy's reader refuses string attributes and accents.
    """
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
    separator = detect_separator(body)
    header = separator.join(quote + name.replace(quote, quote * 2) + quote for name in names)
    above = head.count("\n")
    layout = replace(layout, kind="arff", separator=separator, decimal=".", header_row=above + 1)
    layout = replace(layout, samples_in=layout.samples_in or "rows")
    return "\n" * above + header + body, quote, layout
