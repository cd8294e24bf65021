"""One sheet of a spreadsheet file, split into cells."""

import datetime
import io
import math
import re
import zipfile
import zlib

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum
from xlsxwriter.utility import xl_cell_to_rowcol

from rpcore.data.dataset import DataError
from rpcore.data.reading.limits import LIMITS, check_bytes, check_shape
from rpcore.data.reading.names import LABEL_NAME, find, suggests


def read_sheet(
    data: bytes, name: str | None
) -> tuple[pa.Array, np.ndarray, np.ndarray, tuple[str, ...], str]:
    """The cells row by row, their lines, which are true numbers, all sheets and the one used."""
    try:
        if data.startswith(b"PK"):
            _check_archive(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = tuple(s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet)
        wanted = names if name is None else [find(name, names, "sheet")]
        merges = b"opendocument" not in data[:100]  # calamine cannot list them for ODS
        sheets = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in wanted)
        sheet = max(sheets, key=_numbers_held, default=None)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, OSError) as error:
        raise DataError(
            "The file is not a workbook that can be opened. If it is a zip archive, unpack it; "
            "if it has a password or is damaged, save it again as plain xlsx."
        ) from error
    if sheet is None:
        raise DataError("The workbook has no sheet of cells. Choose another file.")
    rows: list[list] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    _fill_merged(rows, sheet.merged_cell_ranges if merges else [])
    cells = pa.array((_text(value) for row in rows for value in row), pa.large_string())
    exact = np.fromiter((isinstance(value, float) for row in rows for value in row), dtype=bool)
    return cells, np.arange(len(rows)) + 1, exact, names, sheet.name


def _fill_merged(rows: list[list], ranges: list) -> None:
    """One label merged over several samples belongs to each. A merged title stays one cell."""
    merged = {start for start, _ in ranges}
    for (top, left), (bottom, right) in ranges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        if left == right or ((top, 0) not in merged and suggests(str(rows[top][0]), LABEL_NAME)):
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])


def _numbers_held(sheet: CalamineSheet) -> tuple[float, int]:
    """An estimate from the top rows; the size settles ties."""
    if sheet.end is not None:
        check_shape(sheet.end[0] + 1, sheet.end[1] + 1)
    top = sheet.to_python(nrows=100)
    numbers = sum(bool(re.match(r"-?\d[\d.,]*$", _text(value))) for row in top for value in row)
    return numbers * sheet.height / max(len(top), 1), sheet.height * sheet.width


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str | int | datetime.date | datetime.time | datetime.timedelta):
        return str(value)
    return getattr(value, "value", "")


def _check_archive(data: bytes) -> None:
    """Refuse before calamine allocates the whole rectangle around a far-off cell."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                continue
            with archive.open(member) as stream:
                declared = re.search(rb'<dimension ref="\w+:([A-Z]+\d+)"', stream.read(4096))
            # The declared size also counts cells that have a format and no value.
            if not declared or math.prod(_place(declared[1])) > LIMITS.cells:
                size = (0, 0)
                for cell in re.finditer(rb'<c r="([A-Z]+\d+)"[^>/]*>', archive.read(member)):
                    row, column = _place(cell[1])
                    size = max(size[0], row), max(size[1], column)
                    check_shape(*size)


def _place(reference: bytes) -> tuple[int, int]:
    row, column = xl_cell_to_rowcol(reference.decode())
    return row + 1, column + 1
