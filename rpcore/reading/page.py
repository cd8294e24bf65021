"""Recognise a file by its content and read it as a grid."""

import re
from dataclasses import dataclass, field, replace

import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.roles import DESCRIBES, Column
from rpcore.reading.delimited import detect_separator, line_end, split
from rpcore.reading.grid import Grid
from rpcore.reading.layout import Layout
from rpcore.reading.source import Source, name_of, read_start, read_text
from rpcore.reading.spellings import interpret
from rpcore.reading.typed import Typed, frame_cells, read_typed
from rpcore.reading.workbook import read_sheet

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

    Attributes:
        widths: for a text file, the number of fields on each line.
        stated: the roles that the format gives to the columns, by their position.
        variables: what the format says of the columns, by their names.
        is_typed: whether it is certain that the first row is the header and all others are data.
    """

    name: str
    layout: Layout
    grid: Grid
    widths: pd.Series | None = None
    stated: dict[int, Column] = field(default_factory=dict)
    variables: pd.DataFrame = field(default_factory=pd.DataFrame)
    is_typed: bool = False


def read_page(
    source: Source, given: Layout, usual_decimal: str | None = None, most_lines: int | None = None
) -> Page:
    """The cells of a file. Of a text file, `most_lines` may be enough."""
    name, layout, widths = name_of(source), replace(given, sheet=None, separator=None), None
    if typed := read_typed(source):
        return _typed_page(name, typed, layout, usual_decimal)
    if read_start(source).startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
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
        cells, counts = split(text, layout.separator or ",", quote)
        widths = pd.Series(counts, cells.lines)
        del text
    grid, decimal = interpret(cells, layout, usual_decimal)
    return Page(name, replace(layout, decimal=decimal), grid.trimmed(), widths)


def _typed_page(name: str, typed: Typed, layout: Layout, usual_decimal: str | None) -> Page:
    cells, index_width = frame_cells(typed.frame)
    grid, decimal = interpret(cells, layout, usual_decimal)
    stated = {}
    for j, dtype in enumerate(typed.frame.dtypes, index_width):
        if isinstance(dtype, pd.CategoricalDtype) and (dtype.ordered or typed.kind != "parquet"):
            role, names = "ordered" if dtype.ordered else "category", map(str, dtype.categories)
            stated[j] = Column(role, "the file says so", tuple(names))
    stated |= dict.fromkeys(range(index_width + typed.n_describing), DESCRIBES)
    if typed.kind not in ("frame", "parquet"):
        layout = replace(layout, samples_in=layout.samples_in or "rows")
    layout = replace(layout, kind=typed.kind, header_row=1, decimal=decimal)
    return Page(name, layout, grid, None, stated, typed.variables, is_typed=True)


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
