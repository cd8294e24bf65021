"""One sheet of a spreadsheet file, read by calamine."""

import io
import re
import zipfile
import zlib
from typing import IO

import numpy as np
import python_calamine as calamine
from xlsxwriter.utility import xl_cell_to_rowcol

from rpcore.data.dataset import DataError
from rpcore.reading.grid import Grid, object_grid
from rpcore.reading.names import find, suggests
from rpcore.reading.source import CHUNK, check_shape, check_size

_REFERENCE = re.compile(rb""" r=["']([A-Z]*)(\d+)""")
_LONGEST_ROW = 2**26  # bytes: four thousand for each of a sheet's 16,384 columns


def read_sheet(data: bytes, name: str | None) -> tuple[Grid, tuple[str, ...], str]:
    """The cells, the sheets on view, and the one that is read. A hidden sheet must be named."""
    try:
        if data.startswith(b"PK"):
            _check_archive(data)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        about = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        shown = [s.name for s in about if s.visible == calamine.SheetVisibleEnum.Visible]
        wanted = shown if name is None else [find(name, [s.name for s in about], "sheet")]
        merges = b"opendocument" not in data[:100]  # calamine cannot list them for ODS
        sheets = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in wanted)
        sheet = max(sheets, key=_numbers_held, default=None)
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, OSError) as error:
        fault = "The file is damaged, has a password, or is an archive that must be unpacked"
        raise DataError(f"{fault}. Save the table again as plain xlsx.") from error
    if sheet is None or sheet.end is None:
        raise DataError("The table is empty. Choose another file or sheet.")
    values = np.array(sheet.to_python(skip_empty_area=False, preserve_errors=True), dtype=object)
    _fill_merged(values, (sheet.merged_cell_ranges if merges else None) or [])
    i, j = np.nonzero(values != "")
    cells = np.array(list(map(_as_shown, values[i, j])), dtype=object)
    grid = object_grid(np.full(values.shape, np.nan), i, j, cells)
    return grid, tuple(dict.fromkeys([*shown, sheet.name])), sheet.name


def _as_shown(value: object) -> object:
    """A truth value or an error as a spreadsheet spells it, and any other value as it is."""
    return str(value).upper() if isinstance(value, bool) else getattr(value, "value", value)


def _fill_merged(values: np.ndarray, ranges: list) -> None:
    """One label merged over several samples belongs to each. A merged title stays one cell."""
    for (top, left), (bottom, right) in ranges:
        block = values[top : bottom + 1, left : right + 1]
        if block.size and (left == right or (left and suggests(str(values[top, 0]), "label"))):
            block[:] = block[0, 0]


def _numbers_held(sheet: calamine.CalamineSheet) -> tuple[float, int]:
    """An estimate from the top rows, and the sheet's size to settle a tie."""
    check_shape(*(last + 1 for last in sheet.end or (0, 0)))
    top = sheet.to_python(nrows=100)
    numbers = sum(bool(re.match(r"-?\d[\d.,]*$", str(value))) for row in top for value in row)
    return numbers * sheet.height / max(len(top), 1), sheet.height * sheet.width


def _check_archive(data: bytes) -> None:
    """Refuse before calamine allocates a sheet's whole rectangle: failing that, it aborts."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(bytes=sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            if re.fullmatch(r"(?i)xl/worksheets/[^/]+\.xml", member):
                _check_sheet(archive.open(member))


def _check_sheet(stream: IO[bytes]) -> None:
    """Measure a sheet by each row's last value. A declared size and references are optional."""
    rest, height, width = stream.read(CHUNK), 0, 0
    prefix = match[1] if (match := re.search(rb"<(\w+:|)worksheet", rest)) else b""
    while (chunk := stream.read(CHUNK)) or b"</%brow>" % prefix in rest:
        *rows, rest = (rest + chunk).split(b"</%brow>" % prefix)
        if len(rest) > _LONGEST_ROW:
            raise zipfile.BadZipFile
        # A cell that has only a format closes itself, and does not count.
        for row in filter(None, (row.rpartition(b"</%bc>" % prefix)[0] for row in rows)):
            last = _REFERENCE.match(row, row.rfind(b" r="))
            height = max(height + 1, int(last[2]) if last else 0)
            stated = xl_cell_to_rowcol(last[1].decode() + "1")[1] + 1 if last and last[1] else 0
            width = max(width, stated or row.count(b"<%bc" % prefix))
            check_shape(height, width)
