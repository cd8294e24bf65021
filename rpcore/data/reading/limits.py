"""How much the reader accepts."""

from dataclasses import dataclass

from rpcore.data.dataset import DataError


@dataclass
class Limits:
    """Upper bounds. `bytes` holds for a file both as saved and unpacked."""

    bytes: int = 1_000_000_000
    rows: int = 1_000_000
    columns: int = 200_000
    cells: int = 50_000_000


LIMITS = Limits()


def check_bytes(size: int) -> None:
    if size > LIMITS.bytes:
        raise DataError(
            f"The file holds more than the limit of {LIMITS.bytes / 1e6:,g} MB, counted unpacked. "
            "Save a copy with fewer samples or variables."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, limit, unit in (
        (rows, LIMITS.rows, "rows"),
        (columns, LIMITS.columns, "columns"),
        (rows * columns, LIMITS.cells, "cells"),
    ):
        if count > limit:
            raise DataError(
                f"The table has more than the limit of {limit:,} {unit}. Save a copy with fewer "
                "samples or variables, and with nothing outside the table."
            )
