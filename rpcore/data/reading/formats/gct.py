"""GCT 1.2 and 1.3: a version, the sizes, and a matrix with its annotations."""

import re
from dataclasses import replace

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.data.reading.formats.matrix import matrix_table
from rpcore.data.reading.parsing.page import Page
from rpcore.data.reading.table import Table


def read_gct(page: Page) -> Table | None:
    grid = page.grid
    if grid.cell(0, 0) not in ("#1.2", "#1.3") or len(grid) < 4:
        return None
    line = " ".join(grid.columns(slice(4)).row(1)).strip()
    sizes = re.fullmatch(r"(\d{1,9}) (\d{1,9})(?: (\d{1,9}) (\d{1,9}))?", line)
    if sizes is None:
        raise DataError("Line 2 of a GCT file must count its rows and samples. Export it again.")
    rows, samples, annotations, metadata = (int(sizes[i] or i == 3) for i in (1, 2, 3, 4))
    found = (len(grid) - 3 - metadata, grid.places[-1] - 1 - annotations)
    if found != (rows, samples) or not samples:
        raise DataError(
            f"Line 2 announces {rows:,} rows and {samples:,} samples, but the file has "
            f"{found[0]:,} and {found[1]:,}. Copy the file again, or correct that line."
        )
    header, first = grid.row(2), int(np.searchsorted(grid.places, annotations + 2))
    columns = {j: header[j] for j in range(first, len(header))}
    table = matrix_table(page, "GCT", slice(2, None), columns, annotations=range(1, first))
    kind = "gct" if page.layout.kind == "text" else page.layout.kind
    return replace(
        table,
        layout=replace(table.layout, kind=kind),
        metadata=frozenset(table.headings.names[:metadata]),
    )
