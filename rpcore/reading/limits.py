"""How much the reader accepts."""

from dataclasses import dataclass

from rpcore.data.dataset import DataError

MOST_CLASSES = 50
_MARGIN = 1.001  # room for titles, names and labels around a table that is just within a limit


@dataclass
class Limits:
    """Upper bounds. `bytes` holds for a file both as saved and unpacked."""

    bytes: int = 1_000_000_000
    rows: int = 1_000_000
    columns: int = 1_000_000
    cells: int = 50_000_000


LIMITS = Limits()


def check_bytes(size: int) -> None:
    if size > LIMITS.bytes:
        raise DataError(
            f"The file holds more than the limit of {LIMITS.bytes / 1e6:,g} MB, counted unpacked. "
            "Save a copy with fewer samples or variables."
        )


def check_count(count: float, unit: str) -> None:
    if count > (limit := getattr(LIMITS, unit)):
        raise DataError(
            f"The table has more than the limit of {limit:,} {unit}. Save a copy with fewer "
            "samples or variables, and with nothing outside the table."
        )


def check_shape(rows: int, columns: int, margin: float = _MARGIN) -> None:
    check_count(rows / margin, "rows")
    check_count(columns / margin, "columns")
    check_count(rows * columns, "cells")
