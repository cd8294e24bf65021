"""One sheet of a spreadsheet file, split into cells."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)
from xlsxwriter.utility import xl_cell_to_rowcol

from rpcore.data.dataset import DataError
from rpcore.parallel import check_cancelled
from rpcore.reading.limits import LIMITS, check_bytes, check_shape
from rpcore.reading.names import find
from rpcore.reading.source import CHUNK, File, open_binary
from rpcore.reading.spellings import Cells
from rpcore.reading.vocabulary import Heading, suggests

_ROW_NUMBER = re.compile(rb"""[^>]*?\sr=["'](\d+)""")
_REFERENCE = re.compile(rb"""[^>]*?\sr=["']([A-Z]+\d+)""")
_LONGEST_ROW = 2**26  # bytes: four thousand for each of a sheet's 16,384 columns


def read_sheet(file: File, name: str | None) -> tuple[Cells, tuple[str, ...], str]:
    """The cells, the sheets on view and the one used. A hidden sheet is read only by name."""
    with open_binary(file) as stream:
        data = stream.read(LIMITS.bytes + 1)
    check_bytes(len(data))
    try:
        if data.startswith(b"PK"):
            _check_archive(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        about = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        shown = [s.name for s in about if s.visible == SheetVisibleEnum.Visible]
        wanted = shown if name is None else [find(name, [s.name for s in about], "sheet")]
        merges = b"opendocument" not in data[:100]  # calamine cannot list them for ODS
        sheets = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in wanted)
        sheet = max(sheets, key=_numbers_held, default=None)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, OSError) as error:
        raise DataError(
            "The file is not a workbook that can be opened. If it is a zip archive, unpack it; "
            "if it has a password or is damaged, save it again as plain xlsx."
        ) from error
    if sheet is None or sheet.end is None:
        raise DataError("The table is empty. Choose another file or sheet.")
    check_cancelled()
    rows: list[list] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    _fill_merged(rows, sheet.merged_cell_ranges if merges else [])
    values = np.array(rows, dtype=object)
    stored = np.array([[type(value) in (float, int) for value in row] for row in rows])
    is_word = ~stored & (values != "")
    words = pa.array(map(_text, values[is_word]), pa.string())
    codes = np.where(is_word, is_word.cumsum().reshape(is_word.shape) - 1, -1).astype(np.int32)
    cells = Cells(words, codes, np.where(stored, values, np.nan).astype(float))
    return cells, tuple(dict.fromkeys([*shown, sheet.name])), sheet.name


def _fill_merged(rows: list[list], ranges: list) -> None:
    """One label merged over several samples belongs to each. A merged title stays one cell."""
    merged = {start for start, _ in ranges}
    for (top, left), (bottom, right) in ranges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        if left == right or ((top, 0) not in merged and suggests(str(rows[top][0]), Heading.LABEL)):
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])


def _numbers_held(sheet: CalamineSheet) -> tuple[float, int]:
    """An estimate from the top rows; the size settles ties."""
    if sheet.end is not None:
        check_shape(sheet.end[0] + 1, sheet.end[1] + 1)
    top = sheet.to_python(nrows=100)
    numbers = sum(bool(re.match(r"-?\d[\d.,]*$", str(value))) for row in top for value in row)
    return numbers * sheet.height / max(len(top), 1), sheet.height * sheet.width


def _text(value: object) -> str:
    return str(value).upper() if isinstance(value, bool) else str(getattr(value, "value", value))


def _check_archive(data: bytes) -> None:
    """Refuse before calamine allocates a sheet's whole rectangle: failing that, it aborts."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            if re.fullmatch(r"(?i)xl/worksheets/[^/]+\.xml", member):
                with archive.open(member) as stream:
                    height = width = 0
                    for row, column in _last_cells(stream):
                        height, width = max(height, row), max(width, column)
                        check_shape(height, width)


def _last_cells(stream: IO[bytes]) -> Iterator[tuple[int, int]]:
    """Where each row's last value lies. A declared size and cell references are optional."""
    rest, number = stream.read(CHUNK), 0
    prefix = match[1] if (match := re.search(rb"<(\w+:|)worksheet", rest)) else b""
    row_tag, cell_tag, cell_end = (tag % prefix for tag in (b"<%brow", b"<%bc", b"</%bc>"))
    rest = rest.partition(row_tag)[2]
    while rest:
        more = stream.read(CHUNK)
        rows = (rest + more).split(row_tag)
        rest = rows.pop() or b" " if more else b""
        if len(rest) > _LONGEST_ROW:
            raise zipfile.BadZipFile
        for row in rows:
            number = int(match[1]) if (match := _ROW_NUMBER.match(row)) else number + 1
            # A cell that has only a format closes itself, and does not count.
            if (end := row.rfind(cell_end)) < 0:
                continue
            start = max(row.rfind(cell_tag + after, 0, end) for after in (b" ", b">"))
            if match := _REFERENCE.match(row, start):
                line, place = xl_cell_to_rowcol(match[1].decode())
                yield line + 1, place + 1
            else:
                yield number, row.count(cell_tag, 0, end)
