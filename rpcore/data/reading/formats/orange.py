"""Orange's tables: under the names, a row of types and a row of roles."""

from dataclasses import replace

from rpcore.data.reading.header import check_widths
from rpcore.data.reading.parsing.cells import NUMBER
from rpcore.data.reading.parsing.page import Page
from rpcore.data.reading.table import Table, make_table

_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time", "n", "numeric"}
_ROLES = {"class", "c", "meta", "m", "ignore", "i", "weight", "w"}
IGNORED = "marked to be ignored"


def read_orange(page: Page) -> Table | None:
    grid = page.grid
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
    if not all(role <= _ROLES for role in roles) or len(grid) == start:
        return None
    check_widths(page, slice(start, None), has_header=False)
    notes = ["The file is read in the format of Orange, with its rows of types and roles."]
    body = grid.rows(slice(start, None))
    table = make_table(page, int(grid.lines[0]), "rows", grid.row(0), body, notes)

    def marked(*letters: str) -> list[str]:
        pairs = zip(table.headings.names, roles, strict=True)
        return [name for name, role in pairs if any(word[0] in letters for word in role)]

    return replace(
        table,
        layout=replace(table.layout, format="Orange"),
        metadata=frozenset(marked("c", "m", "w")),
        flagged=dict.fromkeys(marked("i"), IGNORED),
        label_candidates=tuple(marked("c")),
    )
