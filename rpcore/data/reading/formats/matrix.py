"""What the formats with variables in rows have in common."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from rpcore.data.reading.annotations import with_annotations
from rpcore.data.reading.header import check_widths
from rpcore.data.reading.parsing.page import Page
from rpcore.data.reading.table import SAMPLE, Column, Table, make_table


def matrix_table(
    page: Page,
    format: str,
    rows: slice,
    samples: dict[int, str],
    naming: int | None = 0,
    annotations: Iterable[int] = (),
) -> Table:
    """The table of `rows`, of which the first is the header.

    Args:
        samples: the position and the name of each sample's column.
        naming: the position of the variables' names; None numbers them.
        annotations: the positions of the columns that describe the variables.
    """
    check_widths(page, rows, has_header=True)
    grid = page.grid.rows(rows)
    body, header = grid.rows(slice(1, None)), grid.row(0)
    names = [str(i + 1) for i in range(len(body))] if naming is None else body.column(naming)
    values = body.columns(np.array(list(samples), dtype=int)).transposed()
    notes = [f"The file is read in the format of {format}, with samples in columns."]
    table = make_table(page, int(grid.lines[0]), "columns", names, values, notes)
    at = np.array(list(annotations), dtype=int)
    table = with_annotations(table, body.columns(at), [header[j] for j in at])
    table = table.with_columns({SAMPLE: Column(list(samples.values()))})
    return replace(table, layout=replace(table.layout, format=format), names_from=table.columns[-1])
