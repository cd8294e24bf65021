"""The winning projections that lean most on one variable."""

from rpcore.importance.selection import Selection
from rpcore.inspection.planes import Plane, winning_planes

N_WINNERS = 3


def leaning_winners(selection: Selection, variable: str) -> list[Plane]:
    """Picture those in which the variable has the largest share; ties go to the lowest error."""
    table = selection.winners(variable).round(9).query("share > 0")
    blocks = table.sort_values(["share", "error"], ascending=[False, True]).index[:N_WINNERS]
    rows = selection.data.rows
    return winning_planes(selection.model, selection.data, blocks - 1, rows, rows[:0])
