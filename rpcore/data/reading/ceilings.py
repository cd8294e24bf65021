"""Cells above the measuring range. As gaps they would pass for non-detects, their opposite."""

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.reading.names import listing
from rpcore.data.reading.parsing.grid import LIMIT, NUMBER, OVERFLOW, Grid
from rpcore.data.words import counted

_FEWEST_NUMBERS = 20  # the largest of fewer new samples may be an ordinary value


def fill_overflows(cells: Grid) -> None:
    """Give words such as OVER the largest value of their column."""
    if (above := cells.above) is not None:
        i, j = np.nonzero(above == OVERFLOW)
        columns, which = np.unique(j, return_inverse=True)
        cells.overwrite(i, j, np.fmax.reduce(cells.columns(columns).numbers)[which])


def check_overflows(cells: Grid, names: list[str]) -> None:
    """Refuse such words where a few new samples cannot show how high the range goes."""
    if (above := cells.above) is None:
        return
    is_known = (above == LIMIT).any(axis=0) | (cells.count(NUMBER) >= _FEWEST_NUMBERS)
    for i, j in np.argwhere((above == OVERFLOW) & ~is_known)[:1]:
        raise DataError(
            f'"{names[j]}" holds {listing([cells.cell(i, j)])}, which is above the measuring '
            "range, and the file has too few values to show where that range ends. Write the "
            'upper limit in such cells, as in ">6000".'
        )


def describe_ceilings(cells: Grid, variables: pd.Index) -> list[str]:
    """Notes on what such cells became. `cells` are those of the first `variables`."""
    if (above := cells.above) is None:
        return []
    notes = []
    for kind, value in (
        (LIMIT, "the limit they state"),
        (OVERFLOW, "their variable's largest value"),
    ):
        i, j = np.nonzero(above == kind)
        if len(i):
            notes.append(
                f"Values above the measuring range were read as {value}: "
                f"{counted(len(i), 'cell')} such as {listing([cells.cell(i[0], j[0])])}, in "
                f"{listing(variables[np.unique(j)])}."
            )
    return notes
