"""Orange's tables: each column has a type and a role, under its name or before it."""

import re
from dataclasses import replace

from rpcore.data.reading.header import check_widths
from rpcore.data.reading.parsing.grid import NUMBER, Grid
from rpcore.data.reading.parsing.page import Page
from rpcore.data.reading.table import Table, make_table

_STRING = {"s", "string", "text"}
_TYPES = _STRING | {"c", "continuous", "d", "discrete", "t", "time", "n", "numeric"}
_ROLES = {"class", "c", "meta", "m", "ignore", "i", "weight", "w"}
# As in cD#iris. C#1 and T#1 are more likely samples.
_PREFIX = re.compile(r"([cimw][CDST]|[CDST][cimw]|[cimwCDST](?=#\D))#(?=.)")
IGNORED = "marked to be ignored"

_Header = tuple[int, list[str], list[str]]  # its rows, the names, and each column's role letters


def read_orange(page: Page) -> Table | None:
    grid = page.grid
    header = _three_lines(grid) or _one_line(grid)
    if header is None or len(grid) == header[0]:
        return None
    start, names, roles = header
    check_widths(page, slice(start, None), has_header=False)
    notes = ["The file is read in the format of Orange, with its types and roles."]
    body = grid.rows(slice(start, None))
    table = make_table(page, int(grid.lines[0]), "rows", names, body, notes)

    def marked(letters: str) -> list[str]:
        pairs = zip(table.headings.names, roles, strict=True)
        return [name for name, role in pairs if set(role) & set(letters)]

    return replace(
        table,
        layout=replace(table.layout, format="Orange"),
        metadata=frozenset(marked("cmwS")),  # a string is never a variable
        flagged=dict.fromkeys(marked("i"), IGNORED),
        label_candidates=tuple(marked("c")),
    )


def _three_lines(grid: Grid) -> _Header | None:
    if len(grid) < 3 or (grid.kinds[1] == NUMBER).any():
        return None
    types = grid.row(1)
    # A discrete variable may list its values in place of a type.
    if not _TYPES.intersection(types) or any(t not in _TYPES and " " not in t for t in types if t):
        return None
    # A blank row of roles is not among the grid's rows.
    start = 3 if grid.lines[2] == grid.lines[1] + 1 else 2
    flags = grid.row(2) if start == 3 else [""] * len(types)
    roles = [{word for word in cell.split() if "=" not in word} for cell in flags]
    if not all(role <= _ROLES for role in roles):
        return None
    letters = [
        "".join(word[0] for word in role) + "S" * (kind in _STRING)
        for role, kind in zip(roles, types, strict=True)
    ]
    return start, grid.row(0), letters


def _one_line(grid: Grid) -> _Header | None:
    ends = [*grid.columns(slice(100)).row(0), grid.cell(0, -1)]
    if not any(map(_PREFIX.match, ends)):
        return None
    parts = [cell.split("#", 1) if _PREFIX.match(cell) else ["", cell] for cell in grid.row(0)]
    return 1, [name for _, name in parts], [flags for flags, _ in parts]
