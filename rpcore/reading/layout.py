"""How a file is laid out: what the user may say of it, and what was found."""

import re
from dataclasses import dataclass

from rpcore.data.dataset import DataError

NO_HEADER = 0
ORIENTATIONS = ("rows", "columns", "long")
CLS_ORDERS = ("appearance", "codes")
_SEPARATOR = re.compile(r'(?a)[^\d.eE+"\r\n\0\x80-\U0010ffff-]')  # ASCII, and no part of a number


@dataclass(frozen=True)
class Layout:
    """The fields marked * are options of `load_table`, which detects those that are None.

    Attributes:
        kind: the kind of file, such as "text", "workbook", "parquet", "frame" or "sav".
        sheets: the sheets of a workbook.
        sheet: * the one that is read.
        separator: * between the cells of a text file; " " stands for any run of spaces.
        decimal: * "." or ",".
        header_row: * the header's line in the file, from 1, or NO_HEADER.
        samples_in: * "rows", "columns", or "long" for a row to each sample and variable.
        format: whose output the file was recognised as, such as "MaxQuant".
        blocks: the blocks of columns that each hold all samples, such as "Intensity" and "iBAQ".
        block: * the one that is read; in a long table, the column of values.
        cls_orders: the readings of a CLS file, where they differ.
        cls_order: * the one that is taken.
    """

    kind: str | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    samples_in: str | None = None
    format: str | None = None
    blocks: tuple[str, ...] = ()
    block: str | None = None
    cls_orders: tuple[str, ...] = ()
    cls_order: str | None = None

    def __post_init__(self) -> None:
        if self.separator is not None and not _SEPARATOR.fullmatch(self.separator):
            raise DataError("The separator must be one sign, such as a comma, a tab or a space.")
        if self.decimal not in (None, ".", ","):
            raise DataError('The decimal mark must be "." or ",".')
        if self.samples_in not in (None, *ORIENTATIONS):
            raise DataError('Samples must be in "rows", in "columns" or "long".')
        if self.cls_order not in (None, *CLS_ORDERS):
            raise DataError('The order of a CLS file must be "appearance" or "codes".')
