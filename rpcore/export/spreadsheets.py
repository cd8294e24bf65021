"""Tables as CSV and xlsx, in which no name becomes a formula."""

import io
import re
import zipfile

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def _defused(cell: object) -> object:
    """CSV has no types, so a spreadsheet runs what looks like a formula unless ' precedes it."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index(allow_duplicates=True, drop=table.index.names == [None])


def csv_text(table: pd.DataFrame) -> str:
    flat = _flat(table)
    for position, kind in enumerate(flat.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            flat.isetitem(position, flat.iloc[:, position].map(_defused))
    return flat.rename(columns=_defused).to_csv(index=False, lineterminator="\n")


def csv_bytes(table: pd.DataFrame) -> bytes:
    return csv_text(table).encode("utf-8-sig")  # without the mark, Excel garbles accents


def csv_archive(tables: dict[str, pd.DataFrame]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, table in tables.items():
            archive.writestr(f"{name}.csv", csv_bytes(table))
    return buffer.getvalue()


def xlsx_bytes(tables: dict[str, pd.DataFrame]) -> bytes:
    buffer, options = io.BytesIO(), {"options": {"in_memory": True}}  # else it writes to the disk
    with pd.ExcelWriter(buffer, "xlsxwriter", engine_kwargs=options) as writer:
        for name, table in tables.items():
            sheet = writer.book.add_worksheet(name)
            # XlsxWriter's `strings_to_formulas=False` would still let "{=…}" through.
            sheet.add_write_handler(
                str, lambda s, *cell: s.write_string(*cell) if cell[2] else None
            )
            _flat(table).to_excel(writer, sheet_name=name, index=False, freeze_panes=(1, 0))
            sheet.autofit()
    return buffer.getvalue()
