"""Recognise a file by its content and read it as a grid."""

import io
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rpcore.data.dataset import DataError
from rpcore.data.reading.delimited import detect_separator, split
from rpcore.data.reading.grid import Grid, make_grid
from rpcore.data.reading.limits import check_bytes, check_shape
from rpcore.data.reading.source import decode
from rpcore.data.reading.workbook import read_sheet

_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute\s+(?:'(.*?)(?<!\\)'|"(.*?)"|([^\s{]+))""", re.I | re.M
)


@dataclass(frozen=True, eq=False)
class Page:
    """A file's cells, with what its format says of them. `widths` counts each row's fields."""

    kind: str
    grid: Grid
    decimal: str
    separator: str | None = None
    widths: np.ndarray | None = None
    header_row: int | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None


def read_page(
    data: bytes, sheet: str | None = None, separator: str | None = None, decimal: str | None = None
) -> Page:
    if decimal not in (None, ".", ","):
        raise DataError('The decimal mark must be "." or ",".')
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n\0'):
        raise DataError("The separator must be one sign, such as a comma, a tab or a space.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        cells, lines, exact, sheets, sheet = read_sheet(data, sheet)
        grid, decimal = make_grid(cells, lines, decimal, exact=exact)
        return Page("workbook", grid, decimal, sheets=sheets, sheet=sheet)
    if data.startswith(b"PAR1\x15"):
        return _parquet(data, decimal)
    text = decode(data)
    if re.match(r"(\s*%.*\n)*+\s*@relation", text, re.I):
        return _arff(text)
    if re.match(r"#1\.[23]\s*\n", text):
        return _gct(text, decimal)
    if re.match(r'\s*(%PDF|<\?xml|<!doctype|<html|<table|\[?\s*\{\s*")', text, re.I):
        raise DataError("The file is a document, not a table. Save the table as xlsx or CSV.")
    return _text("text", text, separator or detect_separator(text), decimal)


def _text(
    kind: str,
    text: str,
    separator: str,
    decimal: str | None,
    header_row: int | None = None,
    quote: str = '"',
) -> Page:
    cells, lines, widths = split(text, separator, quote)
    grid, decimal = make_grid(cells, lines, decimal, separator)
    return Page(kind, grid, decimal, separator, widths[np.isin(lines, grid.lines)], header_row)


def _parquet(data: bytes, decimal: str | None) -> Page:
    try:
        file = pq.ParquetFile(io.BytesIO(data))
        about = file.metadata
        check_shape(about.num_rows, about.num_columns)
        check_bytes(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        # Repeated text is stored once, so its full size shows only after a look at the codes.
        table = pq.ParquetFile(io.BytesIO(data), read_dictionary=file.schema_arrow.names).read()
        check_bytes(sum(_unpacked_size(piece) for c in table.columns for piece in c.chunks))
        pieces = []
        for name, column in zip(table.column_names, table.columns, strict=True):
            pieces.append(pa.array([re.sub(r"__index_level_\d+__", "", name)], pa.large_string()))
            pieces += column.cast(pa.large_string()).fill_null("").chunks
    except (pa.ArrowException, OSError) as error:
        raise DataError(
            "The Parquet file is damaged or has nested columns. Save it again as a flat table."
        ) from error
    height = table.num_rows + 1
    order = np.arange(height * table.num_columns).reshape(-1, height).T.ravel()
    exact = np.tile([pa.types.is_floating(kind) for kind in table.schema.types], height)
    cells = pa.concat_arrays(pieces).take(order)
    return Page(
        "parquet", *make_grid(cells, np.arange(height) + 1, decimal, exact=exact), header_row=1
    )


def _unpacked_size(values: pa.Array) -> int:
    if pa.types.is_dictionary(values.type):
        return int(values.dictionary.nbytes * len(values) / max(len(values.dictionary), 1))
    return values.nbytes


def _arff(text: str) -> Page:
    """Rewrite as CSV on the same lines. SciPy's reader refuses string attributes and accents."""
    start = re.search(r"^[ \t]*@data[ \t]*$", text, re.I | re.M)
    if start is None:
        raise DataError("The ARFF file has no @data line. Export it again.")
    head, body = text[: start.start()], re.sub(r"(?m)^[ \t]*%.*", "", text[start.end() :])
    if body.lstrip().startswith("{"):
        raise DataError("The ARFF file is in the sparse form. Save it as plain ARFF or as CSV.")
    quote = max("'\"", key=body.count)
    names = ["".join(groups).replace("\\'", "'") for groups in _ATTRIBUTE.findall(head)]
    separator = detect_separator(body)
    header = separator.join(quote + name.replace(quote, quote * 2) + quote for name in names)
    above = head.count("\n")
    text = "\n" * above + header + body.replace("\\" + quote, quote * 2)
    return _text("arff", text, separator, ".", above + 1, quote)


def _gct(text: str, decimal: str | None) -> Page:
    """Keep the names and the samples, which follow the annotation columns."""
    sizes = re.match(r".*\n(\d{1,9})\s+(\d{1,9})(?:[ \t]+(\d{1,9})[ \t]+(\d{1,9}))?", text)
    if sizes is None:
        raise DataError("Line 2 of a GCT file must count its rows and samples. Export it again.")
    rows, samples, annotations, extra_rows = (int(sizes[i] or i == 3) for i in (1, 2, 3, 4))
    page = _text("gct", text, "\t", decimal, 3)
    grid = page.grid
    found = (int((grid.lines > 3).sum()) - extra_rows, grid.places[-1] - 1 - annotations)
    if found != (rows, samples):
        raise DataError(
            f"Line 2 announces {rows:,} rows and {samples:,} samples, but the file has "
            f"{found[0]:,} and {found[1]:,}. Copy the file again, or correct that line."
        )
    grid = grid.columns((grid.places == 1) | (grid.places > 1 + annotations))
    return Page("gct", grid, page.decimal, "\t", page.widths, 3)
